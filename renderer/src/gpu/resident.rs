//! The scenes that the GPU holds.
//!
//! Each distinct part is uploaded once, into three arenas. Each scene has tables that say where
//! its parts are placed, of which only the changed stretches are uploaded again.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::cast_slice;
use foldhash::{HashMap, HashSet};
use inkfold_encoding::layout::{Layout, Run};
use inkfold_encoding::records::{PartBases, RunRecord};
use inkfold_encoding::{Scene, Stamp, Streams};
use wgpu::{CommandEncoder, Device};

use super::arena::{ALIGNMENT, Arena};
use super::load::Load;
use super::upload::{Data, Write};
use crate::RenderError;

/// Tables are compared, and uploaded, in stretches of this many words.
const STRETCH: usize = 64;

#[derive(Debug)]
struct ResidentPart {
    tags: Range<u64>,
    points: Range<u64>,
    records: Range<u64>,
    load: Load,
}

/// Words in the heap, with a copy on the host.
#[derive(Debug, Default)]
pub(super) struct Table {
    range: Option<Range<u64>>,
    words: Vec<u32>,
}

impl Table {
    /// Its heap address.
    pub(super) fn address(&self) -> u32 {
        self.range.as_ref().map_or(0, |range| (range.start / 4) as u32)
    }
}

/// Where uploads go once the arenas have their final buffers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Destination {
    Tags,
    Points,
    Heap,
}

/// The uploads of one frame.
#[derive(Default)]
pub(super) struct Pending<'a>(Vec<(Destination, u64, Data<'a>)>);

#[derive(Debug)]
pub(super) struct Resident {
    pub(super) tags: Arena,
    pub(super) points: Arena,
    pub(super) heap: Arena,
    parts: HashMap<Stamp, Box<ResidentPart>>,
    /// Whether tags were uploaded since the last tag scan.
    pub(super) unscanned: bool,
    /// Whether some parts may no longer be needed.
    pub(super) has_garbage: bool,
}

impl Resident {
    pub(super) fn new(device: &Device) -> Result<Self, RenderError> {
        Ok(Self {
            tags: Arena::new(device, "the scene's tags")?,
            points: Arena::new(device, "the scene's points")?,
            heap: Arena::new(device, "the scene's draws")?,
            parts: HashMap::default(),
            unscanned: true,
            has_garbage: false,
        })
    }

    /// Frees every part but these.
    pub(super) fn keep_only(&mut self, wanted: &HashSet<Stamp>) {
        for (_, part) in self.parts.extract_if(|stamp, _| !wanted.contains(stamp)) {
            self.tags.free(part.tags);
            self.points.free(part.points);
            self.heap.free(part.records);
        }
    }

    /// Makes `scene`'s own streams resident, and returns the heap address of their bases.
    pub(super) fn part<'a>(&mut self, scene: &'a Scene, pending: &mut Pending<'a>) -> Result<u32, RenderError> {
        let stamp: Stamp = scene.streams_stamp();
        if !self.parts.contains_key(&stamp) {
            let part: ResidentPart = self.add(scene.streams(), pending)?;
            self.parts.insert(stamp, part.into());
        }
        Ok((self.parts[&stamp].records.start / 4) as u32)
    }

    /// Of a part that is resident.
    pub(super) fn load(&self, stamp: Stamp) -> &Load {
        &self.parts[&stamp].load
    }

    fn add<'a>(
        &mut self,
        streams: &'a Streams,
        Pending(pending): &mut Pending<'a>,
    ) -> Result<ResidentPart, RenderError> {
        let records: [&[u8]; 7] = [
            cast_slice(&streams.nodes),
            cast_slice(&streams.outlines),
            cast_slice(&streams.transforms),
            cast_slice(&streams.styles),
            cast_slice(&streams.groups),
            cast_slice(&streams.gradients),
            cast_slice(&streams.intervals),
        ];
        let part = ResidentPart {
            tags: self.tags.allocate(streams.tags.len())?,
            points: self.points.allocate(Data::Points(&streams.points).size())?,
            records: self
                .heap
                .allocate(size_of::<PartBases>() + records.iter().map(|bytes| bytes.len()).sum::<usize>())?,
            load: Load::of_part(streams),
        };
        let mut end: u64 = part.records.start + size_of::<PartBases>() as u64;
        let [nodes, outlines, transforms, styles, groups, gradients, intervals]: [u32; 7] = records.map(|bytes| {
            pending.push((Destination::Heap, end, Data::of(bytes)));
            end += bytes.len() as u64;
            ((end - bytes.len() as u64) / 4) as u32
        });
        let (tags, points): (u32, u32) = (part.tags.start as u32, (part.points.start / 8) as u32);
        let bases = PartBases { tags, points, nodes, outlines, transforms, styles, groups, gradients, intervals };
        pending.push((Destination::Heap, part.records.start, Data::Bytes(bytemuck::bytes_of(&bases).to_vec().into())));
        pending.push((Destination::Points, part.points.start, Data::Points(&streams.points)));
        let (whole, rest): (&[u8], &[u8]) = streams.tags.split_at(streams.tags.len() & !(ALIGNMENT as usize - 1));
        pending.push((Destination::Tags, part.tags.start, Data::of(whole)));
        if !rest.is_empty() {
            let mut padded: Vec<u8> = rest.to_vec();
            padded.resize(ALIGNMENT as usize, 0);
            pending.push((Destination::Tags, part.tags.start + whole.len() as u64, Data::Bytes(padded.into())));
        }
        self.unscanned = true;
        Ok(part)
    }

    /// Makes `table` hold `words`.
    pub(super) fn update(
        &mut self,
        table: &mut Table,
        words: Vec<u32>,
        Pending(pending): &mut Pending<'_>,
    ) -> Result<(), RenderError> {
        let bytes: usize = size_of_val(&words[..]);
        if table
            .range
            .as_ref()
            .is_none_or(|range| !(bytes..=4 * bytes + 64).contains(&((range.end - range.start) as usize)))
        {
            self.release(std::mem::take(table));
            table.range = Some(self.heap.allocate(bytes + bytes / 8)?);
        }
        let mut old = table.words.chunks(STRETCH);
        for (stretch, offset) in words.chunks(STRETCH).zip((u64::from(table.address()) * 4..).step_by(STRETCH * 4)) {
            if old.next() != Some(stretch) {
                match pending.last_mut() {
                    Some((Destination::Heap, start, Data::Bytes(Cow::Owned(last))))
                        if *start + last.len() as u64 == offset =>
                    {
                        last.extend_from_slice(cast_slice(stretch));
                    }
                    _ => pending.push((Destination::Heap, offset, Data::Bytes(cast_slice(stretch).to_vec().into()))),
                }
            }
        }
        table.words = words;
        Ok(())
    }

    pub(super) fn release(&mut self, table: Table) {
        if let Some(range) = table.range {
            self.heap.free(range);
        }
    }

    /// Grows the arenas, and addresses the pending uploads to them.
    pub(super) fn commit<'a>(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        Pending(mut pending): Pending<'a>,
    ) -> Result<Vec<Write<'a>>, RenderError> {
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        for arena in [&mut self.tags, &mut self.points, &mut self.heap] {
            arena.fit(device, encoder)?;
        }
        // In order, so that neighbours become one copy.
        pending.sort_by_key(|&(destination, offset, _)| (destination, offset));
        let write = |(destination, offset, data): (Destination, u64, Data<'a>)| -> Write<'a> {
            let arena: &Arena = [&self.tags, &self.points, &self.heap][destination as usize];
            Write { buffer: arena.buffer.clone(), offset, data }
        };
        Ok(pending.into_iter().map(write).collect())
    }
}

/// The words of a layout's runs, given the heap address of each of its parts.
pub(super) fn run_records(layout: &Layout, addresses: impl Fn(u32) -> u32) -> Vec<u32> {
    let record = |run: &Run| -> [u32; size_of::<RunRecord>() / 4] {
        let (linear, origin) = (run.transform.into(), run.transform.translation().into());
        bytemuck::cast(RunRecord { linear, origin, part: addresses(run.part), first_node: run.nodes.start })
    };
    layout.runs.iter().map(record).collect::<Vec<_>>().into_flattened()
}
