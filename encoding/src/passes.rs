//! What GPU passes hand to each other, and the sizes that the host dispatches them by.

use crate::grid::TILE;
use crate::records::{Bounds, Gradient, Interval, Linear, Origin, Style};
use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// Threads in a workgroup of every pass but flatten and paint.
        GROUP_SIZE: u32 = 256;
        /// A dispatch is at most this many workgroups wide, and goes on in further rows.
        DISPATCH_WIDTH: u32 = 32_768;
        /// Tag prefixes that one workgroup computes.
        TAG_PARTITION: u32 = GROUP_SIZE;
        /// Partition sums that a thread of the tag scan's root folds.
        TAG_SUMS_PER_THREAD: u32 = 4;
        /// Pairs that one workgroup sorts in its own memory: all 16 KiB of it.
        SORT_BLOCK: u32 = 2048;
        /// Pairs that one workgroup of the arg-min reduces.
        ARG_MIN_PARTITION: u32 = 4096;
        /// Elements that one workgroup of the pair scan folds.
        SCAN_PARTITION: u32 = 2048;
        /// Threads in a workgroup of flatten.
        FLATTEN_GROUP_SIZE: u32 = 128;
        /// Threads in a workgroup of paint that hold pixels: one for four pixels.
        PAINT_GROUP_SIZE: u32 = TILE * TILE / 4;
        /// Nodes in a block of a row's or column's mask.
        MASK_BLOCK: u32 = 128;
        /// Segments that the dense pass replaces with their sums at a time.
        DENSE_RUN: u32 = 2048;
        /// Words that open a tile's saved state, before its planes of pixels.
        STATE_HEADER: u32 = 4;
        /// The most loop iterations that one thread of paint spends on listing a tile's next nodes,
        /// besides those that pass over the masks.
        LIST_STEPS: u32 = 300;
        /// Likewise on a batch of entries, with its first few segments.
        BATCH_STEPS: u32 = 300;
        /// Likewise on each segment: its rows, columns and samples, shared among all threads.
        SEGMENT_STEPS: u32 = 11;
        /// Likewise on blending one entry.
        ENTRY_STEPS: u32 = 150;
        /// The size of a style, in words of the heap.
        STYLE_WORDS: u32 = size_of::<Style>() as u32 / 4;
        /// Likewise of a gradient.
        GRADIENT_WORDS: u32 = size_of::<Gradient>() as u32 / 4;
        /// Likewise of an interval.
        INTERVAL_WORDS: u32 = size_of::<Interval>() as u32 / 4;
        /// In a placed node's flags: its coverage is its box alone.
        BOX_ONLY: u32 = 1 << 10;
        /// In a placed node's flags: the outline winds at most once, so area is exact.
        CONVEX: u32 = 1 << 11;
        /// In a placed node's flags: flatten finds out in which of its tiles that holds.
        SIMPLE_IN_PLACES: u32 = 1 << 12;
    }

    /// An element of the depth sort and of the arg-min.
    ///
    /// Pairs are ordered by `key` as [`f32::total_cmp`] orders it, and then by `value`.
    struct Pair {
        /// What to order by.
        key: f32,
        /// Usually an index.
        value: u32,
    }

    /// What one dispatch of a stage needs besides its buffers.
    struct StageParams {
        /// The word of the count buffer that holds the count.
        count_at: u32,
        /// The count is cut to this.
        max_count: u32,
        /// The level of a tree, or the span of a merge.
        level: u32,
        /// Where this level's input starts in the scratch buffer, or the span of a step.
        source: u32,
        /// Where this level's output starts in the scratch buffer.
        destination: u32,
    }

    /// An input of the clip stack.
    struct ClipNode {
        /// Its box. Give a pop that of its push, to get the same result for both.
        bounds: Bounds,
        /// [`DRAW`](crate::records::DRAW), [`PUSH`](crate::records::PUSH) or [`POP`](crate::records::POP).
        kind: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
    }

    /// An output of the clip stack.
    struct Clipped {
        /// The node's box, intersected with those of all its open ancestors.
        bounds: Bounds,
        /// The innermost open push, which for a pop is the one that it closes; or
        /// [`NONE`](crate::records::NONE).
        parent: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
    }

    /// What the clip stack knows of a partition.
    struct ClipPartition {
        /// The box of the stack below the partition's own open pushes.
        base: Bounds,
        /// The depth at its start. Until the root pass, the change of depth across it.
        start: i32,
        /// The least depth in it. Until the root pass, relative to its start.
        low: i32,
        /// The partition that holds the top of that stack, or `NONE`.
        link: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
    }

    /// A node's outline on screen, for flatten.
    struct Shape {
        /// From the outline's space to pixels.
        linear: Linear,
        /// Where the outline's origin lies, in pixels.
        offset: [f32; 2],
        /// The first segment's tag, in the whole tag buffer.
        first_tag: u32,
        /// Added to the tag scan's point offsets, wrapping.
        point_base: u32,
        /// The heap address of the stroke's style, or `NONE`.
        style: u32,
        /// The number of segment tags.
        tag_count: u32,
        /// As [`Draw::paint`].
        paint: u32,
        /// As [`Draw::flags`].
        flags: u32,
    }

    /// A node on screen, for paint.
    struct Draw {
        /// The top left of the clipped box, on the grid.
        min: [i32; 2],
        /// The bottom right.
        max: [i32; 2],
        /// A colour, the index of a [`Brush`] or of a sampler, or a layer's blending.
        paint: u32,
        /// The node's kind and flags.
        flags: u32,
        /// The first cell. A node has a cell for each tile of its box, row by row.
        cells: u32,
        /// The first of flatten's items. A node has one for each segment.
        items: u32,
    }

    /// A gradient on screen.
    struct Brush {
        /// From pixels to the gradient's space.
        linear: Linear,
        /// Where the gradient's origin lies, in pixels.
        origin: [f32; 2],
        /// The heap address of the first interval.
        intervals: u32,
        /// The heap address of the gradient.
        gradient: u32,
    }

    /// A copy from a caller's texture into the texels.
    struct Intake {
        /// The pixels of the texture along each side of a texel.
        span: [f32; 2],
        /// The first texel to copy.
        first: [u32; 2],
        /// How many across and down.
        size: [u32; 2],
        /// The word where they go.
        base: u32,
        /// 1 where the texture has straight alpha.
        straight: u32,
        /// 1 where it reads as linear light.
        linear_light: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
    }

    /// What the passes of one frame share.
    struct Frame {
        /// The view without its translation.
        view: Linear,
        /// The point of the scene at the image's origin. Origins are taken relative to it before
        /// they are scaled, which keeps their precision.
        anchor: Origin,
        /// The pixels to draw.
        region: Bounds,
        /// The first tile that the region touches.
        first_tile: [i32; 2],
        /// The number of tiles across and down.
        tiles: [u32; 2],
        /// Added to a pixel to get its texel.
        texel_offset: [i32; 2],
        /// Where the frame is drawn into the texels and not the texture: its first word.
        target_base: u32,
        /// Then the words in one of its rows; or else 0.
        target_stride: u32,
        /// The number of nodes whose pictures show.
        samplers: u32,
        /// The heap address of their indices, ascending.
        sampler_nodes: u32,
        /// The heap address of their samplers.
        sampler_records: u32,
        /// 1 where the frame picks, so that what is transparent counts too.
        picking: u32,
        /// The point that is picked, on the grid.
        probe: [i32; 2],
        /// The heap address of the id that each node is picked by.
        ids: u32,
        /// Unused; WGSL aligns the struct to 8 bytes.
        padding: u32,
        /// Premultiplied RGBA8.
        background: u32,
        /// 1 for accurate anti-aliasing.
        accurate: u32,
        /// The number of nodes, with instances expanded.
        nodes: u32,
        /// The number of runs.
        runs: u32,
        /// The heap address of each run's first node index.
        run_starts: u32,
        /// The heap address of the runs.
        run_records: u32,
        /// The number of depth blocks; 0 where depths move no node.
        blocks: u32,
        /// The heap address of the depth blocks.
        block_records: u32,
        /// 1 where the blocks are of several families.
        families: u32,
        /// The number of nodes whose outlines were prepared on the host.
        overrides: u32,
        /// The heap address of their indices, ascending.
        override_nodes: u32,
        /// The heap address of the bases of the part that holds those outlines.
        override_part: u32,
        /// The most cells that the frame may need.
        cell_bound: u32,
        /// Blocks in each row's and column's mask.
        mask_blocks: u32,
        /// Items that one workgroup of flatten takes.
        items_per_group: u32,
        /// A window holds the cells whose segments start within 2 to this power.
        window_bits: u32,
        /// The window to scatter or paint, or `NONE` to count.
        window: u32,
        /// How many paint dispatches, or picked points, came before this one.
        round: u32,
        /// Loop iterations after which paint saves a tile and leaves the rest to a later round.
        step_budget: u32,
        /// Words of saved state for each tile; 0 where none is needed.
        state_stride: u32,
        /// The number of windows.
        windows: u32,
        /// The planes of a tile's state that are saved between rounds; 0 where there is one round.
        saved_planes: u32,
        /// 1 where the dense pass runs.
        dense: u32,
        /// Always 0, which the shader compiler cannot know.
        zero: u32,
    }
}
