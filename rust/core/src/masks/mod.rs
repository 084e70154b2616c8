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
use window::Window;

use crate::blobs::{Blob, Run, runs};
use crate::foreground::backdrop::Backdrop;
use crate::foreground::{self, CELL};
use crate::found::Found;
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
        let awaited = if ended { 0 } else { self.ahead };
        if self.next + awaited >= self.frames.len() {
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
        let visible = ids().zip(share_out(&cuts)).filter(|(_, blob)| blob.area > 0.0);
        let objects = visible.map(|(id, blob)| Object { id, rect: blob.rect, blob }).collect();
        let found = Found::new(frame.found.judged.clone(), objects, frame.image.shape(), 1.0);
        if self.next == layers::LONGEST_SPAN {
            self.frames.pop_front();
        } else {
            self.next += 1;
        }
        Some(found)
    }
}

/// Each cut's pixels in the picture. A pixel that several cuts hold goes to the first with most evidence.
fn share_out(cuts: &[Cut]) -> impl Iterator<Item = Blob> {
    cuts.iter().enumerate().map(|(index, cut)| {
        let mut won = cut.inside.clone();
        for (rank, rival) in cuts.iter().enumerate().filter(|&(rank, _)| rank != index) {
            for (here, there) in cut.window.shared_with(rival.window).filter(|&(_, there)| rival.inside[there]) {
                won[here] &= (cut.evidence[here], rank) > (rival.evidence[there], index);
            }
        }
        let Window { left, top, .. } = cut.window;
        runs(&won).map(|run| Run { y: top + run.y, start: left + run.start, end: left + run.end }).collect()
    })
}
