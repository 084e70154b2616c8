//! Histograms of the directions in a field of vectors: of gradients, of flow, or of the gradients of flow.

use std::f32::consts::SQRT_2;

use crate::raster::Raster;
use crate::{Error, Result};

/// Bin `k` points `k` eighths of a turn from the x axis towards the y axis.
pub const DIRECTIONS: usize = 8;

/// The mean histogram of each whole square of `cell` pixels, for the field with the components `xs` and `ys`.
pub fn direction_histograms(xs: &Raster<f32>, ys: &Raster<f32>, cell: usize) -> Result<Raster<[f32; DIRECTIONS]>> {
    if xs.shape() != ys.shape() {
        return Err(Error::Shape("a field of vectors"));
    }
    if cell == 0 || cell > xs.width().min(xs.height()) {
        return Err(Error::Range("a cell's side"));
    }
    let mut cells = Raster::filled(xs.width() / cell, xs.height() / cell, [0.0; DIRECTIONS]);
    let share = 1.0 / (cell * cell) as f32;
    for y in 0..cells.height() * cell {
        let spans = xs.row(y).chunks_exact(cell).zip(ys.row(y).chunks_exact(cell));
        for (histogram, (xs, ys)) in cells.row_mut(y / cell).iter_mut().zip(spans) {
            for (&x, &y) in xs.iter().zip(ys) {
                for (bin, length) in split(x * share, y * share) {
                    histogram[bin] += length;
                }
            }
        }
    }
    Ok(cells)
}

/// A vector as the sum of one along an axis and one along a diagonal: their bins and lengths. It needs no arctangent.
#[inline]
pub(super) fn split(x: f32, y: f32) -> [(usize, f32); 2] {
    let (left, up) = (usize::from(x < 0.0), usize::from(y < 0.0));
    let axis = [4 * left, 2 + 4 * up][usize::from(x.abs() < y.abs())];
    let diagonal = [1, 3, 7, 5][left + 2 * up];
    [(axis, (x.abs() - y.abs()).abs()), (diagonal, SQRT_2 * x.abs().min(y.abs()))]
}
