//! Identities: the tracks of a shot, from frame to frame.

use super::assignment;
use super::parts::{self, Join};
use super::pieces::Piece;
use super::track::Track;
use crate::found::MOST_OBJECTS;
use crate::motion::Motion;
use crate::raster::Raster;

/// The tracks of a shot.
#[derive(Debug, Clone)]
pub struct Tracks {
    /// The tracks, oldest first.
    pub list: Vec<Track>,
    period: f32,
    keys: std::ops::RangeFrom<u64>,
}

impl Tracks {
    /// No tracks yet, at `rate` frames a second.
    pub fn new(rate: f32) -> Self {
        Self { list: Vec::new(), period: rate.recip(), keys: 1.. }
    }

    /// Hands a frame's `pieces`, largest first, to the tracks, and starts tracks for the rest.
    ///
    /// Returns the tracks that turned out to be parts.
    pub fn update(&mut self, pieces: Vec<Piece>, camera: &Motion, brightness: &Raster<f32>) -> Vec<Join> {
        self.list.iter_mut().for_each(|track| track.predict(camera));
        let (claims, mut joins) = (assignment::claims(&self.list, &pieces, brightness), Vec::new());
        for (piece, mut claimants) in pieces.into_iter().zip(claims) {
            if claimants.is_empty() {
                self.list.extend(self.keys.next().map(|key| Track::new(key, piece)));
            } else {
                joins.extend(parts::swallow(&mut claimants, &self.list));
                assignment::share(piece, &claimants, &mut self.list);
            }
        }
        joins.extend(parts::unite(&mut self.list, self.period));
        self.list.retain_mut(|track| {
            joins.iter().all(|join| join.part != track.key) && track.settle(brightness, self.period)
        });
        self.list.truncate(MOST_OBJECTS);
        joins
    }
}
