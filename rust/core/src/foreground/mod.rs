//! Which parts of a frame move against the background.

pub mod backdrop;
mod legs;
pub mod movement;

use backdrop::{Backdrop, Change};
use movement::Judged;

use crate::field::Field;
use crate::geometry::Vec2;
use crate::objects::tracks::Track;
use crate::raster::Raster;
use crate::t;
use crate::tracking::spacing;

/// Pixels to a cell of the foreground map.
pub const CELL: f32 = 2.0;

/// The cells of a foreground map for a picture of `size`.
pub fn shape(size: Vec2) -> (usize, usize) {
    ((size.x / CELL).ceil() as usize, (size.y / CELL).ceil() as usize)
}

/// A coarse map of what moves, from the points' verdicts and the background's looks.
#[derive(Debug, Clone)]
pub struct Foreground {
    /// Whether each cell is foreground.
    pub cells: Raster<bool>,
    /// How surely each cell has changed both from the background and from the previous frame, from 0 to 1.
    pub stir: Raster<f32>,
    /// The points' verdicts, spread over the cells.
    pub moving: Raster<f32>,
    /// The backdrop's verdicts.
    pub change: Change,
    size: Vec2,
    backdrop: Backdrop<1>,
    image: [Raster<f32>; 1],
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
            moving: blank.clone(),
            change: Change::default(),
            size,
            backdrop: Backdrop::new((width, height), CELL, rate),
            image: Default::default(),
            previous: blank,
        }
    }

    /// Maps the frame whose brightness is `image`.
    pub fn update(&mut self, judged: &Judged, image: &Raster<u8>) {
        if judged.step.starts_shot {
            self.backdrop.clear();
        }
        let mut field = Field::new(self.size, spacing(self.size) * t!("FPITCH", 0.5));
        for (point, verdict) in judged.step.points.iter().zip(&judged.verdicts) {
            field.add(point.position, [verdict.moving, 0.0, 0.0], verdict.weight);
        }
        field.settle(t!("FBLUR", 2.0) as usize, t!("FPRIOR", 0.08));
        self.moving = field.rendered(0, self.cells.shape(), CELL);
        self.image[0] = image.map(|&level| f32::from(level));
        self.backdrop.compare(&judged.step.camera, &self.image, &mut self.change);
        let mut evidence = self.moving.clone();
        let (wp, wn, bias, mn, flick, mute) =
            (t!("FWP", 2.0), t!("FWN", 1.0), t!("FBIAS", 0.02), t!("FMN", 1.0), t!("FLICK", 20.0), t!("FMUTE", 1.0));
        let change = || self.change.vote.cells().iter().zip(self.change.trust.cells());
        for (value, (&vote, &trust)) in evidence.cells_mut().iter_mut().zip(change()) {
            let points = value.max(0.0) + mn * value.min(0.0) - bias;
            *value = points * (1.0 - mute * trust).max(0.0) + vote * trust * if vote > 0.0 { wp } else { wn };
        }
        if t!("EBLUR", 0.0) > 0.0 {
            evidence.blur();
        }
        self.cells = evidence.map(|&value| value > 0.0);
        let frames = self.previous.cells_mut().iter_mut().zip(self.backdrop.brightness().cells());
        for ((stir, (vote, trust)), (before, &now)) in self.stir.cells_mut().iter_mut().zip(change()).zip(frames) {
            *stir = if (now - *before).abs() > flick { (vote.max(0.0) * trust).powi(2) } else { 0.0 };
            *before = now;
        }
    }

    /// The brightness of each cell.
    pub fn brightness(&self) -> &Raster<f32> {
        self.backdrop.brightness()
    }

    /// Learns the background from the frame last mapped, except where points move or `tracked` things lie.
    pub fn learn<'a>(&mut self, tracked: impl Iterator<Item = &'a Track>) -> Raster<bool> {
        let cover = t!("COVER", 0.2);
        let mut covered = self.moving.map(|&value| value > cover);
        for track in tracked {
            let Some(piece) = &track.piece else { continue };
            piece.blob.paint(&mut covered, true);
            if piece.crispness > t!("COVERBOX", 2.0) && track.moved > t!("COVERAGE", 0.5) {
                let rect = track.rect.grown(t!("COVERM", 0.0));
                let ((left, top), (right, bottom)) =
                    (covered.nearest(rect.min), covered.nearest(rect.max.add_scalar(-1.0).sup(&rect.min)));
                (top..=bottom).for_each(|y| covered.row_mut(y)[left..=right].fill(true));
            }
        }
        self.backdrop.learn(&covered);
        covered
    }
}
