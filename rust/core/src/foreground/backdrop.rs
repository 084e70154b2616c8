//! What the background looks like: background subtraction that moves along with the camera.

use multiversion::multiversion;

use crate::geometry::Vec2;
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{quantile, renewal};
use crate::t;

/// The model is laid anew once a corner of it has slipped by this many cells.
const MOST_SLIP: f32 = 0.7;
/// Light and noise are measured on one cell in this many.
const SAMPLING: usize = 97;

/// What the backdrop says of each cell of a frame.
#[derive(Debug, Clone, Default)]
pub struct Change {
    /// From -1, as ever, to 1, changed.
    pub vote: Raster<f32>,
    /// From 0, where the background is unknown or restless, to 1.
    pub trust: Raster<f32>,
}

/// A model of the background in `C` channels, the first of which is brightness.
///
/// Interpolating the model in every frame would blur it. So it is a sheet that may slip against the frame by
/// a fraction of a cell, the frame is sampled where the sheet lies, and the sheet is moved by whole cells.
#[derive(Debug, Clone)]
pub struct Backdrop<const C: usize> {
    /// Pixels to a cell.
    cell: f32,
    period: f32,
    /// From the model's cells to the frame's.
    slip: Motion,
    mean: [Raster<f32>; C],
    /// The mean distance of what was seen from `mean`.
    deviation: Raster<f32>,
    /// The frames in which a cell was seen uncovered.
    sightings: Raster<f32>,
    /// The latest frame, and its distance from `mean`.
    seen: [Raster<f32>; C],
    distance: Raster<f32>,
    /// The typical distance.
    noise: f32,
}

impl<const C: usize> Backdrop<C> {
    /// An empty model of `shape` cells, each `cell` pixels wide, for `rate` frames a second.
    pub fn new(shape: (usize, usize), cell: f32, rate: f32) -> Self {
        let blank = || Raster::filled(shape.0, shape.1, 0.0);
        Self {
            cell,
            period: rate.recip(),
            slip: Motion::default(),
            mean: std::array::from_fn(|_| blank()),
            deviation: blank(),
            sightings: blank(),
            seen: std::array::from_fn(|_| blank()),
            distance: blank(),
            noise: 0.0,
        }
    }

    /// Forgets everything, as after a cut.
    pub fn clear(&mut self) {
        self.slip = Motion::default();
        self.sightings.cells_mut().fill(0.0);
    }

    /// Follows the `camera` into `image`, and says of each cell whether it has changed: from -1, no, to 1, yes.
    /// Where the background is unknown or restless, the answer is near 0.
    pub fn compare(&mut self, camera: &Motion, image: &[Raster<f32>; C], change: &mut Change) {
        self.follow(&camera.in_cells(self.cell));
        let to_pixels = Motion::enlarging(Vec2::repeat(self.cell)).after(&self.slip);
        Raster::warp(image.each_ref(), &to_pixels, None, None, self.seen.each_mut());
        self.follow_light();
        self.distance.cells_mut().fill(0.0);
        for (seen, mean) in self.seen.iter().zip(&self.mean) {
            for ((distance, seen), mean) in self.distance.cells_mut().iter_mut().zip(seen.cells()).zip(mean.cells()) {
                *distance += (seen - mean).abs();
            }
        }
        self.noise = self.typical(t!("BNQ", 0.7), |cell| self.distance.cells()[cell]).unwrap_or_default();
        change.vote.clone_from(&self.distance);
        change.vote.blur();
        change.trust.reset(self.distance.width(), self.distance.height(), 0.0);
        judge(self.distance.cells(), self.deviation.cells(), self.sightings.cells(), self.noise, self.period, change);
    }

    /// What the latest frame shows in a cell, and what is usually there.
    pub fn colours_at(&self, cell: (usize, usize)) -> ([f32; C], [f32; C]) {
        (self.seen.each_ref().map(|plane| plane[cell]), self.mean.each_ref().map(|plane| plane[cell]))
    }

    /// The latest frame's brightness.
    pub fn brightness(&self) -> &Raster<f32> {
        &self.seen[0]
    }

    /// Learns from the frame last compared, except where it is `covered`.
    pub fn learn(&mut self, covered: &Raster<bool>) {
        let slowest = renewal(self.period, t!("BMEM", 2.0));
        let (kc, kf, fast) = (t!("BKC", 3.0), t!("BFLOOR", 13.0), 1.0 - renewal(self.period, t!("BFAST", 0.5)));
        let cells = self.deviation.cells_mut().iter_mut().zip(self.sightings.cells_mut()).zip(covered.cells());
        // From here on `distance` holds the share by which each cell is renewed.
        for (((deviation, sightings), &covered), distance) in cells.zip(self.distance.cells_mut()) {
            let usual = kf + kc * *deviation;
            // A lasting change is learned ever faster, since each frame of it costs the cell some of its past.
            let past = if *distance > usual { *sightings * fast } else { *sightings };
            let share = if covered { 0.0 } else { (past + 1.0).recip() };
            *deviation += (distance.min(usual) * past.min(1.0) - *deviation) * share;
            *sightings = if covered { *sightings } else { (past + 1.0).min(slowest.recip()) };
            *distance = share;
        }
        for (seen, mean) in self.seen.iter().zip(&mut self.mean) {
            for ((mean, seen), share) in mean.cells_mut().iter_mut().zip(seen.cells()).zip(self.distance.cells()) {
                *mean += (seen - *mean) * share;
            }
        }
    }

    fn follow(&mut self, camera: &Motion) {
        self.slip = camera.after(&self.slip);
        let size = Vec2::new(self.distance.width() as f32, self.distance.height() as f32);
        let corners = [Vec2::zeros(), Vec2::new(size.x, 0.0), Vec2::new(0.0, size.y), size];
        let fits = |slip: &Motion| corners.iter().all(|&at| (slip.apply(at) - at).abs().max() < MOST_SLIP);
        if fits(&self.slip) {
            return;
        }
        let whole_cells = Motion::default().shifted((size / 2.0 - self.slip.apply(size / 2.0)).map(f32::round));
        let slip = Some(self.slip.after(&whole_cells)).filter(fits).unwrap_or_default();
        let back = self.slip.inverse().after(&slip);
        self.slip = slip;
        Raster::warp(self.mean.each_ref(), &back, None, None, self.seen.each_mut());
        std::mem::swap(&mut self.mean, &mut self.seen);
        let (deviation, sightings) = (&mut self.seen[0], &mut self.distance);
        Raster::warp([&self.deviation, &self.sightings], &back, None, Some(0.0), [deviation, sightings]);
        std::mem::swap(&mut self.deviation, &mut self.seen[0]);
        std::mem::swap(&mut self.sightings, &mut self.distance);
    }

    /// Scales the model's brightness to the frame's.
    fn follow_light(&mut self) {
        let gain = self.typical(0.5, |cell| (self.seen[0].cells()[cell] + 1.0) / (self.mean[0].cells()[cell] + 1.0));
        self.mean[0].cells_mut().iter_mut().for_each(|mean| *mean *= gain.unwrap_or(1.0));
    }

    /// A quantile of `value` over the known cells.
    fn typical(&self, share: f32, value: impl Fn(usize) -> f32) -> Option<f32> {
        let known = self.sightings.cells().iter().enumerate().step_by(SAMPLING).filter(|(_, count)| **count >= 1.0);
        quantile(&mut known.map(|(cell, _)| value(cell)).collect::<Vec<_>>(), share)
    }
}

#[multiversion(targets = "simd")]
fn judge(distance: &[f32], deviation: &[f32], sightings: &[f32], noise: f32, period: f32, change: &mut Change) {
    let (floor, kd, kn, k0, ks, kt) =
        (t!("BFLOOR", 13.0), t!("BKD", 3.0), t!("BKN", 1.0), t!("BK0", 3.0), t!("BKS", 0.15), t!("BKT", 30.0));
    let sharp = t!("SHARP", 3.0);
    let halo = t!("HALO", 0.85);
    let out = change.vote.cells_mut().iter_mut().zip(change.trust.cells_mut());
    for ((((vote, trust), distance), deviation), sightings) in out.zip(distance).zip(deviation).zip(sightings) {
        let tolerance = floor + kd * (deviation + k0 * noise / (sightings + 1.0)) + kn * noise;
        // Beside a strong change, a weak one is only its blur.
        let stands_out = sharp * (distance / (halo * *vote + 0.01) - 1.0);
        *vote = ((distance * distance - tolerance * tolerance) / (distance * distance + tolerance * tolerance))
            .min(stands_out.max(-1.0));
        let seconds = sightings * period;
        *trust = seconds / ((seconds + ks) * (1.0 + (tolerance / kt).powi(4)));
    }
}
