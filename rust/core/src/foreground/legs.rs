//! The points' ways on one side of a frame, and whether each is more than noise or parallax.

use std::sync::Arc;

use crate::blobs::connected;
use crate::field::Field;
use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::statistics::quantile;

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
/// The mean around a point is taken on a grid of this pitch, in point spacings.
const NEIGHBOURHOOD: f32 = 4.0;
/// The variance of a single step, in square pixels: a constant, a multiple of the inverse corner strength, and a
/// multiple of the camera fit's variance.
const SCATTER: f32 = 0.05;
const SCATTER_PER_FAINTNESS: f32 = 1.0;
const SCATTER_PER_NOISE: f32 = 4.0;

/// Near scenery has at least this significance, outruns the background by at most so many times its speed,
/// and keeps to its direction with this cosine.
const NEAR_SIGNIFICANCE: f32 = 0.6;
const NEAR_SPEED: f32 = 3.0;
const NEAR_COSINE: f32 = 0.8;
/// It is joined up on cells of so many point spacings, and spans the picture or holds this share of its border.
const NEAR_CELL: f32 = 1.7;
const NEAR_BORDER: f32 = 0.08;

/// A point's way between a frame and the furthest frame on one side in which it was followed.
#[derive(Debug, Clone, Copy, Default)]
pub struct Leg {
    /// The frames between the two; 0 if it was not followed at all.
    pub steps: f32,
    /// Its mean step against the background.
    pub velocity: Vec2,
    /// The background's mean step there.
    pan: Vec2,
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
    let mut open: Vec<usize> = (0..list.len()).collect();
    for (distance, other) in others.enumerate().rev() {
        let steps = (distance + 1) as f32;
        let mut candidates = other.points.iter().peekable();
        open.retain(|&index| {
            let point = &step.points[index];
            while candidates.next_if(|candidate| candidate.id < point.id).is_some() {}
            let Some(same) = candidates.next_if(|candidate| candidate.id == point.id) else { return true };
            let [velocity, flow] =
                [same.drift - point.drift, same.position - point.position].map(|way| way * (direction / steps));
            list[index] = Leg { steps, velocity, pan: flow - velocity, significance: 0.0 };
            false
        });
    }
    let unrest = weigh(step, &mut list, period);
    excuse_parallax(step, &mut list);
    Legs { list, unrest }
}

/// Sets each leg's significance, and returns the typical speed in the background.
fn weigh(step: &Step, legs: &mut [Leg], period: f32) -> f32 {
    let seen = || step.points.iter().zip(legs.iter()).filter(|(_, leg)| leg.steps > 0.0);
    let calm = seen().step_by(5).filter(|(point, _)| point.calm > CALM);
    let unrest =
        quantile(&mut calm.map(|(_, leg)| leg.velocity.norm()).collect::<Vec<_>>(), UNREST_SHARE).unwrap_or_default();
    let mut around = Field::new(step.size, NEIGHBOURHOOD * spacing(step.size));
    seen().for_each(|(point, leg)| around.add(point.position, [leg.velocity.norm()], leg.steps));
    around.settle(1, 1.0);
    for (point, leg) in step.points.iter().zip(legs).filter(|(_, leg)| leg.steps > 0.0) {
        let systematic = SLOWEST * period
            + PER_UNREST * unrest
            + PER_PAN * leg.pan.norm()
            + PER_NEIGHBOURHOOD * around.at(point.position)[0];
        let scatter =
            SCATTER + SCATTER_PER_FAINTNESS / point.strength.max(0.1) + SCATTER_PER_NOISE * step.noise * step.noise;
        // Errors partly cancel along a trajectory, so they fall faster than those of independent steps.
        leg.significance =
            leg.velocity.norm() / (systematic * systematic + scatter / (leg.steps * leg.steps.sqrt())).sqrt();
    }
    unrest
}

/// Near scenery passes a travelling camera the way the background does, only faster, and it runs out of the
/// picture: a hedge, a trunk. Legs of that kind, joined to a long stretch of the border, have no significance.
fn excuse_parallax(step: &Step, legs: &mut [Leg]) {
    let outruns = |leg: &Leg| {
        let (speed, pan) = (leg.velocity.norm(), leg.pan.norm());
        leg.significance > NEAR_SIGNIFICANCE
            && speed < NEAR_SPEED * pan
            && leg.velocity.dot(&leg.pan) > NEAR_COSINE * speed * pan
    };
    let cells = (step.size / (NEAR_CELL * spacing(step.size))).map(|count| count.round().max(1.0));
    let mut near = Raster::filled(cells.x as usize, cells.y as usize, false);
    let place = |near: &Raster<bool>, at: Vec2| {
        near.nearest(at.component_mul(&cells).component_div(&step.size).add_scalar(-0.5))
    };
    for (point, _) in step.points.iter().zip(legs.iter()).filter(|(_, leg)| outruns(leg)) {
        let cell = place(&near, point.position);
        near[cell] = true;
    }
    let (width, height) = near.shape();
    for blob in connected(&near) {
        let on_border = blob.cells().filter(|&(x, y)| x == 0 || y == 0 || x == width - 1 || y == height - 1).count();
        let spans = blob.rect.size().x == cells.x || blob.rect.size().y == cells.y;
        blob.paint(&mut near, spans || on_border as f32 > NEAR_BORDER * 2.0 * cells.sum());
    }
    for (_, leg) in
        step.points.iter().zip(legs).filter(|(point, leg)| outruns(leg) && near[place(&near, point.position)])
    {
        leg.significance = 0.0;
    }
}
