//! Pixel masks for the tracked objects: the motion segmentation of Ulges and Breuel, one object at a time.

mod colours;
mod distance;
pub mod edges;
mod energy;
mod layers;

mod shadows;
mod sketch;
mod smoothness;
mod window;

use std::collections::{BTreeMap, VecDeque};

use energy::{Cut, Memory};
use sketch::{Reel, Sketched};

use crate::blobs::{Blob, Run};
use crate::finder::Found;
use crate::foreground::backdrop::Backdrop;
use crate::foreground::{self, CELL};
use crate::geometry::Vec2;
use crate::objects::roster::Object;
use crate::raster::Raster;
use crate::{Error, Result, threads};

/// Cuts out the objects of a video. Frames come out in order, a bounded while after they went in.
#[derive(Debug)]
pub struct Cutter {
    size: Vec2,
    ahead: usize,
    threads: usize,
    backdrop: Backdrop<3>,
    frames: VecDeque<Sketched>,
    /// The place in `frames` of the next one to cut.
    next: usize,
    memories: BTreeMap<u64, Memory>,
}

impl Cutter {
    /// For pictures of `width` by `height` at `rate` frames a second, on at most so many `threads`.
    /// Without `look_ahead`, each frame comes out at once.
    pub fn new(width: u16, height: u16, rate: f32, look_ahead: bool, threads: usize) -> Result<Self> {
        let size = crate::finder::checked_size(width, height, rate)?;
        Ok(Self {
            size,
            ahead: if look_ahead { layers::LONGEST_SPAN } else { 0 },
            threads,
            backdrop: Backdrop::new(foreground::shape(size), CELL, rate),
            frames: VecDeque::new(),
            next: 0,
            memories: BTreeMap::new(),
        })
    }

    /// Takes the object finder's next frame, and its picture in blue, green and red.
    pub fn push(&mut self, found: Found, image: Raster<[u8; 3]>) -> Result<()> {
        let fits = image.shape() == (self.size.x as usize, self.size.y as usize);
        if !fits || found.judged.step.size != self.size || found.cell != CELL {
            return Err(Error::Shape("the picture"));
        }
        self.frames.push_back(Sketched::new(found, image, &mut self.backdrop));
        Ok(())
    }

    /// The next frame that is ready, with its objects as pixels. Once the video has `ended`, all are.
    /// An object of which no pixel can be seen is left out.
    pub fn pop(&mut self, ended: bool) -> Option<Found> {
        if self.next + if ended { 0 } else { self.ahead } >= self.frames.len() {
            return None;
        }
        let end = (self.next + self.ahead + 1).min(self.frames.len());
        let reel = Reel { frames: &self.frames.make_contiguous()[..end], now: self.next };
        let frame = reel.frame();
        let ids = || frame.found.objects.iter().map(|object| object.id);
        let mut jobs: Vec<_> = ids().map(|id| self.memories.remove(&id).unwrap_or_default()).enumerate().collect();
        let spare = self.threads / jobs.len().max(1);
        let cuts = threads::map(self.threads, &mut jobs, |(index, memory)| energy::cut(reel, *index, memory, spare));
        self.memories = ids().zip(jobs.into_iter().map(|(_, memory)| memory)).collect();
        let objects = ids().zip(share_out(&cuts, frame.image.shape())).filter(|(_, blob)| blob.area > 0.0);
        let found = Found {
            judged: frame.found.judged.clone(),
            objects: objects.map(|(id, blob)| Object { id, rect: blob.rect, blob }).collect(),
            shape: frame.image.shape(),
            cell: 1.0,
            covered: Raster::default(),
        };
        if self.next == layers::LONGEST_SPAN {
            self.frames.pop_front();
        } else {
            self.next += 1;
        }
        Some(found)
    }
}

/// Each cut's pixels in the picture. A pixel that several cuts hold goes to the one with most evidence.
fn share_out(cuts: &[Cut], shape: (usize, usize)) -> Vec<Blob> {
    let claims = |cut: &'_ Cut| -> Vec<((usize, usize), f32)> {
        cut.blob.cells().map(|(x, y)| ((x + cut.window.left, y + cut.window.top), cut.evidence[(x, y)])).collect()
    };
    let claims: Vec<_> = cuts.iter().map(claims).collect();
    let mut best = Raster::filled(shape.0, shape.1, f32::MIN);
    claims.iter().flatten().for_each(|&(at, evidence)| best[at] = best[at].max(evidence));
    let won = |claims: Vec<((usize, usize), f32)>| {
        let mut blob = Blob::default();
        for ((x, y), evidence) in claims {
            if evidence >= best[(x, y)] {
                best[(x, y)] = f32::INFINITY;
                blob.add(Run { y, start: x, end: x + 1 });
            }
        }
        blob
    };
    claims.into_iter().map(won).collect()
}
