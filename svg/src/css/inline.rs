//! Writes a document again, with the outcome of the cascade in each element's `style` attribute.
//!
//! What a `use` refers to inherits the custom properties of the `use`. So it is written once more for
//! each scope that uses it, under a new id, in a `defs` at the end.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use simplecss::{Declaration, DeclarationTokenizer, Rule};
use usvg::roxmltree::{Document, Node, NodeId};

use super::select::Rules;
use super::syntax::{declarations, is_custom, uncomment};
use super::variables::{Scope, Variables, has_call};
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Limit, Warning, stack, xml};

/// Finding or making the copy for a `use` is about as much work as this many steps of matching.
const STEPS_PER_USE: usize = 48;

/// `has_functions` is false where no value depends on the scope.
pub(super) fn write<'a>(
    document: &'a Document<'a>,
    rules: &'a Rules<'a>,
    has_functions: bool,
    budget: &'a Budget,
    warnings: &'a Warnings,
) -> Result<String, Limit> {
    let mut writer = Writer {
        output: String::with_capacity(document.input_text().len()),
        rules,
        matched: Vec::new(),
        variables: Variables::new(budget),
        targets: if has_functions { xml::use_targets(document) } else { HashMap::default() },
        copies: HashMap::default(),
        pending: Vec::new(),
        next_id: 0,
        elements: 0,
        budget,
        warnings,
    };
    writer.element(document.root_element(), None, Id::Own, 0)?;
    writer.output.push_str("<defs>");
    while let Some((target, scope, id)) = writer.pending.pop() {
        writer.element(target, scope, Id::New(&id), 1)?;
    }
    Ok(writer.output + "</defs></svg>")
}

/// The id that an element is written with.
#[derive(Clone, Copy, PartialEq)]
enum Id<'a> {
    Own,
    New(&'a str),
    None,
}

struct Writer<'a> {
    output: String,
    rules: &'a Rules<'a>,
    matched: Vec<(usize, &'a Rule<'a>)>,
    variables: Variables<'a>,
    targets: HashMap<&'a str, Node<'a, 'a>>,
    /// The id of each copy, and the copies that are yet to be written.
    copies: HashMap<(NodeId, Option<Scope>), String>,
    pending: Vec<(Node<'a, 'a>, Option<Scope>, String)>,
    next_id: usize,
    elements: usize,
    budget: &'a Budget,
    warnings: &'a Warnings,
}

impl<'a> Writer<'a> {
    /// Leaves the root open, for the copies.
    fn element(&mut self, node: Node<'a, 'a>, parent: Option<Scope>, id: Id<'_>, depth: usize) -> Result<(), Limit> {
        self.elements += 1;
        self.budget.check(Limit::Elements, self.elements)?;
        self.budget.check(Limit::Depth, depth)?;
        self.budget.check(Limit::CopiedBytes, self.output.len().saturating_sub(node.document().input_text().len()))?;
        let name: &str = if xml::is_svg_element(node) { node.tag_name().name() } else { "foreign" };
        self.output.extend(["<", name]);
        if depth == 0 {
            self.attribute("xmlns", xml::SVG);
        }
        let scope: Option<Scope> = self.attributes(node, parent, id)?;
        self.output.push('>');
        let id: Id<'_> = if id == Id::Own { id } else { Id::None };
        for child in node.children() {
            self.budget.spend(Limit::CssSteps, 1)?;
            if child.is_text() {
                // Text may not hold `]]>`.
                escape(&mut self.output, child.text().unwrap_or_default(), b'>');
            } else if child.is_element() && !child.has_tag_name("style") {
                stack::deeper(|| self.element(child, scope, id, depth + 1))?;
            }
        }
        if depth > 0 {
            self.output.extend(["</", name, ">"]);
        }
        Ok(())
    }

    /// Returns the element's scope.
    fn attributes(&mut self, node: Node<'a, 'a>, parent: Option<Scope>, id: Id<'_>) -> Result<Option<Scope>, Limit> {
        let own: Cow<'_, str> = uncomment(node.attribute("style").unwrap_or_default());
        let cascade: Vec<Declaration<'_>> = self.cascade(node, &own)?;
        let custom = cascade.iter().filter(|it| is_custom(it.name)).map(|it| (it.name, it.value));
        let scope: Option<Scope> = self.variables.declare(parent, custom)?;

        let mut settled: HashSet<&str> = HashSet::default();
        if let Id::New(id) = id {
            self.attribute("id", id);
        }
        settled.extend((id != Id::Own).then_some("id"));
        self.style(&cascade, scope, &mut settled)?;
        if let Some(copy) = self.copy_for(node, scope) {
            self.budget.spend(Limit::CssSteps, STEPS_PER_USE)?;
            self.attribute("href", &format!("#{copy}"));
            settled.insert("href");
        }
        for attribute in node.attributes().filter(xml::is_read) {
            let (name, value): (&str, &str) = (attribute.name(), attribute.value());
            let is_outranked: bool = name == "href"
                && attribute.namespace().is_some()
                && node.attributes().any(|other| other.name() == name && other.namespace().is_none());
            if is_outranked || matches!(name, "style" | "class" | "xmlns") || !settled.insert(name) {
                continue;
            }
            let is_css: bool = !matches!(name, "id" | "href" | "content") && !name.starts_with("data-");
            if let Some(value) = if is_css { self.computed(name, value, scope)? } else { Some(value.into()) } {
                self.attribute(if name == "space" { "xml:space" } else { name }, &value);
            }
        }
        Ok(scope)
    }

    /// The declarations for `node`, from the weakest to the strongest.
    fn cascade<'d>(&mut self, node: Node<'a, 'a>, own: &'d str) -> Result<Vec<Declaration<'d>>, Limit>
    where
        'a: 'd,
    {
        self.rules.matching(node, &mut self.matched, self.budget)?;
        let mut cascade: Vec<Declaration<'d>> = Vec::new();
        for declaration in
            self.matched.iter().flat_map(|(_, rule)| rule.declarations.iter().copied()).chain(declarations(own))
        {
            self.budget.spend(Limit::CssSteps, 2 + (declaration.name.len() + declaration.value.len()) / 8)?;
            cascade.push(declaration);
        }
        cascade.sort_by_key(|declaration| declaration.important);
        Ok(cascade)
    }

    /// Writes the winning declarations, and adds to `settled` the attributes that must not be written.
    fn style<'d>(
        &mut self,
        cascade: &[Declaration<'d>],
        scope: Option<Scope>,
        settled: &mut HashSet<&'d str>,
    ) -> Result<(), Limit> {
        let (mut seen, mut winners): (HashSet<&str>, Vec<String>) = Default::default();
        for &Declaration { name, value, .. } in
            cascade.iter().rev().filter(|it| !is_custom(it.name) && seen.insert(it.name))
        {
            match self.computed(name, value, scope)? {
                // A shorthand may have set these.
                None if name.starts_with("font-") || name.starts_with("marker-") => {
                    winners.push(format!("{name}:inherit"))
                }
                None => _ = settled.insert(name),
                // In an attribute, usvg can read a colour function within a filter function.
                Some(value) if name == "filter" && value != "inherit" => {
                    self.attribute(name, &value);
                    settled.insert(name);
                }
                Some(value) => {
                    // One that usvg cannot read would take those after it along.
                    let text: String = format!("{name}:{value}");
                    self.budget.spend(Limit::CssSteps, super::reading_steps(&text))?;
                    if DeclarationTokenizer::from(text.as_str()).next().is_some_and(|read| read.value == value) {
                        winners.push(text);
                    }
                }
            }
        }
        if !winners.is_empty() {
            winners.reverse();
            self.attribute("style", &winners.join(";"));
        }
        Ok(())
    }

    /// The value after substitution; `None` if the property is to be unset.
    fn computed<'v>(&self, name: &str, value: &'v str, scope: Option<Scope>) -> Result<Option<Cow<'v, str>>, Limit> {
        if !has_call(value) {
            return Ok(Some(respelt(value).into()));
        }
        let Some(value) = self.variables.substitute(scope, value)? else { return Ok(None) };
        let value: &str = respelt(value.trim());
        let is_readable: bool = match name {
            _ if matches!(value, "" | "unset") => return Ok(None),
            "fill" | "stroke" | "color" | "stop-color" | "flood-color" | "lighting-color" => {
                svgtypes::Paint::from_str(value).is_ok()
            }
            "transform" => value == "none" || value.parse::<svgtypes::Transform>().is_ok(),
            _ => !value.contains("calc("),
        };
        if !is_readable {
            self.warnings.add(Warning::unsupported_css(&format!("{name}: {value}")));
        }
        Ok(is_readable.then(|| value.to_owned().into()))
    }

    /// For a `use`: the id of its target's copy for `scope`.
    fn copy_for(&mut self, node: Node<'a, 'a>, scope: Option<Scope>) -> Option<String> {
        let target: Node<'a, 'a> = *self.targets.get(node.has_tag_name("use").then(|| xml::linked_id(node))??)?;
        let id: &String = self.copies.entry((target.id(), scope)).or_insert_with(|| {
            loop {
                self.next_id += 1;
                let id: String = format!("scoped-{}", self.next_id);
                if !self.targets.contains_key(id.as_str()) {
                    self.pending.push((target, scope, id.clone()));
                    break id;
                }
            }
        });
        Some(id.clone())
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.output.extend([" ", name, "=\""]);
        escape(&mut self.output, value, b'"');
        self.output.push('"');
    }
}

/// usvg knows `currentColor` in only that case.
fn respelt(value: &str) -> &str {
    if value.eq_ignore_ascii_case("currentColor") { "currentColor" } else { value }
}

/// `end` is `"` or `>`.
fn escape(output: &mut String, text: &str, end: u8) {
    let mut copied: usize = 0;
    for at in memchr::memchr3_iter(b'<', b'&', end, text.as_bytes()) {
        let entity: &str = match text.as_bytes()[at] {
            b'<' => "&lt;",
            b'&' => "&amp;",
            b'>' => "&gt;",
            _ => "&#34;",
        };
        output.extend([&text[copied..at], entity]);
        copied = at + 1;
    }
    output.push_str(&text[copied..]);
}
