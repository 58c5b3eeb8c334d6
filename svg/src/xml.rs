//! Parses XML, says what is wrong with it in plain words, and reads it as usvg does.

use foldhash::{HashMap, HashMapExt};
use usvg::roxmltree::{Attribute, Document, Error, Node, ParsingOptions, TextPos};

use crate::limits::Budget;
use crate::{Limit, SvgError, guard};

pub(crate) const SVG: &str = "http://www.w3.org/2000/svg";
pub(crate) const XLINK: &str = "http://www.w3.org/1999/xlink";
pub(crate) const XML: &str = "http://www.w3.org/XML/1998/namespace";

/// Room for each element, a comment, and the white space around both.
const NODES_PER_ELEMENT: u64 = 4;

/// Parses a document whose root is `svg`.
pub(crate) fn parse<'a>(text: &'a str, budget: &Budget) -> Result<Document<'a>, SvgError> {
    guard::check_markup(text, budget).map_err(|limit| budget.refusal(limit))?;
    parse_checked(text, budget)
}

/// For text that was written from a document that [`parse`] took.
pub(crate) fn parse_checked<'a>(text: &'a str, budget: &Budget) -> Result<Document<'a>, SvgError> {
    let nodes: u64 = budget.left(Limit::Elements).saturating_add(16).saturating_mul(NODES_PER_ELEMENT);
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: nodes.try_into().unwrap_or(u32::MAX), ..Default::default() };
    let xml: Document<'a> = Document::parse_with_options(text, options).map_err(|error| match error {
        Error::NodesLimitReached => budget.refusal(Limit::Elements),
        _ => other_type(text).unwrap_or_else(|| explain(&error, text)),
    })?;
    let root: Node<'_, '_> = xml.root_element();
    let cause: String = match (root.tag_name().name(), root.tag_name().namespace()) {
        ("svg", None | Some(SVG)) => return Ok(xml),
        ("svg", Some(other)) => format!("the namespace of <svg> is {other:?}; it must be {SVG:?}"),
        (other, _) => format!("the root element is <{other}>, not <svg>"),
    };
    Err(other_type(text).unwrap_or_else(|| at_root(&xml, cause)))
}

/// A fault in the root element's tag.
pub(crate) fn at_root(xml: &Document<'_>, cause: String) -> SvgError {
    SvgError::after(&xml.input_text()[..xml.root_element().range().start], cause)
}

fn other_type(text: &str) -> Option<SvgError> {
    let start: String = text.trim_start().chars().take(512).collect::<String>().to_ascii_lowercase();
    let before_svg: &str = start.split("<svg").next().unwrap_or_default();
    let is_html: bool = before_svg.contains("<html") || (before_svg.contains("<!doctype html") && before_svg == start);
    let found: &str = if start.is_empty() { "an empty file" } else { is_html.then_some("an HTML page")? };
    Some(SvgError::NotSvg { found })
}

fn explain(error: &Error, text: &str) -> SvgError {
    let TextPos { row: line, col: column } = error.pos();
    let cause: String = match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            return SvgError::after(text.trim_end(), "the file ends before </svg>; it may be cut off");
        }
        Error::NoRootNode => return SvgError::after(text.trim_end(), "the file ends with no <svg> element"),
        Error::UnexpectedCloseTag(open, found, _) => format!("found </{found}>, but <{open}> is still open"),
        Error::UnknownNamespace(prefix, _) => {
            let name: &str = if prefix == "xlink" { XLINK } else { "…" };
            format!(r#"the prefix "{prefix}:" is not declared; add xmlns:{prefix}="{name}" to <svg>"#)
        }
        Error::UnknownEntityReference(name, _) => {
            format!("the entity &{name}; is not declared; write the character itself, or its number as in &#160;")
        }
        Error::MalformedEntityReference(_) => "this & starts no entity; write it as &amp;".to_owned(),
        Error::EntityReferenceLoop(_) => "this entity refers to itself, or to too many others".to_owned(),
        Error::DuplicatedAttribute(name, _) => format!("the attribute {name} is given twice"),
        Error::UnexpectedDeclaration(_) => "<?xml …?> may stand only at the very start of the file".to_owned(),
        Error::InvalidName(_) => "expected the name of an element or attribute; in text, write < as &lt;".to_owned(),
        Error::InvalidChar(b'"' | b'\'', b'<', _) => "a value lacks its closing quote, or has < for &lt;".to_owned(),
        Error::UnknownToken(_) if !text.trim_start().starts_with('<') => {
            "expected <svg>, but found other text".to_owned()
        }
        Error::UnknownToken(_) => "this is not XML, or lies outside the <svg> element".to_owned(),
        _ => error.to_string().replace(&format!(" at {line}:{column}"), ""),
    };
    SvgError::Malformed { line, column, cause }
}

pub(crate) fn is_svg_element(node: Node<'_, '_>) -> bool {
    node.is_element() && matches!(node.tag_name().namespace(), None | Some(SVG))
}

/// Whether usvg takes an attribute of this namespace.
pub(crate) fn is_read(attribute: &Attribute<'_, '_>) -> bool {
    matches!(attribute.namespace(), None | Some(SVG | XLINK | XML))
}

/// The id that the element's `href` names, or else its `xlink:href`.
pub(crate) fn linked_id<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let href =
        |namespace: Option<&str>| node.attributes().find(|it| it.name() == "href" && it.namespace() == namespace);
    Some(svgtypes::IRI::from_str(href(None).or_else(|| href(Some(XLINK)))?.value()).ok()?.0)
}

/// What a `use` finds under each id: the first element that has it.
pub(crate) fn use_targets<'a, 'input>(xml: &'a Document<'input>) -> HashMap<&'a str, Node<'a, 'input>> {
    let mut targets: HashMap<&str, Node<'_, '_>> = HashMap::new();
    for node in xml.descendants() {
        if let Some(id) = node.attribute("id") {
            targets.entry(id).or_insert(node);
        }
    }
    targets
}
