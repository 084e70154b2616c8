//! The points' ways on one side of a frame, and how far each stands out from the background's noise.

use std::sync::Arc;

use super::parallax;
use crate::field::Field;
use crate::geometry::Vec2;
use crate::statistics::quantile;
use crate::tracking::points::Point;
use crate::tracking::{Step, spacing};

/// The speed that a background point may seem to have for long: so many pixels a second, plus multiples of the
/// typical speed, of the camera's speed, and of the mean speed around the point.
const SLOWEST: f32 = 2.0;
const PER_UNREST: f32 = 2.0;
const PER_PAN: f32 = 0.02;
const PER_NEIGHBOURHOOD: f32 = 0.2;
/// The typical speed is the one that this share of the calm points stays under.
const UNREST_SHARE: f32 = 0.55;
const CALM: f32 = 0.15;
/// It is measured on one point in this many.
const SAMPLING: usize = 5;
/// The mean around a point is taken on a grid of this pitch, in point spacings.
const NEIGHBOURHOOD: f32 = 4.0;
/// The variance of a single step, in square pixels: a constant, and a multiple of the inverse corner strength.
const SCATTER: f32 = 0.05;
const SCATTER_PER_FAINTNESS: f32 = 1.0;
/// No corner counts as weaker than this.
const FAINTEST: f32 = 0.1;

/// A point's way between a frame and the furthest frame on one side in which it was followed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Leg {
    /// The frames between the two; 0 if it was not followed at all.
    pub steps: f32,
    /// Its mean step against the background.
    pub velocity: Vec2,
    /// The length of that step.
    pub speed: f32,
    /// The background's mean step there.
    pub pan: Vec2,
    /// Its speed over the speed that a background point could seem to have.
    pub significance: f32,
}

/// A leg for each point of a frame.
#[derive(Debug, Clone)]
pub struct Legs {
    /// The legs.
    pub list: Vec<Leg>,
    /// The typical speed of those in the background.
    pub unrest: f32,
}

/// The legs of `step`'s points through `others`, which go away from it in the `direction` of time, 1 or -1.
pub fn legs<'a>(
    step: &Step,
    others: impl DoubleEndedIterator<Item = &'a Arc<Step>> + ExactSizeIterator,
    direction: f32,
    period: f32,
) -> Legs {
    let mut list = vec![Leg::default(); step.points.len()];
    let mut unmatched: Vec<usize> = (0..list.len()).collect();
    // From the furthest frame inwards, so that a point's first match is its longest leg.
    for (distance, other) in others.enumerate().rev() {
        let steps = (distance + 1) as f32;
        let mut candidates = other.points.as_slice();
        unmatched.retain(|&index| {
            let point = &step.points[index];
            let Some(same) = seek(&mut candidates, point.id) else { return true };
            let velocity = (same.drift - point.drift) * (direction / steps);
            let flow = (same.position - point.position) * (direction / steps);
            list[index] = Leg { steps, velocity, speed: velocity.norm(), pan: flow - velocity, significance: 0.0 };
            false
        });
    }
    let unrest = weigh(step, &mut list, period);
    parallax::excuse(step, &mut list);
    Legs { list, unrest }
}

/// The point with this `id` among `points`, which are in order of id. Drops it and all before it from them.
#[inline]
fn seek<'a>(points: &mut &'a [Point], id: u64) -> Option<&'a Point> {
    *points = &points[points.iter().take_while(|point| point.id < id).count()..];
    if points.first()?.id == id { points.split_off_first() } else { None }
}

/// Sets each leg's significance, and returns the typical speed in the background.
fn weigh(step: &Step, legs: &mut [Leg], period: f32) -> f32 {
    let seen = || step.points.iter().zip(legs.iter()).filter(|(_, leg)| leg.steps > 0.0);
    let calm = seen().step_by(SAMPLING).filter(|(point, _)| point.calm > CALM);
    let mut speeds: Vec<_> = calm.map(|(_, leg)| leg.speed).collect();
    let unrest = quantile(&mut speeds, UNREST_SHARE).unwrap_or_default();
    let mut around = Field::new(step.size, NEIGHBOURHOOD * spacing(step.size));
    seen().for_each(|(point, leg)| around.add(point.position, [leg.speed], leg.steps));
    around.settle(1, 1.0);
    for (point, leg) in step.points.iter().zip(legs).filter(|(_, leg)| leg.steps > 0.0) {
        let systematic = SLOWEST * period
            + PER_UNREST * unrest
            + PER_PAN * leg.pan.norm()
            + PER_NEIGHBOURHOOD * around.at(point.position)[0];
        let scatter = SCATTER + SCATTER_PER_FAINTNESS / point.strength.max(FAINTEST);
        // Errors partly cancel along a trajectory, so they fall faster than those of independent steps.
        leg.significance = leg.speed / (systematic * systematic + scatter / (leg.steps * leg.steps.sqrt())).sqrt();
    }
    unrest
}
