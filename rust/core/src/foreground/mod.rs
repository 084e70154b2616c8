//! Which parts of a frame move against the background.

pub mod backdrop;
mod legs;
pub mod movement;
mod parallax;

use backdrop::{Backdrop, Change};
use itertools::izip;
use movement::Judged;
use multiversion::multiversion;

use crate::blobs::Blob;
use crate::field::Field;
use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::tracking::spacing;

/// Pixels to a cell of the foreground map.
pub const CELL: f32 = 2.0;
/// The points' verdicts are spread on a grid of this pitch, in point spacings, by so many blurs.
const PITCH: f32 = 0.5;
const BLURS: usize = 2;
/// The weight of no verdict, which prevails where there are no points.
const NO_VERDICT: f32 = 0.08;
/// The points' verdict from which a cell is foreground, and from which the backdrop does not learn from it.
const LEAST_MOVING: f32 = 0.08;
const COVERING: f32 = 0.2;
/// A change counts so many times as much as its absence, since a thing may well be as bright as what is behind it.
const CHANGE_WEIGHT: f32 = 2.0;
/// Grey levels by which a stirred cell differs from the previous frame.
const STIRRED: f32 = 20.0;

/// The cells of a foreground map for a picture of `size`.
pub fn shape(size: Vec2) -> (usize, usize) {
    ((size.x / CELL).ceil() as usize, (size.y / CELL).ceil() as usize)
}

/// A coarse map of what moves. The backdrop decides as far as it can be trusted, and the points decide the rest.
#[derive(Debug, Clone)]
pub struct Foreground {
    /// Whether each cell is foreground.
    pub cells: Raster<bool>,
    /// The points' verdicts, spread over the cells.
    moving: Raster<f32>,
    backdrop: Backdrop<1>,
    /// The previous frame's brightness.
    previous: Raster<f32>,
}

impl Foreground {
    /// For pictures of `size` at `rate` frames a second.
    pub fn new(size: Vec2, rate: f32) -> Self {
        let (width, height) = shape(size);
        let blank = Raster::filled(width, height, 0.0);
        Self {
            cells: Raster::filled(width, height, false),
            moving: blank.clone(),
            backdrop: Backdrop::new((width, height), CELL, rate),
            previous: blank,
        }
    }

    /// Maps the next frame.
    pub fn update(&mut self, judged: &Judged) {
        let step = &judged.step;
        let mut field = Field::new(step.size, PITCH * spacing(step.size));
        for (point, verdict) in step.points.iter().zip(&judged.verdicts) {
            field.add(point.position, [verdict.moving], verdict.weight);
        }
        field.settle(BLURS, NO_VERDICT);
        [self.moving] = field.rendered(self.cells.shape(), CELL);
        self.previous.cells_mut().copy_from_slice(self.backdrop.brightness().cells());
        self.backdrop.compare(step, &step.image, |level| [level.into()]);
        decide(&mut self.cells, &self.moving, &self.backdrop.change);
    }

    /// How many of `blob`'s cells differ both from the background and from the previous frame, each by how surely.
    pub fn stir(&self, blob: &Blob) -> f32 {
        let (Change { vote, trust }, now) = (&self.backdrop.change, self.brightness());
        let stirred = |&cell: &(usize, usize)| vote[cell] > 0.0 && (now[cell] - self.previous[cell]).abs() > STIRRED;
        blob.cells().filter(stirred).map(|cell| (vote[cell] * trust[cell]).powi(2)).sum()
    }

    /// How far `blob`'s outline is known from the backdrop, from 0 to 1.
    pub fn crispness(&self, blob: &Blob) -> f32 {
        blob.sum(&self.backdrop.change.trust) / blob.area
    }

    /// The brightness of each cell.
    pub fn brightness(&self) -> &Raster<f32> {
        self.backdrop.brightness()
    }

    /// Learns the background from the frame last mapped, except where points move or `tracked` things lie.
    /// Returns those cells.
    pub fn learn<'a>(&mut self, tracked: impl Iterator<Item = &'a Blob>) -> Raster<bool> {
        let mut covered = self.moving.map(|&moving| moving > COVERING);
        tracked.for_each(|blob| blob.paint(&mut covered, true));
        self.backdrop.learn(&covered);
        covered
    }
}

/// Sets each of the `cells` from what the points and the backdrop say of it.
#[multiversion(targets("x86_64+avx2"))]
fn decide(cells: &mut Raster<bool>, moving: &Raster<f32>, Change { vote, trust }: &Change) {
    for (cell, moving, &vote, trust) in izip!(cells.cells_mut(), moving.cells(), vote.cells(), trust.cells()) {
        let change = if vote > 0.0 { CHANGE_WEIGHT * vote } else { vote };
        *cell = (1.0 - trust) * (moving - LEAST_MOVING) + trust * change > 0.0;
    }
}
