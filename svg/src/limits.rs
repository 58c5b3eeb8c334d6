//! How much an SVG may ask for, and the account of what it has asked for.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::SvgError;

/// Declares each limit once: its field, its variant, its default and what it counts.
macro_rules! limits {
    ($($(#[$doc:meta])* $field:ident, $variant:ident = $default:expr, $unit:literal;)*) => {
        /// The most that an SVG, together with the images in it, may ask for. One that asks for more is
        /// refused with [`SvgError::OverLimit`] before the work is done.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $field: u64,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        /// Names one of the [`Limits`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = concat!("[`Limits::", stringify!($field), "`].")] $variant,)*
        }

        const COUNT: usize = [$(Limit::$variant),*].len();

        impl Limits {
            fn values(&self) -> [u64; COUNT] {
                [$(self.$field),*]
            }
        }

        impl fmt::Display for Limit {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(match self {
                    $(Self::$variant => concat!($unit, " (`", stringify!($field), "`)"),)*
                })
            }
        }
    };
}

limits! {
    /// Bytes of SVG, once it is decompressed and its entities are expanded; 512 MiB by default.
    bytes, Bytes = 512 << 20, "bytes of SVG, with gzip and entities expanded";
    /// Bytes that entities add, and the search for each; 64 MiB by default.
    entity_bytes, EntityBytes = 64 << 20, "bytes of expanded entities";
    /// Bytes in the data of one path; 64 MiB by default.
    path_bytes, PathBytes = 64 << 20, "bytes in one path";
    /// Elements, with each copy that a `use`, marker, mask, pattern, clip or filter makes; 1,000,000 by
    /// default, which is also as many as usvg reads.
    elements, Elements = 1_000_000, "elements, with their copies";
    /// Levels of nesting, where what an element refers to lies a level below it; 1,024 by default.
    depth, Depth = 1024, "levels of nesting and references";
    /// Bytes of path data and other attributes that copies and vast arcs add; 512 MiB by default.
    copied_bytes, CopiedBytes = 512 << 20, "bytes of copied path data and attributes";
    /// Steps of matching selectors, reading declarations and substituting `var()`; 50,000,000 by default.
    css_steps, CssSteps = 50_000_000, "steps of applying CSS";
    /// Bytes of text to lay out, with each copy; 4 MiB by default. A `text` element of `n` bytes counts
    /// `n + n² / 4096`, as its time does.
    text_bytes, TextBytes = 4 << 20, "bytes of text, with its copies; a long `text` element counts extra";
    /// Visits to nodes that are not copied, such as those of a mask, once for each element that shares
    /// it; 2²⁴ by default.
    visits, Visits = 1 << 24, "visits to shared and skipped nodes";
    /// Gradients, patterns, clips, masks and filters that are drawn with, where one that depends on an
    /// element's box counts for each element; 250,000 by default. usvg's time grows with their square.
    definitions, Definitions = 250_000, "gradients, patterns, clips, masks and filters in use";
    /// Attributes in all, counted as `=` signs, and extra where one element has very many; 2²⁴ by default.
    attributes, Attributes = 1 << 24, "attributes";
    /// Attributes on one element, and namespace prefixes in one file; 1,024 by default.
    element_attributes, ElementAttributes = 1024, "attributes on an element, or namespace prefixes";
    /// Pixels in one decoded image; 2²⁸ by default, which is also the most that is ever decoded.
    image_pixels, ImagePixels = crate::raster::MAX_PIXELS, "pixels in an image";
    /// Pixels in all decoded images; 2³⁰ by default.
    total_image_pixels, TotalImagePixels = 1 << 30, "pixels in all images";
    /// Bytes in all image files that are read; 1 GiB by default.
    file_bytes, FileBytes = 1 << 30, "bytes of image files";
}

/// What one document and its images have spent. Only one thread uses it, but usvg's resolvers must be `Sync`.
pub(crate) struct Budget {
    most: [u64; COUNT],
    spent: [AtomicU64; COUNT],
}

impl Budget {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { most: limits.values(), spent: Default::default() }
    }

    pub(crate) fn left(&self, limit: Limit) -> u64 {
        self.most[limit as usize].saturating_sub(self.spent[limit as usize].load(Ordering::Relaxed))
    }

    /// Fails if `amount` more would pass the limit, and spends nothing.
    pub(crate) fn check(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        if amount as u64 > self.left(limit) { Err(limit) } else { Ok(()) }
    }

    pub(crate) fn spend(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        let spent: &AtomicU64 = &self.spent[limit as usize];
        let total: u64 = spent.load(Ordering::Relaxed).saturating_add(amount as u64);
        spent.store(total, Ordering::Relaxed);
        if total > self.most[limit as usize] { Err(limit) } else { Ok(()) }
    }

    /// Another with as much left.
    pub(crate) fn fork(&self) -> Self {
        Self { most: self.most, spent: self.spent.each_ref().map(|spent| spent.load(Ordering::Relaxed).into()) }
    }

    pub(crate) fn refusal(&self, limit: Limit) -> SvgError {
        SvgError::OverLimit { limit, most: self.most[limit as usize] }
    }
}
