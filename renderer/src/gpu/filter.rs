//! Runs planned filters on the GPU, with all their surfaces in one buffer of texels.
//!
//! Filters that do not depend on each other share dispatches: the first steps of all are one
//! dispatch, the second steps another. So a hundred blurs take as many as one.

use inkfold_encoding::filter::ColorSpace;
use inkfold_encoding::filter::step::{
    FILTER_ARITHMETIC, FILTER_BLUR, FILTER_CONVERT, FILTER_COPY, FILTER_ENLARGE, FILTER_GROUP_HEIGHT,
    FILTER_GROUP_WIDTH, FILTER_MATRIX, FILTER_MIX, FILTER_SHRINK, FilterStep, FilterView, STEP_NUMBERS,
};
use inkfold_shaders::FILTER;
use range_alloc::RangeAllocator;
use wgpu::{Buffer, Device};

use super::commands::{Bound, Commands, Pass};
use crate::filter::{Fill, FilterPlan, Op, PixelRect, Step, Sum, View};
use crate::kernel::{UNIFORM_STRIDE, linear};

const _: () = assert!(size_of::<FilterStep>() <= UNIFORM_STRIDE as usize && UNIFORM_STRIDE == 256);

/// A plan, with a place for each of its surfaces. Later surfaces reuse the words of earlier ones,
/// the sources' too.
#[derive(Debug)]
pub(super) struct FilterJob<'a> {
    plan: &'a FilterPlan,
    /// Where each surface starts, counted from `base`.
    starts: Vec<u64>,
    words: u64,
    /// The first word of the job's range in the texels. It may be set once the size is known.
    pub(super) base: u32,
    /// The sources that lie on sheets instead: each one's index, first word and stride.
    pub(super) elsewhere: Vec<(usize, u32, u32)>,
}

impl<'a> FilterJob<'a> {
    /// `None` unless the plan is native.
    pub(super) fn new(plan: &'a FilterPlan, base: u32) -> Option<Self> {
        let mut job = Self { plan, starts: Vec::new(), words: 0, base, elsewhere: Vec::new() };
        let sizes: Vec<u64> = plan.surfaces().map(PixelRect::area).collect();
        let mut free: RangeAllocator<u64> = RangeAllocator::new(0..sizes.iter().sum());
        for (surface, &size) in sizes.iter().enumerate() {
            let start: u64 = free.allocate_range(size).expect("there is room for all surfaces side by side").start;
            job.starts.push(start);
            job.words = job.words.max(start + size);
            for &done in surface.checked_sub(plan.sources.len()).map_or(&[][..], |step| &plan.steps[step].frees) {
                free.free_range(job.starts[done]..job.starts[done] + sizes[done]);
            }
        }
        plan.is_native().then_some(job)
    }

    /// The length of the job's range. It needs no clearing.
    pub(super) fn words(&self) -> u64 {
        self.words
    }

    /// The uniform slots that recording it takes.
    pub(super) fn slots(&self) -> u32 {
        self.plan.steps.len() as u32
    }

    /// The word where the plan's source `index` must start. Rows have no padding.
    pub(super) fn source(&self, index: usize) -> u32 {
        self.base + self.starts[index] as u32
    }

    /// The word where the result will start.
    pub(super) fn result(&self) -> u32 {
        self.source(self.starts.len() - 1)
    }

    fn view(&self, View { fill, clip: PixelRect { min, max } }: View) -> FilterView {
        let (base, stride): (u32, u32) = match fill {
            Fill::Color(color) => (color, 0),
            Fill::Surface(surface, place) => {
                let own: (usize, u32, u32) = (surface, self.source(surface), place.width());
                let (_, first, stride) = self.elsewhere.iter().copied().find(|other| other.0 == surface).unwrap_or(own);
                let corner: i64 = i64::from(place.min[1]) * i64::from(stride) + i64::from(place.min[0]);
                (first.wrapping_sub(corner as u32), stride)
            }
        };
        FilterView { min, max, base, stride }
    }

    fn step(&self, index: usize) -> Option<FilterStep> {
        let &Step { ref op, inputs, rect, .. } = self.plan.steps.get(index)?;
        let result = View { fill: Fill::Surface(self.plan.sources.len() + index, rect), clip: rect };
        let [result, first, second]: [FilterView; 3] = [result, inputs[0], inputs[1]].map(|view| self.view(view));
        let (op, given): (u32, Vec<i32>) = encode(op);
        let mut numbers: [i32; STEP_NUMBERS] = [0; STEP_NUMBERS];
        numbers[..given.len()].copy_from_slice(&given);
        Some(FilterStep { op, result, first, second, numbers, ..FilterStep::default() })
    }
}

fn encode(op: &Op) -> (u32, Vec<i32>) {
    let sum = |sum: &Sum| sum.weights.into_iter().chain([sum.constant, sum.shift as i32]);
    let whole = |numbers: &[u32]| -> Vec<i32> { numbers.iter().map(|&number| number as i32).collect() };
    match op {
        Op::Copy => (FILTER_COPY, Vec::new()),
        Op::Convert(to) => (FILTER_CONVERT, vec![i32::from(*to == ColorSpace::LinearRgb)]),
        Op::Matrix(sums) => (FILTER_MATRIX, sums.iter().flat_map(sum).collect()),
        Op::Arithmetic(only) => (FILTER_ARITHMETIC, sum(only).collect()),
        Op::Mix(mode) => (FILTER_MIX, whole(&[*mode])),
        Op::Shrink(halvings) => (FILTER_SHRINK, whole(halvings)),
        Op::Blur { axis, weights } => {
            let head: [i32; 2] = [*axis as i32, weights.len() as i32];
            (FILTER_BLUR, head.into_iter().chain(weights.iter().copied().map(i32::from)).collect())
        }
        Op::Enlarge(doublings) => (FILTER_ENLARGE, whole(doublings)),
        Op::Rare(_) => unreachable!("a job's plan is native"),
    }
}

/// The filter shader. It is compiled when it is first used.
#[derive(Debug)]
pub(super) struct FilterPass(pub(super) Pass);

impl FilterPass {
    pub(super) fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        Self(Pass::new(device, cache, &FILTER))
    }

    /// Adds the steps of `jobs`, whose ranges lie apart in `texels`, after the commands that write
    /// their sources. What follows must set its uniform anew.
    pub(super) fn record(&mut self, commands: &mut Commands, texels: &Buffer, jobs: &[FilterJob<'_>]) {
        let uniforms: Buffer = commands.uniforms.clone();
        let bound: Bound<'_> = self.0.bind(&[("slots", &uniforms), ("steps", &uniforms), ("texels", texels)], None);
        for index in 0..jobs.iter().map(|job| job.plan.steps.len()).max().unwrap_or(0) {
            let steps: Vec<FilterStep> = jobs.iter().filter_map(|job| job.step(index)).collect();
            let slots: [u32; 2] = [commands.slots(), commands.slots() + steps.len() as u32 - 1];
            let mut groups: u32 = 0;
            for step in steps {
                commands.uniform(&FilterStep { slots, first_group: groups, ..step });
                let size = PixelRect { min: step.result.min, max: step.result.max };
                groups += size.width().div_ceil(FILTER_GROUP_WIDTH) * size.height().div_ceil(FILTER_GROUP_HEIGHT);
            }
            commands.dispatch(&bound, "main", &[], linear(groups));
        }
    }
}

#[cfg(test)]
mod tests {
    use inkfold_encoding::filter::{Effect, Filter, Input};
    use inkfold_encoding::kurbo::Affine;
    use inkfold_encoding::peniko::Mix;

    use super::*;
    use crate::filter::Pixmap;
    use crate::filter::tests::{CONTENT, WHOLE, blend_modes, native_filters, render, sources};
    use crate::gpu::commands::Command;
    use crate::gpu::readback::download;
    use crate::gpu::{find_adapter, open_device};
    use crate::kernel::{guarded, storage_buffer};

    /// Runs all plans together, in texels that start out as rubbish.
    fn on_gpu(plans: &[(FilterPlan, Vec<Pixmap>)]) -> Vec<Vec<u32>> {
        let (device, queue) = open_device(&find_adapter().unwrap()).unwrap();
        let mut words = vec![0xdead_beef; 3];
        let mut jobs = Vec::new();
        for (plan, sources) in plans {
            let job = FilterJob::new(plan, words.len() as u32).unwrap();
            words.resize(words.len() + job.words() as usize, 0xdead_beef_u32);
            for (index, source) in sources.iter().enumerate() {
                words[job.source(index) as usize..][..source.pixels.len()].copy_from_slice(&source.pixels);
            }
            jobs.push(job);
        }
        let after: Vec<u32> = guarded(&device, || {
            let texels = storage_buffer(&device, "texels", 4 * words.len() as u64)?;
            let slots = 1 + jobs.iter().map(FilterJob::slots).sum::<u32>();
            let mut commands = Commands::new(storage_buffer(&device, "uniforms", (slots * UNIFORM_STRIDE).into())?);
            commands.uniform(&u32::MAX);
            FilterPass::new(&device, None).record(&mut commands, &texels, &jobs);
            assert_eq!(commands.slots(), slots);
            assert_eq!(Some(commands.list.len() as u32), jobs.iter().map(FilterJob::slots).max());
            queue.write_buffer(&texels, 0, bytemuck::cast_slice(&words));
            let crate::gpu::upload::Data::Bytes(uniforms) = commands.upload().data else { unreachable!() };
            queue.write_buffer(&commands.uniforms, 0, &uniforms);
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for command in &commands.list {
                if let Command::Dispatch(dispatch) = command {
                    dispatch.record(&mut pass);
                }
            }
            drop(pass);
            download(&device, &queue, encoder, &texels, words.len())
        })
        .unwrap();
        let result = |job: &FilterJob<'_>| after[job.result() as usize..][..job.plan.result.area() as usize].to_vec();
        jobs.iter().map(result).collect()
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn the_gpu_gives_the_cpus_pixels() {
        let planned = |filter: &Filter| {
            let plan = FilterPlan::new(filter, Affine::IDENTITY, CONTENT, WHOLE).unwrap()?;
            let sources = sources(&plan);
            Some((plan, sources))
        };
        let mut cases: Vec<_> = native_filters().iter().map(|filter| (planned(filter).unwrap(), 0)).collect();
        for mode in blend_modes() {
            let mut filter = Filter::new(None);
            let backdrop = filter.push(Effect::Offset { input: Input::Source, offset: (7.0, -9.0).into() });
            filter.push(Effect::Blend { source: Input::Source, backdrop, mode });
            // A GPU's quotients are not correctly rounded.
            let divides = matches!(mode.mix, Mix::ColorDodge | Mix::ColorBurn | Mix::SoftLight) || mode.mix as u8 >= 12;
            cases.extend(planned(&filter).map(|case| (case, u8::from(divides))));
        }
        // Every level under every alpha, into linear RGB and out of it.
        for to in [ColorSpace::LinearRgb, ColorSpace::Srgb] {
            let rect = PixelRect { min: [-100, -100], max: [156, 156] };
            let mut filter = Filter::new(None);
            filter.push(Effect::Merge(vec![Input::Source]));
            let mut plan = FilterPlan::new(&filter, Affine::IDENTITY, rect.to_rect(), rect).unwrap().unwrap();
            let inputs = [View { fill: Fill::Surface(0, rect), clip: rect }; 2];
            plan.steps.push(Step { op: Op::Convert(to), inputs, rect, frees: Vec::new() });
            let pixels = (0..1 << 16).map(|at: u32| (at >> 8 << 24) | ((at & 0xff).min(at >> 8) * 0x01_0101)).collect();
            cases.push(((plan, vec![Pixmap { width: 256, height: 256, pixels }]), 0));
        }
        let (plans, slacks): (Vec<_>, Vec<u8>) = cases.into_iter().unzip();
        for ((gpu, (plan, sources)), slack) in on_gpu(&plans).iter().zip(&plans).zip(slacks) {
            let cpu = render(plan, sources.clone());
            let pairs = bytemuck::cast_slice::<u32, u8>(gpu).iter().zip(bytemuck::cast_slice(&cpu.pixels));
            let worst = pairs.map(|(gpu, &cpu)| gpu.abs_diff(cpu)).max().unwrap();
            assert!(worst <= slack, "off by {worst}: {:?}", plan.steps);
        }
    }

    #[test]
    fn a_long_chain_reuses_its_words() {
        let filter = (0..20).fold(Filter::default(), |chain, _| chain.then(Filter::blur(0.5)));
        let plan = FilterPlan::new(&filter, Affine::IDENTITY, CONTENT, WHOLE).unwrap().unwrap();
        let largest = plan.surfaces().map(PixelRect::area).max().unwrap();
        assert!(FilterJob::new(&plan, 0).unwrap().words() <= 5 * largest);
    }
}
