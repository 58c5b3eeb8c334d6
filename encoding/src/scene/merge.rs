//! Appends shards to their scene, as if their calls had been made on it.

use super::host::LENT;
use super::{Nesting, Scene};
use crate::appender::concatenate;
use crate::extent::Depths;
use crate::instance::Instance;
use crate::picture::Picture;
use crate::records::{DRAW, GRADIENT, Gradient, KIND, NONE, Node, Outline, PICTURE};
use crate::streams::{NodeInfo, OutlineInfo, Streams};

/// Where a shard begins in each stream that is referred to by index.
#[derive(Clone, Copy, Default)]
struct Bases {
    tags: u32,
    points: u32,
    transforms: u32,
    styles: u32,
    outlines: u32,
    nodes: u32,
    groups: u32,
    gradients: u32,
    intervals: u32,
    pictures: u32,
}

impl Bases {
    fn past(self, streams: &Streams) -> Self {
        macro_rules! advanced {
            ($($name:ident)*) => { Self { $($name: self.$name.wrapping_add(streams.$name.len() as u32)),* } };
        }
        advanced!(tags points transforms styles outlines nodes groups gradients intervals pictures)
    }

    #[inline(always)]
    fn node(&self, node: Node) -> Node {
        let paints: u32 = match node.flags {
            flags if flags & KIND != DRAW => self.groups,
            flags if flags & GRADIENT != 0 => self.gradients,
            flags if flags & PICTURE != 0 => self.pictures,
            _ => 0,
        };
        let (marker, outline): (u32, u32) = match node.outline {
            NONE => (node.marker, NONE),
            own if own & LENT == 0 => (node.marker + self.tags, own + self.outlines),
            lent => (node.marker + self.tags, lent & !LENT),
        };
        Node { marker, outline, paint: node.paint + paints, ..node }
    }
}

#[inline(always)]
fn moved(index: u32, base: u32) -> u32 {
    if index == NONE { NONE } else { index + base }
}

impl Scene {
    /// Leaves the shards fit only for a reset.
    pub(super) fn merge(&mut self, shards: &mut [Self]) {
        self.stream_edits += 1;
        let mut bases: Vec<Bases> = Vec::with_capacity(shards.len());
        let mut next: Bases = Bases::default().past(&self.streams);
        for shard in &mut *shards {
            if let Some(failure) = shard.fault.take() {
                self.fault.get_or_insert(failure.after(next.nodes as usize));
                return;
            }
            bases.push(next);
            next = next.past(&shard.streams);
        }
        self.streams.append(shards, &bases);
        shards.iter_mut().zip(&bases).for_each(|(shard, bases)| self.adopt(shard, bases));
    }

    /// Takes over what is not plain data.
    fn adopt(&mut self, shard: &mut Self, bases: &Bases) {
        let (open, depths): (u32, Depths) = (self.open, self.depths);
        let group = |own: u32| -> u32 { if own == NONE { open } else { own + bases.groups } };
        let within = |own: Depths| Depths { clips: depths.clips + own.clips, layers: depths.layers + own.layers };
        self.streams.dashed.extend(shard.streams.dashed.drain(..).map(|(index, it)| (index + bases.outlines, it)));
        self.streams
            .pictures
            .extend(shard.streams.pictures.drain(..).map(|it| Picture { node: it.node + bases.nodes, ..it }));
        self.nestings.extend(shard.nestings.iter().map(|it| Nesting {
            push: it.push + bases.nodes,
            parent: group(it.parent),
            ..*it
        }));
        self.instances.extend(shard.instances.drain(..).map(|it| Instance {
            position: it.position + bases.nodes,
            group: group(it.group),
            around: within(it.around),
            ..it
        }));
        let Depths { clips, layers } = within(shard.deepest);
        self.deepest = Depths { clips: self.deepest.clips.max(clips), layers: self.deepest.layers.max(layers) };
        self.part_depth = self.part_depth.max(shard.part_depth);
        self.has_depth |= shard.has_depth;
        self.has_filters |= shard.has_filters;
        self.cover(shard.bounds);
    }
}

impl Streams {
    fn append(&mut self, shards: &[Scene], bases: &[Bases]) {
        // Naming every field makes the compiler notice a stream that is left out.
        macro_rules! append {
            ($($plain:ident)*; $($name:ident: $change:expr,)*) => {
                let Self { $($plain,)* $($name,)* dashed: _, pictures: _ } = self;
                $(append!($plain, |_, element| element);)*
                $(append!($name, $change);)*
            };
            ($name:ident, $change:expr) => {
                let sources: Vec<&[_]> = shards.iter().map(|shard| &shard.streams.$name[..]).collect();
                concatenate($name, &sources, $change);
            };
        }
        append! {
            tags points transforms exact_transforms styles groups exact_gradients intervals;
            outlines: |shard, it| Outline { first_tag: it.first_tag + bases[shard].tags, ..it },
            outline_infos: |shard, it| OutlineInfo {
                first_point: it.first_point + bases[shard].points,
                style: moved(it.style, bases[shard].styles),
                ..it
            },
            nodes: |shard, it| bases[shard].node(it),
            node_infos: |shard, it| NodeInfo { transform: moved(it.transform, bases[shard].transforms), ..it },
            gradients: |shard, it| Gradient { first_interval: it.first_interval + bases[shard].intervals, ..it },
        }
    }
}
