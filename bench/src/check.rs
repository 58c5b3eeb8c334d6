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
        if let Some(folder) = self.args.keep.as_ref().filter(|_| least > MOST_WRONG) {
            let ([width, height], name): ([u32; 2], String) =
                (self.args.size, format!("{}-{renderer}.png", self.drawing.name));
            image::save_buffer(folder.join(name), pixels, width, height, image::ColorType::Rgba8)?;
        }
        anyhow::ensure!(least <= MOST_WRONG, "{:.2}% of pixels are wrong", least * 100.0);
        Ok(())
    }

    fn draw(&self, index: usize) -> anyhow::Result<Vec<u8>> {
        let (mut moment, size): (Moment, [u32; 2]) = (checked_moment(self.drawing, self.args), self.args.size);
        let scale: usize = if index == 2 { (FINE_SIDE / size[0].max(size[1]) as usize).max(4) } else { 1 };
        moment.view = Affine::scale(scale as f64) * moment.view;
        let mut runner: Box<dyn Runner> = match index {
            1 => Box::new(Inkfold::new(self.drawing, size, Antialias::Fast, CpuRenderer::new())),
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

/// The share of pixels of either picture that nothing near them in the other accounts for.
/// Both are premultiplied RGBA8.
pub(crate) fn wrong_share(a: &[u8], b: &[u8], width: usize) -> f64 {
    let soften = |pixels: &[u8]| {
        around(pixels, width, |near| (near.iter().map(|&level| u32::from(level)).sum::<u32>() / 9) as u8)
    };
    let strays = |own: &[u8], other: &[u8]| -> Vec<bool> {
        let low: Vec<u8> = around(other, width, |near| near.into_iter().fold(255, u8::min).saturating_sub(SLACK));
        let high: Vec<u8> = around(other, width, |near| near.into_iter().fold(0, u8::max).saturating_add(SLACK));
        (0..own.len() / 4)
            .map(|pixel| (4 * pixel..4 * pixel + 4).any(|at| !(low[at]..=high[at]).contains(&own[at])))
            .collect()
    };
    let (a, b): (Vec<u8>, Vec<u8>) = (soften(a), soften(b));
    strays(&a, &b).into_iter().zip(strays(&b, &a)).filter(|&(a, b)| a || b).count() as f64 / (a.len() / 4) as f64
}

/// Folds each channel's 3 × 3 neighbourhood.
fn around(pixels: &[u8], width: usize, fold: impl Fn([u8; 9]) -> u8 + Sync) -> Vec<u8> {
    let (stride, height): (usize, usize) = (width * 4, pixels.len() / (width * 4));
    let mut out: Vec<u8> = vec![0; pixels.len()];
    out.par_chunks_mut(stride).enumerate().for_each(|(y, row)| {
        let rows: [usize; 3] = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
        for (at, level) in row.iter_mut().enumerate() {
            let columns: [usize; 3] = [at.checked_sub(4).unwrap_or(at), at, if at + 4 < stride { at + 4 } else { at }];
            *level = fold(std::array::from_fn(|near| pixels[rows[near / 3] * stride + columns[near % 3]]));
        }
    });
    out
}
