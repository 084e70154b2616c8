//! Whether a frame starts a new shot.

use super::points::{Arrival, Point};
use crate::geometry::Vec2;
use crate::raster::Raster;

/// Pictures are compared by the mean brightness of blocks of so many pixels a side.
const BLOCK: usize = 16;
/// There is no cut unless this share of the blocks changes by so many grey levels.
const CHANGED_SHARE: f32 = 0.15;
const CHANGED_LEVELS: f32 = 2.0;
/// There is one if fewer points than this are left, or a smaller share.
const FEWEST_LEFT: usize = 4;
const LEAST_SURVIVAL: f32 = 0.1;
/// A caption survives a cut. So there is also one if under this share of the points is left,
const DOUBTFUL_SURVIVAL: f32 = 0.28;
/// and the pictures correlate less than this where the others were. Blur and ripples leave more likeness.
const LEAST_CORRELATION: f32 = 0.5;

/// A pan by more pixels a frame leaves as little, so it is not judged that way.
const WHIP: f32 = 12.0;

/// Whether there is a cut between two pictures, given the `arrivals` of the first one's `points`.
pub fn is_cut(before: &Raster<u8>, after: &Raster<u8>, points: &[Point], arrivals: &[Arrival]) -> bool {
    let lost: Vec<_> = points
        .iter()
        .zip(arrivals)
        .filter(|(point, arrival)| !arrival.continues(point))
        .map(|(point, _)| point)
        .collect();
    let left = points.len() - lost.len();
    let survival = left as f32 / points.len().max(1) as f32;
    if survival >= DOUBTFUL_SURVIVAL || before.shape() != after.shape() {
        return before.shape() != after.shape();
    }
    let (before, after) = (blocks(before), blocks(after));
    let changed = before.cells().iter().zip(after.cells()).filter(|(a, b)| (*a - *b).abs() > CHANGED_LEVELS).count();
    let level = |blocks: &Raster<f32>, at: Vec2| -> f32 {
        blocks
            .corners((at / BLOCK as f32).add_scalar(-0.5))
            .iter()
            .map(|&(cell, share)| blocks.cells()[cell] * share)
            .sum()
    };
    let pairs: Vec<_> = lost
        .iter()
        .map(|point| Vec2::new(level(&before, point.position), level(&after, point.position + point.flow)))
        .collect();
    let whipping = lost.iter().filter(|point| point.flow.norm() > WHIP).count() > lost.len() / 2;
    changed as f32 > CHANGED_SHARE * before.cells().len() as f32
        && (left < FEWEST_LEFT || survival < LEAST_SURVIVAL || (!whipping && correlation(&pairs) < LEAST_CORRELATION))
}

fn blocks(image: &Raster<u8>) -> Raster<f32> {
    Raster::from_fn(image.width().div_ceil(BLOCK), image.height().div_ceil(BLOCK), |column, row| {
        let (columns, rows) = (
            column * BLOCK..image.width().min((column + 1) * BLOCK),
            row * BLOCK..image.height().min((row + 1) * BLOCK),
        );
        let sum: u32 = rows.clone().flat_map(|y| &image.row(y)[columns.clone()]).map(|&level| u32::from(level)).sum();
        sum as f32 / (columns.len() * rows.len()) as f32
    })
}

fn correlation(pairs: &[Vec2]) -> f32 {
    let mean = pairs.iter().sum::<Vec2>() / pairs.len() as f32;
    let moments: nalgebra::Matrix2<f32> = pairs.iter().map(|pair| (pair - mean) * (pair - mean).transpose()).sum();
    moments[(0, 1)] / (moments[(0, 0)] * moments[(1, 1)]).sqrt()
}
