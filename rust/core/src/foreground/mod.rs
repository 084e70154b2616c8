//! Which parts of a frame move against the background.

pub mod backdrop;
mod legs;
pub mod movement;

use backdrop::{Backdrop, Change};
use movement::Judged;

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
    /// How surely each cell differs both from the background and from the previous frame, from 0 to 1.
    pub stir: Raster<f32>,
    /// The backdrop's verdicts.
    pub change: Change,
    /// The points' verdicts, spread over the cells.
    moving: Raster<f32>,
    backdrop: Backdrop<1>,
    previous: Raster<f32>,
}

impl Foreground {
    /// For pictures of `size` at `rate` frames a second.
    pub fn new(size: Vec2, rate: f32) -> Self {
        let (width, height) = shape(size);
        let blank = Raster::filled(width, height, 0.0);
        Self {
            cells: Raster::filled(width, height, false),
            stir: blank.clone(),
            change: Change::default(),
            moving: blank.clone(),
            backdrop: Backdrop::new((width, height), CELL, rate),
            previous: blank,
        }
    }

    /// Maps the next frame.
    pub fn update(&mut self, judged: &Judged) {
        let step = &judged.step;
        let mut field = Field::new(step.size, PITCH * spacing(step.size));
        step.points
            .iter()
            .zip(&judged.verdicts)
            .for_each(|(point, verdict)| field.add(point.position, [verdict.moving], verdict.weight));
        field.settle(BLURS, NO_VERDICT);
        [self.moving] = field.rendered(self.cells.shape(), CELL);
        self.backdrop.compare(step, &step.image, |level| [level.into()], &mut self.change);

        let change = || self.change.vote.cells().iter().zip(self.change.trust.cells());
        for ((cell, moving), (&vote, &trust)) in
            self.cells.cells_mut().iter_mut().zip(self.moving.cells()).zip(change())
        {
            *cell = (1.0 - trust) * (moving - LEAST_MOVING)
                + trust * if vote > 0.0 { CHANGE_WEIGHT * vote } else { vote }
                > 0.0;
        }
        let frames = self.previous.cells_mut().iter_mut().zip(self.backdrop.brightness().cells());
        for ((stir, (&vote, trust)), (before, &now)) in self.stir.cells_mut().iter_mut().zip(change()).zip(frames) {
            *stir = if (vote > 0.0) & ((now - *before).abs() > STIRRED) { (vote * trust).powi(2) } else { 0.0 };
            *before = now;
        }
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
