//! Notes, for each node of a document, what it weighs and what it refers to.

use std::ops::Range;

use foldhash::HashMap;
use simplecss::{Declaration, Rule, StyleSheet};
use usvg::roxmltree::{Document, Node, NodeId};

use super::arcs::arc_bytes;
use super::links::{Declared, Link, Property};
use super::style::{for_each_declaration, may_link};
use super::units::{Resizing, multiple};
use crate::css::{self, Rules};
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Limit, Warning, xml};

/// An inherited value longer than this, such as a list of dashes, is charged to each shape below.
const LONG_VALUE: usize = 256;

/// What usvg does with an element.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Kind {
    /// Skipped, with all that it holds.
    #[default]
    Ignored,
    Group,
    /// `svg`, which may clip.
    Viewport,
    Symbol,
    Defs,
    Use,
    Shape,
    Image,
    Text,
    TextPath,
    TextRef,
    Marker,
    Clip,
    Mask,
    Filter,
    Pattern,
    Gradient,
    FilterImage,
    /// A stop, or a filter primitive or a part of one.
    Detail,
}

impl Kind {
    fn of(node: Node<'_, '_>) -> Self {
        match node.tag_name().name() {
            _ if !xml::is_svg_element(node) => Self::Ignored,
            "g" | "a" | "switch" => Self::Group,
            "svg" => Self::Viewport,
            "symbol" => Self::Symbol,
            "defs" => Self::Defs,
            "use" => Self::Use,
            "path" | "rect" | "circle" | "ellipse" | "line" | "polyline" | "polygon" => Self::Shape,
            "image" => Self::Image,
            "text" | "tspan" => Self::Text,
            "textPath" => Self::TextPath,
            "tref" => Self::TextRef,
            "marker" => Self::Marker,
            "clipPath" => Self::Clip,
            "mask" => Self::Mask,
            "filter" => Self::Filter,
            "pattern" => Self::Pattern,
            "linearGradient" | "radialGradient" => Self::Gradient,
            "feImage" => Self::FilterImage,
            "stop"
            | "feBlend"
            | "feColorMatrix"
            | "feComponentTransfer"
            | "feComposite"
            | "feConvolveMatrix"
            | "feDiffuseLighting"
            | "feDisplacementMap"
            | "feDistantLight"
            | "feDropShadow"
            | "feFlood"
            | "feFuncA"
            | "feFuncB"
            | "feFuncG"
            | "feFuncR"
            | "feGaussianBlur"
            | "feMerge"
            | "feMergeNode"
            | "feMorphology"
            | "feOffset"
            | "fePointLight"
            | "feSpecularLighting"
            | "feSpotLight"
            | "feTile"
            | "feTurbulence" => Self::Detail,
            _ => Self::Ignored,
        }
    }

    /// Whether it is drawn only where something refers to it.
    pub(super) fn is_definition(self) -> bool {
        use Kind::{Clip, Defs, Filter, Gradient, Marker, Mask, Pattern, Symbol};
        matches!(self, Defs | Symbol | Marker | Clip | Mask | Filter | Pattern | Gradient)
    }
}

#[derive(Default)]
pub(super) struct Note {
    pub(super) kind: Kind,
    /// Whether a reference other than a `use` can find it.
    is_findable: bool,
    /// What its `href` names.
    pub(super) target: Option<NodeId>,
    /// Of its attributes and the declarations that match it.
    pub(super) bytes: usize,
    /// Of its long values that others may inherit.
    pub(super) inherited_bytes: usize,
    /// What its arcs take beyond that.
    pub(super) arc_bytes: usize,
    /// Its largest radius in `em` or `%`, as a multiple.
    pub(super) relative_radius: f32,
    /// Noted only in a document that has such a radius.
    pub(super) resizing: Resizing,
    /// What usvg takes to style it, each time that it reads it.
    pub(super) css_steps: usize,
    links: Range<usize>,
}

pub(super) struct Outline {
    notes: Vec<Note>,
    links: Vec<(Property, Link)>,
}

impl Outline {
    /// `sheets` are short, and are read with usvg's own parser so that no rule can hide.
    pub(super) fn new(
        document: &Document<'_>,
        sheets: &[String],
        budget: &Budget,
        warnings: &Warnings,
    ) -> Result<Self, Limit> {
        let mut sheet = StyleSheet::new();
        for text in sheets {
            budget.spend(Limit::CssSteps, css::reading_steps(text))?;
            sheet.parse_more(text);
        }
        let mut outline = Self { notes: Vec::with_capacity(document.descendants().len()), links: Vec::new() };
        let ids: HashMap<&str, NodeId> = outline.classify(document);
        let mut use_targets: Option<HashMap<&str, Node<'_, '_>>> = None;
        let (rules, mut matched): (Rules<'_>, Vec<(usize, &Rule<'_>)>) = (Rules::new(&sheet.rules), Vec::new());
        for (node, note) in
            document.descendants().zip(&mut outline.notes).filter(|(_, note)| note.kind != Kind::Ignored)
        {
            note.target = match note.kind {
                Kind::Use | Kind::TextRef => xml::linked_id(node)
                    .and_then(|id| use_targets.get_or_insert_with(|| xml::use_targets(document)).get(id))
                    .map(Node::id),
                Kind::TextPath | Kind::Filter | Kind::Pattern | Kind::Gradient | Kind::FilterImage => {
                    xml::linked_id(node).and_then(|id| ids.get(id).copied())
                }
                _ => None,
            };
            if matches!(note.kind, Kind::Use | Kind::TextRef | Kind::TextPath)
                && note.target.is_none()
                && let Some(href) = node.attributes().find(|it| it.name() == "href")
            {
                warnings.add(Warning::missing_reference(href.value()));
            }
            let before: u64 = budget.left(Limit::CssSteps);
            rules.matching(node, &mut matched, budget)?;
            // usvg also tries the rules that the index spares us, but most fail at once.
            budget.spend(Limit::CssSteps, sheet.rules.len() / 8)?;
            let mut declared = Declared::default();
            note.read(node, &matched, &mut declared, budget)?;
            note.css_steps += (before - budget.left(Limit::CssSteps)) as usize;
            let start: usize = outline.links.len();
            declared.resolve(&ids, &mut outline.links, warnings);
            note.links = start..outline.links.len();
        }
        if outline.notes.iter().any(|note| note.relative_radius > 0.0) {
            outline.note_resizing(document, &rules, budget)?;
        }
        Ok(outline)
    }

    fn note_resizing(&mut self, document: &Document<'_>, rules: &Rules<'_>, budget: &Budget) -> Result<(), Limit> {
        let mut matched: Vec<(usize, &Rule<'_>)> = Vec::new();
        for (node, note) in document.descendants().zip(&mut self.notes).filter(|(_, note)| note.kind != Kind::Ignored) {
            rules.matching(node, &mut matched, budget)?;
            let resizing: &mut Resizing = &mut note.resizing;
            matched.iter().flat_map(|(_, rule)| &rule.declarations).for_each(|it| resizing.add(it.name, it.value));
            for attribute in node.attributes() {
                match attribute.name() {
                    "style" => for_each_declaration(attribute.value(), |it| resizing.add(it.name, it.value)),
                    name => resizing.add(name, attribute.value()),
                }
            }
        }
        Ok(())
    }

    /// Gives each node its kind. Returns what references other than `use` find: the last element of each id.
    fn classify<'a>(&mut self, document: &'a Document<'_>) -> HashMap<&'a str, NodeId> {
        let mut ids: HashMap<&str, NodeId> = HashMap::default();
        for node in document.descendants() {
            let kind: Kind = Kind::of(node);
            let is_within = |parent: &Note| parent.is_findable && !matches!(parent.kind, Kind::Use | Kind::Text);
            let is_findable: bool =
                kind != Kind::Ignored && node.parent_element().is_none_or(|parent| is_within(self.note(parent.id())));
            if is_findable && let Some(id) = node.attributes().find(|it| it.name() == "id" && xml::is_read(it)) {
                ids.insert(id.value(), node.id());
            }
            self.notes.push(Note { kind, is_findable, ..Note::default() });
        }
        ids
    }

    pub(super) fn note(&self, node: NodeId) -> &Note {
        &self.notes[node.get_usize()]
    }

    pub(super) fn links(&self, note: &Note) -> &[(Property, Link)] {
        &self.links[note.links.clone()]
    }
}

impl Note {
    fn read<'a>(
        &mut self,
        node: Node<'a, '_>,
        matched: &[(usize, &Rule<'a>)],
        declared: &mut Declared<'a>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let mut style: &str = "";
        // Backwards, since the first of two names that differ only in prefix wins.
        for attribute in node.attributes().rev() {
            let (name, value): (&str, &str) = (attribute.name(), attribute.value());
            self.weigh(name, value);
            if matches!(name, "d" | "points") {
                budget.check(Limit::PathBytes, value.len())?;
            }
            match name {
                "style" => style = value,
                "d" | "r" | "rx" | "ry" => {
                    self.arc_bytes = self.arc_bytes.max(arc_bytes(name, value));
                    if name != "d" && self.kind == Kind::Shape && value.contains(['%', 'e']) {
                        self.relative_radius =
                            self.relative_radius.max(value.parse().ok().and_then(multiple).unwrap_or(0.0));
                    }
                }
                _ if name.len() < "fill".len() => {}
                _ if name != "marker" && xml::is_read(&attribute) => {
                    declared.add(Declaration { name, value, important: false })
                }
                _ => {}
            }
        }
        for &declaration in matched.iter().flat_map(|(_, rule)| &rule.declarations) {
            budget.spend(Limit::CssSteps, 1 + declaration.value.len() / 32)?;
            self.weigh(declaration.name, declaration.value);
            declared.add(declaration);
        }
        let is_long: bool = style.len() > LONG_VALUE;
        let reading: usize = if is_long { css::reading_steps(style) } else { 0 };
        // A short one's first reading is in proportion to the file. Copies are only foreseen, so they may take longer.
        budget.spend(Limit::CssSteps, if style.len() > css::SHORT_SHEETS { reading } else { 0 })?;
        self.css_steps = style.len() / 32 + reading / 4;
        // A style that is skipped could only have taken links away.
        if may_link(style) || (is_long && style.split(';').any(|piece| piece.len() > LONG_VALUE)) {
            for_each_declaration(style, |declaration| {
                self.weigh_inherited(declaration.name, declaration.value);
                declared.add(declaration);
            });
        }
        Ok(())
    }

    fn weigh(&mut self, name: &str, value: &str) {
        self.bytes += name.len() + value.len();
        self.weigh_inherited(name, value);
    }

    fn weigh_inherited(&mut self, name: &str, value: &str) {
        if value.len() > LONG_VALUE
            && ["stroke", "fill", "font", "marker", "color"].iter().any(|it| name.starts_with(it))
        {
            self.inherited_bytes += value.len();
        }
    }
}
