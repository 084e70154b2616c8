//! Which tracks are reported, and under which id. A look ahead confirms them and fills their gaps.

use std::collections::{BTreeMap, VecDeque};

use super::parts::Join;
use super::sighting::{Evidence, Sighting};
use super::steadying::Steadying;
use super::track::Track;
use crate::blobs::Blob;
use crate::foreground::movement::Judged;
use crate::geometry::{Rect, Vec2};
use crate::statistics::renewal;

/// Seconds for which a frame waits for later ones, within a least and a most number of frames.
const LOOK_AHEAD: f32 = 0.8;
const LOOK_AHEAD_FRAMES: (usize, usize) = (4, 30);
/// Seconds over which past evidence counts.
const MEMORY: f32 = 1.0;
/// Evidence is averaged as if there were so many more seconds without any, so that a flash does not count.
const PROBATION: f32 = 0.4;
/// The salience from which a track is reported.
const SALIENT: f32 = 1.2;
/// A doubtful track also needs this share of the greatest prominence in the frame.
const PROMINENT: f32 = 0.15;
/// A track that is being reported needs only this share of both.
const HYSTERESIS: f32 = 0.5;
/// A box has left the picture when less than so many cells of its width or height are in it.
const THINNEST: f32 = 0.5;

/// An object in one frame, in cells of the foreground map.
#[derive(Debug, Clone)]
pub struct Object {
    /// From 1 up, in order of appearance.
    pub id: u64,
    /// Its box.
    pub rect: Rect,
    /// Its cells; none while it is hidden.
    pub blob: Blob,
}

impl Object {
    /// The mean of its cells, as (9) takes the mean of compositions; the middle of its box while it is hidden.
    pub fn center(&self) -> Vec2 {
        if self.blob.area > 0.0 { self.blob.center() } else { self.rect.center() }
    }
}

/// What is kept of a track between the frames that leave the roster.
#[derive(Debug, Clone, Default)]
struct Record {
    id: Option<u64>,
    shown: bool,
    past: Evidence,
    steadying: Steadying,
}

impl Record {
    /// The evidence before, in and after a frame. Pausing or hiding does not count against an object that is shown.
    fn weigh(&mut self, now: &Sighting, later: &[&Sighting], period: f32) -> Evidence {
        let counts = |sighting: &Sighting| !(sighting.excused && self.shown);
        if counts(now) {
            self.past.blend(1.0 - renewal(period, MEMORY), &now.evidence);
        }
        let mut evidence = self.past;
        later.iter().filter(|later| counts(later)).for_each(|later| evidence.blend(1.0, &later.evidence));
        evidence
    }
}

/// A track that may be reported, with its steadied box.
struct Candidate {
    evidence: Evidence,
    rect: Rect,
    sighting: Sighting,
}

/// Holds frames until their tracks can be judged.
#[derive(Debug, Clone)]
pub struct Roster {
    bounds: Rect,
    period: f32,
    ahead: usize,
    most: usize,
    frames: VecDeque<(Judged, Vec<Sighting>)>,
    records: BTreeMap<u64, Record>,
    ids: std::ops::RangeFrom<u64>,
}

impl Roster {
    /// For a map of those `bounds` at `rate` frames a second, with at `most` so many objects in a frame.
    pub fn new(bounds: Rect, rate: f32, look_ahead: bool, most: usize) -> Self {
        let wanted = ((LOOK_AHEAD * rate).round() as usize).clamp(LOOK_AHEAD_FRAMES.0, LOOK_AHEAD_FRAMES.1);
        let ahead = if look_ahead { wanted } else { 0 };
        Self { bounds, period: rate.recip(), ahead, most, frames: VecDeque::new(), records: BTreeMap::new(), ids: 1.. }
    }

    /// Takes the tracks as they stand after a frame.
    pub fn push(&mut self, judged: Judged, tracks: &[Track]) {
        let sightings = tracks.iter().map(|track| Sighting::new(track, &judged, &self.bounds, self.period)).collect();
        self.frames.push_back((judged, sightings));
    }

    /// Ends a part's track in the waiting frames too, unless it has been reported.
    /// In those from before its whole was there, it stands in for the whole.
    pub fn join(&mut self, Join { part, whole }: Join) {
        if self.records.get(&part).is_some_and(|record| record.id.is_some()) {
            return;
        }
        for (_, sightings) in &mut self.frames {
            let Some(part) = sightings.extract_if(.., |sighting| sighting.key == part).next() else { continue };
            if sightings.iter().all(|sighting| sighting.key != whole) {
                sightings.push(Sighting { key: whole, ..part });
            }
        }
    }

    /// The oldest waiting frame with its objects, once enough later ones are there or the video has `ended`.
    pub fn pop(&mut self, ended: bool) -> Option<(Judged, Vec<Object>)> {
        if self.frames.len() <= self.ahead && !ended {
            return None;
        }
        let (judged, sightings) = self.frames.pop_front()?;
        self.records.retain(|key, _| sightings.iter().any(|sighting| sighting.key == *key));
        let mut candidates = Vec::new();
        for sighting in sightings {
            let frames = self.frames.iter().take(self.ahead);
            let later: Vec<_> =
                frames.map_while(|(_, later)| later.iter().find(|later| later.key == sighting.key)).collect();
            let record = self.records.entry(sighting.key).or_default();
            let evidence = record.weigh(&sighting, &later, self.period);
            let Some(rect) = record.steadying.rect(&sighting, &later, self.period) else { continue };
            let rect = rect.intersection(&self.bounds);
            if rect.size().min() >= THINNEST {
                candidates.push(Candidate { evidence, rect, sighting });
            }
        }
        Some((judged, self.select(candidates)))
    }

    /// The candidates that are reported, in order of id. Ids are given out here.
    fn select(&mut self, mut candidates: Vec<Candidate>) -> Vec<Object> {
        let empty = PROBATION / self.period;
        candidates.sort_by(|a, b| b.evidence.salience(empty).total_cmp(&a.evidence.salience(empty)));
        let greatest = candidates.iter().map(|candidate| candidate.evidence.prominence(empty)).fold(0.0, f32::max);
        let mut objects = Vec::new();
        for Candidate { evidence, rect, sighting } in candidates {
            let record = self.records.entry(sighting.key).or_default();
            let bar = if record.shown { HYSTERESIS } else { 1.0 };
            record.shown = objects.len() < self.most
                && evidence.salience(empty) > bar * SALIENT
                && evidence.prominence(empty) >= bar * PROMINENT * greatest * evidence.doubt();
            if record.shown {
                record.id = record.id.or_else(|| self.ids.next());
                objects.extend(record.id.map(|id| Object { id, rect, blob: sighting.blob.unwrap_or_default() }));
            }
        }
        objects.sort_by_key(|object| object.id);
        objects
    }
}
