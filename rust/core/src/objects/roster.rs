//! Which tracks are reported, and under which id. A look ahead confirms them and fills their gaps.

use std::collections::{BTreeMap, VecDeque};

use super::blobs::Blob;
use super::tracks::Track;
use crate::foreground::movement::Judged;
use crate::geometry::{Rect, Vec2};
use crate::statistics::renewal;
use crate::t;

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

/// A track in one frame.
#[derive(Debug, Clone)]
struct Sighting {
    key: u64,
    rect: Rect,
    blob: Option<Blob>,
    /// How far it stands out from the scene's clutter; 1 is just enough.
    salience: f32,
    /// The mass of moving points on it.
    mass: f32,
    resting: bool,
    doubt: f32,
    /// Its step from the previous frame.
    step: Vec2,
}

#[derive(Debug, Clone, Default)]
struct Record {
    id: Option<u64>,
    salience: f32,
    mass: f32,
    frames: f32,
    doubt: Option<f32>,
    shown: bool,
    last: Option<(Rect, usize)>,
    past: VecDeque<Rect>,
}

/// Holds frames until their tracks can be judged.
#[derive(Debug, Clone)]
pub struct Roster {
    picture: Rect,
    period: f32,
    ahead: usize,
    most: usize,
    frames: VecDeque<(Judged, Vec<Sighting>)>,
    records: BTreeMap<u64, Record>,
    next_id: u64,
}

impl Roster {
    /// For a map of `size` cells at `rate` frames a second, with at `most` so many objects in a frame.
    pub fn new(size: Vec2, rate: f32, look_ahead: bool, most: usize) -> Self {
        let ahead = if look_ahead { ((t!("AHEAD", 0.8) * rate).round() as usize).clamp(4, 30) } else { 0 };
        let picture = Rect { min: Vec2::zeros(), max: size };
        Self {
            picture,
            period: rate.recip(),
            ahead,
            most,
            frames: VecDeque::new(),
            records: BTreeMap::new(),
            next_id: 1,
        }
    }

    /// Takes the tracks as they stand after a frame.
    pub fn push(&mut self, judged: Judged, tracks: &[Track], cell: f32) {
        let center = self.picture.center() * cell;
        let pan = (judged.step.camera.apply(center) - center).norm() / self.period;
        let clutter = 1.0
            + t!("SUN", 0.5) * (judged.unrest / self.period).min(t!("SUNMAX", 5.0))
            + t!("SPAN", 0.0) * pan.min(50.0);
        let unsteady = 1.0 - 1.0 / clutter;
        let sightings = tracks.iter().map(|track| {
            let dots = track.piece.iter().flat_map(|piece| &piece.dots);
            let (p1, p2) = (t!("SP1", 0.5), t!("SP2", 1.0));
            let mass: f32 = dots
                .map(|dot| {
                    dot.moving
                        * dot.significance.min(t!("SCAP", 4.0)).powf(p1)
                        * (dot.steps * self.period / 0.5).min(1.0).powf(p2)
                })
                .sum();
            let mass = mass + t!("SSTIR", 1.0) * track.piece.as_ref().map_or(0.0, |piece| piece.stir);
            let (sum, count) =
                track.piece.iter().flat_map(|piece| &piece.dots).fold((0.0, t!("SZN", 3.0)), |(sum, count), dot| {
                    (
                        sum + dot.moving * dot.significance.min(8.0) * (dot.steps * self.period / 0.5).min(1.0),
                        count + dot.moving,
                    )
                });
            let doubt = 1.0 / (1.0 + (sum / count / t!("SZ", 2.5)).powi(4));
            let inner = self.picture.grown(-t!("SEDGE", 4.0));
            let edges = [
                track.rect.min.x < inner.min.x,
                track.rect.min.y < inner.min.y,
                track.rect.max.x > inner.max.x,
                track.rect.max.y > inner.max.y,
            ];
            let edges = edges.into_iter().filter(|&edge| edge).count() as f32;
            let mass = mass / (1.0 + t!("SBORDER", 4.0) * edges * unsteady * doubt);
            let center = track.rect.center() * cell;
            Sighting {
                key: track.key,
                rect: track.rect.grown(
                    -(t!("SHRINK", 0.05) * track.rect.size().min()).min(t!("SHRINKMAX", 1.5))
                        * (1.0 - track.piece.as_ref().map_or(0.0, |piece| piece.crispness)),
                ),
                blob: track.piece.as_ref().map(|piece| piece.blob.clone()),
                salience: mass / clutter,
                mass: mass * unsteady,
                doubt,
                resting: track.resting > 0.0 || track.piece.is_none() || track.crowded,
                step: (judged.step.camera.apply(center) - center) / cell + track.velocity,
            }
        });
        let sightings = sightings.collect();
        self.frames.push_back((judged, sightings));
    }

    /// Makes the track `part` a part of `whole` in the waiting frames too, unless it has been reported.
    pub fn join(&mut self, part: u64, whole: u64) {
        if self.records.get(&part).is_some_and(|record| record.id.is_some()) {
            return;
        }
        for (_, sightings) in &mut self.frames {
            let Some(part) = sightings.extract_if(.., |sighting| sighting.key == part).next() else { continue };
            let (Some(whole), Some(blob)) = (sightings.iter_mut().find(|sighting| sighting.key == whole), &part.blob)
            else {
                continue;
            };
            if whole.rect.gap(&part.rect) < t!("JOINGAP", 0.0) * whole.rect.size().max()
                && part.salience > t!("JOINSAL", 0.0)
            {
                whole.rect = whole.rect.union(&part.rect);
                whole.blob.get_or_insert_default().absorb(blob);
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
            let later = self
                .frames
                .iter()
                .take(self.ahead)
                .map_while(|(_, later)| later.iter().find(|later| later.key == sighting.key));
            let record = self.records.entry(sighting.key).or_default();
            let keep = 1.0 - renewal(self.period, t!("RMEM", 1.0));
            if !(sighting.resting && record.shown) {
                record.salience = record.salience * keep + sighting.salience;
                record.mass = record.mass * keep + sighting.mass;
                record.frames = record.frames * keep + 1.0;
            }
            let (mut salience, mut mass, mut frames) = (record.salience, record.mass, record.frames);
            for later in later.clone().filter(|later| !(later.resting && record.shown)) {
                (salience, mass, frames) = (salience + later.salience, mass + later.mass, frames + 1.0);
            }
            let doubts: Vec<f32> =
                [&sighting].into_iter().chain(later.clone()).filter(|s| !s.resting).map(|s| s.doubt).collect();
            if !doubts.is_empty() {
                let now = doubts.iter().sum::<f32>() / doubts.len() as f32;
                record.doubt = Some(record.doubt.map_or(now, |d| d * keep + now * (1.0 - keep)));
            }
            let frames = frames + t!("RPRIOR", 0.3) / self.period;
            let rect = if sighting.blob.is_some() {
                let reach = (t!("RSMOOTH", 0.15) / self.period).round() as usize;
                record.past.iter_mut().for_each(|rect| *rect = rect.shifted(sighting.step));
                let mut shift = Vec2::zeros();
                let coming = later.clone().take(reach).take_while(|later| later.blob.is_some()).map(|later| {
                    shift -= later.step;
                    later.rect.shifted(shift)
                });
                let near: Vec<_> = record.past.iter().copied().chain([sighting.rect]).chain(coming).collect();
                let rect = near
                    .iter()
                    .zip(1..)
                    .fold(sighting.rect, |mean, (rect, count)| mean.towards(rect, 1.0 / count as f32));
                let rect = sighting.rect.towards(&rect, t!("RSMW", 0.8));
                record.past.push_back(sighting.rect);
                if record.past.len() > reach {
                    record.past.pop_front();
                }
                record.last = Some((rect, 0));
                rect
            } else {
                let next = later.clone().zip(1..).find(|(later, _)| later.blob.is_some());
                let Some(((last, since), (next, until))) = record.last.as_mut().zip(next) else { continue };
                record.past.clear();
                *since += 1;
                *last = last.towards(&next.rect, 1.0 / (until as f32 + 1.0));
                *last
            };
            candidates.push((salience / frames, mass / frames, rect, sighting));
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let strongest = candidates.iter().map(|candidate| candidate.1).fold(0.0, f32::max);
        let mut objects = Vec::new();
        for (salience, mass, rect, sighting) in candidates {
            let record = self.records.entry(sighting.key).or_default();
            let bar = if record.shown { t!("RHYST", 0.5) } else { 1.0 };
            record.shown = objects.len() < self.most
                && salience > bar * t!("RSAL", 1.2)
                && mass >= bar * t!("RREL", 0.15) * strongest * record.doubt.unwrap_or(1.0);
            let rect = rect.intersection(&self.picture);
            if record.shown && rect.area() > 0.0 {
                let id = *record.id.get_or_insert_with(|| {
                    self.next_id += 1;
                    self.next_id - 1
                });
                objects.push(Object { id, rect, blob: sighting.blob.unwrap_or_default() });
            }
        }
        objects.sort_by_key(|object| object.id);
        Some((judged, objects))
    }
}
