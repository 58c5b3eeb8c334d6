//! What a reference leads to, and whether usvg converts that once or for each element that refers to it.

use foldhash::HashSet;
use usvg::roxmltree::Node;

use super::links::InForce;
use super::outline::{Kind, Outline};
use super::units::OUTERMOST_UNIT;
use crate::limits::Budget;
use crate::{Limit, xml};

/// usvg searches a chain of templates for about this many attributes.
const VISITS_PER_TEMPLATE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    /// The element whose children it has, which may be a template.
    pub(super) content: Node<'a, 'a>,
    /// What it takes to find them.
    pub(super) visits: usize,
    /// Whether one conversion serves all who refer to it, as it does where nothing depends on their boxes.
    pub(super) is_shared: bool,
    /// What the content gets from its own ancestors.
    pub(super) links: InForce<'a>,
    pub(super) inherited_bytes: usize,
    pub(super) unit: f32,
}

impl<'a> Definition<'a> {
    pub(super) fn new(target: Node<'a, 'a>, outline: &'a Outline, budget: &Budget) -> Result<Self, Limit> {
        let kind: Kind = outline.note(target.id()).kind;
        let chain: Vec<Node<'a, 'a>> = with_templates(target, outline, budget)?;
        let has_content =
            |node: &Node<'_, '_>| node.children().any(|child| outline.note(child.id()).kind != Kind::Ignored);
        let content: Node<'a, 'a> = chain.iter().copied().find(has_content).unwrap_or(target);
        let in_user_space = |name: &str, by_default: bool| -> bool {
            let units = chain.iter().flat_map(Node::attributes).find(|it| it.name() == name && xml::is_read(it));
            units.map_or(by_default, |units| units.value() == "userSpaceOnUse")
        };
        let is_shared: bool = match kind {
            Kind::Clip => in_user_space("clipPathUnits", true),
            Kind::Mask => in_user_space("maskUnits", false) && in_user_space("maskContentUnits", true),
            Kind::Filter => in_user_space("filterUnits", false) && in_user_space("primitiveUnits", true),
            Kind::Pattern => in_user_space("patternUnits", false) && in_user_space("patternContentUnits", true),
            Kind::Gradient => in_user_space("gradientUnits", false),
            _ => false,
        };
        let ancestors: Vec<Node<'a, 'a>> = content.ancestors().skip(1).collect();
        budget.spend(Limit::Visits, ancestors.len())?;
        let (mut links, mut inherited_bytes, mut unit): (InForce<'a>, usize, f32) = (InForce::NONE, 0, OUTERMOST_UNIT);
        for note in ancestors.iter().rev().map(|ancestor| outline.note(ancestor.id())) {
            (links, inherited_bytes) = (links.below(outline.links(note)), inherited_bytes + note.inherited_bytes);
            unit = note.resizing.apply(unit);
        }
        Ok(Self {
            content,
            visits: 1 + (chain.len() - 1) * VISITS_PER_TEMPLATE,
            is_shared,
            links,
            inherited_bytes,
            unit,
        })
    }
}

/// `target`, and each element that its `href` leads on to.
fn with_templates<'a>(target: Node<'a, 'a>, outline: &Outline, budget: &Budget) -> Result<Vec<Node<'a, 'a>>, Limit> {
    let (mut chain, mut seen): (Vec<Node<'a, 'a>>, HashSet<_>) = (vec![target], HashSet::default());
    let mut note = outline.note(target.id());
    while matches!(note.kind, Kind::Filter | Kind::Pattern | Kind::Gradient)
        && let Some(next) = note.target.filter(|&next| seen.insert(next))
    {
        budget.check(Limit::Depth, chain.len())?;
        chain.extend(target.document().get_node(next));
        note = outline.note(next);
    }
    Ok(chain)
}
