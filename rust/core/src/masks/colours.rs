//! The colour model: histograms of an object and of what surrounds it.

use multiversion::multiversion;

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
/// One that is rarer than this says nothing.
const UNSEEN: f32 = RARE / 100.0;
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

/// The first of the [`channels`], for each pixel.
#[multiversion(targets("x86_64+avx2"))]
pub fn brightness(image: &Raster<[u8; 3]>) -> Raster<f32> {
    let mut brightness = Raster::filled(image.width(), image.height(), 0.0);
    brightness.combine(image, |_, pixel| channels(pixel)[0]);
    brightness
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
pub struct Histogram(Vec<[f32; 2]>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![[0.0; 2]; BINS])
    }
}

impl Histogram {
    /// Counts each pixel for the object where its side is positive and against it where negative, by that weight.
    pub fn of(bins: &Raster<u16>, sides: &Raster<f32>) -> Self {
        let mut histogram = Self::default();
        for (&bin, &side) in bins.cells().iter().zip(sides.cells()) {
            histogram.0[usize::from(bin)][usize::from(side < 0.0)] += side.abs();
        }
        histogram
    }

    /// Becomes `keep` times itself plus `add` times `other`.
    pub fn blend(&mut self, keep: f32, other: &Self, add: f32) {
        blend(&mut self.0, keep, &other.0, add);
    }

    /// For each pixel, the log of how much likelier its colour is on the object than around it.
    pub fn odds(&self, bins: &Raster<u16>) -> Raster<f32> {
        let smooth = self.smoothed();
        let totals = smooth.totals().map(|total| total + f32::EPSILON);
        let log_odds = |bin: usize| {
            let [on, around] = [0, 1].map(|side| smooth.0[bin][side] / totals[side]);
            if on + around < UNSEEN {
                return 0.0;
            }
            ((on + RARE) / (SURROUNDINGS * around + RARE)).ln().clamp(-SUREST, SUREST)
        };
        // A window shows few of the colours, so only those are worked out.
        let mut known = vec![None; BINS];
        bins.map(|&bin| *known[usize::from(bin)].get_or_insert_with(|| log_odds(bin.into())))
    }

    fn smoothed(&self) -> Self {
        let (mut smooth, mut before) = (self.clone(), self.0.clone());
        for stride in [1, LEVELS, LEVELS * LEVELS] {
            before.copy_from_slice(&smooth.0);
            blend(&mut smooth.0[stride..], 1.0, &before, SPILL);
            blend(&mut smooth.0, 1.0, &before[stride..], SPILL);
        }
        smooth
    }

    fn totals(&self) -> [f32; 2] {
        // Many sums side by side vectorise, where one long sum would not.
        let mut sums = [[0.0; 2]; LEVELS * LEVELS];
        self.0.chunks(sums.len()).for_each(|counts| blend(&mut sums, 1.0, counts, 1.0));
        [0, 1].map(|side| sums.iter().map(|sum| sum[side]).sum())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blend(counts: &mut [[f32; 2]], keep: f32, others: &[[f32; 2]], add: f32) {
    for (count, other) in counts.as_flattened_mut().iter_mut().zip(others.as_flattened()) {
        *count = *count * keep + other * add;
    }
}
