//! The smoothness term, and the cut that balances it against the pixels' evidence.

use multiversion::multiversion;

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
/// The number of contrasts that two pixels can have.
const CONTRASTS: usize = 3 * 255 + 1;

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
        self.right = contrasts(image.cells(), 1);
        self.down = contrasts(image.cells(), image.width());
        let total: i64 = self.right.iter().chain(&self.down).map(|&contrast| i64::from(contrast)).sum();
        let edge = EDGE + EDGE_SHARE * (total as f32 / (2 * image.cells().len()) as f32);
        let cost: [i32; CONTRASTS] = std::array::from_fn(|contrast| {
            (RESOLUTION * WEIGHT * (SHARPEST + 1.0 / (1.0 + (contrast as f32 / edge).powi(2)))) as i32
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

/// By how much each pixel differs from the one `step` further on, summed over the colours; 0 if there is none.
#[multiversion(targets("x86_64+avx2"))]
fn contrasts(pixels: &[[u8; 3]], step: usize) -> Vec<i32> {
    let mut contrasts = vec![0; pixels.len()];
    for ((contrast, a), b) in contrasts.iter_mut().zip(pixels).zip(&pixels[step..]) {
        *contrast = (0..3).map(|colour| i32::from(a[colour].abs_diff(b[colour]))).sum();
    }
    contrasts
}
