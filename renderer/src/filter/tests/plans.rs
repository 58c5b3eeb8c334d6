//! What a plan covers changes no pixel, and stays small.

use super::*;
use crate::RenderError;

const SEEDS: i64 = 400;

#[test]
fn a_region_has_the_pixels_of_the_whole() {
    let views = [Affine::IDENTITY, Affine::new([1.3, 0.0, 0.0, 0.8, 0.37, 5.2]), Affine::rotate(0.3)];
    let regions = [([0, 0], [1, 1]), ([13, 9], [42, 30]), ([45, 0], [77, 53]), ([3, 49], [77, 53])];
    for (index, filter) in native_filters().iter().chain(&rare_filters()).enumerate() {
        for view in views {
            let whole = picture(filter, view, CONTENT, WHOLE, specks);
            assert!(whole.iter().any(|&pixel| pixel != 0), "filter {index}");
            assert!(whole.iter().all(|pixel| pixel.to_le_bytes().into_iter().max() == Some((pixel >> 24) as u8)));
            for (min, max) in regions {
                let rows = (min[1]..max[1]).map(|y| &whole[(y * 77 + min[0]) as usize..(y * 77 + max[0]) as usize]);
                let region = picture(filter, view, CONTENT, PixelRect { min, max }, specks);
                assert!(region.iter().eq(rows.flatten()), "filter {index}, {view:?}, {min:?}");
            }
        }
    }
}

#[test]
fn threads_and_simd_levels_change_no_byte() {
    let threads = inkfold_encoding::threads::Threads::new(3.try_into().unwrap()).unwrap();
    let wanted = PixelRect { min: [0, 0], max: [401, 290] };
    for (filters, native) in [(native_filters(), true), (rare_filters(), false)] {
        for filter in filters {
            let plan = FilterPlan::new(&filter, Affine::scale(6.0), CONTENT, wanted).unwrap().unwrap();
            assert_eq!(plan.is_native(), native);
            let shared = run(&plan, sources(&plan), Level::baseline(), &threads, &Default::default()).unwrap();
            assert!(shared == render(&plan, sources(&plan)), "{:?}", plan.steps);
        }
    }
}

#[test]
fn nothing_is_painted_beyond_the_bounds() {
    let wanted = PixelRect { min: [-60, -60], max: [120, 100] };
    for filter in native_filters().iter().chain(&rare_filters()) {
        let bounds = PixelRect::covering(filter.bounds(CONTENT)).inflate([1; 2]).to_rect();
        for (at, pixel) in (0..).zip(picture(filter, Affine::IDENTITY, CONTENT, wanted, specks)) {
            assert!(pixel == 0 || bounds.contains((f64::from(at % 180 - 60), f64::from(at / 180 - 60))), "{filter:?}");
        }
    }
}

#[test]
fn sources_outside_the_view_are_brought_in() {
    for far in [100.0, 1e4, 1e12] {
        let (content, wanted) = (CONTENT + Vec2::new(-far, 0.0), PixelRect { min: [0, 0], max: [40, 40] });
        let color = |at: Point| specks(at + Vec2::new(far, 0.0));
        let expected = picture(&Filter::default(), Affine::IDENTITY, CONTENT, wanted, specks);
        let offset = Effect::Offset { input: SOURCE, offset: Vec2::new(far, 0.0) };
        assert_eq!(picture(&offset.into(), Affine::IDENTITY, content, wanted, color), expected);

        let cell = Rect::new(0.0, 10.0, 10.0, 20.0);
        let tiles = picture(&tiled(cell + Vec2::new(-far, 0.0)), Affine::IDENTITY, content, wanted, color);
        assert!((0..).zip(tiles).all(|(at, pixel)| pixel == speck(at % 10, 10 + at / 40 % 10)));
    }
}

/// `picture` bounds the pixels of every plan.
#[test]
fn vast_radii_and_zooms_are_cheap_and_right() {
    let solid = |at| if CONTENT.contains(at) { WHITE } else { 0 };
    let all = |filter: &Filter, view| picture(filter, view, CONTENT, WHOLE, solid);
    for vast in [1e9, 1e37] {
        assert!(all(&Filter::blur(vast), Affine::IDENTITY).iter().all(|&pixel| pixel == 0));
        let dilate = single(Effect::Dilate { input: SOURCE, radius: Vec2::splat(vast) }, ColorSpace::Srgb);
        assert_eq!(all(&dilate, Affine::IDENTITY)[77 * 48 + 68], WHITE);
    }
    // On the content's right edge, its own pixels stay sharp over half a shadow.
    let zoom = Affine::translate((40.0, 0.0)) * Affine::scale(1e6) * Affine::translate((-50.0, -20.0));
    let shadowed = all(&Filter::drop_shadow((0.0, 1.0), 2.0, Color::BLACK), zoom);
    assert_eq!(shadowed[39], WHITE);
    // The shadow's source is sampled here, not averaged, which moves its edge by up to σ / 48.
    assert!((shadowed[40] >> 24).abs_diff(128) <= 4 && shadowed[40] << 8 == 0, "{:x}", shadowed[40]);

    let skew = Affine::new([1.0, 0.0, 1e5, 1.0, 0.0, 0.0]);
    for filter in native_filters().iter().chain(&rare_filters()[..4]) {
        for view in [zoom, zoom.then_rotate(1.0), skew, Affine::scale(1e30), Affine::scale(1e-30)] {
            assert_eq!(all(filter, view).len(), WHOLE.area() as usize);
        }
    }
}

#[test]
fn what_cannot_be_planned_is_an_error() {
    let plan = |filter: &Filter, view, wanted| FilterPlan::new(filter, view, CONTENT, wanted);
    assert!(matches!(plan(&Filter::blur(f64::NAN), Affine::IDENTITY, WHOLE), Err(RenderError::Scene(_))));
    assert!(matches!(plan(&Filter::blur(1.0), Affine::scale(f64::INFINITY), WHOLE), Err(RenderError::NonFinite(_))));
    assert!(matches!(plan(&Filter::blur(1.0), Affine::scale(0.0), WHOLE), Ok(None)));
    let (flood, vast) = (Effect::Flood(Color::WHITE).into(), PixelRect { min: [0; 2], max: [1 << 20; 2] });
    assert!(matches!(plan(&flood, Affine::IDENTITY, vast), Err(RenderError::TooLarge { .. })));

    let mut doubling = Filter::new(None);
    (0..40).fold(SOURCE, |input, step| {
        let moved = doubling.push(Effect::Offset { input, offset: Vec2::new(1000.0 * 2.0_f64.powi(step), 0.0) });
        doubling.push(Effect::Merge(vec![input, moved]))
    });
    assert!(matches!(plan(&doubling, Affine::IDENTITY, WHOLE), Err(RenderError::TooLarge { .. })));
}

/// A few primitives of all kinds, wired at random. With `vast`, some lengths are absurd.
fn random_filter(seed: i64, vast: bool) -> Filter {
    let mut draws = (0..)
        .map(|at| speck(at, seed).wrapping_mul(0x9e37_79b9).wrapping_add((at as u32).wrapping_mul(0x0123_4567)) >> 9);
    let mut below = move |count: usize| draws.next().unwrap() as usize % count;
    let lengths = [0.0, 0.5, 3.0, 8.0, 20.0, 60.0, 300.0, 1e5, 1e30];
    let pool: Vec<Effect> = native_filters()
        .iter()
        .chain(&rare_filters())
        .flat_map(|filter| filter.operations().pop().map(|last| last.effect.into_owned()))
        .collect();
    let mut filter = Filter::new((below(3) > 0).then_some(Rect::new(-30.5, -8.0, 90.0, 47.3)));
    let kinds = if vast { 9 } else { 6 };
    let mut inputs = vec![Input::SourceAlpha, SOURCE];
    for _ in 0..5 {
        let (input, other) = (inputs[inputs.len() - 1 - below(2)], inputs[below(inputs.len())]);
        let size = Vec2::new(lengths[below(kinds)], lengths[below(kinds)]);
        let effect = match (below(9), &pool[below(pool.len())]) {
            (0, _) => Effect::Blur { input, sigma: size },
            (1, _) => Effect::Offset { input, offset: size - Vec2::splat(9.0) },
            (2, _) => Effect::Blend { source: input, backdrop: other, mode: blend_modes().nth(below(224)).unwrap() },
            (3, _) => Effect::Dilate { input, radius: size },
            (4, _) => Effect::Displace { input, map: other, scale: size.x, channels: [Channel::Green; 2] },
            (5, _) => Effect::Tile(input),
            (_, Effect::Convolve { kernel, .. }) => Effect::Convolve { input, kernel: kernel.clone() },
            (_, &Effect::Lighting { lighting, .. }) => Effect::Lighting { input, lighting },
            (_, effect) if effect.inputs().is_empty() => effect.clone(),
            _ => Effect::DropShadow { input, offset: size / 2.0, sigma: size, color: Color::from_rgb8(9, 99, 199) },
        };
        let subregion =
            (below(3) == 0).then(|| Rect::from_origin_size((4.5, 7.0), (size + Vec2::splat(9.0)).to_size()));
        inputs.push(filter.push(Primitive {
            effect,
            subregion,
            space: [ColorSpace::Srgb, ColorSpace::LinearRgb][below(2)],
        }));
    }
    filter
}

#[test]
fn random_graphs_do_not_depend_on_the_region() {
    let mut painted = 0;
    for seed in 0..SEEDS {
        let filter = random_filter(seed, seed % 8 == 0);
        if matches!(FilterPlan::new(&filter, Affine::IDENTITY, CONTENT, WHOLE), Err(RenderError::DilationTooWide)) {
            continue;
        }
        let whole = picture(&filter, Affine::IDENTITY, CONTENT, WHOLE, specks);
        let region = picture(&filter, Affine::IDENTITY, CONTENT, PixelRect { min: [11, 13], max: [30, 21] }, specks);
        assert!(region.iter().eq(whole.chunks(77).take(21).skip(13).flat_map(|row| &row[11..30])), "seed {seed}");
        painted += i64::from(region.iter().any(|&pixel| pixel != 0));
    }
    assert!(painted > SEEDS / 3);
}
