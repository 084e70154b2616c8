//! Which points move against the background, judged over their trajectories before and after a frame.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::izip;

use super::legs::{Leg, legs};
use crate::geometry::Vec2;
use crate::statistics::renewal;
use crate::tracking::Step;
use crate::tracking::points::Point;

/// Seconds before and after a frame over which its points are judged, within a least and a most number of frames.
const REACH: f32 = 0.25;
const REACH_FRAMES: (usize, usize) = (2, 15);
/// A verdict counts half if it rests on so many steps, or on a corner of this strength.
const TELLING_STEPS: f32 = 2.0;
const TELLING_STRENGTH: f32 = 3.0;
/// Seconds over which a point remembers having moved.
const MEMORY: f32 = 0.5;
/// Once it is less sure of that than this, it has forgotten.
const FORGOTTEN: f32 = 0.01;

/// What a point's trajectory says of it in one frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct Verdict {
    /// From -1, surely background, to 1, surely moving.
    pub moving: f32,
    /// How much the verdict counts, from 0 to 1.
    pub weight: f32,
    /// Its mean step against the background, in pixels a frame.
    pub velocity: Vec2,
    /// The steps that were seen.
    pub steps: f32,
    /// Its speed over the speed that a background point could seem to have.
    pub significance: f32,
}

impl Verdict {
    /// The two sides vote apart, so that a background point which an object is about to drag away stays undecided.
    fn of(point: &Point, before: &Leg, after: &Leg) -> Self {
        let vote = |leg: &Leg| 1.0 - 2.0 / (leg.significance * leg.significance + 1.0);
        let (say_before, say_after) = (before.steps.sqrt(), after.steps.sqrt());
        let mean =
            |before: f32, after: f32| (before * say_before + after * say_after) / (say_before + say_after).max(1.0);
        let steps = before.steps + after.steps;
        Self {
            moving: mean(vote(before), vote(after)),
            weight: steps / (steps + TELLING_STEPS) * point.strength / (point.strength + TELLING_STRENGTH),
            velocity: (before.velocity * before.steps + after.velocity * after.steps) / steps.max(1.0),
            steps,
            significance: mean(before.significance, after.significance),
        }
    }
}

/// A frame's motion with a verdict on each of its points.
#[derive(Debug, Clone)]
pub struct Judged {
    /// The motion.
    pub step: Arc<Step>,
    /// One for each of `step.points`.
    pub verdicts: Vec<Verdict>,
    /// The speed, in pixels a frame, that background points seem to have.
    pub unrest: f32,
}

/// Holds the frames around the one that is judged.
#[derive(Debug, Clone)]
pub struct Movement {
    /// Seconds from one frame to the next.
    period: f32,
    behind: usize,
    ahead: usize,
    window: VecDeque<Arc<Step>>,
    /// The place in `window` of the next frame to judge.
    next: usize,
    /// The previous frame's points that had been moving, with how surely, in order of id.
    memory: Vec<(u64, f32)>,
}

impl Movement {
    /// For `rate` frames a second. Without `look_ahead`, each frame is judged at once.
    pub fn new(rate: f32, look_ahead: bool) -> Self {
        let behind = ((REACH * rate).round() as usize).clamp(REACH_FRAMES.0, REACH_FRAMES.1);
        let ahead = if look_ahead { behind } else { 0 };
        Self { period: rate.recip(), behind, ahead, window: VecDeque::new(), next: 0, memory: Vec::new() }
    }

    /// Takes the next frame's motion.
    pub fn push(&mut self, step: Arc<Step>) {
        self.window.push_back(step);
    }

    /// Judges the oldest waiting frame, once enough later ones are there or the video has `ended`.
    pub fn pop(&mut self, ended: bool) -> Option<Judged> {
        let awaited = if ended { 0 } else { self.ahead };
        if self.next + awaited >= self.window.len() {
            return None;
        }
        let step = self.window[self.next].clone();
        let before = legs(&step, self.window.range(..self.next).rev(), -1.0, self.period);
        let after = legs(&step, self.window.range(self.next + 1..).take(self.ahead), 1.0, self.period);
        let points = izip!(&step.points, &before.list, &after.list);
        let mut verdicts: Vec<_> = points.map(|(point, before, after)| Verdict::of(point, before, after)).collect();
        self.remember(&step, &mut verdicts);
        if self.next == self.behind {
            self.window.pop_front();
        } else {
            self.next += 1;
        }
        Some(Judged { step, verdicts, unrest: before.unrest.max(after.unrest) })
    }

    /// A point that has been moving stays foreground for a while: a foot on the ground, an animal that halts.
    fn remember(&mut self, step: &Step, verdicts: &mut [Verdict]) {
        let share = renewal(self.period, MEMORY);
        let mut remembered = std::mem::take(&mut self.memory).into_iter().peekable();
        for (point, verdict) in step.points.iter().zip(verdicts) {
            while remembered.next_if(|(id, _)| *id < point.id).is_some() {}
            let earlier = remembered.next_if(|(id, _)| *id == point.id).map_or(0.0, |(_, sure)| sure);
            let sure = earlier + (verdict.moving.max(0.0) - earlier) * share;
            if sure > FORGOTTEN {
                self.memory.push((point.id, sure));
            }
            verdict.moving += (1.0 - verdict.moving) * sure;
        }
    }
}
