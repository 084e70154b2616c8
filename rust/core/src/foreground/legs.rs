//! The points' ways on one side of a frame, and whether each is more than noise or parallax.

use crate::field::Field;
use crate::geometry::Vec2;
use crate::objects::blobs::connected;
use crate::raster::Raster;
use crate::statistics::quantile;
use crate::t;
use crate::tracking::{Step, spacing};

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
    /// Their median speed.
    pub unrest: f32,
}

/// The legs of `step`'s points through `others`, which go away from it in the `direction` of time, 1 or -1.
pub fn legs<'a>(
    step: &Step,
    others: impl DoubleEndedIterator<Item = &'a Step> + ExactSizeIterator,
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

/// Sets each leg's significance, and returns their median speed.
fn weigh(step: &Step, legs: &mut [Leg], period: f32) -> f32 {
    let seen = || step.points.iter().zip(legs.iter()).filter(|(_, leg)| leg.steps > 0.0);
    let unrest = quantile(&mut seen().step_by(5).map(|(_, leg)| leg.velocity.norm()).collect::<Vec<_>>(), 0.5)
        .unwrap_or_default();
    let mut around = Field::new(step.size, t!("APITCH", 3.0) * spacing(step.size));
    seen().for_each(|(point, leg)| around.add(point.position, [leg.velocity.norm(), 0.0, 0.0], leg.steps));
    around.settle(1, 1.0);
    for (point, leg) in step.points.iter().zip(legs).filter(|(_, leg)| leg.steps > 0.0) {
        let systematic = t!("FLOOR", 3.0) * period
            + t!("KU", 2.0) * unrest
            + t!("KPAN", 0.02) * leg.pan.norm()
            + t!("KAR", 0.2) * around.at(point.position)[0];
        let scatter =
            t!("KR0", 0.05) + t!("KR1", 1.0) / point.strength.max(0.1) + t!("KR2", 4.0) * step.noise * step.noise;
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
        leg.significance > t!("PSIG", 0.6)
            && speed < t!("PRATIO", 3.0) * pan
            && leg.velocity.dot(&leg.pan) > t!("PCOS", 0.8) * speed * pan
    };
    let cells = (step.size / (t!("PCELL", 1.7) * spacing(step.size))).map(|count| count.round().max(1.0));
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
        blob.paint(&mut near, spans || on_border as f32 > t!("PBORDER", 0.08) * 2.0 * cells.sum());
    }
    for (_, leg) in
        step.points.iter().zip(legs).filter(|(point, leg)| outruns(leg) && near[place(&near, point.position)])
    {
        leg.significance = 0.0;
    }
}
