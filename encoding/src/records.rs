//! The fixed-size records of an encoded scene. Indices are relative to the record's part.

use kurbo::{Affine, Point, Rect, Vec2};

use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// No index, or no id.
        NONE: u32 = u32::MAX;

        /// Masks a node's kind in [`Node::flags`].
        KIND: u32 = 7;
        /// Kind: paints an outline.
        DRAW: u32 = 0;
        /// Kind bit: opens a clip or layer.
        PUSH: u32 = 1;
        /// Kind bit: closes one. The node repeats its push, outline included.
        POP: u32 = 2;
        /// Kind bit: with [`PUSH`] or [`POP`], a layer and not a clip.
        LAYER: u32 = 4;
        /// Flag: the even-odd fill rule.
        EVEN_ODD: u32 = 1 << 3;
        /// Flag: [`Node::paint`] is the index of a gradient.
        GRADIENT: u32 = 1 << 4;
        /// Flag: the paint hides whatever it covers.
        OPAQUE: u32 = 1 << 5;
        /// Flag: the outline is stroked.
        STROKE: u32 = 1 << 6;
        /// Flag: the outline is exactly its bounds.
        RECT: u32 = 1 << 7;
        /// Flag: the outline is one subpath.
        ONE_SUBPATH: u32 = 1 << 8;
        /// Flag: the outline must be prepared on the host under any view.
        ON_HOST: u32 = 1 << 9;
        /// Flag: [`Node::paint`] is the index of a [`Picture`](crate::picture::Picture).
        PICTURE: u32 = 1 << 13;
        /// Flag: a pixel is covered, whole, where its centre is.
        CRISP: u32 = 1 << 14;
        /// Flag: the layer is a mask, or has a blend mode.
        BLENDS: u32 = 1 << 15;

        /// Masks the opacity, of 255, in [`Group::blending`].
        OPACITY: u32 = 0xff;
        /// The lowest bit of the packed [blend mode](crate::blend) there, for a layer that [`BLENDS`].
        MODE_SHIFT: u32 = 8;
        /// There: the layer's luminance stands in for its alpha.
        LUMINANCE: u32 = 1 << 16;
        /// There: the mode erases what the layer leaves bare, so what the clips keep out is put back.
        RESTORES: u32 = 1 << 17;
        /// There: it masks a layer that the same clips have faded already, so they are divided out.
        UNCLIPS: u32 = 1 << 18;

        /// A join or cap with no more than a straight line: bevel or butt.
        FLAT: u32 = 0;
        /// A round join or cap.
        ROUND: u32 = 1;
        /// A join or cap with corners: miter or square.
        POINTED: u32 = 2;
        /// A miter that is cut off at its limit.
        CLIPPED: u32 = 3;

        /// Gradient shape: `t` is x.
        LINEAR: u32 = 0;
        /// Gradient shape: `t` picks one of the circles between two.
        RADIAL: u32 = 1;
        /// Gradient shape: `t` follows the angle about the origin.
        SWEEP: u32 = 2;
        /// Extend mode: the end colours go on.
        PAD: u32 = 0;
        /// Extend mode: the gradient starts again.
        REPEAT: u32 = 1;
        /// Extend mode: the gradient runs back and forth.
        REFLECT: u32 = 2;
        /// Extend mode: there is nothing beyond.
        CLEAR: u32 = 3;

        /// Kernel: the texel under the pixel's centre.
        NEAREST: u32 = 0;
        /// Kernel: a tent, which at a reach of 1 is bilinear.
        TENT: u32 = 1;
        /// Kernel: the cubic of Mitchell and Netravali, with B = C = 1/3.
        MITCHELL: u32 = 2;
        /// Kernel: no texels, but a rounded rectangle about the origin, blurred with a deviation of 1.
        SHADOW: u32 = 3;
        /// The strips in which the blur of a shadow's corner is summed.
        CORNER_STRIPS: u32 = 8;
        /// The deviations beyond which a corner has no effect.
        CORNER_REACH: f32 = 3.5;
    }

    /// An axis-aligned box; empty unless `min < max` on both axes.
    struct Bounds {
        /// The top left corner.
        min: [f32; 2],
        /// The bottom right corner.
        max: [f32; 2],
    }

    /// A transform without its translation.
    struct Linear {
        /// Where the x axis goes.
        x: [f32; 2],
        /// Where the y axis goes.
        y: [f32; 2],
    }

    /// A position to 48 bits, as the sum of two.
    struct Origin {
        /// The nearest `f32`.
        high: [f32; 2],
        /// What that leaves.
        low: [f32; 2],
    }

    /// A draw, a push or a pop.
    struct Node {
        /// Where the outline's origin lies in the part.
        origin: Origin,
        /// The tag that marks this node's path; the tag scan finds its transform from it.
        marker: u32,
        /// The outline to draw or clip with. [`NONE`] for a layer or a filtered part.
        outline: u32,
        /// For a draw, a premultiplied RGBA8 colour, a gradient or a picture. Otherwise a [`Group`].
        paint: u32,
        /// The kind and the flags.
        flags: u32,
    }

    /// Geometry, with its points relative to an origin of its own.
    struct Outline {
        /// Holds every point, and the stroke around them.
        bounds: Bounds,
        /// The first segment's tag.
        first_tag: u32,
        /// The number of segment tags.
        tag_count: u32,
    }

    /// What a push and its pop share.
    struct Group {
        /// Holds all that the group shows, in the part's space.
        content: Bounds,
        /// A layer's [`OPACITY`], and how it [`BLENDS`].
        blending: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
    }

    /// How an outline is stroked.
    struct Style {
        /// Half the stroke's width.
        radius: f32,
        /// The longest miter, in stroke widths.
        miter_limit: f32,
        /// [`FLAT`], [`ROUND`], [`POINTED`] or [`CLIPPED`].
        join: u32,
        /// As `join`.
        start_cap: u32,
        /// As `join`.
        end_cap: u32,
    }

    /// A gradient, in a space of its own in which it has unit size.
    struct Gradient {
        /// Radial: the end centre, the start radius, and the radius's growth. The start centre
        /// is the origin. Sweep: the start angle, and the inverse of the span.
        geometry: [f32; 4],
        /// From the gradient's space to the part's.
        linear: Linear,
        /// Where the gradient's origin lies in the part.
        origin: Origin,
        /// [`LINEAR`], [`RADIAL`] or [`SWEEP`].
        shape: u32,
        /// [`PAD`], [`REPEAT`] or [`REFLECT`].
        extend: u32,
        /// The first interval of the ramp.
        first_interval: u32,
        /// The number of intervals, at least one.
        interval_count: u32,
    }

    /// A stretch of a gradient over which the colour is linear in `t`.
    struct Interval {
        /// The sRGB colour at `start`, from 0 to 1.
        color: [f32; 4],
        /// The change of colour for a unit of `t`.
        slope: [f32; 4],
        /// The first `t` that belongs here.
        start: f32,
        /// 1 where the colour has straight alpha, 0 where it is premultiplied.
        straight: u32,
        /// Unused; WGSL aligns the struct to 16 bytes.
        padding: [u32; 2],
    }

    /// A picture on screen: how a pixel gets its colour from the texels of a surface.
    struct Sampler {
        /// From pixels to texels.
        linear: Linear,
        /// Holds the pixels that it paints.
        bounds: Bounds,
        /// A point among those pixels. Measuring from it keeps the precision.
        anchor: [f32; 2],
        /// Where the anchor lies, in texels from `texel`.
        origin: [f32; 2],
        /// The texel corner nearest to the anchor.
        texel: [i32; 2],
        /// The size of the whole surface, after which it repeats.
        size: [i32; 2],
        /// The first texel that is stored.
        min: [i32; 2],
        /// The last.
        max: [i32; 2],
        /// [`PAD`], [`REPEAT`], [`REFLECT`] or [`CLEAR`], for each axis.
        extend: [u32; 2],
        /// A tent's radius in texels, from 1 to 2; or 0, for the nearest texel. For a shadow, half its size.
        reach: [f32; 2],
        /// The index of the texel at `min`, with rows one after the other. For a shadow, its colour.
        first: u32,
        /// [`NEAREST`], [`TENT`], [`MITCHELL`] or [`SHADOW`].
        kernel: u32,
        /// Of 255.
        opacity: u32,
        /// The radius of a shadow's corners.
        corner: f32,
    }

    /// Consecutive siblings of one depth, which the depth sort moves as one.
    struct DepthBlock {
        /// The first node, in order of submission.
        first: u32,
        /// The number of nodes, descendants included.
        size: u32,
        /// The same for all blocks of one parent; the blocks are listed by it.
        family: u32,
        /// The sum of the sizes of the blocks listed before this one.
        before: u32,
    }

    /// Where a part's streams lie on the GPU. Records are addressed in words of the heap.
    struct PartBases {
        /// In the tag buffer, a multiple of [`TAGS_PER_PREFIX`](crate::tags::TAGS_PER_PREFIX).
        tags: u32,
        /// In the point buffer.
        points: u32,
        /// The [`Node`]s.
        nodes: u32,
        /// The [`Outline`]s.
        outlines: u32,
        /// The [`Linear`]s.
        transforms: u32,
        /// The [`Style`]s.
        styles: u32,
        /// The [`Group`]s.
        groups: u32,
        /// The [`Gradient`]s.
        gradients: u32,
        /// The [`Interval`]s.
        intervals: u32,
    }

    /// Consecutive nodes of one part, placed in the whole scene.
    struct RunRecord {
        /// From the part's space to the scene's.
        linear: Linear,
        /// Where the part's origin lies in the scene.
        origin: Origin,
        /// The heap address of the part's [`PartBases`].
        part: u32,
        /// The run's first node in the part.
        first_node: u32,
    }
}

impl Bounds {
    /// Holds nothing, and is the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self { min: [f32::MAX; 2], max: [f32::MIN; 2] };
    /// Holds everything, and is the identity of [`intersect`](Self::intersect).
    pub const EVERYTHING: Self = Self { min: [f32::MIN; 2], max: [f32::MAX; 2] };

    /// Whether the box has no area.
    #[inline]
    pub fn is_empty(self) -> bool {
        !(self.min[0] < self.max[0] && self.min[1] < self.max[1])
    }

    /// The least box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: least(self.min, other.min), max: greatest(self.max, other.max) }
    }

    /// What both boxes hold.
    #[inline]
    #[must_use]
    pub fn intersect(self, other: Self) -> Self {
        Self { min: greatest(self.min, other.min), max: least(self.max, other.max) }
    }

    /// The same box in `f64`.
    #[inline]
    pub fn to_rect(self) -> Rect {
        Rect::from_points(widen(self.min).to_point(), widen(self.max).to_point())
    }

    /// The box around this one's image under `transform`.
    #[inline]
    pub fn under(self, transform: Affine) -> Rect {
        let [a, b, c, d, ..]: [f64; 6] = transform.as_coeffs().map(f64::abs);
        let (min, max): (Vec2, Vec2) = (widen(self.min), widen(self.max));
        let centre: Point = transform * ((min + max) * 0.5).to_point();
        let half: Vec2 = (max - min) * 0.5;
        let reach = Vec2::new(a * half.x + c * half.y, b * half.x + d * half.y);
        Rect::new(centre.x - reach.x, centre.y - reach.y, centre.x + reach.x, centre.y + reach.y)
    }

    /// As [`under`](Self::under), widened past the error of a few `f32` operations.
    #[inline(always)]
    #[must_use]
    pub fn transformed(self, transform: Affine) -> Self {
        let [a, b, c, d, x, y]: [f64; 6] = transform.as_coeffs();
        let (scale, origin): ([f32; 2], [f32; 2]) = ([a as f32, d as f32], [x as f32, y as f32]);
        let mut outer: Self = self;
        for axis in 0..2 {
            let (near, far): (f32, f32) = (self.min[axis] * scale[axis], self.max[axis] * scale[axis]);
            let slack: f32 = (near.abs() + far.abs() + origin[axis].abs()) * (1.0 / (1 << 20) as f32);
            (outer.min[axis], outer.max[axis]) = (near + origin[axis] - slack, far + origin[axis] + slack);
        }
        // Most transforms only move and stretch, well within the range of `f32`.
        let plain: bool = (b == 0.0) & (c == 0.0) & (a > 1e-9) & (d > 1e-9) & !self.is_empty();
        if plain & ((outer.max[0] - outer.min[0]) + (outer.max[1] - outer.min[1]) < f32::MAX) {
            outer
        } else {
            self.slanted(transform)
        }
    }

    fn slanted(self, transform: Affine) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let rect: Rect = self.under(transform);
        let slack: f64 = (rect.x0.abs() + rect.x1.abs() + rect.y0.abs() + rect.y1.abs()) / f64::from(1 << 20);
        rect.inflate(slack, slack).into()
    }
}

impl From<Rect> for Bounds {
    /// Rounded to the nearest, and cut to the range of `f32`.
    fn from(Rect { x0, y0, x1, y1 }: Rect) -> Self {
        let [x0, y0, x1, y1]: [f32; 4] = [x0, y0, x1, y1].map(|side| (side as f32).clamp(f32::MIN, f32::MAX));
        Self { min: [x0, y0], max: [x1, y1] }
    }
}

impl From<Affine> for Linear {
    #[inline]
    fn from(transform: Affine) -> Self {
        let [a, b, c, d, ..]: [f32; 6] = transform.as_coeffs().map(|value| value as f32);
        Self { x: [a, b], y: [c, d] }
    }
}

impl From<Vec2> for Origin {
    #[inline]
    fn from(position: Vec2) -> Self {
        let high: [f32; 2] = narrow(position);
        Self { high, low: narrow(position - widen(high)) }
    }
}

impl Origin {
    /// The position in `f64`.
    #[inline]
    pub fn to_vec2(self) -> Vec2 {
        widen(self.high) + widen(self.low)
    }
}

/// Two `f32`s as a vector.
#[inline]
pub fn widen([x, y]: [f32; 2]) -> Vec2 {
    Vec2::new(f64::from(x), f64::from(y))
}

/// A vector as two `f32`s.
#[inline]
pub fn narrow(vector: Vec2) -> [f32; 2] {
    [vector.x as f32, vector.y as f32]
}

// A comparison is one instruction, where `f32::min` also has to look for NaN.
#[inline]
fn least(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    std::array::from_fn(|axis| if a[axis] < b[axis] { a[axis] } else { b[axis] })
}

#[inline]
fn greatest(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    std::array::from_fn(|axis| if a[axis] > b[axis] { a[axis] } else { b[axis] })
}
