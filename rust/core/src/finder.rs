//! From a video's motion to its objects: movement, foreground, tracks and roster in a row.

use std::collections::VecDeque;

use crate::foreground::movement::{Judged, Movement};
use crate::foreground::{self, CELL, Foreground};
use crate::geometry::Vec2;
use crate::motion::Motion;
use crate::objects::pieces::pieces;
use crate::objects::roster::{Object, Roster};
use crate::objects::tracks::Tracks;
use crate::raster::Raster;
use crate::tracking::{Step, spacing};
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
    images: VecDeque<Raster<u8>>,
    covers: VecDeque<Raster<bool>>,
    foreground: Foreground,
    tracks: Tracks,
    roster: Roster,
    /// tmp
    pub debug: Option<Vec<(Raster<f32>, Raster<f32>, Raster<f32>)>>,
}

impl ObjectFinder {
    /// For pictures of `width` by `height` at `rate` frames a second, with at `most` so many objects in a frame.
    /// Without `look_ahead`, each frame comes out at once.
    pub fn new(width: u16, height: u16, rate: f32, look_ahead: bool, most: usize) -> Result<Self> {
        let size = checked_size(width, height, rate)?;
        let (columns, rows) = foreground::shape(size);
        let cells = Vec2::new(columns as f32, rows as f32);
        Ok(Self {
            size,
            movement: Movement::new(rate, look_ahead),
            images: VecDeque::new(),
            covers: VecDeque::new(),
            foreground: Foreground::new(size, rate),
            tracks: Tracks::new(cells, spacing(size) / CELL, rate),
            roster: Roster::new(cells, rate, look_ahead, most),
            debug: None,
        })
    }

    /// Takes the next frame's motion, and its slightly blurred brightness.
    pub fn push(&mut self, step: Step, image: Raster<u8>) -> Result<()> {
        if image.shape() != (self.size.x as usize, self.size.y as usize) {
            return Err(Error::Shape("the picture"));
        }
        self.movement.push(step);
        self.images.push_back(image);
        Ok(())
    }

    /// The next frame that is ready. Once the video has `ended`, all are.
    pub fn pop(&mut self, ended: bool) -> Option<Found> {
        while let Some(judged) = self.movement.pop(ended) {
            self.foreground.update(&judged, &self.images.pop_front()?);
            if judged.step.starts_shot {
                self.tracks.list.clear();
            }
            let pieces = pieces(
                &self.foreground.cells,
                &self.foreground.stir,
                &self.foreground.change.trust,
                &judged,
                CELL,
                spacing(self.size) / CELL,
            );
            self.tracks.update(pieces, &judged.step.camera.in_cells(CELL), self.foreground.brightness());
            let covered = self.foreground.learn(self.tracks.list.iter());
            self.covers.push_back(covered);
            if let Some(debug) = &mut self.debug {
                debug.push((
                    self.foreground.moving.clone(),
                    Raster::from_fn(self.foreground.cells.width(), self.foreground.cells.height(), |x, y| {
                        self.foreground.change.vote[(x, y)] * self.foreground.change.trust[(x, y)]
                    }),
                    self.foreground.cells.map(|&c| f32::from(u8::from(c)) - 0.5),
                ));
            }
            self.tracks.joined.iter().for_each(|&(part, whole)| self.roster.join(part, whole));
            self.roster.push(judged, &self.tracks.list, CELL);
        }
        let (judged, objects) = self.roster.pop(ended)?;
        let covered = self.covers.pop_front()?;
        Some(Found { covered, judged, objects, shape: self.foreground.cells.shape(), cell: CELL })
    }
}

/// The size of a video's pictures, if they have one and come at a `rate` that can be worked with.
pub(crate) fn checked_size(width: u16, height: u16, rate: f32) -> Result<Vec2> {
    if width == 0 || height == 0 {
        return Err(Error::Shape("a picture"));
    }
    if !rate.is_normal() || rate < 0.0 {
        return Err(Error::Range("the frame rate"));
    }
    Ok(Vec2::new(width.into(), height.into()))
}
