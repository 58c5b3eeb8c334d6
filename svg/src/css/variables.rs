//! Custom properties: their inheritance, and their substitution for `var()`.
//!
//! A custom property is computed on the element that declares it, and descendants inherit the result.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::syntax::{split, unquoted};
use crate::limits::Budget;
use crate::{Limit, stack};

/// `None` is CSS's guaranteed-invalid value, which makes a `var()` take its fallback.
type Value = Option<Rc<str>>;
type Values = BTreeMap<Rc<str>, Value>;

/// Looking up a property, and keeping a new value, are about as much work as this many steps of matching.
const STEPS_PER_LOOKUP: usize = 8;
const STEPS_PER_CHANGE: usize = 64;

/// The custom properties in force on an element. Equal scopes have equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scope(usize);

/// All scopes of a document, each as its differences from its parent.
pub(super) struct Variables<'a> {
    scopes: Vec<(Option<Scope>, Rc<Values>)>,
    known: HashMap<(Option<Scope>, Rc<Values>), Scope>,
    budget: &'a Budget,
}

impl<'a> Variables<'a> {
    pub(super) fn new(budget: &'a Budget) -> Self {
        Self { scopes: Vec::new(), known: HashMap::default(), budget }
    }

    /// The scope of an element that declares `declared`, of which the last of each name wins.
    pub(super) fn declare<'d>(
        &mut self,
        parent: Option<Scope>,
        declared: impl Iterator<Item = (&'d str, &'d str)>,
    ) -> Result<Option<Scope>, Limit> {
        let declared: BTreeMap<&str, &str> = declared.collect();
        let mut resolver = Resolver::new(self, parent, &declared);
        let mut changed = Values::new();
        for &name in declared.keys() {
            let value: Value = resolver.value(name)?;
            if value != self.inherited(parent, name)? {
                self.budget.spend(Limit::CssSteps, STEPS_PER_CHANGE + name.len())?;
                changed.insert(name.into(), value);
            }
        }
        if changed.is_empty() {
            return Ok(parent);
        }
        Ok(Some(*self.known.entry((parent, Rc::new(changed))).or_insert_with_key(|scope| {
            self.scopes.push(scope.clone());
            Scope(self.scopes.len() - 1)
        })))
    }

    /// `text` without `var()` and `light-dark()`; `None` if a `var()` has no value.
    pub(super) fn substitute(&self, scope: Option<Scope>, text: &str) -> Result<Option<String>, Limit> {
        Resolver::new(self, scope, &BTreeMap::new()).substitute(text)
    }

    fn inherited(&self, mut scope: Option<Scope>, name: &str) -> Result<Value, Limit> {
        while let Some((parent, values)) = scope.map(|scope| &self.scopes[scope.0]) {
            self.budget.spend(Limit::CssSteps, 1 + values.len().ilog2() as usize)?;
            if let Some(value) = values.get(name) {
                return Ok(value.clone());
            }
            scope = *parent;
        }
        Ok(None)
    }
}

/// Computes values on one element, whose own properties may refer to each other in any order.
struct Resolver<'a> {
    variables: &'a Variables<'a>,
    parent: Option<Scope>,
    declared: &'a BTreeMap<&'a str, &'a str>,
    computed: BTreeMap<&'a str, Value>,
    /// The properties being computed, each with whether it has turned out to lie on a cycle.
    open: Vec<(&'a str, bool)>,
    depth: usize,
}

impl<'a> Resolver<'a> {
    fn new(variables: &'a Variables<'a>, parent: Option<Scope>, declared: &'a BTreeMap<&'a str, &'a str>) -> Self {
        Self { variables, parent, declared, computed: BTreeMap::new(), open: Vec::new(), depth: 0 }
    }

    fn value(&mut self, name: &str) -> Result<Value, Limit> {
        self.variables.budget.spend(Limit::CssSteps, STEPS_PER_LOOKUP + self.open.len())?;
        let (name, text): (&str, &str) = match self.declared.get_key_value(name) {
            None | Some((_, &("inherit" | "unset" | "revert"))) => return self.variables.inherited(self.parent, name),
            Some((_, &"initial")) => return Ok(None),
            Some((&name, &text)) => (name, text),
        };
        if let Some(value) = self.computed.get(name) {
            return Ok(value.clone());
        }
        if let Some(start) = self.open.iter().position(|&(open, _)| open == name) {
            self.open[start..].iter_mut().for_each(|(_, is_cyclic)| *is_cyclic = true);
            return Ok(None);
        }
        self.open.push((name, false));
        let text: Option<String> = self.substitute(text)?;
        let is_cyclic: bool = self.open.pop().is_some_and(|(_, is_cyclic)| is_cyclic);
        let value: Value = text.filter(|_| !is_cyclic).map(Rc::from);
        self.computed.insert(name, value.clone());
        Ok(value)
    }

    fn substitute(&mut self, text: &str) -> Result<Option<String>, Limit> {
        self.variables.budget.check(Limit::Depth, self.depth)?;
        self.variables.budget.spend(Limit::CssSteps, text.len())?;
        self.depth += 1;
        let result: Result<Option<String>, Limit> = stack::deeper(|| self.replace_calls(text));
        self.depth -= 1;
        result
    }

    fn replace_calls(&mut self, mut text: &str) -> Result<Option<String>, Limit> {
        let (mut result, mut is_valid): (String, bool) = (String::new(), true);
        while let Some((before, is_var, after)) = first_call(text) {
            let (arguments, _, rest) = split(after, b")");
            let (first, comma, second) = split(arguments, b",");
            let value: Value = match if is_var { self.value(first.trim())? } else { None } {
                None if !is_var => self.substitute(first.trim())?.map(Rc::from),
                None if comma.is_some() => self.substitute(second.trim())?.map(Rc::from),
                value => value,
            };
            is_valid &= value.is_some();
            let value: &str = value.as_deref().unwrap_or_default();
            self.variables.budget.spend(Limit::CssSteps, value.len())?;
            // Substitution joins no tokens: `var(--a)var(--b)` is two values.
            let gap: &str = if rest.starts_with(char::is_alphanumeric) { " " } else { "" };
            result.extend([before, value, gap]);
            text = rest;
        }
        Ok(is_valid.then(|| result + text))
    }
}

pub(super) fn has_call(text: &str) -> bool {
    text.contains('(') && first_call(text).is_some()
}

/// What precedes the first `var(` or `light-dark(`, whether it is the former, and what follows it.
fn first_call(text: &str) -> Option<(&str, bool, &str)> {
    unquoted(text).filter(|&(_, byte)| byte == b'(').find_map(|(at, _)| {
        let before: &str = text[..at].trim_end_matches(|it: char| it.is_alphanumeric() || it == '-' || it == '_');
        let name: &str = &text[before.len()..at];
        let is_var: bool = name.eq_ignore_ascii_case("var");
        (is_var || name.eq_ignore_ascii_case("light-dark")).then_some((before, is_var, &text[at + 1..]))
    })
}
