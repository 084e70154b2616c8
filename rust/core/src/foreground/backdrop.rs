//! What the background looks like: background subtraction that moves along with the camera.

use multiversion::multiversion;

use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{least, quantile, renewal};
use crate::tracking::Step;
use crate::warp::Warp;

/// The model is laid anew once a corner of it has slipped by this many cells.
const MOST_SLIP: f32 = 0.7;

/// Light and noise are measured on one cell in this many.
const SAMPLING: usize = 97;

/// Seconds over which the background is remembered.
const MEMORY: f32 = 2.0;
/// A lasting change is learned ever faster: a cell forgets how long it has been seen within so many seconds.
const FORGETTING: f32 = 0.5;
/// A cell's usual distance from its mean is at most so many grey levels, plus so many of its deviations.
const USUAL_LEVELS: f32 = 13.0;
const USUAL_DEVIATIONS: f32 = 3.0;
/// The frame's noise is the distance that this share of the cells stays under.
const NOISE_SHARE: f32 = 0.7;
/// A cell's deviation is taken to start at so many times that noise.
const FIRST_DEVIATION: f32 = 3.0;
/// A cell is half trusted once it has been seen for so many seconds, or if it tolerates so many grey levels.
const RIPE: f32 = 0.15;
const BLUNT: f32 = 30.0;
/// A distance under this share of the mean distance around it is only the blur of a change beside it,
const HALO: f32 = 0.85;
/// and its vote falls this steeply.
const HALO_SLOPE: f32 = 3.0;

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

    /// Follows the camera's `step` into `image`, whose pixels have those `channels`, and finds the `change`.
    pub fn compare<P: Copy>(
        &mut self,
        step: &Step,
        image: &Raster<P>,
        channels: impl Fn(P) -> [f32; C],
        change: &mut Change,
    ) {
        if step.starts_shot {
            self.slip = Motion::default();
            self.sightings.cells_mut().fill(0.0);
        }
        // Before, or bars would slide into the scene; after, or the scene would slide onto them.
        self.forget_beyond(&step.scene);
        self.follow(&step.camera.in_cells(self.cell));
        self.forget_beyond(&step.scene);
        let to_pixels = Motion::enlarging(Vec2::repeat(self.cell)).after(&self.slip);
        Warp::along(to_pixels).fill(self.seen.each_mut(), image, channels);
        self.follow_light();
        self.distance.cells_mut().fill(0.0);
        for (seen, mean) in self.seen.iter().zip(&self.mean) {
            for ((distance, seen), mean) in self.distance.cells_mut().iter_mut().zip(seen.cells()).zip(mean.cells()) {
                *distance += (seen - mean).abs();
            }
        }
        self.noise = self.typical(NOISE_SHARE, |cell| self.distance.cells()[cell]).unwrap_or_default();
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
        let longest = renewal(self.period, MEMORY).recip();
        let fading = 1.0 - renewal(self.period, FORGETTING);
        let cells = self.deviation.cells_mut().iter_mut().zip(self.sightings.cells_mut()).zip(covered.cells());
        // From here on `distance` holds the share by which each cell is renewed.
        for (((deviation, sightings), &covered), distance) in cells.zip(self.distance.cells_mut()) {
            let usual = USUAL_LEVELS + USUAL_DEVIATIONS * *deviation;

            let past = if *distance > usual { *sightings * fading } else { *sightings };
            let share = if covered { 0.0 } else { (past + 1.0).recip() };
            *deviation += (least(*distance, usual) * least(past, 1.0) - *deviation) * share;
            *sightings = if covered { *sightings } else { least(past + 1.0, longest) };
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

        let planes = self.mean.iter_mut().chain([&mut self.deviation]).map(|plane| (plane, None));
        for (plane, outside) in planes.chain([(&mut self.sightings, Some(0.0))]) {
            Warp { outside, ..Warp::along(back) }.fill([&mut self.distance], plane, |value| [value]);
            std::mem::swap(plane, &mut self.distance);
        }
    }

    /// Forgets the cells beyond `scene`, which is in pixels.
    fn forget_beyond(&mut self, scene: &Rect) {
        let (first, end) =
            ((scene.min / self.cell).map(|at| at as usize), (scene.max / self.cell).map(|at| at.ceil() as usize));
        for y in 0..self.sightings.height() {
            let row = self.sightings.row_mut(y);
            row[..first.x].fill(0.0);
            row[if (first.y..end.y).contains(&y) { end.x } else { 0 }..].fill(0.0);
        }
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

/// Fills `change`, whose votes come in as the mean distance around each cell.
#[multiversion(targets("x86_64+avx2"))]
fn judge(distance: &[f32], deviation: &[f32], sightings: &[f32], noise: f32, period: f32, change: &mut Change) {
    let out = change.vote.cells_mut().iter_mut().zip(change.trust.cells_mut());
    for ((((vote, trust), distance), deviation), sightings) in out.zip(distance).zip(deviation).zip(sightings) {
        let tolerance =
            USUAL_LEVELS + USUAL_DEVIATIONS * (deviation + FIRST_DEVIATION * noise / (sightings + 1.0)) + noise;
        let differs = (distance * distance - tolerance * tolerance) / (distance * distance + tolerance * tolerance);
        let stands_out = HALO_SLOPE * (distance / (HALO * *vote + 0.01) - 1.0);
        *vote = least(differs, -least(-stands_out, 1.0));
        let seconds = sightings * period;
        *trust = seconds / ((seconds + RIPE) * (1.0 + (tolerance / BLUNT).powi(4)));
    }
}
