//! Segments: compositions that share a similarity motion (Ommer et al., Algorithm 1).

use super::compositions::Composition;
use crate::geometry::Vec2;
use crate::motion::{CONSTANT, Motion, SIMILARITY, Sample};
use crate::statistics::quantile;

/// The most segments that a frame can have.
pub const MOST_SEGMENTS: usize = 16;
/// The most that are chosen automatically.
const MOST_CHOSEN: usize = 8;
const MOST_ROUNDS: usize = 8;
/// The least tolerance, in pixels a frame: flows that differ by less move alike.
const LEAST_TOLERANCE: f32 = 0.3;
/// The tolerance in median residuals, where the flow is noisier than that.
const NOISE_TOLERANCE: f32 = 3.0;
/// A segment is started if it explains this many compositions that no other does, and ends under half as many.
const PRICE: f32 = 2.5;
/// Places at which a new segment is tried in one frame.
const TRIALS: usize = 8;
/// A segment with fewer compositions is only shifted, not turned or scaled.
const FEWEST_TO_TURN: usize = 6;

/// A group of compositions that move alike.
#[derive(Debug, Clone, Copy, Default)]
pub struct Segment {
    /// The same from frame to frame.
    pub id: u32,
    /// T of (6).
    pub motion: Motion,
    /// (9), in this frame.
    pub center: Vec2,
    /// The standard deviations of (10).
    pub spread: Vec2,
    /// Its compositions.
    pub count: usize,
}

/// The segments of a shot. Each frame's fit starts from the previous frame's.
#[derive(Debug, Clone, Default)]
pub struct Segmentation {
    /// The segments.
    pub list: Vec<Segment>,
    /// K, if the caller has fixed it.
    fixed: Option<usize>,
    tolerance: f32,
    /// For each composition, the residuals under its own segment and under the next best.
    misses: Vec<(f32, f32)>,
    samples: Vec<Sample>,
    scratch: Vec<f32>,
    next_id: u32,
}

impl Segmentation {
    /// No segments yet. Their number is `fixed`, or else chosen in each frame.
    pub fn new(fixed: Option<usize>) -> Self {
        Self { fixed, tolerance: LEAST_TOLERANCE, ..Self::default() }
    }

    /// Assigns the compositions to segments and fits their motions, which first take the camera's `jolt`.
    pub fn update(&mut self, compositions: &mut [Composition], jolt: Vec2) {
        if compositions.is_empty() {
            return self.list.clear();
        }
        self.list.iter_mut().for_each(|segment| segment.motion = segment.motion.shifted(jolt));
        let fresh = self.list.is_empty();
        self.converge(compositions);
        if self.drop_idle(compositions) {
            self.assign(compositions);
        }
        while self.list.len() < self.fixed.unwrap_or(MOST_CHOSEN) && self.add(compositions) {
            self.converge(compositions);
            if !fresh && self.fixed.is_none() {
                break;
            }
        }
    }

    /// The id of the segment that fits a step best, and the two smallest residuals.
    pub fn best(&self, from: Vec2, to: Vec2) -> (u32, (f32, f32)) {
        self.list.iter().fold((0, (f32::MAX, f32::MAX)), |(id, (best, second)), segment| {
            let residual = segment.motion.residual(from, to);
            if residual < best { (segment.id, (residual, best)) } else { (id, (best, second.min(residual))) }
        })
    }

    /// Algorithm 1, which minimises (8).
    fn converge(&mut self, compositions: &mut [Composition]) {
        self.assign(compositions);
        for _ in 0..MOST_ROUNDS {
            for segment in &mut self.list {
                self.samples.clear();
                self.samples.extend(compositions.iter().filter(|c| c.segment == segment.id).map(sample));
                segment.motion = match self.samples.len() {
                    ..FEWEST_TO_TURN => segment.motion.fitted::<CONSTANT>(&self.samples, 2.0 * self.tolerance),
                    _ => segment.motion.fitted::<SIMILARITY>(&self.samples, 2.0 * self.tolerance),
                };
            }
            // A few compositions on a boundary change sides for many rounds, and change nothing else.
            if self.assign(compositions) * 25 <= compositions.len() {
                break;
            }
        }
        if !self.list.is_empty() {
            self.scratch.clear();
            self.scratch.extend(self.misses.iter().map(|miss| miss.0));
            let noise = quantile(&mut self.scratch, 0.5).unwrap_or_default().sqrt();
            self.tolerance = (NOISE_TOLERANCE * noise).max(LEAST_TOLERANCE);
        }
    }

    /// The E-step. Returns how many compositions changed segment.
    fn assign(&mut self, compositions: &mut [Composition]) -> usize {
        self.misses.clear();
        let mut changed = 0;
        for composition in compositions {
            let (segment, misses) = self.best(composition.position, composition.position + composition.flow);
            changed += usize::from(segment != composition.segment);
            composition.segment = segment;
            self.misses.push(misses);
        }
        changed
    }

    /// How badly a residual is explained, from 0 to 1.
    fn unexplained(&self, residual: f32) -> f32 {
        (residual / (self.tolerance * self.tolerance)).min(1.0)
    }

    /// Removes the segment that would be missed least, if it is not worth its price.
    fn drop_idle(&mut self, compositions: &[Composition]) -> bool {
        let worth = |segment: &Segment| -> f32 {
            let own = compositions.iter().zip(&self.misses).filter(|(c, _)| c.segment == segment.id);
            own.map(|(_, &(best, second))| self.unexplained(second) - self.unexplained(best)).sum()
        };
        let idlest = self.list.iter().map(worth).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let idle = idlest.filter(|&(_, worth)| worth < PRICE / 2.0 && self.list.len() > 1);
        idle.map(|(index, _)| self.list.remove(index)).is_some()
    }

    /// Starts a segment with the flow of whichever badly fitted composition speaks for most others.
    fn add(&mut self, compositions: &[Composition]) -> bool {
        let needed = self.list.is_empty() || self.fixed.is_some();
        let all = || compositions.iter().zip(&self.misses);
        let worst = self.misses.iter().map(|miss| miss.0).fold(0.0, f32::max);
        let bad = (self.tolerance * self.tolerance).min(if needed { worst } else { f32::MAX });
        let strays = || all().filter(|(_, miss)| miss.0 >= bad).map(|(composition, _)| composition.flow);
        let gain = |flow: Vec2| -> f32 {
            all()
                .map(|(c, miss)| (self.unexplained(miss.0) - self.unexplained((c.flow - flow).norm_squared())).max(0.0))
                .sum()
        };
        let trials = strays().step_by(strays().count() / TRIALS + 1).map(|flow| (gain(flow), flow));
        let Some((_, flow)) = trials.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| needed || best.0 >= PRICE) else {
            return false;
        };
        self.next_id += 1;
        self.list.push(Segment { id: self.next_id, motion: Motion::default().shifted(flow), ..Segment::default() });
        true
    }

    /// Sets the centres (9) and spreads (10), once the compositions have moved into the frame.
    pub fn describe(&mut self, compositions: &[Composition]) {
        for segment in &mut self.list {
            let own = || compositions.iter().filter(|c| c.segment == segment.id).map(|c| c.position);
            segment.count = own().count();
            if segment.count > 0 {
                segment.center = own().sum::<Vec2>() / segment.count as f32;
                let squares: Vec2 = own().map(|position| (position - segment.center).map(|d| d * d)).sum();
                segment.spread = (squares / segment.count as f32).map(f32::sqrt);
            }
        }
    }
}

fn sample(composition: &Composition) -> Sample {
    Sample { from: composition.position, to: composition.position + composition.flow, weight: 1.0 }
}
