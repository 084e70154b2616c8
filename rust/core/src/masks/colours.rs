//! The colour model: histograms of an object and of what surrounds it.

use nalgebra::Vector2;

use crate::raster::Raster;

/// Bins along brightness and along each of the two colour differences.
const LEVELS: usize = 16;
const BINS: usize = LEVELS.pow(3);

/// Half of a colour difference's bins lie within so many levels of grey.
const KNEE: f32 = 40.0;
/// The share of a bin's count that also goes to each bin beside it.
const SPILL: f32 = 0.15;
/// A colour that is rarer than this share of the pixels says little.
const RARE: f32 = 0.0006;
/// The coarse outline is too wide more often than too narrow, so the surroundings' counts weigh this much.
const SURROUNDINGS: f32 = 1.25;
/// No colour has higher log odds.
const SUREST: f32 = 3.0;

/// Brightness, blue less brightness, and red less brightness.
#[inline]
pub fn channels([blue, green, red]: [u8; 3]) -> [f32; 3] {
    let brightness = f32::from(u16::from(blue) + 2 * u16::from(green) + u16::from(red)) / 4.0;
    [brightness, f32::from(blue) - brightness, f32::from(red) - brightness]
}

/// The histogram bin of each pixel. Bins are finer near grey, where most colours lie.
pub fn bins(image: &Raster<[u8; 3]>) -> Raster<u16> {
    let level: [u16; 512] = std::array::from_fn(|index| {
        let difference = index as f32 - 255.5;
        ((1.0 + difference / (difference.abs() + KNEE)) * LEVELS as f32 / 2.0) as u16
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
    pub fn of(bins: &Raster<u16>, side: impl Iterator<Item = f32>) -> Self {
        let mut histogram = Self::default();
        for (&bin, side) in bins.cells().iter().zip(side) {
            histogram.0[usize::from(bin)] += Vector2::new(side.abs() + side, side.abs() - side) / 2.0;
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
        for stride in [1, LEVELS, LEVELS * LEVELS] {
            let before = smooth.clone();
            smooth[stride..].iter_mut().zip(&before).for_each(|(counts, below)| *counts += below * SPILL);
            smooth.iter_mut().zip(&before[stride..]).for_each(|(counts, above)| *counts += above * SPILL);
        }
        let totals = smooth.iter().sum::<Vector2<f32>>().add_scalar(f32::EPSILON);
        let odds = |counts: &Vector2<f32>| match counts.component_div(&totals) {
            shares if shares.sum() < RARE / 100.0 => 0.0,
            shares => ((shares.x + RARE) / (SURROUNDINGS * shares.y + RARE)).ln().clamp(-SUREST, SUREST),
        };
        let odds: Vec<f32> = smooth.iter().map(odds).collect();
        bins.map(|&bin| odds[usize::from(bin)])
    }
}
