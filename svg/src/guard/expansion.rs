//! Goes through a document as usvg will, into every `use` and reference, and charges the budget.
//!
//! Each step is charged, so the budget also bounds this walk. A reference back to something still
//! open is skipped; usvg cuts such cycles at least as early.

use foldhash::HashMap;
use svgtypes::{PointsParser, SimplifyingPathParser};
use usvg::roxmltree::{Document, Node, NodeId};

use super::arcs::relative_arc_bytes;
use super::definition::Definition;
use super::links::{InForce, Link, Property};
use super::outline::{Kind, Note, Outline};
use super::units::OUTERMOST_UNIT;
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Limit, stack, xml};

/// Path data that takes as long to draw again as a visit does.
const BYTES_PER_VISIT: usize = 256;
/// usvg's time grows with the square of one `text` element's length. At this length that doubles it.
const LONG_TEXT: usize = 4096;

/// Where a document lies within those that have it as an image.
#[derive(Clone, Copy)]
pub(crate) struct Nesting {
    /// The SVG images around it, itself included.
    pub(crate) images: u32,
    depth: usize,
    /// How often it may be gone through, as part of something shared.
    repeats: usize,
}

impl Nesting {
    pub(crate) const OUTERMOST: Self = Self { images: 0, depth: 0, repeats: 1 };
}

/// How far a document that is within the limits reaches.
pub(crate) struct Extent {
    /// Its deepest level.
    pub(crate) depth: usize,
    /// At worst, where an SVG image in it lies; `None` if it has no images.
    pub(crate) image: Option<Nesting>,
}

pub(crate) fn measure(
    document: &Document<'_>,
    sheets: &[String],
    nesting: Nesting,
    budget: &Budget,
    warnings: &Warnings,
) -> Result<Extent, Limit> {
    let outline: Outline = Outline::new(document, sheets, budget, warnings)?;
    let mut walk = Walk {
        document,
        outline: &outline,
        budget,
        nesting,
        states: vec![State::default(); document.descendants().len()],
        definitions: HashMap::default(),
        vertices: HashMap::default(),
        text_length: 0,
        extent: Extent { depth: 0, image: None },
    };
    let place = Place {
        pass: Pass::Drawn,
        depth: nesting.depth,
        links: InForce::NONE,
        inherited_bytes: 0,
        unit: OUTERMOST_UNIT,
        origin: None,
    };
    walk.element(document.root_element(), &place)?;
    Ok(walk.extent)
}

/// Why usvg comes to an element.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// It reads it, among definitions.
    Listed,
    /// It reads and converts it.
    Drawn,
    /// It converts a definition for the first time.
    Defined,
    /// It converts a definition again.
    Copied,
    /// It clones a converted pattern, and shares its path data.
    Cloned,
    /// It passes through something that is shared, as drawing does too.
    Shared,
}

/// What an element gets from its parent.
#[derive(Clone, Copy)]
struct Place<'a> {
    pass: Pass,
    depth: usize,
    links: InForce<'a>,
    inherited_bytes: usize,
    /// A bound on the font's size and the viewport.
    unit: f32,
    /// The nearest `use` above.
    origin: Option<NodeId>,
}

#[derive(Clone, Default)]
struct State {
    is_read: bool,
    is_converted: bool,
    is_followed: bool,
    is_open: bool,
    /// For an image: how often it has been passed as part of something shared.
    repeats: u32,
}

struct Walk<'a> {
    document: &'a Document<'a>,
    outline: &'a Outline,
    budget: &'a Budget,
    nesting: Nesting,
    states: Vec<State>,
    definitions: HashMap<NodeId, Definition<'a>>,
    vertices: HashMap<NodeId, usize>,
    /// Bytes so far in the `text` element that is open.
    text_length: usize,
    extent: Extent,
}

impl<'a> Walk<'a> {
    fn element(&mut self, node: Node<'a, 'a>, parent: &Place<'a>) -> Result<(), Limit> {
        let note: &'a Note = self.outline.note(node.id());
        let mut place = Place {
            depth: parent.depth + 1,
            links: parent.links.below(self.outline.links(note)),
            inherited_bytes: parent.inherited_bytes + note.inherited_bytes,
            unit: note.resizing.apply(parent.unit),
            ..*parent
        };
        self.charge(node, note, parent)?;
        if place.pass != Pass::Listed && !place.links.is_empty() {
            self.references(node, note, &place)?;
        }
        let target: Option<Node<'a, 'a>> = note.target.and_then(|id| self.document.get_node(id));
        match (note.kind, target) {
            (Kind::Use, Some(target)) if !self.is_circular(node, target, place.origin)? => {
                (place.origin, place.links) = (Some(node.id()), place.links.with_context(&place.links));
                return stack::deeper(|| self.child(target, &place, true));
            }
            (Kind::Use, _) => return Ok(()),
            (Kind::TextRef, Some(target)) => {
                // usvg searches the document for it.
                self.budget.spend(Limit::Visits, (self.states.len() / 4).max(target.descendants().len()))?;
                target.descendants().try_for_each(|piece| self.text(piece, place.pass))?;
            }
            (Kind::TextPath, Some(path)) => {
                let path: &Note = self.outline.note(path.id());
                self.budget.spend(Limit::CopiedBytes, path.arc_bytes.saturating_add(path.bytes))?;
            }
            (Kind::FilterImage, Some(target)) if place.pass != Pass::Listed => {
                self.follow(target.id(), &place, 1, false)?
            }
            (Kind::Image | Kind::FilterImage, _) => self.image(node, &place),
            _ => {}
        }
        if !node.has_children() {
            return Ok(());
        }
        let is_text: bool = matches!(note.kind, Kind::Text | Kind::TextPath) || node.has_tag_name("a");
        for child in node.children() {
            if self.outline.note(child.id()).kind != Kind::Ignored {
                let around: Option<usize> = (!is_text).then(|| std::mem::take(&mut self.text_length));
                stack::deeper(|| self.child(child, &place, false))?;
                self.text_length = around.unwrap_or(self.text_length);
            } else {
                self.budget.spend(Limit::Visits, 1)?;
                if is_text {
                    self.text(child, place.pass)?;
                }
            }
        }
        Ok(())
    }

    fn child(&mut self, node: Node<'a, 'a>, parent: &Place<'a>, is_used: bool) -> Result<(), Limit> {
        let kind: Kind = self.outline.note(node.id()).kind;
        match parent.pass {
            _ if kind == Kind::Ignored => Ok(()),
            _ if !kind.is_definition() || (is_used && kind == Kind::Symbol) => self.element(node, parent),
            Pass::Listed | Pass::Drawn => self.element(node, &Place { pass: Pass::Listed, ..*parent }),
            _ => self.budget.spend(Limit::Visits, 1),
        }
    }

    #[inline]
    fn charge(&mut self, node: Node<'a, 'a>, note: &Note, parent: &Place<'a>) -> Result<(), Limit> {
        let (budget, state): (&Budget, &mut State) = (self.budget, &mut self.states[node.id().get_usize()]);
        budget.check(Limit::Depth, parent.depth)?;
        self.extent.depth = self.extent.depth.max(parent.depth);
        let is_new: bool = !matches!(parent.pass, Pass::Defined | Pass::Shared);
        budget.spend(Limit::Elements, is_new.into())?;
        budget.spend(Limit::Visits, self.nesting.repeats - usize::from(is_new))?;
        if parent.pass == Pass::Shared && note.kind == Kind::Shape {
            budget.spend(Limit::Visits, (note.bytes / BYTES_PER_VISIT).saturating_mul(self.nesting.repeats))?;
        }
        if matches!(parent.pass, Pass::Listed | Pass::Drawn) && std::mem::replace(&mut state.is_read, true) {
            budget.spend(Limit::CssSteps, note.css_steps)?;
        }
        if matches!(parent.pass, Pass::Drawn | Pass::Defined | Pass::Copied) {
            let own: usize = if std::mem::replace(&mut state.is_converted, true) { note.bytes } else { 0 };
            budget.spend(Limit::CopiedBytes, note.arc_bytes.saturating_add(own + parent.inherited_bytes))?;
            if note.relative_radius > 0.0 {
                let unit: f32 = note.resizing.apply(parent.unit);
                budget.spend(Limit::CopiedBytes, relative_arc_bytes(note.relative_radius, unit))?;
            }
            let may_clip: bool = matches!(note.kind, Kind::Symbol | Kind::Viewport) && clips(node);
            budget.spend(Limit::Definitions, may_clip.into())?;
        }
        Ok(())
    }

    fn text(&mut self, node: Node<'_, '_>, pass: Pass) -> Result<(), Limit> {
        let is_new: bool = node.is_text() && !matches!(pass, Pass::Defined | Pass::Shared);
        let bytes: usize = node.text().filter(|_| is_new).map_or(0, str::len);
        let squares: usize = bytes.saturating_mul(2 * self.text_length + bytes) / LONG_TEXT;
        self.text_length += bytes;
        self.budget.spend(Limit::TextBytes, bytes + squares)
    }

    fn image(&mut self, node: Node<'_, '_>, place: &Place<'_>) {
        let repeats: &mut u32 = &mut self.states[node.id().get_usize()].repeats;
        *repeats = repeats.saturating_add(matches!(place.pass, Pass::Cloned | Pass::Shared).into());
        let worst: &mut Nesting =
            self.extent.image.get_or_insert(Nesting { images: self.nesting.images + 1, ..self.nesting });
        worst.depth = worst.depth.max(place.depth);
        worst.repeats = worst.repeats.max(self.nesting.repeats.saturating_mul(*repeats as usize + 1));
    }

    /// Whether usvg skips this `use`. A cycle that it does not notice runs into the limit on depth.
    fn is_circular(&self, node: Node<'_, '_>, target: Node<'_, '_>, origin: Option<NodeId>) -> Result<bool, Limit> {
        self.budget.spend(Limit::Visits, target.descendants().len() / 4)?;
        let leads_back = |inner: Node<'_, '_>| -> bool {
            self.outline.note(inner.id()).target.is_some_and(|id| id == node.id() || id == target.id())
                && inner.has_tag_name((xml::SVG, "use"))
        };
        Ok(target == node || Some(target.id()) == origin || target.descendants().skip(1).any(leads_back))
    }

    /// Follows the properties that apply to an element of this kind.
    fn references(&mut self, node: Node<'a, 'a>, note: &Note, place: &Place<'a>) -> Result<(), Limit> {
        let links: &InForce<'a> = &place.links;
        for property in [Property::Fill, Property::Stroke] {
            let Link::To(target) = *links.paint(property) else { continue };
            let is_painted: bool = match note.kind {
                Kind::Shape | Kind::Text | Kind::TextPath | Kind::TextRef => true,
                // usvg converts a context paint even if nothing takes it up.
                Kind::Use => !self.states[target.get_usize()].is_followed,
                _ => false,
            };
            if is_painted {
                self.follow(target, place, 1, matches!(links.get(property), Link::Context(_)))?;
            }
        }
        for property in [Property::MarkerStart, Property::MarkerMid, Property::MarkerEnd] {
            if let (Kind::Shape, &Link::To(target)) = (note.kind, links.get(property)) {
                let count: usize = if property == Property::MarkerMid { self.middles(node) } else { 1 };
                self.follow(target, place, count, false)?;
            }
        }
        for property in [Property::Clip, Property::Mask, Property::Filter] {
            match links.get(property) {
                &Link::To(target) => self.follow(target, place, 1, false)?,
                Link::Filters(filters) => filters.iter().try_for_each(|filter| match *filter {
                    Some(target) => self.follow(target, place, 1, false),
                    None => self
                        .budget
                        .spend(if place.pass == Pass::Shared { Limit::Visits } else { Limit::Definitions }, 1),
                })?,
                _ => {}
            }
        }
        Ok(())
    }

    /// How many vertices of a shape get its `marker-mid`.
    fn middles(&mut self, shape: Node<'_, '_>) -> usize {
        let most: usize = self.budget.left(Limit::Elements).try_into().unwrap_or(usize::MAX);
        *self.vertices.entry(shape.id()).or_insert_with(|| {
            let counts = shape.attributes().map(|attribute| match attribute.name() {
                "d" => SimplifyingPathParser::from(attribute.value()).map_while(Result::ok).take(most).count(),
                "points" => PointsParser::from(attribute.value()).take(most).count(),
                _ => 0,
            });
            // A rectangle with round corners has the most of the other shapes.
            counts.max().filter(|&count| count > 0).unwrap_or(if shape.has_tag_name("line") { 0 } else { 9 })
        })
    }

    /// Goes `count` times through what an element refers to. A context paint is never shared.
    fn follow(&mut self, target: NodeId, from: &Place<'a>, count: usize, is_context: bool) -> Result<(), Limit> {
        let definition: Definition<'a> = self.definition(target)?;
        let (kind, content): (Kind, usize) = (self.outline.note(target).kind, definition.content.id().get_usize());
        self.budget.spend(Limit::Visits, definition.visits)?;
        if self.states[content].is_open {
            return Ok(());
        }
        let is_first: bool = !std::mem::replace(&mut self.states[target.get_usize()].is_followed, true);
        let is_made: bool =
            !matches!(from.pass, Pass::Cloned | Pass::Shared) && (is_first || is_context || !definition.is_shared);
        let pass: Pass = match kind {
            Kind::Marker if !is_made => from.pass,
            Kind::Marker => Pass::Copied,
            _ if !is_made => Pass::Shared,
            _ if is_first && definition.content.id() == target => Pass::Defined,
            // Copies of stops are too small to count as elements.
            Kind::Gradient => Pass::Shared,
            Kind::Pattern if !is_first => Pass::Cloned,
            _ => Pass::Copied,
        };
        self.budget
            .spend(Limit::Definitions, (is_made && (kind != Kind::Marker || clips(definition.content))).into())?;
        let links: InForce<'a> = match kind {
            Kind::Marker => definition.links.with_context(&from.links),
            _ => definition.links.in_context_of(&from.links),
        };
        let place = Place {
            pass,
            depth: from.depth,
            links,
            inherited_bytes: definition.inherited_bytes,
            unit: from.unit.max(definition.unit),
            origin: None,
        };
        self.states[content].is_open = true;
        (0..count).try_for_each(|_| stack::deeper(|| self.element(definition.content, &place)))?;
        self.states[content].is_open = false;
        Ok(())
    }

    fn definition(&mut self, target: NodeId) -> Result<Definition<'a>, Limit> {
        if let Some(&known) = self.definitions.get(&target) {
            return Ok(known);
        }
        let node: Node<'a, 'a> = self.document.get_node(target).expect("the outline is of this document");
        let definition: Definition<'a> = Definition::new(node, self.outline, self.budget)?;
        Ok(*self.definitions.entry(target).or_insert(definition))
    }
}

/// Whether usvg makes a clip path for a marker or a viewport.
fn clips(node: Node<'_, '_>) -> bool {
    node.attribute("overflow") != Some("visible")
        && !node.attribute("style").is_some_and(|style| style.contains("visible"))
}
