//! Near scenery passes a travelling camera the way the background does, only faster, and it runs out of the picture:
//! a hedge, a trunk.

use super::legs::Leg;
use crate::blobs::{Blob, connected};
use crate::raster::Raster;
use crate::tracking::{Step, spacing};

/// Near scenery has at least this significance, outruns the background by at most so many times its speed,
/// and keeps to its direction with this cosine.
const SIGNIFICANCE: f32 = 0.6;
const SPEED: f32 = 3.0;
const COSINE: f32 = 0.8;
/// It is joined up on cells of so many point spacings, and spans the picture or holds this share of its border.
const CELL: f32 = 1.7;
const BORDER_SHARE: f32 = 0.08;

/// Takes the significance from those `legs` of `step`'s points that are of near scenery.
pub fn excuse(step: &Step, legs: &mut [Leg]) {
    let cells = (step.size / (CELL * spacing(step.size))).map(|count| count.round().max(1.0));
    let mut near = Raster::filled(cells.x as usize, cells.y as usize, false);
    let mut suspects = Vec::new();
    for (point, leg) in step.points.iter().zip(legs).filter(|(_, leg)| outruns(leg)) {
        let cell = near.containing(point.position.component_mul(&cells).component_div(&step.size));
        near[cell] = true;
        suspects.push((cell, leg));
    }
    for blob in connected(&near) {
        let scenery = runs_out(&blob, near.shape());
        blob.paint(&mut near, scenery);
    }
    suspects.into_iter().filter(|(cell, _)| near[*cell]).for_each(|(_, leg)| leg.significance = 0.0);
}

fn outruns(leg: &Leg) -> bool {
    leg.significance > SIGNIFICANCE
        && leg.speed < SPEED * leg.pan.norm()
        && leg.velocity.dot(&leg.pan) > COSINE * leg.speed * leg.pan.norm()
}

fn runs_out(blob: &Blob, (width, height): (usize, usize)) -> bool {
    let on_border = blob.cells().filter(|&(x, y)| x == 0 || y == 0 || x == width - 1 || y == height - 1).count();
    let spans = blob.rect.size().x == width as f32 || blob.rect.size().y == height as f32;
    spans || on_border as f32 > BORDER_SHARE * (2 * (width + height)) as f32
}
