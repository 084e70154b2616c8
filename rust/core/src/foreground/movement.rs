//! Which points move against the background, judged over their trajectories before and after a frame.

use std::collections::VecDeque;

use crate::field::Field;
use crate::geometry::Vec2;
use crate::statistics::{quantile, renewal};
use crate::t;
use crate::tracking::{Step, spacing};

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
    /// Its speed over the background's noise.
    pub significance: f32,
}

/// A frame's motion with a verdict on each of its points.
#[derive(Debug, Clone, Default)]
pub struct Judged {
    /// The motion.
    pub step: Step,
    /// One for each of `step.points`.
    pub verdicts: Vec<Verdict>,
    /// The speed, in pixels a frame, that background points seem to have.
    pub unrest: f32,
}

/// A point's way against the background on one side of a frame.
#[derive(Debug, Clone, Copy, Default)]
struct Leg {
    velocity: Vec2,
    steps: f32,
}

/// Holds the frames around the one that is judged.
#[derive(Debug, Clone)]
pub struct Movement {
    size: Vec2,
    /// Seconds from one frame to the next.
    period: f32,
    behind: usize,
    ahead: usize,
    window: VecDeque<Step>,
    /// The place in `window` of the next frame to judge.
    next: usize,
    /// The previous frame's points that had been moving, with how surely.
    memory: Vec<(u64, f32)>,
}

impl Movement {
    /// For pictures of `size` at `rate` frames a second. Without `look_ahead`, each frame is judged at once.
    pub fn new(size: Vec2, rate: f32, look_ahead: bool) -> Self {
        let reach = ((t!("REACHS", 0.25) * rate).round() as usize).clamp(2, 15);
        let ahead = if look_ahead { reach } else { 0 };
        Self { size, period: rate.recip(), behind: reach, ahead, window: VecDeque::new(), next: 0, memory: Vec::new() }
    }

    /// Takes the next frame's motion.
    pub fn push(&mut self, step: Step) {
        self.window.push_back(step);
    }

    /// Judges the oldest waiting frame, once enough later ones are there or the video has `ended`.
    pub fn pop(&mut self, ended: bool) -> Option<Judged> {
        if self.next + if ended { 0 } else { self.ahead } >= self.window.len() {
            return None;
        }
        let step = self.window[self.next].clone();
        let last = (self.next + self.ahead).min(self.window.len() - 1);
        let before = self.legs((0..self.next).rev());
        let after = self.legs(self.next + 1..=last);
        let (before_significance, unrest_before) = self.significance(&step, &before);
        let (after_significance, unrest_after) = self.significance(&step, &after);
        let mut verdicts = Vec::with_capacity(step.points.len());
        let fading = 1.0 - renewal(self.period, t!("PMEM", 0.5));
        let mut remembered = std::mem::take(&mut self.memory).into_iter().peekable();
        for (index, point) in step.points.iter().enumerate() {
            let (a, b) = (before[index], after[index]);
            let steps = a.steps + b.steps;
            let (za, zb) = (before_significance[index], after_significance[index]);
            let vote = |z: f32| (z * z - 1.0) / (z * z + 1.0);
            let (wa, wb) = (a.steps.sqrt(), b.steps.sqrt());
            let mut moving = (vote(za) * wa + vote(zb) * wb) / (wa + wb).max(1.0);
            let weight = steps / (steps + t!("WSTEP", 2.0)) * point.strength / (point.strength + t!("WSTR", 1.0));
            while remembered.next_if(|(id, _)| *id < point.id).is_some() {}
            let earlier = remembered.next_if(|(id, _)| *id == point.id).map_or(0.0, |(_, sure)| sure);
            let sure = earlier * fading + (1.0 - fading) * moving.max(0.0);
            if sure > 0.01 {
                self.memory.push((point.id, sure));
            }
            moving += (1.0 - moving) * (sure * t!("PMEMW", 1.2)).min(1.0);
            let velocity = (a.velocity * a.steps + b.velocity * b.steps) / steps.max(1.0);
            let significance = (za * wa + zb * wb) / (wa + wb).max(1.0);
            verdicts.push(Verdict { moving, weight, velocity, steps, significance });
        }
        if self.next == self.behind {
            self.window.pop_front();
        } else {
            self.next += 1;
        }
        Some(Judged { step, verdicts, unrest: unrest_before.max(unrest_after) })
    }

    /// Each point's way from the judged frame to the last of `frames` in which it was followed.
    fn legs(&self, frames: impl Iterator<Item = usize>) -> Vec<Leg> {
        let points = &self.window[self.next].points;
        let mut legs = vec![Leg::default(); points.len()];
        for frame in frames {
            let steps = frame as f32 - self.next as f32;
            let (others, mut other) = (&self.window[frame].points, 0);
            for (point, leg) in points.iter().zip(&mut legs) {
                while others.get(other).is_some_and(|other| other.id < point.id) {
                    other += 1;
                }
                if let Some(same) = others.get(other).filter(|other| other.id == point.id) {
                    *leg = Leg { velocity: (same.drift - point.drift) * steps.recip(), steps: steps.abs() };
                }
            }
        }
        legs
    }

    /// Each leg's speed over the speed that a background point could seem to have there; and the typical such speed.
    fn significance(&self, step: &Step, legs: &[Leg]) -> (Vec<f32>, f32) {
        let seen = || step.points.iter().zip(legs).filter(|(_, leg)| leg.steps > 0.0);
        let floor = t!("FLOOR", 3.0) * self.period;
        let pitch = t!("PITCH", 4.0) * spacing(self.size);
        let mut parallax = Field::new(self.size, pitch);
        let mut unrest = 0.0;
        let mut speeds = Vec::new();
        let stray = |parallax: &Field, position: Vec2, leg: &Leg| {
            let [x, y, _] = parallax.at(position);
            (leg.velocity - Vec2::new(x, y)).norm()
        };
        let rounds = t!("ROUNDS", 0.0) as usize;
        for round in 0..=rounds {
            speeds.clear();
            speeds.extend(seen().map(|(point, leg)| stray(&parallax, point.position, leg)));
            unrest =
                quantile(&mut speeds.iter().copied().step_by(5).collect::<Vec<_>>(), t!("UQ", 0.5)).unwrap_or_default();
            if round == rounds {
                break;
            }
            let tolerance = t!("PTOL", 4.0) * unrest + 0.01;
            parallax = Field::new(self.size, pitch);
            for ((point, leg), speed) in seen().zip(&speeds) {
                let inlier = 1.0 / (1.0 + (speed / tolerance).powi(2));
                parallax.add(point.position, [leg.velocity.x, leg.velocity.y, 0.0], inlier * inlier);
            }
            parallax.settle(1, t!("PPRIOR", 1.0));
        }
        let mut around = Field::new(self.size, t!("APITCH", 3.0) * spacing(self.size));
        for ((point, leg), &speed) in seen().zip(&speeds) {
            around.add(point.position, [speed, 0.0, 0.0], leg.steps);
        }
        around.settle(1, 1.0);
        let mut speeds = speeds.into_iter();
        let significance = step.points.iter().zip(legs).map(|(point, leg)| {
            if leg.steps == 0.0 {
                return 0.0;
            }
            let speed = speeds.next().unwrap_or_default();
            let pan = (step.camera.apply(point.position) - point.position).norm();
            let systematic =
                floor + t!("KU", 2.0) * unrest + t!("KPAN", 0.02) * pan + t!("KAR", 0.2) * around.at(point.position)[0];
            let random =
                (t!("KR0", 0.05) + t!("KR1", 1.0) / point.strength.max(0.1) + t!("KR2", 4.0) * step.noise * step.noise)
                    / leg.steps.powf(t!("KRP", 1.5));
            speed / (systematic * systematic + random).sqrt()
        });
        (significance.collect(), unrest)
    }
}
