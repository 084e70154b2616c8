//! From a video's motion to its objects: movement, foreground, tracks and roster in a row.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::foreground::movement::{Judged, Movement};
use crate::foreground::{CELL, Foreground};
use crate::geometry::Vec2;
use crate::motion::Motion;
use crate::objects::pieces::pieces;
use crate::objects::roster::{Object, Roster};
use crate::objects::tracks::Tracks;
use crate::raster::Raster;
use crate::tracking::{Step, picture_size, spacing};
use crate::{Error, Result};

/// A frame with its objects.
#[derive(Debug, Clone)]
pub struct Found {
    /// The frame's motion.
    pub judged: Judged,
    /// The objects, in order of id.
    pub objects: Vec<Object>,
    /// The shape of the map on which the objects lie.
    pub shape: (usize, usize),
    /// Pixels to a cell of that map.
    pub cell: f32,

    /// Where on that map the background cannot be seen.
    pub covered: Raster<bool>,
}

impl Found {
    /// A function from a position in the picture to the object that lies there.
    pub fn object_finder<'a>(&'a self) -> impl Fn(Vec2) -> Option<&'a Object> {
        let mut places = Raster::filled(self.shape.0, self.shape.1, u8::MAX);
        self.objects.iter().zip(0..u8::MAX).for_each(|(object, place)| object.blob.paint(&mut places, place));
        let to_cells = Motion::enlarging(Vec2::repeat(self.cell.recip()));
        move |position| self.objects.get(usize::from(places[places.nearest(to_cells.apply(position))]))
    }

    /// For each segment, whether most of its compositions lie on no object.
    pub fn background_segments(&self) -> impl Iterator<Item = bool> {
        let (object_at, step) = (self.object_finder(), &self.judged.step);
        step.segments.iter().map(move |segment| {
            let own = step.compositions.iter().filter(|composition| composition.segment == segment.id);
            2 * own.filter(|composition| object_at(composition.position).is_some()).count() <= segment.count
        })
    }
}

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
            tracks: Tracks::new(spacing(size) / CELL, rate),
            roster: Roster::new(foreground.cells.bounds(), rate, look_ahead, most),
            foreground,
            covers: VecDeque::new(),
        })
    }

    /// Takes the next frame's motion.
    pub fn push(&mut self, step: Arc<Step>) -> Result<()> {
        (step.size == self.size).then(|| self.movement.push(step)).ok_or(Error::Shape("the picture"))
    }

    /// The next frame that is ready. Once the video has `ended`, all are.
    pub fn pop(&mut self, ended: bool) -> Option<Found> {
        while let Some(judged) = self.movement.pop(ended) {
            self.follow(judged);
        }
        let ((judged, objects), covered) = (self.roster.pop(ended)?, self.covers.pop_front()?);
        Some(Found { judged, objects, shape: covered.shape(), cell: CELL, covered })
    }

    fn follow(&mut self, judged: Judged) {
        if judged.step.starts_shot {
            self.tracks.list.clear();
        }
        self.foreground.update(&judged);
        let (pieces, camera) = (pieces(&self.foreground, &judged), judged.step.camera.in_cells(CELL));
        for (part, whole) in self.tracks.update(pieces, &camera, self.foreground.brightness()) {
            self.roster.join(part, whole);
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
