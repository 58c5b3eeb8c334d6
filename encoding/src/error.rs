//! What can be wrong with a scene.

/// A fault in the calls that built a [`Scene`](crate::Scene).
///
/// Drawing calls never fail on the spot: the scene keeps the first fault, and rendering
/// returns it. `node` counts the scene's draws, pushes and pops from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum SceneError {
    #[error("call {node} has a non-finite or out-of-range {what}")]
    NonFinite { node: usize, what: &'static str },
    #[error("call {node} has a negative {what}")]
    Negative { node: usize, what: &'static str },
    #[error("call {node} pops, but no clip or layer is open")]
    UnmatchedPop { node: usize },
    #[error("{open} clips or layers were pushed and never popped")]
    UnmatchedPush { open: usize },
    #[error("item {item} of `draw_each` does not pop just what it pushes, or resets the scene")]
    UnbalancedItem { item: usize },
    #[error(
        "call {node} uses a {what} from another scene, from before a reset, or from across the edge of an item of `draw_each`"
    )]
    ForeignHandle { node: usize, what: &'static str },
    #[error("call {node} has an image whose data does not match its size, or whose format is unknown")]
    BadImage { node: usize },
    #[error("call {node} uses a font that is damaged, or is not TrueType or OpenType")]
    BadFont { node: usize },
    #[error("call {node} uses glyph {glyph}, which is missing from its font or damaged")]
    BadGlyph { node: usize, glyph: u32 },
    #[error("the scene has more than {limit} {what}")]
    TooMany { what: &'static str, limit: u64 },
}

/// A [`SceneError`] that does not know its call yet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    NonFinite(&'static str),
    Negative(&'static str),
    ForeignHandle(&'static str),
    BadImage,
    TooMany(&'static str, u64),
    UnmatchedPop,
    BadFont,
    BadGlyph(u32),
}

impl Fault {
    pub(crate) fn at(self, node: usize) -> SceneError {
        match self {
            Self::NonFinite(what) => SceneError::NonFinite { node, what },
            Self::Negative(what) => SceneError::Negative { node, what },
            Self::ForeignHandle(what) => SceneError::ForeignHandle { node, what },
            Self::BadImage => SceneError::BadImage { node },
            Self::TooMany(what, limit) => SceneError::TooMany { what, limit },
            Self::UnmatchedPop => SceneError::UnmatchedPop { node },
            Self::BadFont => SceneError::BadFont { node },
            Self::BadGlyph(glyph) => SceneError::BadGlyph { node, glyph },
        }
    }
}

/// The first thing that went wrong in a scene.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// In the call that adds this node.
    Call(Fault, usize),
    Other(SceneError),
}

impl Failure {
    pub(crate) fn to_error(&self) -> SceneError {
        match self {
            Self::Call(fault, node) => fault.at(*node),
            Self::Other(error) => error.clone(),
        }
    }

    /// With so many more nodes before it.
    pub(crate) fn after(self, nodes: usize) -> Self {
        if let Self::Call(fault, node) = self { Self::Call(fault, nodes + node) } else { self }
    }
}

/// The largest magnitude of any number in a scene. Sums of a few still fit an `f32`.
pub(crate) const LARGEST: f64 = 1e37;

#[inline]
pub(crate) fn in_range<const N: usize>(values: [f64; N], what: &'static str) -> Result<(), Fault> {
    let fits: bool = values.iter().fold(true, |all, value| all & (value.abs() <= LARGEST));
    if fits { Ok(()) } else { Err(Fault::NonFinite(what)) }
}

pub(crate) fn non_negative(value: f64, what: &'static str) -> Result<(), Fault> {
    in_range([value], what)?;
    if value < 0.0 { Err(Fault::Negative(what)) } else { Ok(()) }
}
