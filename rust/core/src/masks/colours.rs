//! The colour model: histograms of an object and of what surrounds it.

use nalgebra::Vector2;

use crate::raster::Raster;
use crate::t;

/// Bins along brightness and along each of the two colour differences.
const LEVELS: usize = 16;
const BINS: usize = LEVELS.pow(3);

/// The number of values of [`coarse`].
pub const COARSE_BINS: usize = BINS / 8;

/// The planes of brightness, of blue less brightness, and of red less brightness.
pub fn channels(image: &Raster<[u8; 3]>) -> [Raster<f32>; 3] {
    let brightness =
        image.map(|&[blue, green, red]| f32::from(u16::from(blue) + 2 * u16::from(green) + u16::from(red)) / 4.0);
    let (mut blue, mut red) = (image.map(|pixel| f32::from(pixel[0])), image.map(|pixel| f32::from(pixel[2])));
    blue.add(&brightness, -1.0);
    red.add(&brightness, -1.0);
    [brightness, blue, red]
}

/// A bin of the histogram with half as many levels each way.
#[inline]
pub fn coarse(bin: u16) -> usize {
    let half = |stride: usize| usize::from(bin) / stride % LEVELS / 2;
    (half(LEVELS * LEVELS) * (LEVELS / 2) + half(LEVELS)) * (LEVELS / 2) + half(1)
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
        let (rare, balance) = (t!("CRARE", 0.0006), t!("CBAL", 1.25));
        let odds: Vec<f32> = smooth
            .iter()
            .map(|counts| match counts.sum() {
                0.0 => 0.0,
                _ => ((counts.x / totals.x + rare) / (balance * counts.y / totals.y + rare))
                    .ln()
                    .clamp(-t!("CLO", 3.0), t!("CHI", 3.0)),
            })
            .collect();
        bins.map(|&bin| odds[usize::from(bin)])
    }
}
