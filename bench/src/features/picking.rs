//! Picking in a retained scene, beside a loop from front to back over kurbo's boxes and windings.

use fastrand::Rng;
use inkfold::cpu::CpuRenderer;
use inkfold::kurbo::{BezPath, Point, Rect, Shape, Vec2};
use inkfold::{RenderParams, Scene};

use super::case::Case;
use super::contest::{Entry, Task};
use super::{Graphics, Rig};
use crate::drawing::{Call, SIDE};
use crate::encode;
use crate::report::Row;

const POINTS: usize = 16;

pub(super) fn race(case: &Case<'_>, rig: &Rig<'_>) -> Vec<[Row; 2]> {
    let (mut scene, mut shapes): (Scene, Vec<(Rect, BezPath)>) = (Scene::new(), Vec::new());
    for call in &case.drawing.calls {
        if let (Call::Fill { path, .. }, Some(drawn)) = (call, encode::inkfold_call(&mut scene, &[], call)) {
            drawn.id(shapes.len() as u32);
            let path: BezPath = case.moment.view * path;
            shapes.push((path.bounding_box(), path));
        }
    }
    let topmost = |&point: &Point| -> Option<u32> {
        shapes.iter().rposition(|(bounds, path)| bounds.contains(point) && path.winding(point) != 0).map(|id| id as u32)
    };
    // On an edge, either answer is right.
    let is_clear = |point: &Point| {
        (0..8).all(|step| topmost(&(*point + Vec2::from_angle(f64::from(step) * 0.785) * 0.4)) == topmost(point))
    };
    let mut rng = Rng::with_seed(3);
    let anywhere = || case.moment.view * Point::new(rng.f64() * SIDE, rng.f64() * SIDE);
    let points: Vec<Point> = std::iter::repeat_with(anywhere).filter(is_clear).take(POINTS).collect();
    let params: RenderParams = RenderParams::new(case.size[0], case.size[1]).with_view(case.moment.view);
    let bytes =
        |ids: Vec<Option<u32>>| Ok(ids.into_iter().flat_map(|id| id.unwrap_or(u32::MAX).to_le_bytes()).collect());

    let mut cpu = CpuRenderer::new();
    let mut entries: Vec<Entry<'_>> = Vec::new();
    entries.push(Entry::new("kurbo", "", Task(|| bytes(points.iter().map(topmost).collect()), Vec::new())));
    if case.subject.does("cpu-accurate", rig.args) {
        entries.push(Entry::new(
            "inkfold",
            "cpu-accurate",
            Task(|| bytes(cpu.pick(&scene, &params, &points)?), Vec::new()),
        ));
    }
    if let Some(Graphics { inkfold, .. }) = rig.graphics.as_ref().filter(|_| case.subject.does("gpu", rig.args)) {
        let pick = || bytes(inkfold.borrow_mut().pick(&scene, &params, &points)?);
        entries.push(Entry::new("inkfold", "gpu", Task(pick, Vec::new())));
    }
    case.contest(None, rig.args).run(entries)
}
