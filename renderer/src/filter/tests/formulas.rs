//! Blurs and changes of colour, against their definitions.

use super::*;

/// The share of a normal distribution below `x`, by the midpoint rule.
fn normal(x: f64) -> f64 {
    let x = x.clamp(-8.0, 8.0);
    let sum: f64 = (0..200).map(|step| (-(x * (f64::from(step) + 0.5) / 200.0).powi(2) / 2.0).exp()).sum();
    0.5 + sum * x / 200.0 / std::f64::consts::TAU.sqrt()
}

#[test]
fn a_blurred_edge_is_a_gaussians_integral() {
    for sigma in [1.5_f64, 2.4, 6.0, 6.01, 9.0, 12.01, 24.01, 47.0, 48.1, 385.0] {
        // Beyond 48, the content itself is rendered coarsely, so the edge is put on that grid.
        for edge in if sigma > 48.0 { vec![0.0] } else { vec![0.0, 1.0, 3.0, 4.0] } {
            let reach = (4.0 * sigma) as i32;
            let (content, line) = (Rect::new(edge, -1e6, 1e6, 1e6), PixelRect { min: [-reach, 0], max: [reach, 1] });
            let color = |at: Point| if at.x > edge { WHITE } else { 0 };
            let row = picture(&Filter::blur(sigma), Affine::IDENTITY, content, line, color);
            for (x, &pixel) in (-reach..).zip(&row) {
                let expected = 255.0 * normal((f64::from(x) + 0.5 - edge) / sigma);
                assert!((f64::from(pixel >> 24) - expected).abs() <= 2.0, "σ {sigma}, x {x}: {pixel:x}, {expected}");
            }
            let column = PixelRect { min: [0, -reach], max: [1, reach] };
            let swap = Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
            assert_eq!(picture(&Filter::blur(sigma), swap, content, column, color), row);
        }
    }
}

#[test]
fn a_slight_blur_has_the_variance_that_was_asked_for() {
    for sigma in [0.2_f64, 0.4, 0.59, 0.61, 0.8, 1.2] {
        let (content, line) = (Rect::new(-50.0, 0.0, 50.0, 1.0), PixelRect { min: [0, -6], max: [1, 7] });
        let color = |at| if content.contains(at) { WHITE } else { 0 };
        let column = picture(&Filter::blur(sigma), Affine::IDENTITY, content, line, color);
        let variance: f64 =
            (-6..).zip(column).map(|(y, pixel)| f64::from(y * y) * f64::from(pixel >> 24) / 255.0).sum();
        assert!((variance.sqrt() - sigma).abs() < 0.03, "σ {sigma}: {}", variance.sqrt());
    }
}

#[test]
fn a_blur_leaves_a_flat_colour_as_it_is() {
    for sigma in [0.3, 0.7, 5.99, 13.0, 1e5] {
        assert_eq!(flat(&Filter::blur(sigma), [1, 77, 254, 255]), [1, 77, 254, 255]);
    }
}

#[test]
fn colours_follow_their_formulas() {
    let matrix = |matrix, color| flat(&Filter::color_matrix(matrix), color);
    assert_eq!(matrix(ColorMatrix::invert(1.0), [10, 20, 100, 100]), [90, 80, 0, 100]);
    assert_eq!(matrix(ColorMatrix::grayscale(1.0), [255, 0, 0, 255]), [54, 54, 54, 255]);
    assert_eq!(matrix(ColorMatrix::hue_rotate(1.0), [99, 99, 99, 255]), [99, 99, 99, 255]);
    assert_eq!(matrix(ColorMatrix::opacity(0.2), [255, 100, 0, 255]), [51, 20, 0, 51]);
    assert_eq!(matrix(ColorMatrix::contrast(1e30), [100, 200, 0, 255]), [0, 255, 0, 255]);
    // A fifth of white's light is 123.55 in sRGB.
    let dimmed = Effect::ColorMatrix { input: SOURCE, matrix: ColorMatrix::brightness(0.2) };
    assert_eq!(flat(&single(dimmed, ColorSpace::LinearRgb), [255, 0, 255, 255]), [124, 0, 124, 255]);
    let arithmetic = Effect::Arithmetic { inputs: [SOURCE; 2], k: [1.0, 0.5, -0.25, 0.2] };
    assert_eq!(flat(&arithmetic.into(), [0, 51, 102, 153]), [51, 74, 117, 181]);
}
