//! Localized feature histograms: the appearance of the patch round an interest point (Ommer et al., section 3.2).

use super::orientations::split;
use crate::geometry::Vec2;
use crate::raster::Raster;

/// Pixels along a side of a patch's quarter.
const QUARTER: usize = 6;
/// Grey levels over two pixels that part the four bins of edge strength.
const STRENGTHS: [f32; 3] = [6.0, 16.0, 40.0];
const BINS: usize = 4;
const COLOURS: usize = 8;
/// Four quarters with edge orientation and strength, and then the colours.
pub const LOCALIZED_LENGTH: usize = 4 * 2 * BINS + COLOURS;

/// For each quarter of the patch round `point`, histograms of edge orientation and of edge strength; then one of the
/// patch's colours. Each sums to 1, or to 0 for the orientations of a flat quarter. Outside `image`, its edge goes on.
pub fn localized_histograms(image: &Raster<[u8; 3]>, point: Vec2) -> [f32; LOCALIZED_LENGTH] {
    let patch = Raster::from_fn(2 * QUARTER + 2, 2 * QUARTER + 2, |x, y| {
        let offset = Vec2::new(x as f32, y as f32).add_scalar(-(QUARTER as f32) - 0.5);
        image[image.nearest(point + offset)]
    });
    let grey = patch.map(|pixel| pixel.iter().map(|&channel| f32::from(channel)).sum::<f32>() / 3.0);
    let mut histograms = [0.0; LOCALIZED_LENGTH];
    let (edges, colours) = histograms.split_at_mut(LOCALIZED_LENGTH - COLOURS);
    for (quarter, edges) in edges.chunks_exact_mut(2 * BINS).enumerate() {
        let (orientations, strengths) = edges.split_at_mut(BINS);
        for pixel in 0..QUARTER * QUARTER {
            let (x, y) = (1 + quarter % 2 * QUARTER + pixel % QUARTER, 1 + quarter / 2 * QUARTER + pixel / QUARTER);
            let edge = Vec2::new(grey[(x + 1, y)] - grey[(x - 1, y)], grey[(x, y + 1)] - grey[(x, y - 1)]);
            for (direction, length) in split(edge.x, edge.y) {
                orientations[direction % BINS] += length;
            }
            strengths[STRENGTHS.partition_point(|&limit| limit < edge.norm())] += 1.0;
            colours[patch[(x, y)].iter().fold(0, |octant, &channel| 2 * octant + usize::from(channel >> 7))] += 1.0;
        }
        normalize(orientations);
        normalize(strengths);
    }
    normalize(colours);
    histograms
}

fn normalize(histogram: &mut [f32]) {
    let sum = histogram.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    histogram.iter_mut().for_each(|bin| *bin /= sum);
}
