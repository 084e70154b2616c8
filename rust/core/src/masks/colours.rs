//! The colour model: histograms of an object and of what surrounds it.

use nalgebra::Vector2;

use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::t;

/// Bins along brightness and along each of the two colour differences.
const LEVELS: usize = 16;
const BINS: usize = LEVELS.pow(3);

/// Brightness, blue less brightness, and red less brightness.
#[inline]
pub fn channels([blue, green, red]: [u8; 3]) -> [f32; 3] {
    let brightness = 0.25 * f32::from(blue) + 0.5 * f32::from(green) + 0.25 * f32::from(red);
    [brightness, f32::from(blue) - brightness, f32::from(red) - brightness]
}

/// The histogram bin of each pixel. Bins are finer near grey, where most colours lie.
pub fn bins(image: &Raster<[u8; 3]>) -> Raster<u16> {
    let knee = t!("CKNEE", 40.0);
    let level: [u16; 512] = std::array::from_fn(|index| {
        let difference = index as f32 - 255.5;
        ((1.0 + difference / (difference.abs() + knee)) * LEVELS as f32 / 2.0) as u16
    });
    image.map(|&[blue, green, red]| {
        let brightness = (usize::from(blue) + 2 * usize::from(green) + usize::from(red)) / 4;
        let [u, v] = [blue, red].map(|channel| level[usize::from(channel) + 256 - brightness]);
        ((brightness * LEVELS / 256) as u16 * LEVELS as u16 + u) * LEVELS as u16 + v
    })
}

/// For each colour, the pixels seen on an object and around it.
#[derive(Debug, Clone)]
pub struct Histogram(Vec<Vector2<f32>>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![Vector2::zeros(); BINS])
    }
}

impl Histogram {
    /// Counts each pixel for the object where `side` is positive and against it where negative, by that weight.
    pub fn of(bins: &Raster<u16>, side: &Raster<f32>) -> Self {
        let mut histogram = Self::default();
        for (&bin, &side) in bins.cells().iter().zip(side.cells()) {
            histogram.0[usize::from(bin)] += Vector2::new(side.max(0.0), (-side).max(0.0));
        }
        histogram
    }

    /// Becomes `keep` times itself plus `add` times `other`.
    pub fn blend(&mut self, keep: f32, other: &Self, add: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = *own * keep + other * add);
    }

    /// For each pixel, the log of how much likelier its colour is on the object than around it.
    pub fn odds(&self, bins: &Raster<u16>) -> Raster<f32> {
        let mut smooth = self.0.clone();
        let spill = t!("CSPILL", 0.15);
        for stride in [1, LEVELS, LEVELS * LEVELS] {
            let before = smooth.clone();
            for (bin, counts) in smooth.iter_mut().enumerate() {
                *counts += (before[(bin + stride) % BINS] + before[(bin + BINS - stride) % BINS]) * spill;
            }
        }
        let totals = smooth.iter().sum::<Vector2<f32>>().add_scalar(f32::EPSILON);
        let (rare, balance) = (t!("CRARE", 0.0003), t!("CBAL", 1.0));
        let odds: Vec<f32> = smooth
            .iter()
            .map(|counts| match counts.sum() {
                0.0 => 0.0,
                _ => ((counts.x / totals.x + rare) / (balance * counts.y / totals.y + rare)).ln(),
            })
            .collect();
        bins.map(|&bin| odds[usize::from(bin)])
    }
}

/// For each pixel, the mean `side` of the pixels near it that have about its colour.
pub fn local_vote(bins: &Raster<u16>, side: &Raster<f32>, pitch: f32) -> Raster<f32> {
    const COARSE: usize = BINS / 8;
    let coarse = |bin: u16| usize::from((bin >> 9 & 7) << 6 | (bin >> 5 & 7) << 3 | (bin >> 1 & 7));
    let nodes =
        Raster::filled((bins.width() as f32 / pitch) as usize + 2, (bins.height() as f32 / pitch) as usize + 2, ());
    let mut sums = vec![Vector2::<f32>::zeros(); nodes.cells().len() * COARSE];
    let corners = |x: usize, y: usize| nodes.corners(Vec2::new(x as i32 as f32, y as i32 as f32) * pitch.recip());
    for y in 0..bins.height() {
        for x in (y % 2..bins.width()).step_by(2) {
            for (node, share) in corners(x, y) {
                sums[node * COARSE + coarse(bins[(x, y)])] += Vector2::new(side[(x, y)], side[(x, y)].abs()) * share;
            }
        }
    }
    let prior = t!("CLPRIOR", 3.0);
    Raster::from_fn(bins.width(), bins.height(), |x, y| {
        let sum: Vector2<f32> =
            corners(x, y).iter().map(|&(node, share)| sums[node * COARSE + coarse(bins[(x, y)])] * share).sum();
        sum.x / (sum.y + prior)
    })
}
