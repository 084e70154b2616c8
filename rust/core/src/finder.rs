//! From a video's motion to its objects: movement, foreground, tracks and roster in a row.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::foreground::movement::{Judged, Movement};
use crate::foreground::{CELL, Foreground};
use crate::found::Found;
use crate::geometry::Vec2;
use crate::objects::pieces::pieces;
use crate::objects::roster::Roster;
use crate::objects::tracks::Tracks;
use crate::raster::Raster;
use crate::tracking::{Step, picture_size};
use crate::{Error, Result};

/// Finds the objects of a video. Frames come out in order, a bounded while after they went in.
#[derive(Debug, Clone)]
pub struct ObjectFinder {
    size: Vec2,
    movement: Movement,
    foreground: Foreground,
    tracks: Tracks,
    roster: Roster,
    /// [`Found::covered`] of the frames that wait in the roster.
    covers: VecDeque<Raster<bool>>,
}

impl ObjectFinder {
    /// For pictures of `width` by `height` at `rate` frames a second, with at `most` so many objects in a frame.
    /// Without `look_ahead`, each frame comes out at once.
    pub fn new(width: u16, height: u16, rate: f32, look_ahead: bool, most: usize) -> Result<Self> {
        let size = checked_size(width, height, rate)?;
        let foreground = Foreground::new(size, rate);
        Ok(Self {
            size,
            movement: Movement::new(rate, look_ahead),
            tracks: Tracks::new(rate),
            roster: Roster::new(foreground.cells.bounds(), rate, look_ahead, most),
            foreground,
            covers: VecDeque::new(),
        })
    }

    /// Takes the next frame's motion.
    pub fn push(&mut self, step: Arc<Step>) -> Result<()> {
        if step.size != self.size {
            return Err(Error::Shape("the picture"));
        }
        self.movement.push(step);
        Ok(())
    }

    /// The next frame that is ready. Once the video has `ended`, all are.
    pub fn pop(&mut self, ended: bool) -> Option<Found> {
        while let Some(judged) = self.movement.pop(ended) {
            self.follow(judged);
        }
        let ((judged, objects), covered) = (self.roster.pop(ended)?, self.covers.pop_front()?);
        let found = Found::new(judged, objects, covered.shape(), CELL);
        Some(Found { covered, ..found })
    }

    fn follow(&mut self, judged: Judged) {
        if judged.step.starts_shot {
            self.tracks.list.clear();
        }
        self.foreground.update(&judged);
        let (pieces, camera) = (pieces(&self.foreground, &judged), judged.step.camera.in_cells(CELL));
        for join in self.tracks.update(pieces, &camera, self.foreground.brightness()) {
            self.roster.join(join);
        }
        let seen = self.tracks.list.iter().filter_map(|track| Some(&track.piece.as_ref()?.blob));
        self.covers.push_back(self.foreground.learn(seen));
        self.roster.push(judged, &self.tracks.list);
    }
}

/// The size of a video's pictures, if they have one and come at a `rate` that can be worked with.
pub(crate) fn checked_size(width: u16, height: u16, rate: f32) -> Result<Vec2> {
    let size = picture_size(width, height)?;
    if !rate.is_normal() || rate < 0.0 {
        return Err(Error::Range("the frame rate"));
    }
    Ok(size)
}
