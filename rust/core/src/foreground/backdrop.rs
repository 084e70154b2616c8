//! What the background looks like: background subtraction that moves along with the camera.

use itertools::izip;
use multiversion::multiversion;

use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{greatest, least, quantile, renewal};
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
/// A cell that is covered after fewer seconds in view is forgotten.
const FLEETING: f32 = 0.1;
/// A distance under this share of the mean distance around it is only the blur of a change beside it,
const HALO: f32 = 0.85;
/// and its vote falls this steeply.
const HALO_SLOPE: f32 = 3.0;

/// What the backdrop says of each cell of a frame.
#[derive(Debug, Clone)]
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
    /// What it says of the latest frame.
    pub change: Change,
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
    scratch: Raster<f32>,
}

impl<const C: usize> Backdrop<C> {
    /// An empty model of `shape` cells, each `cell` pixels wide, for `rate` frames a second.
    pub fn new(shape: (usize, usize), cell: f32, rate: f32) -> Self {
        let blank = || Raster::filled(shape.0, shape.1, 0.0);
        Self {
            change: Change { vote: blank(), trust: blank() },
            cell,
            period: rate.recip(),
            slip: Motion::default(),
            mean: std::array::from_fn(|_| blank()),
            deviation: blank(),
            sightings: blank(),
            seen: std::array::from_fn(|_| blank()),
            distance: blank(),
            scratch: blank(),
        }
    }

    /// Follows the camera's `step` into `image`, whose pixels have those `channels`, and finds the change.
    pub fn compare<P: Copy>(&mut self, step: &Step, image: &Raster<P>, channels: impl Fn(P) -> [f32; C]) {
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
        measure(&self.seen, &self.mean, &mut self.distance);
        let noise = self.typical(NOISE_SHARE, |cell| self.distance.cells()[cell]).unwrap_or_default();
        judge(&self.distance, &self.deviation, &self.sightings, noise, self.period, &mut self.change);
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
        learn(self, covered);
    }

    /// Lets the sheet slip with the `camera`, and lays it anew if that is too far.
    fn follow(&mut self, camera: &Motion) {
        self.slip = camera.after(&self.slip);
        let size = self.mean[0].bounds().size();
        let corners = [Vec2::zeros(), Vec2::new(size.x, 0.0), Vec2::new(0.0, size.y), size];
        let fits = |slip: &Motion| corners.iter().all(|&at| (slip.apply(at) - at).abs().max() < MOST_SLIP);
        if fits(&self.slip) {
            return;
        }
        let whole_cells = Motion::default().shifted((size / 2.0 - self.slip.apply(size / 2.0)).map(f32::round));
        let slip = Some(self.slip.after(&whole_cells)).filter(fits).unwrap_or_default();
        let back = self.slip.inverse().after(&slip);
        self.slip = slip;

        let mut relay = |plane: &mut Raster<f32>, outside: Option<f32>| {
            Warp { outside, ..Warp::along(back) }.fill([&mut self.scratch], plane, |value| [value]);
            std::mem::swap(plane, &mut self.scratch);
        };
        self.mean.iter_mut().for_each(|plane| relay(plane, None));
        relay(&mut self.deviation, None);
        relay(&mut self.sightings, Some(0.0));
    }

    /// Forgets the cells beyond `scene`, which is in pixels.
    fn forget_beyond(&mut self, scene: &Rect) {
        let first = (scene.min / self.cell).map(|at| at as usize);
        let end = (scene.max / self.cell).map(|at| at.ceil() as usize);
        for y in 0..self.sightings.height() {
            let row = self.sightings.row_mut(y);
            if (first.y..end.y).contains(&y) {
                row[..first.x].fill(0.0);
                row[end.x..].fill(0.0);
            } else {
                row.fill(0.0);
            }
        }
    }

    /// Scales the model's brightness to the frame's.
    fn follow_light(&mut self) {
        let gain = self.typical(0.5, |cell| (self.seen[0].cells()[cell] + 1.0) / (self.mean[0].cells()[cell] + 1.0));
        let gain = gain.unwrap_or(1.0);
        self.mean[0].cells_mut().iter_mut().for_each(|mean| *mean *= gain);
    }

    /// A quantile of `value` over the known cells.
    fn typical(&self, share: f32, value: impl Fn(usize) -> f32) -> Option<f32> {
        let known = self.sightings.cells().iter().enumerate().step_by(SAMPLING).filter(|(_, count)| **count >= 1.0);
        quantile(&mut known.map(|(cell, _)| value(cell)).collect::<Vec<_>>(), share)
    }
}

/// Sets `distance` to that between `seen` and `mean`, summed over the channels.
#[multiversion(targets("x86_64+avx2"))]
fn measure(seen: &[Raster<f32>], mean: &[Raster<f32>], distance: &mut Raster<f32>) {
    distance.cells_mut().fill(0.0);
    for (seen, mean) in seen.iter().zip(mean) {
        for (distance, seen, mean) in izip!(distance.cells_mut(), seen.cells(), mean.cells()) {
            *distance += (seen - mean).abs();
        }
    }
}

/// Finds the `change` in a frame with that `noise`, which took `period` seconds.
#[multiversion(targets("x86_64+avx2"))]
fn judge(
    distance: &Raster<f32>,
    deviation: &Raster<f32>,
    sightings: &Raster<f32>,
    noise: f32,
    period: f32,
    Change { vote, trust }: &mut Change,
) {
    // Each vote starts as the mean distance around its cell.
    vote.cells_mut().copy_from_slice(distance.cells());
    vote.blur();
    let cells = izip!(vote.cells_mut(), trust.cells_mut(), distance.cells(), deviation.cells(), sightings.cells());
    for (vote, trust, distance, deviation, sightings) in cells {
        let deviation = deviation + FIRST_DEVIATION * noise / (sightings + 1.0);
        let tolerance = USUAL_LEVELS + USUAL_DEVIATIONS * deviation + noise;
        let differs = (distance * distance - tolerance * tolerance) / (distance * distance + tolerance * tolerance);
        let stands_out = HALO_SLOPE * (distance / (HALO * *vote + 0.01) - 1.0);
        *vote = least(differs, greatest(stands_out, -1.0));
        let seconds = sightings * period;
        *trust = seconds / ((seconds + RIPE) * (1.0 + (tolerance / BLUNT).powi(4)));
    }
}

/// Renews the running means of the cells that are not `covered`.
#[multiversion(targets("x86_64+avx2"))]
fn learn<const C: usize>(backdrop: &mut Backdrop<C>, covered: &Raster<bool>) {
    let Backdrop { period, mean, deviation, sightings, seen, distance, scratch: shares, .. } = backdrop;
    let (most, fading) = (renewal(*period, MEMORY).recip(), 1.0 - renewal(*period, FORGETTING));
    let cells =
        izip!(shares.cells_mut(), deviation.cells_mut(), sightings.cells_mut(), distance.cells(), covered.cells());
    for (share, deviation, sightings, &distance, &covered) in cells {
        let usual = USUAL_LEVELS + USUAL_DEVIATIONS * *deviation;
        let past = if distance > usual { *sightings * fading } else { *sightings };
        *share = if covered { 0.0 } else { (past + 1.0).recip() };
        // On a first sighting there was no mean to be distant from.
        *deviation += (least(distance, usual) * least(past, 1.0) - *deviation) * *share;
        // What was seen only for a moment before it was covered may have been the thing itself, not yet known to move.
        let kept = if *sightings * *period < FLEETING { 0.0 } else { *sightings };
        *sightings = least(if covered { kept } else { past + 1.0 }, most);
    }
    for (mean, seen) in mean.iter_mut().zip(seen) {
        for (mean, seen, share) in izip!(mean.cells_mut(), seen.cells(), shares.cells()) {
            *mean += (seen - *mean) * share;
        }
    }
}
