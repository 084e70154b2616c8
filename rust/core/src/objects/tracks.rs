//! Identities: the tracks of a shot, from frame to frame.

use super::pieces::Piece;
use super::track::Track;
use super::{assignment, parts};
use crate::motion::Motion;
use crate::raster::Raster;

/// No frame has more tracks than a mask has values.
const MOST_TRACKS: usize = 255;

/// The tracks of a shot.
#[derive(Debug, Clone)]
pub struct Tracks {
    /// The tracks, oldest first.
    pub list: Vec<Track>,
    /// The distance between points.
    spacing: f32,
    period: f32,
    keys: std::ops::RangeFrom<u64>,
}

impl Tracks {
    /// No tracks yet, on a map with points `spacing` cells apart, at `rate` frames a second.
    pub fn new(spacing: f32, rate: f32) -> Self {
        Self { list: Vec::new(), spacing, period: rate.recip(), keys: 1.. }
    }

    /// Hands a frame's `pieces`, largest first, to the tracks, and starts tracks for the rest.
    ///
    /// Returns the keys of the tracks that turned out to be parts, each with the key of its whole.
    pub fn update(&mut self, pieces: Vec<Piece>, camera: &Motion, brightness: &Raster<f32>) -> Vec<(u64, u64)> {
        self.list.iter_mut().for_each(|track| track.predict(&pieces, camera));
        let (claims, mut joined) = (assignment::claims(&self.list, &pieces, brightness), Vec::new());
        for (piece, mut claimants) in pieces.into_iter().zip(claims) {
            if claimants.is_empty() {
                self.list.extend(self.keys.next().map(|key| Track::new(key, piece)));
            } else {
                joined.extend(parts::swallow(&mut claimants, &self.list));
                assignment::share(piece, &claimants, &mut self.list);
            }
        }
        joined.extend(parts::unite(&mut self.list, self.spacing, self.period));
        self.list.retain_mut(|track| {
            joined.iter().all(|(part, _)| *part != track.key) && track.settle(brightness, self.period)
        });
        self.list.truncate(MOST_TRACKS);
        joined
    }
}
