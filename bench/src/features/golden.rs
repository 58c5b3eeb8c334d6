//! Comparing a picture with its golden, beside decoding that with `image` and comparing the bytes.

use inkfold::cpu::CpuRenderer;
use inkfold::image::{self, RgbaImage};
use inkfold::{RenderParams, Scene};
use inkfold_golden::{Golden, Update};

use super::Rig;
use super::case::Case;
use super::contest::{Entry, Task};
use crate::encode;
use crate::report::Row;

pub(super) fn race(case: &Case<'_>, rig: &Rig<'_>) -> anyhow::Result<Vec<[Row; 2]>> {
    let (mut scene, folder): (Scene, tempfile::TempDir) = (Scene::new(), tempfile::tempdir()?);
    case.drawing.calls.iter().for_each(|call| _ = encode::inkfold_call(&mut scene, &[], call));
    let params: RenderParams = RenderParams::new(case.size[0], case.size[1]).with_view(case.moment.view);
    let picture: RgbaImage = CpuRenderer::new().render_to_image(&scene, &params)?;
    let golden = |update: Update| Golden::new("picture").dir(folder.path()).update(update);
    golden(Update::All).check(&picture)?;
    let by_hand = || Ok(vec![(image::open(folder.path().join("picture.png"))?.into_rgba8() == picture).into()]);
    let by_kit = || Ok(vec![golden(Update::Never).check(&picture).is_ok().into()]);
    let entries: [Entry<'_>; 2] = [
        Entry::new("image", "", Task(by_hand, Vec::new())),
        Entry::new("inkfold", "cpu-accurate", Task(by_kit, Vec::new())),
    ];
    Ok(case.contest(None, rig.args).run(entries.into()))
}
