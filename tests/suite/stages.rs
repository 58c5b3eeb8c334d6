//! Each stage against a few lines of sequential Rust, with and without subgroups.

use std::sync::LazyLock;

use fastrand::Rng;
use inkfold::encoding::records::{Bounds, DRAW, NONE, POP, PUSH};
use inkfold::stages::{ArgMin, ClipNode, ClipStack, Clipped, Count, DepthSort, Job, Pair, TagScan, TagSum};
use inkfold::{RenderError, wgpu};
use proptest::prelude::*;

use crate::support::{FULL, Gpu, PLAIN, seeded};

struct Stages {
    gpu: &'static Gpu,
    scan: TagScan,
    clips: ClipStack,
    sort: DepthSort,
    arg_min: ArgMin,
}

static STAGES: LazyLock<[Stages; 2]> = LazyLock::new(|| {
    [&*PLAIN, &*FULL].map(|gpu| Stages {
        gpu,
        scan: TagScan::new(&gpu.device, None),
        clips: ClipStack::new(&gpu.device, None),
        sort: DepthSort::new(&gpu.device, None),
        arg_min: ArgMin::new(&gpu.device, None),
    })
});

/// Elements past the count, which a stage must ignore.
const SPARE: usize = 48;

impl Stages {
    /// The plain device gets the count from the host, the other from a buffer, with room to spare.
    fn run(&self, count: usize, prepare: impl FnOnce(Count<'_>) -> Result<Job, RenderError>) {
        let buffer = self.gpu.buffer(&[9, count as u32]);
        let on_gpu = Count::OnGpu { buffer: &buffer, index: 1, max: (count + SPARE / 2) as u32 };
        let mut encoder: wgpu::CommandEncoder = self.gpu.encoder();
        prepare(if std::ptr::eq(self.gpu, &*PLAIN) { Count::Known(count as u32) } else { on_gpu })
            .unwrap()
            .record(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }
}

/// Runs `check` at 0, 1 and on both sides of each boundary, and at random lengths.
fn at_all_lengths(boundaries: &[usize], longest: usize, check: impl Fn(usize, &mut Rng)) {
    for length in [0, 1].into_iter().chain(boundaries.iter().flat_map(|&at| [at - 1, at, at + 1])) {
        check(length, &mut Rng::with_seed(length as u64));
    }
    proptest!(seeded(12), |(length in 0..longest, seed: u64)| check(length, &mut Rng::with_seed(seed)));
}

fn check_tag_scan(count: usize, rng: &mut Rng) {
    let tags: Vec<u8> = (0..count + SPARE).map(|_| rng.u8(..)).collect();
    for stages in &*STAGES {
        let (input, output) = (stages.gpu.buffer(&tags), stages.gpu.buffer(&vec![[7_u32; 5]; tags.len() / 16 + 1]));
        stages.run(count, |count| stages.scan.prepare(&input, &output, count));
        let prefixes: Vec<TagSum> = stages.gpu.read(&output);
        let mut sum = TagSum::default();
        for (index, tag) in tags[..=count].iter().map(|&tag| u32::from(tag)).enumerate() {
            assert_eq!(TagSum::before(index, &tags, &prefixes), sum, "tag {index} of {count}");
            sum.transforms += tag >> 4 & 1;
            sum.styles += tag >> 5 & 1;
            sum.segments += u32::from(tag & 3 != 0);
            sum.paths += tag >> 3 & 1;
            sum.points += (tag & 3) + (tag >> 2 & 1);
        }
    }
}

/// Boxes shrink only a little, so that even a deep ancestor can be the one that counts.
fn check_clip_stack(kinds: &[u32], rng: &mut Rng) {
    let node = |&kind: &u32| {
        let [left, top, right, bottom] = [0; 4].map(|_| (rng.f32().powi(64) + f32::MIN_POSITIVE) * 100.0);
        ClipNode { bounds: Bounds { min: [left, top], max: [500.0 - right, 500.0 - bottom] }, kind, padding: 0 }
    };
    let nodes: Vec<ClipNode> = kinds.iter().chain(&[PUSH; SPARE]).map(node).collect();
    for stages in &*STAGES {
        let (input, output) = (stages.gpu.buffer(&nodes), stages.gpu.buffer(&vec![Clipped::default(); nodes.len()]));
        stages.run(kinds.len(), |count| stages.clips.prepare(&input, &output, count));
        let results: Vec<Clipped> = stages.gpu.read(&output);
        let mut stack: Vec<(u32, Bounds)> = Vec::new();
        for (index, node) in nodes[..kinds.len()].iter().enumerate() {
            let (parent, around) = stack.last().copied().unwrap_or((NONE, Bounds::EVERYTHING));
            let bounds = node.bounds.intersect(around);
            assert_eq!(results[index], Clipped { bounds, parent, padding: 0 }, "node {index} of {}", kinds.len());
            match node.kind {
                PUSH => stack.push((index as u32, bounds)),
                POP => drop(stack.pop()),
                _ => {}
            }
        }
        assert!(results[kinds.len()..].iter().all(|spare| *spare == Clipped::default()));
    }
}

/// With ties, both zeros, subnormals, infinities and NaNs of both signs.
fn pairs(count: usize, rng: &mut Rng) -> Vec<Pair> {
    let special = [0.0, -0.0, 1.0, -1.0, 1e-44, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN];
    let mut pair = |_| Pair {
        key: if rng.bool() { special[rng.usize(..9)] } else { f32::from_bits(rng.u32(..)) },
        value: rng.u32(..),
    };
    (0..count + SPARE).map(&mut pair).collect()
}

fn ordered(a: &Pair, b: &Pair) -> std::cmp::Ordering {
    a.key.total_cmp(&b.key).then(a.value.cmp(&b.value))
}

fn check_sort(count: usize, rng: &mut Rng) {
    let pairs = pairs(count, rng);
    let mut expected = pairs.clone();
    expected[..count].sort_by(ordered);
    for stages in &*STAGES {
        let buffer = stages.gpu.buffer(&pairs);
        stages.run(count, |count| stages.sort.prepare(&buffer, count));
        assert!(
            stages.gpu.read::<[u32; 2]>(&buffer) == bytemuck::cast_slice::<_, [u32; 2]>(&expected),
            "{count} pairs"
        );
    }
}

fn check_arg_min(count: usize, rng: &mut Rng) {
    let mut pairs = pairs(count, rng);
    // The least of all lies just past the count, and every other time the next least just before it.
    pairs[count] = Pair { key: f32::from_bits(!0), value: 0 };
    if count % 2 == 1 {
        pairs[count - 1] = Pair { value: 1, ..pairs[count] };
    }
    let expected = pairs[..count].iter().copied().min_by(ordered).unwrap_or(ArgMin::IDENTITY);
    for stages in &*STAGES {
        let (input, least) = (stages.gpu.buffer(&pairs), stages.gpu.buffer(&[5_u32, 5]));
        stages.run(count, |count| stages.arg_min.prepare(&input, &least, count));
        assert_eq!(stages.gpu.read::<u32>(&least), [expected.key.to_bits(), expected.value], "{count} pairs");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn tag_scan_matches_a_loop() {
    at_all_lengths(&[16, 4096, 8192, 4 * 4096, 1 << 22], 100_000, check_tag_scan);
    check_tag_scan(4_000_000, &mut Rng::with_seed(0));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn clip_stack_matches_a_stack() {
    at_all_lengths(&[256, 512, 768, 1 << 16, 1 << 17], 20_000, |count, rng| {
        // The drift changes now and then, so that stacks grow and shrink across partitions.
        let mut pushes = 50;
        let kind = |_| {
            pushes = if rng.u32(..300) == 0 { rng.u32(..=100) } else { pushes };
            if rng.u32(..4) == 0 {
                DRAW
            } else if rng.u32(..100) < pushes {
                PUSH
            } else {
                POP
            }
        };
        check_clip_stack(&(0..count).map(kind).collect::<Vec<_>>(), rng);
    });
}

#[test]
#[ignore = "needs a GPU adapter"]
fn clip_stack_takes_a_million_nodes_nested_a_hundred_thousand_deep() {
    let kinds = [[PUSH, DRAW, PUSH, DRAW, POP].repeat(100_000), [DRAW, PUSH, POP, POP, DRAW].repeat(100_000)].concat();
    check_clip_stack(&kinds, &mut Rng::with_seed(0));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn depth_sort_matches_the_standard_sort() {
    at_all_lengths(&[4, 256, 1024, 2048, 4096, 6144, 8192, 1 << 14, 1 << 15, 1 << 17], 30_000, check_sort);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn arg_min_matches_the_standard_min() {
    at_all_lengths(&[256, 4096, 8192, 1 << 20], 50_000, check_arg_min);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn arg_min_takes_a_full_binding() {
    let (stages, count) = (&STAGES[0], 4096 * 4096);
    let mut pairs = vec![Pair { key: 1.0, value: 0 }; count];
    pairs[count - 1] = Pair { key: 0.5, value: 9 };
    let (input, least) = (stages.gpu.buffer(&pairs), stages.gpu.buffer(&[0_u32; 2]));
    stages.run(count, |count| stages.arg_min.prepare(&input, &least, count));
    assert_eq!(stages.gpu.read::<Pair>(&least), [pairs[count - 1]]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_short_buffer_is_refused() {
    let error = STAGES[0].sort.prepare(&PLAIN.buffer(&[0_u32; 4]), Count::Known(3)).unwrap_err();
    assert_eq!(error.to_string(), "the buffer `pairs` needs storage usage and 24 bytes; it has 16");
}
