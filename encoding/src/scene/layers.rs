//! Layers and masks, and the nesting that they share with clips.

use peniko::{BlendMode, Compose};

use super::{Nesting, Scene};
use crate::blend::{BLEND_NORMAL, kept_alone, pack};
use crate::drawn::Drawn;
use crate::error::{Fault, in_range};
use crate::extent::Depths;
use crate::records::{BLENDS, Bounds, Group, LAYER, LUMINANCE, MODE_SHIFT, NONE, Node, POP, PUSH, RESTORES, UNCLIPS};
use crate::streams::NodeInfo;

/// What of a mask lets the picture through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskKind {
    /// Its luminance in sRGB, times its alpha.
    Luminance,
    /// Its alpha.
    Alpha,
}

impl Depths {
    /// The count for a group whose push has these flags.
    fn of(&mut self, flags: u32) -> &mut u32 {
        if flags & LAYER != 0 { &mut self.layers } else { &mut self.clips }
    }
}

impl Scene {
    /// Draws what follows apart, until the matching [`pop`](Self::pop), and then blends it in as one.
    pub fn push_layer(&mut self, opacity: f32) -> Drawn<'_> {
        self.push_blend_layer(BlendMode::default(), opacity)
    }

    /// As [`push_layer`](Self::push_layer), in any mix or compose mode. The backdrop is all that lies
    /// beneath in the enclosing layer. A mode that erases reaches as far as the open clips let it.
    pub fn push_blend_layer(&mut self, mode: impl Into<BlendMode>, opacity: f32) -> Drawn<'_> {
        self.push_blending(pack(mode.into()), opacity, 0)
    }

    /// Makes a mask of what follows, until the matching [`pop`](Self::pop), for all that lies beneath
    /// in the enclosing layer.
    ///
    /// ```
    /// # use inkfold_encoding::{MaskKind, Scene, kurbo::*, peniko::{Color, Fill}};
    /// # let mut scene = Scene::new();
    /// scene.push_layer(1.0);
    /// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, &Rect::new(0.0, 0.0, 60.0, 60.0));
    /// scene.push_mask(MaskKind::Luminance);
    /// scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &Circle::new((50.0, 50.0), 40.0));
    /// scene.pop();
    /// scene.pop();
    /// ```
    pub fn push_mask(&mut self, kind: MaskKind) -> Drawn<'_> {
        let luminance: u32 = if kind == MaskKind::Luminance { LUMINANCE } else { 0 };
        self.push_blending(pack(Compose::DestIn.into()), 1.0, luminance)
    }

    /// Closes the innermost clip, layer or mask.
    pub fn pop(&mut self) {
        self.add_node(|scene| {
            if let Some(host) = scene.host.as_ref().filter(|host| host.floor == scene.open) {
                scene.refuse_item(host.item);
                return Ok(());
            }
            let nesting: &mut Nesting = scene.nestings.get_mut(scene.open as usize).ok_or(Fault::UnmatchedPop)?;
            nesting.is_open = false;
            let Nesting { push, parent, .. } = *nesting;
            let (node, info) = (scene.streams.nodes[push as usize], scene.streams.node_infos[push as usize]);
            scene.streams.nodes.push(Node { flags: node.flags & !PUSH | POP, ..node });
            scene.streams.node_infos.push(info);
            *scene.depths.of(node.flags) -= 1;
            let group: &mut Group = &mut scene.streams.groups[std::mem::replace(&mut scene.open, parent) as usize];
            let shown: Bounds = if group.blending & RESTORES != 0 { Bounds::EVERYTHING } else { group.content };
            if node.flags & BLENDS != 0 && !kept_alone(group.blending >> MODE_SHIFT)[1] {
                group.content = Bounds::EVERYTHING;
            }
            scene.cover(shown);
            Ok(())
        });
    }

    fn push_blending(&mut self, mode: u32, opacity: f32, mut blending: u32) -> Drawn<'_> {
        self.add_node(|scene| {
            in_range([f64::from(opacity)], "opacity")?;
            let mut flags: u32 = PUSH | LAYER;
            if mode != BLEND_NORMAL {
                flags |= BLENDS;
                blending |= mode << MODE_SHIFT;
            }
            if !scene.is_in_layer() && !kept_alone(mode)[1] {
                blending |= RESTORES;
            } else if mode == pack(Compose::DestIn.into()) {
                blending |= UNCLIPS;
            }
            scene.add_plain_node(scene.streams.groups.len() as u32, flags, Bounds::EVERYTHING);
            scene.open_group(blending | (opacity.clamp(0.0, 1.0) * 255.0 + 0.5) as u32);
            Ok(())
        })
    }

    /// Whether the innermost open group is a layer.
    pub(super) fn is_in_layer(&self) -> bool {
        match self.nestings.get(self.open as usize) {
            Some(nesting) => self.streams.nodes[nesting.push as usize].flags & LAYER != 0,
            None => self.host.as_ref().is_some_and(|host| host.is_in_layer),
        }
    }

    /// One with no outline.
    pub(super) fn add_plain_node(&mut self, paint: u32, flags: u32, bounds: Bounds) {
        self.streams.nodes.push(Node { outline: NONE, paint, flags, ..Node::default() });
        self.streams.node_infos.push(NodeInfo { bounds, transform: NONE, z: 0.0, id: NONE });
    }

    /// The last node must be the group's push.
    pub(super) fn open_group(&mut self, blending: u32) {
        let push: usize = self.streams.nodes.len() - 1;
        let flags: u32 = self.streams.nodes[push].flags;
        *self.depths.of(flags) += 1;
        *self.deepest.of(flags) = (*self.deepest.of(flags)).max(*self.depths.of(flags));
        self.nestings.push(Nesting { push: push as u32, parent: self.open, is_open: true });
        self.open = self.streams.groups.len() as u32;
        self.streams.groups.push(Group { content: Bounds::EMPTY, blending, padding: 0 });
    }

    /// The box of the innermost open group's push.
    #[inline(always)]
    pub(super) fn open_box(&self) -> Bounds {
        let nesting: Option<&Nesting> = self.nestings.get(self.open as usize);
        nesting.map_or(Bounds::EVERYTHING, |nesting| self.streams.node_infos[nesting.push as usize].bounds)
    }

    /// Counts `bounds` as content of the innermost open group.
    #[inline(always)]
    pub(super) fn cover(&mut self, bounds: Bounds) {
        if self.open == NONE {
            return self.cover_outermost(bounds);
        }
        let shown: Bounds = bounds.intersect(self.open_box());
        grow(&mut self.streams.groups[self.open as usize].content, shown);
    }

    /// Counts `bounds` as content outside any of this scene's groups. A shard may be within one of its host's.
    #[inline(always)]
    pub(super) fn cover_outermost(&mut self, bounds: Bounds) {
        let clip: Option<Bounds> = self.host.as_ref().map(|host| host.clip);
        grow(&mut self.bounds, clip.map_or(bounds, |clip| bounds.intersect(clip)));
    }
}

#[inline(always)]
fn grow(content: &mut Bounds, bounds: Bounds) {
    if !bounds.is_empty() {
        *content = content.union(bounds);
    }
}
