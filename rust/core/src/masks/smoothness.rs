//! The smoothness term, and the cut that balances it against the pixels' evidence.

use crate::mincut::GridCut;
use crate::raster::Raster;

/// Whole cost units to one of evidence.
const RESOLUTION: f32 = 32.0;

/// The cost of a pixel's length of boundary through flat colour, and the share of it that the sharpest edge leaves.
const WEIGHT: f32 = 6.0;
const SHARPEST: f32 = 0.05;
/// The cost halves at a contrast of so many levels, summed over the colours, plus this share of the mean contrast.
const EDGE: f32 = 5.0;
const EDGE_SHARE: f32 = 0.8;

/// What it costs to part each pixel from the one to its right and the one below: little across an edge.
#[derive(Debug, Default)]
pub struct Smoothness {
    right: Vec<i32>,
    down: Vec<i32>,
    unary: Vec<i32>,
    solver: GridCut,
}

impl Smoothness {
    /// Prepares the costs for `image`.
    pub fn measure(&mut self, image: &Raster<[u8; 3]>) {
        let (pixels, width) = (image.cells(), image.width());
        let contrast = |(a, b): (&[u8; 3], &[u8; 3])| (0..3).map(|c| i32::from(a[c].abs_diff(b[c]))).sum::<i32>();
        for (costs, step) in [(&mut self.right, 1), (&mut self.down, width)] {
            costs.clear();
            costs.extend(pixels.iter().zip(&pixels[step..]).map(contrast));
            costs.resize(pixels.len(), 0);
        }
        let mean =
            self.right.iter().chain(&self.down).map(|&c| i64::from(c)).sum::<i64>() as f32 / (2 * pixels.len()) as f32;
        let edge = EDGE + EDGE_SHARE * mean;
        let cost: [i32; 766] = std::array::from_fn(|c| {
            (RESOLUTION * WEIGHT * (SHARPEST + 1.0 / (1.0 + (c as f32 / edge).powi(2)))) as i32
        });
        self.right.iter_mut().chain(&mut self.down).for_each(|contrast| *contrast = cost[*contrast as usize]);
    }

    /// The labelling of least energy, where positive `evidence` speaks for the object.
    pub fn cut(&mut self, evidence: &Raster<f32>) -> Raster<bool> {
        self.unary.clear();
        self.unary.extend(evidence.cells().iter().map(|&value| i32::from((value * RESOLUTION) as i16)));
        let mut inside = Raster::filled(evidence.width(), evidence.height(), false);
        self.solver
            .solve(evidence.width(), evidence.height(), &self.unary, &self.right, &self.down, inside.cells_mut())
            .expect("the costs have the evidence's shape, and are small");
        inside
    }
}
