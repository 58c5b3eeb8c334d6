//! Tells a wrong picture from one that is only smoothed differently.

use std::cell::OnceCell;

use inkfold::cpu::CpuRenderer;
use inkfold::kurbo::Affine;
use inkfold::{Antialias, image};
use rayon::prelude::*;

use crate::Args;
use crate::cpu::{Inkfold, VelloCpu};
use crate::drawing::{Drawing, Moment};
use crate::race::{Runner, checked_moment};
use crate::resvg::Resvg;

/// Levels by which a softened channel may lie outside the range of the other picture's nearby.
const SLACK: u8 = 16;
/// The share of pixels that may do so.
pub(crate) const MOST_WRONG: f64 = 0.001;
/// Pixels that are passed over together. With one more at each end, they fill whole vectors.
const SPAN: usize = 14;
/// The fine reference has at least four samples along a pixel's side, and about these along its own.
const FINE_SIDE: usize = 6400;

/// Independent pictures of a drawing at its checked moment, each drawn when first needed.
pub(crate) struct Reference<'a> {
    drawing: &'a Drawing,
    args: &'a Args,
    pictures: [OnceCell<Vec<u8>>; 4],
}

impl<'a> Reference<'a> {
    pub(crate) fn new(drawing: &'a Drawing, args: &'a Args) -> Self {
        Self { drawing, args, pictures: Default::default() }
    }

    /// A picture is right if it matches another renderer's: vello_cpu's or inkfold's by signed area;
    /// vello_cpu's at a finer scale, which is nearer the truth where a path overlaps itself; or resvg's.
    pub(crate) fn check(&self, renderer: &str, pixels: &[u8]) -> anyhow::Result<()> {
        let mut least: f64 = 1.0;
        for (index, (author, picture)) in
            ["vello_cpu", "inkfold", "vello_cpu", "resvg"].into_iter().zip(&self.pictures).enumerate()
        {
            if author != renderer && least > MOST_WRONG {
                let picture: &[u8] = match picture.get() {
                    Some(picture) => picture,
                    None => self.draw(index).map(|drawn| picture.get_or_init(|| drawn))?,
                };
                least = least.min(wrong_share(pixels, picture, self.args.size[0] as usize));
            }
        }
        verdict(least, pixels, self.args.size[0], &format!("{}-{renderer}", self.drawing.name), self.args)
    }

    fn draw(&self, index: usize) -> anyhow::Result<Vec<u8>> {
        let (mut moment, size): (Moment, [u32; 2]) = (checked_moment(self.drawing, self.args), self.args.size);
        let scale: usize = if index == 2 { (FINE_SIDE / size[0].max(size[1]) as usize).max(4) } else { 1 };
        moment.view = Affine::scale(scale as f64) * moment.view;
        let mut runner: Box<dyn Runner> = match index {
            1 => Box::new(Inkfold::new(self.drawing, None, size, Antialias::Fast, CpuRenderer::new())),
            3 => Box::new(Resvg::new(self.drawing, size, &moment)?),
            _ => Box::new(VelloCpu::new(self.drawing, size.map(|side| side * scale as u32), 0)),
        };
        runner.frame(&moment)?;
        let (fine, width): (Vec<u8>, usize) = (runner.pixels()?, size[0] as usize);
        let mean = |at: usize| -> u8 {
            let corner: usize = (at / 4 / width * width * scale + at / 4 % width) * scale * 4 + at % 4;
            let levels = (0..scale * scale)
                .map(|sample| usize::from(fine[corner + (sample / scale * width * scale + sample % scale) * 4]));
            (levels.sum::<usize>() / (scale * scale)) as u8
        };
        Ok((0..fine.len() / (scale * scale)).into_par_iter().map(mean).collect())
    }
}

/// On all cores, since most of the time goes to touching new pages.
pub(crate) fn copy(pixels: &[u8]) -> Vec<u8> {
    const CHUNK: usize = 1 << 20;
    let mut copy: Vec<u8> = vec![0; pixels.len()];
    copy.par_chunks_mut(CHUNK).zip(pixels.par_chunks(CHUNK)).for_each(|(to, from)| to.copy_from_slice(from));
    copy
}

/// Fails if too large a share of a picture is wrong, and saves it as `name` if `--keep` asks.
pub(crate) fn verdict(share: f64, pixels: &[u8], width: u32, name: &str, args: &Args) -> anyhow::Result<()> {
    if let Some(folder) = args.keep.as_ref().filter(|_| share > MOST_WRONG) {
        let height: u32 = (pixels.len() / 4) as u32 / width;
        image::save_buffer(folder.join(format!("{name}.png")), pixels, width, height, image::ColorType::Rgba8)?;
    }
    anyhow::ensure!(share <= MOST_WRONG, "{:.2}% of pixels are wrong", share * 100.0);
    Ok(())
}

/// The share of pixels of either picture that nothing near them in the other accounts for, once both are
/// softened by a 3 × 3 mean. Both are premultiplied RGBA8.
pub(crate) fn wrong_share(a: &[u8], b: &[u8], width: usize) -> f64 {
    if a.len() != b.len() {
        return 1.0;
    }
    let (height, spans): (usize, usize) = (a.len() / (4 * width), width.div_ceil(SPAN));
    // Where no level nearby differs by more than the slack, no mean does.
    let differs = |index: usize| -> bool {
        let (row, left): (usize, usize) = (index / spans * width, index % spans * SPAN);
        let span = 4 * (row + left.saturating_sub(1))..4 * (row + (left + SPAN + 1).min(width));
        a[span.clone()].iter().zip(&b[span]).fold(0, |most, (a, &b)| a.abs_diff(b).max(most)) > SLACK
    };
    let differing: Vec<bool> = (0..height * spans).into_par_iter().map(differs).collect();
    let pictures: [&[[u8; 4]]; 2] = [a.as_chunks().0, b.as_chunks().0];
    let soft = |x: usize, y: usize| -> [[u8; 4]; 2] {
        let mut sums: [[u16; 4]; 2] = [[0; 4]; 2];
        for y in near(y, height) {
            for x in near(x, width) {
                for (sums, pixels) in sums.iter_mut().zip(pictures) {
                    sums.iter_mut().zip(pixels[y * width + x]).for_each(|(sum, level)| *sum += u16::from(level));
                }
            }
        }
        sums.map(|sums| sums.map(|sum| (sum / 9) as u8))
    };
    let is_wrong = |x: usize, y: usize| -> bool {
        let own: [[u8; 4]; 2] = soft(x, y);
        let strays = |side: usize, channel: usize| -> bool {
            let others = near(y, height).map(|y| near(x, width).map(|x| soft(x, y)[1 - side][channel]));
            let (level, others): (u8, &[u8]) = (own[side][channel], others.as_flattened());
            others.iter().all(|other| other.saturating_sub(SLACK) > level)
                || others.iter().all(|other| other.saturating_add(SLACK) < level)
        };
        (0..4).any(|at| own[0][at].abs_diff(own[1][at]) > SLACK && (strays(0, at) || strays(1, at)))
    };
    let wrong_in_row = |y: usize| -> usize {
        let suspects = (0..spans).filter(|span| near(y, height).iter().any(|y| differing[y * spans + span]));
        suspects.map(|span| (span * SPAN..(span * SPAN + SPAN).min(width)).filter(|&x| is_wrong(x, y)).count()).sum()
    };
    (0..height).into_par_iter().map(wrong_in_row).sum::<usize>() as f64 / (width * height) as f64
}

/// A place and its neighbours, below `end`.
fn near(at: usize, end: usize) -> [usize; 3] {
    [at.saturating_sub(1), at, (at + 1).min(end - 1)]
}
