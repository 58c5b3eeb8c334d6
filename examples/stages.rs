//! The four stages on their own, feeding a toy rasterizer that prints characters.

use bytemuck::Pod;
use inkfold::encoding::records::{Bounds, DRAW, POP, PUSH};
use inkfold::encoding::tags::{LINE, PATH, SUBPATH_END, TAGS_PER_PREFIX};
use inkfold::kurbo::{BezPath, PathEl, Point, Shape};
use inkfold::stages::{ArgMin, ClipNode, ClipStack, Clipped, Count, DepthSort, Pair, TagScan, TagSum};
use inkfold::wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use inkfold::wgpu::{self, Buffer, BufferUsages, Device, Queue};

const SCREEN: Bounds = Bounds { min: [0.0, 0.0], max: [60.0, 20.0] };
const CLIP: Bounds = Bounds { min: [22.0, 5.0], max: [52.0, 15.0] };
/// Each polygon's ink, depth and place in the clip stream.
const DRAWS: [(char, f32, usize); 3] = [('#', 2.0, 0), ('o', 3.0, 2), ('.', 1.0, 4)];
const POLYGONS: [&[(f64, f64)]; 3] = [
    &[(2.0, 19.0), (18.0, 0.0), (34.0, 19.0)],
    &[(18.0, 10.0), (37.0, 0.0), (56.0, 10.0), (37.0, 20.0)],
    &[(8.0, 2.0), (59.0, 2.0), (59.0, 17.0), (8.0, 17.0)],
];

fn upload<T: Pod>(device: &Device, items: &[T]) -> Buffer {
    let usage: BufferUsages = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(items), usage })
}

fn download<T: Pod>(device: &Device, queue: &Queue, buffer: &Buffer) -> anyhow::Result<Vec<T>> {
    let (sender, bytes) = std::sync::mpsc::channel();
    DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |read| {
        _ = sender.send(read.map(|read| read.to_vec()))
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(bytes.recv()??.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

fn main() -> anyhow::Result<()> {
    let (mut tags, mut markers): (Vec<u8>, Vec<usize>) = Default::default();
    for polygon in POLYGONS {
        markers.push(tags.len());
        tags.push(PATH as u8);
        tags.extend(std::iter::repeat_n(LINE as u8, polygon.len() - 2).chain([(LINE | SUBPATH_END) as u8]));
    }
    markers.push(tags.len());
    let (tag_count, points): (u32, Vec<(f64, f64)>) = (tags.len() as u32, POLYGONS.concat());
    tags.resize(tags.len().next_multiple_of(TAGS_PER_PREFIX as usize), 0);
    let nodes: [ClipNode; 5] = [(SCREEN, DRAW), (CLIP, PUSH), (SCREEN, DRAW), (CLIP, POP), (SCREEN, DRAW)]
        .map(|(bounds, kind)| ClipNode { bounds, kind, padding: 0 });
    let depths: Vec<Pair> = (0..).zip(DRAWS).map(|(value, (_, key, _))| Pair { key, value }).collect();

    let (device, queue): (Device, Queue) = inkfold::gpu::open_device(&inkfold::gpu::find_adapter()?)?;
    let prefixes: Buffer = upload(&device, &vec![TagSum::default(); TagScan::prefix_count(tag_count) as usize]);
    let clipped: Buffer = upload(&device, &nodes.map(|_| Clipped::default()));
    let (order, least): (Buffer, Buffer) = (upload(&device, &depths), upload(&device, &[ArgMin::IDENTITY]));
    let draw_count = Count::Known(DRAWS.len() as u32);
    let mut encoder: wgpu::CommandEncoder = device.create_command_encoder(&Default::default());
    for job in [
        TagScan::new(&device, None).prepare(&upload(&device, &tags), &prefixes, Count::Known(tag_count))?,
        ClipStack::new(&device, None).prepare(&upload(&device, &nodes), &clipped, Count::Known(nodes.len() as u32))?,
        ArgMin::new(&device, None).prepare(&order, &least, draw_count)?,
        DepthSort::new(&device, None).prepare(&order, draw_count)?,
    ] {
        job.record(&mut encoder);
    }
    queue.submit([encoder.finish()]);
    let prefixes: Vec<TagSum> = download(&device, &queue, &prefixes)?;
    let clipped: Vec<Clipped> = download(&device, &queue, &clipped)?;

    let mut rows: [[char; SCREEN.max[0] as usize]; SCREEN.max[1] as usize] = [[' '; _]; _];
    for draw in download::<Pair>(&device, &queue, &order)?.into_iter().map(|pair| pair.value as usize) {
        let [first, end]: [usize; 2] =
            [draw, draw + 1].map(|path| TagSum::before(markers[path], &tags, &prefixes).points as usize);
        let mut polygon = BezPath::from_vec(vec![PathEl::MoveTo(points[end - 1].into())]);
        points[first..end].iter().for_each(|&point| polygon.line_to(point));
        let (ink, _, node): (char, f32, usize) = DRAWS[draw];
        let Bounds { min, max } = clipped[node].bounds;
        for (y, row) in rows.iter_mut().enumerate().take(max[1] as usize).skip(min[1] as usize) {
            for x in (min[0] as usize..max[0] as usize)
                .filter(|&x| polygon.contains(Point::new(x as f64 + 0.5, y as f64 + 0.5)))
            {
                row[x] = ink;
            }
        }
    }
    rows.iter().for_each(|row| println!("{}", String::from_iter(row)));
    println!("At the back: {}", DRAWS[download::<Pair>(&device, &queue, &least)?[0].value as usize].0);
    Ok(())
}
