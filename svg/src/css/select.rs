//! Finds the rules that match an element, and counts the steps that this takes.

use std::cell::Cell;

use foldhash::HashMap;
use simplecss::{AttributeOperator, Element, PseudoClass, Rule};
use usvg::roxmltree::Node;

use crate::Limit;
use crate::limits::Budget;

/// simplecss has no `:root`, so that is spelt as a language that no XML text can name.
pub(super) fn mark_root(selectors: &str) -> String {
    selectors.replace(":root", ":lang(\0)")
}

/// Something that an element must have for a selector to match it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Name(&'a str),
    Class(&'a str),
    Id(&'a str),
}

/// Rules in the order of the cascade, indexed so that an element meets only those that may match it.
pub(crate) struct Rules<'a> {
    all: &'a [Rule<'a>],
    /// The ranks of those that ask for no name, class or id, and of the others by their key's code.
    universal: Vec<usize>,
    by_key: HashMap<u64, Vec<usize>>,
}

impl<'a> Rules<'a> {
    pub(crate) fn new(all: &'a [Rule<'a>]) -> Self {
        let mut rules = Self { all, universal: Vec::new(), by_key: HashMap::default() };
        for (rank, rule) in all.iter().enumerate() {
            let code: Cell<Option<u64>> = Cell::new(None);
            rule.selector.matches(&Probe(&code));
            code.get().map_or(&mut rules.universal, |code| rules.by_key.entry(code).or_default()).push(rank);
        }
        rules
    }

    /// Replaces `found` with the rules that match `node`, each with its rank, in the order of the cascade.
    pub(crate) fn matching(
        &self,
        node: Node<'_, '_>,
        found: &mut Vec<(usize, &'a Rule<'a>)>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        found.clear();
        let mut attempt = |&rank: &usize| -> Result<(), Limit> {
            if self.all[rank].selector.matches(&Counted { node, budget }) {
                found.push((rank, &self.all[rank]));
            }
            budget.spend(Limit::CssSteps, 1)
        };
        self.universal.iter().try_for_each(&mut attempt)?;
        if self.by_key.is_empty() {
            return Ok(());
        }
        let classes = node.attribute("class").into_iter().flat_map(|classes| classes.split(' ')).map(Key::Class);
        let keys = classes.chain(node.attribute("id").map(Key::Id)).chain([Key::Name(node.tag_name().name())]);
        keys.filter_map(|key| self.by_key.get(&key.code())).flatten().try_for_each(attempt)?;
        found.sort_unstable_by_key(|&(rank, _)| rank);
        found.dedup_by_key(|&mut (rank, _)| rank);
        Ok(())
    }
}

impl Key<'_> {
    /// A collision only adds a candidate.
    fn code(self) -> u64 {
        std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), self)
    }
}

/// An element that has whatever it is asked for, and notes it. simplecss shows a selector's parts no other way.
struct Probe<'a>(&'a Cell<Option<u64>>);

impl Element for Probe<'_> {
    fn parent_element(&self) -> Option<Self> {
        None
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.set(Some(Key::Name(name).code()));
        true
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        match (name, operator) {
            ("class", AttributeOperator::Contains(class)) => self.0.set(Some(Key::Class(class).code())),
            ("id", AttributeOperator::Matches(id)) => self.0.set(Some(Key::Id(id).code())),
            _ => {}
        }
        true
    }

    fn pseudo_class_matches(&self, _: PseudoClass<'_>) -> bool {
        true
    }
}

/// An element that has no relatives once the steps run out, which ends any backtracking.
struct Counted<'a, 'input> {
    node: Node<'a, 'input>,
    budget: &'a Budget,
}

impl Counted<'_, '_> {
    fn spend(&self, steps: usize) -> bool {
        self.budget.spend(Limit::CssSteps, steps).is_ok()
    }
}

impl Element for Counted<'_, '_> {
    fn parent_element(&self) -> Option<Self> {
        Some(Self { node: self.node.parent_element().filter(|_| self.spend(1))?, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let node = self.node.prev_siblings().skip(1).take_while(|_| self.spend(1)).find(Node::is_element)?;
        Some(Self { node, ..*self })
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.spend(1 + self.node.attributes().len() / 8)
            && self.node.attribute(name).is_some_and(|value| self.spend(value.len() / 4) && operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        self.spend(1)
            && match class {
                PseudoClass::FirstChild => self.prev_sibling_element().is_none(),
                PseudoClass::Lang("\0") => self.node.parent_element().is_none(),
                _ => false,
            }
    }
}
