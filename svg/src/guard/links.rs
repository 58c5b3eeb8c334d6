//! The properties by which one element draws with another, settled as usvg settles them.

use foldhash::HashMap;
use simplecss::Declaration;
use svgtypes::{FilterValue, FilterValueListParser, FuncIRI, Paint};
use usvg::roxmltree::NodeId;

use crate::Warning;
use crate::warning::Warnings;

/// The inherited ones come first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    Fill,
    Stroke,
    MarkerStart,
    MarkerMid,
    MarkerEnd,
    Clip,
    Mask,
    Filter,
}

impl Property {
    fn named(name: &str) -> &'static [Self] {
        match name {
            "fill" => &[Self::Fill],
            "stroke" => &[Self::Stroke],
            "marker" => &[Self::MarkerStart, Self::MarkerMid, Self::MarkerEnd],
            "marker-start" => &[Self::MarkerStart],
            "marker-mid" => &[Self::MarkerMid],
            "marker-end" => &[Self::MarkerEnd],
            "clip-path" => &[Self::Clip],
            "mask" => &[Self::Mask],
            "filter" => &[Self::Filter],
            _ => &[],
        }
    }
}

pub(super) enum Link {
    None,
    Inherit,
    /// The fill or the stroke of the `use`, or of the shape with the marker.
    Context(Property),
    To(NodeId),
    /// `None` stands for a filter function.
    Filters(Vec<Option<NodeId>>),
}

impl Link {
    fn read(property: Property, value: &str, ids: &HashMap<&str, NodeId>, warnings: &Warnings) -> Self {
        let find = |id: &str| -> Option<NodeId> {
            let target: Option<NodeId> = ids.get(id).copied();
            if target.is_none() {
                warnings.add(Warning::missing_reference(&format!("#{id}")));
            }
            target
        };
        let to = |id: &str| -> Self { find(id).map_or(Self::None, Self::To) };
        match property {
            _ if value == "inherit" => Self::Inherit,
            _ if value == "none" || value.starts_with('#') => Self::None,
            _ if property != Property::Filter
                && let Some(id) = plain_url(value) =>
            {
                to(id)
            }
            Property::Fill | Property::Stroke if !value.contains(['(', '-']) => Self::None,
            Property::Fill | Property::Stroke => match Paint::from_str(value) {
                Ok(Paint::FuncIRI(id, Some(_))) if !ids.contains_key(id) => Self::None,
                Ok(Paint::FuncIRI(id, _)) => to(id),
                Ok(Paint::ContextFill) => Self::Context(Property::Fill),
                Ok(Paint::ContextStroke) => Self::Context(Property::Stroke),
                _ => Self::None,
            },
            Property::Filter => {
                let target = |filter: FilterValue<'_>| match filter {
                    FilterValue::Url(id) => find(id),
                    _ => None,
                };
                Self::Filters(FilterValueListParser::from(value).map_while(Result::ok).map(target).collect())
            }
            _ => FuncIRI::from_str(value).map_or(Self::None, |link| to(link.0)),
        }
    }
}

/// The id in a `url(#id)` that needs no parser.
fn plain_url(value: &str) -> Option<&str> {
    value.strip_prefix("url(#")?.strip_suffix(')').filter(|id| id.bytes().all(|byte| (b'-'..=b'z').contains(&byte)))
}

/// The winning value of each property on one element, with whether it is important.
#[derive(Default)]
pub(super) struct Declared<'a>([Option<(Property, &'a str, bool)>; 8]);

impl<'a> Declared<'a> {
    /// In usvg a later declaration wins, unless an earlier one is important.
    pub(super) fn add(&mut self, Declaration { name, value, important }: Declaration<'a>) {
        for &property in Property::named(name) {
            let winner = &mut self.0[property as usize];
            if !matches!(winner, Some((.., true))) {
                *winner = Some((property, value, important));
            }
        }
    }

    pub(super) fn resolve(&self, ids: &HashMap<&str, NodeId>, links: &mut Vec<(Property, Link)>, warnings: &Warnings) {
        for &(property, value, _) in self.0.iter().flatten() {
            links.push((property, Link::read(property, value, ids, warnings)));
        }
    }
}

/// The links in force on an element.
#[derive(Clone, Copy)]
pub(super) struct InForce<'a> {
    links: [&'a Link; 8],
    /// A bit for each that leads anywhere.
    present: u8,
    context: [&'a Link; 2],
}

impl<'a> InForce<'a> {
    pub(super) const NONE: Self = Self { links: [&Link::None; 8], present: 0, context: [&Link::None; 2] };

    /// Those of a child that declares `own`.
    pub(super) fn below(&self, own: &'a [(Property, Link)]) -> Self {
        let mut child: Self = *self;
        child.links[Property::Clip as usize..].fill(&Link::None);
        child.present &= (1 << Property::Clip as u8) - 1;
        for &(property, ref link) in own {
            let link: &Link = if matches!(link, Link::Inherit) { self.get(property) } else { link };
            child.links[property as usize] = link;
            child.present &= !(1 << property as u8);
            child.present |= u8::from(!matches!(link, Link::None)) << property as u8;
        }
        child
    }

    pub(super) fn is_empty(&self) -> bool {
        self.present == 0
    }

    pub(super) fn get(&self, property: Property) -> &'a Link {
        self.links[property as usize]
    }

    /// The fill or the stroke, with `context-fill` and `context-stroke` looked up.
    pub(super) fn paint(&self, property: Property) -> &'a Link {
        match self.get(property) {
            Link::Context(source) => self.context[*source as usize],
            link => link,
        }
    }

    /// With the context paints that `element` has.
    pub(super) fn in_context_of(self, element: &Self) -> Self {
        Self { context: element.context, ..self }
    }

    /// With `element`'s own paints as the context paints.
    pub(super) fn with_context(self, element: &Self) -> Self {
        Self { context: [element.paint(Property::Fill), element.paint(Property::Stroke)], ..self }
    }
}
