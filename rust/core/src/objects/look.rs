//! A rough signature of how something looks, to tell apart things that have crossed.

use nalgebra::SMatrix;

use crate::blobs::Blob;
use crate::raster::Raster;

const BANDS: usize = 3;
const LEVELS: usize = 8;

/// Histograms of brightness in horizontal bands, top to bottom; together they sum to 1.
#[derive(Debug, Clone, Copy, Default)]
pub struct Look(SMatrix<f32, LEVELS, BANDS>);

impl Look {
    /// The look of `blob` in a picture of that `brightness`.
    pub fn of(blob: &Blob, brightness: &Raster<f32>) -> Self {
        let mut counts = SMatrix::<f32, LEVELS, BANDS>::zeros();
        for run in &blob.runs {
            let band = ((run.y as f32 - blob.rect.min.y) / blob.rect.size().y * BANDS as f32) as usize;
            for value in &brightness.row(run.y)[run.start..run.end] {
                // The root spreads the dark levels, where most clothes and animals lie.
                let level = (value / 256.0).sqrt() * (LEVELS - 1) as f32;
                let below = (level as usize).min(LEVELS - 2);
                counts[(below, band)] += below as f32 + 1.0 - level;
                counts[(below + 1, band)] += level - below as f32;
            }
        }
        Self(counts / blob.area.max(1.0))
    }

    /// The share that the two have in common, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.0.inf(&other.0).sum()
    }

    /// Moves a `share` of the way to `other`.
    pub fn renew(&mut self, other: &Self, share: f32) {
        self.0 += (other.0 - self.0) * share;
    }
}
