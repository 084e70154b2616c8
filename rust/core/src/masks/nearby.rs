//! The local colour model: a white shirt may be the object here, and a white wall the background over there.

use nalgebra::Vector2;

use super::colours::{COARSE_BINS, coarse};
use crate::raster::Raster;
/// A vote counts as if so many more of the sampled pixels were undecided.
const DOUBT: f32 = 1.0;

/// For each pixel, the mean `side`, cut off at -1 and 1, of the pixels within about `pitch` that have about its colour.
pub fn vote(bins: &Raster<u16>, side: &Raster<f32>, pitch: f32) -> Raster<f32> {
    let places = |count: usize| -> Vec<(usize, f32)> {
        (0..count).map(|at| at as f32 / pitch).map(|at| (at as usize, at.fract())).collect()
    };
    let (columns, rows) = (places(bins.width()), places(bins.height()));
    let (across, down) = (columns[columns.len() - 1].0 + 2, rows[rows.len() - 1].0 + 2);
    // The nodes of one colour lie together, so the four around a pixel are two pairs.
    let first_node = |x: usize, y: usize| (coarse(bins[(x, y)]) * down + rows[y].0) * across + columns[x].0;
    let shares = |x: usize, y: usize| {
        let (right, below) = (columns[x].1, rows[y].1);
        [
            (0, (1.0 - right) * (1.0 - below)),
            (1, right * (1.0 - below)),
            (across, (1.0 - right) * below),
            (across + 1, right * below),
        ]
    };
    let mut sums = vec![Vector2::<f32>::zeros(); COARSE_BINS * across * down];
    for y in (0..bins.height()).step_by(2) {
        for x in (0..bins.width()).step_by(2) {
            let side = side[(x, y)].clamp(-1.0, 1.0);
            let (nodes, vote) = (&mut sums[first_node(x, y)..], Vector2::new(side, side.abs()));
            shares(x, y).into_iter().for_each(|(node, share)| nodes[node] += vote * share);
        }
    }

    let means: Vec<f32> = sums.iter().map(|sum| sum.x / (sum.y + DOUBT)).collect();
    Raster::from_fn(bins.width(), bins.height(), |x, y| {
        let nodes = &means[first_node(x, y)..][..across + 2];
        shares(x, y).into_iter().map(|(node, share)| nodes[node] * share).sum()
    })
}
