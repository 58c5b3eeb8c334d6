//! The `stages` suite: the public stages, beside lampshade's primitives on the same bytes.

use std::time::Instant;

use fastrand::Rng;
use inkfold::encoding::records::{Bounds, DRAW, NONE, POP, PUSH};
use inkfold::stages::{ArgMin, ClipNode, ClipStack, Clipped, Count, DepthSort, Job, TagScan, TagSum};
use inkfold::wgpu::util::{BufferInitDescriptor, DeviceExt};
use inkfold::wgpu::{Buffer, BufferUsages, CommandEncoder};

use crate::device::Gpu;
use crate::race::median;
use crate::report::Row;

const SIZES: [u32; 3] = [1 << 12, 1 << 20, 1 << 24];
/// Enough to show where a radix sort overtakes.
const SORT_SIZES: [u32; 6] = [1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 24];
const CLIP_SIZES: [u32; 3] = [1 << 12, 1 << 20, 1 << 22];
const WARM_UPS: usize = 5;
const RUNS: usize = 21;

struct Bench<'a> {
    gpu: Gpu,
    rng: Rng,
    report: &'a mut dyn FnMut(Row),
}

pub(crate) fn suite(report: &mut dyn FnMut(Row)) -> anyhow::Result<()> {
    let mut bench = Bench { gpu: Gpu::open()?, rng: Rng::with_seed(7), report };
    SIZES.into_iter().try_for_each(|count| bench.scan(count))?;
    SIZES.into_iter().try_for_each(|count| bench.arg_min(count))?;
    SORT_SIZES.into_iter().try_for_each(|count| bench.sort(count))?;
    CLIP_SIZES.into_iter().try_for_each(|count| bench.clips("clips-shallow", count, 8))?;
    CLIP_SIZES.into_iter().try_for_each(|count| bench.clips("clips-deep", count, count / 4))
}

impl Bench<'_> {
    fn buffer<T: bytemuck::Pod>(&self, contents: &[T]) -> Buffer {
        let usage: BufferUsages = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(contents),
            usage,
        })
    }

    /// Times `record` from the first call until the device is idle, and checks what it leaves in `output`.
    fn time<T: bytemuck::Pod>(
        &mut self,
        (work, count, renderer): (&'static str, u32, &'static str),
        (output, expected): (&Buffer, &[T]),
        mut record: impl FnMut(&mut CommandEncoder) -> Result<(), lampshade::Error>,
    ) -> anyhow::Result<()> {
        let mut times: Vec<f64> = Vec::new();
        for _ in 0..WARM_UPS + RUNS {
            let (start, mut encoder): (Instant, CommandEncoder) = (Instant::now(), self.gpu.encoder());
            record(&mut encoder)?;
            self.gpu.queue.submit([encoder.finish()]);
            self.gpu.wait()?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        let expected: &[u8] = bytemuck::cast_slice(expected);
        let size: u64 = expected.len() as u64;
        let right: bool =
            self.gpu.read(size, |encoder, buffer| encoder.copy_buffer_to_buffer(output, 0, buffer, 0, size))?
                == expected;
        let milliseconds: Option<f64> = right.then(|| median(times.split_off(WARM_UPS)));
        (self.report)(Row { scene: count.to_string(), real: false, work, renderer, value: milliseconds });
        Ok(())
    }

    fn time_job<T: bytemuck::Pod>(
        &mut self,
        work: &'static str,
        count: u32,
        job: &Job,
        result: (&Buffer, &[T]),
    ) -> anyhow::Result<()> {
        self.time((work, count, "inkfold"), result, |encoder| {
            job.record(encoder);
            Ok(())
        })
    }

    /// Keys whose order is the same as integers and as floats.
    fn pairs(&mut self, count: u32) -> Vec<[u32; 2]> {
        (0..count).map(|index| [self.rng.u32(..f32::INFINITY.to_bits()), index]).collect()
    }

    /// `count` words, which are four times as many tags.
    fn scan(&mut self, count: u32) -> anyhow::Result<()> {
        let words: Vec<u32> = (0..count).map(|_| self.rng.u32(..)).collect();
        let input: Buffer = self.buffer(&words);
        let groups = bytemuck::cast_slice::<u32, u8>(&words).chunks(16);
        let sums: Vec<TagSum> = groups
            .scan(TagSum::default(), |sum, tags| {
                Some(std::mem::replace(sum, tags.iter().fold(*sum, |sum, &tag| sum.and(tag))))
            })
            .collect();
        let output: Buffer = self.buffer(&vec![TagSum::default(); sums.len() + 1]);
        let job: Job = TagScan::new(&self.gpu.device, None).prepare(&input, &output, Count::Known(4 * count))?;
        self.time_job("scan", count, &job, (&output, &sums))?;

        let sums: Vec<u32> =
            words.iter().scan(0_u32, |sum, &word| Some(std::mem::replace(sum, sum.wrapping_add(word)))).collect();
        let mut scanner =
            lampshade::Scanner::new_for_adapter(&self.gpu.device, &self.gpu.queue, &self.gpu.device.adapter_info());
        self.time(("scan", count, "lampshade"), (&output, &sums), |encoder| {
            scanner.record_exclusive_scan(encoder, &input, &output, count)
        })
    }

    fn arg_min(&mut self, count: u32) -> anyhow::Result<()> {
        let pairs: Vec<[u32; 2]> = self.pairs(count);
        let least: Vec<[u32; 2]> = pairs.iter().copied().min().into_iter().collect();
        let [input, ours, theirs]: [Buffer; 3] =
            [&pairs[..], &[[0; 2]], &[[0; 2]]].map(|contents| self.buffer(contents));
        let job: Job = ArgMin::new(&self.gpu.device, None).prepare(&input, &ours, Count::Known(count))?;
        self.time_job("arg-min", count, &job, (&ours, &least))?;
        let mut peer = lampshade::ArgminByKey::new(&self.gpu.device, &self.gpu.queue);
        self.time(("arg-min", count, "lampshade"), (&theirs, &least), |encoder| {
            peer.record_argmin(encoder, &input, &theirs, count)
        })
    }

    /// Ours sorts in place, so its time includes a copy of the input.
    fn sort(&mut self, count: u32) -> anyhow::Result<()> {
        let mut pairs: Vec<[u32; 2]> = self.pairs(count);
        let [input, ours, theirs]: [Buffer; 3] = [&pairs; 3].map(|contents| self.buffer(contents));
        pairs.sort_unstable();
        let job: Job = DepthSort::new(&self.gpu.device, None).prepare(&ours, Count::Known(count))?;
        self.time(("sort", count, "inkfold"), (&ours, &pairs), |encoder| {
            encoder.copy_buffer_to_buffer(&input, 0, &ours, 0, input.size());
            job.record(encoder);
            Ok(())
        })?;
        let mut peer = lampshade::KeyValueSorter::new_for_adapter(
            &self.gpu.device,
            &self.gpu.queue,
            &self.gpu.device.adapter_info(),
        );
        self.time(("sort", count, "lampshade"), (&theirs, &pairs), |encoder| {
            peer.record_sort(encoder, &input, &theirs, count)
        })
    }

    /// Goes down to `depth` and back, again and again, with a draw between any two steps.
    fn clips(&mut self, work: &'static str, count: u32, depth: u32) -> anyhow::Result<()> {
        let (mut nodes, mut expected, mut open): (Vec<ClipNode>, Vec<Clipped>, Vec<(u32, Bounds)>) = Default::default();
        for index in 0..count {
            let kind: u32 = if index % 2 == 1 { DRAW } else { [PUSH, POP][(index / 2 / depth % 2) as usize] };
            let own =
                Bounds { min: [self.rng.f32(), self.rng.f32()], max: [2.0 + self.rng.f32(), 2.0 + self.rng.f32()] };
            let (parent, around): (u32, Bounds) = open.last().copied().unwrap_or((NONE, Bounds::EVERYTHING));
            nodes.push(ClipNode { bounds: own, kind, padding: 0 });
            expected.push(Clipped { bounds: own.intersect(around), parent, padding: 0 });
            open.extend((kind == PUSH).then_some((index, own.intersect(around))));
            open.pop_if(|_| kind == POP);
        }
        let [input, output]: [Buffer; 2] = [&nodes; 2].map(|contents| self.buffer(contents));
        let job: Job = ClipStack::new(&self.gpu.device, None).prepare(&input, &output, Count::Known(count))?;
        self.time_job(work, count, &job, (&output, &expected))
    }
}
