//! The motion cost: does a pixel look the same after moving with the object, or with the background?

use super::sketch::{Reel, Sketch};
use super::window::Window;
use crate::field::Field;
use crate::foreground::movement::Verdict;
use crate::geometry::Vec2;
use crate::motion::{AFFINE, CONSTANT, Motion, Sample};
use crate::raster::Raster;
use crate::statistics::{least, median_vector, quantile};
use crate::threads;
use crate::tracking::points::Point;
use crate::tracking::segmentation::Segment;
use crate::tracking::spacing;
use crate::warp::Warp;

/// The most frames between two pictures that are compared.
pub const LONGEST_SPAN: usize = 4;
/// The frames are so far apart that the object has moved about so many pixels against the background.
const TELLING_SHIFT: f32 = 3.0;
/// A mismatch of the object's layer counts up to so many grey levels, since limbs follow no layer.
const WORST_OWN: f32 = 12.0;
/// Mismatches that sum to so many grey levels are half noise.
const NOISE: f32 = 4.0;
/// The pixels by which a point may miss the object's parametric motion, and its bent one, and still count.
const RIGID_TOLERANCE: f32 = 3.0;
const BENT_TOLERANCE: f32 = 10.0;
/// The weight of not bending, against a point's.
const STIFFNESS: f32 = 0.02;
/// With fewer points, a layer's motion is constant.
const FEWEST_FOR_AFFINE: usize = 8;
/// The mismatch, in grey levels, of a pixel that leaves the picture. No other is counted higher.
const UNSEEN: f32 = 60.0;

/// From -1, where the background's layer matches and the object's does not, to 1 for the reverse.
///
/// Each layer takes the better of an earlier and a later frame, since a pixel may be hidden in one of them.
/// The slower the object, the further away those frames are.
pub fn vote(reel: Reel, sketch: &Sketch, threads: usize) -> Raster<f32> {
    let speed =
        quantile(&mut moving(reel, sketch).map(|(_, verdict)| verdict.velocity.norm()).collect::<Vec<_>>(), 0.5)
            .unwrap_or(1.0);
    let span = ((TELLING_SHIFT / speed).round() as isize).clamp(1, LONGEST_SPAN as isize);
    let here = sketch.window.crop(&reel.frame().brightness);
    let mismatches = threads::map(threads, &mut [-span, span], |&mut offset| {
        let (layers, other) =
            (layers(reel, sketch, offset)?, &reel.frames[reel.now.wrapping_add_signed(offset)].brightness);
        Some(layers.map(|layer| layer.mismatch(&here, other)))
    });
    let best = mismatches.into_iter().flatten().reduce(|mut best, other| {
        best.iter_mut().zip(&other).for_each(|(best, other)| best.combine(other, least));
        best
    });
    let Some([mut object, background]) = best else { return sketch.window.filled(0.0) };

    object.combine(&background, |object, background| {
        let object = least(object, WORST_OWN);
        if background < 0.99 * UNSEEN { (background - object) / (background + object + NOISE) } else { 0.0 }
    });
    object
}

/// A `mask` over the previous frame's `window`, moved into this frame along with the object.
pub fn carry(reel: Reel, sketch: &Sketch, mask: &Raster<f32>, window: Window) -> Option<Raster<f32>> {
    let [object, _] = layers(reel, sketch, -1)?;
    Some(object.fetch(mask, window.origin(), -1.0))
}

/// The moving points inside a sketch's outline.
fn moving<'a>(reel: Reel<'a>, sketch: &'a Sketch) -> impl Iterator<Item = (&'a Point, &'a Verdict)> {
    let judged = &reel.frame().found.judged;
    judged.step.points.iter().zip(&judged.verdicts).filter(|(point, verdict)| {
        let at = point.position - sketch.window.origin();
        verdict.moving > 0.0 && sketch.depth.bounds().contains(at) && sketch.depth[sketch.depth.nearest(at)] > 0.0
    })
}

/// The object's layer and the background's into the frame `offset` away, if that is of the same shot.
///
/// The background's is the camera. The object's starts as the motion of the segment that holds most of it.
fn layers(reel: Reel, sketch: &Sketch, offset: isize) -> Option<[Layer; 2]> {
    let there = reel.now.checked_add_signed(offset)?;
    let (step, others) = (&reel.frame().found.judged.step, &reel.frames.get(there)?.found.judged.step.points);
    let points: Vec<_> = moving(reel, sketch).collect();
    let held = |segment: &&Segment| points.iter().filter(|(point, _)| point.segment == segment.id).count();
    let main = step.segments.iter().max_by_key(held).filter(|segment| held(segment) > 0);
    let (mut camera, mut own) = (Motion::default(), Motion::default());
    for between in &reel.frames[reel.now.min(there) + 1..=reel.now.max(there)] {
        let step = Some(&between.found.judged.step).filter(|step| !step.starts_shot)?;
        (camera, own) = (step.camera.after(&camera), main.map_or(step.camera, |main| main.motion).after(&own));
    }
    let [camera, own] = [camera, own].map(|motion| if offset < 0 { motion.inverse() } else { motion });
    let sample = |&(point, verdict): &(&Point, &Verdict)| {
        let same = others.binary_search_by_key(&point.id, |other| other.id).ok()?;
        Some(Sample { from: point.position, to: others[same].position, weight: verdict.weight * verdict.moving })
    };
    let samples: Vec<_> = points.iter().filter_map(sample).collect();
    let background = Layer { window: sketch.window, motion: camera, bend: None };
    Some([Layer::fitted(sketch.window, own, &samples, spacing(step.size)), background])
}

/// Where the pixels of a window would go in another frame if they belonged to one thing.
struct Layer {
    window: Window,
    motion: Motion,
    /// What is added to x and to y.
    bend: Option<[Raster<f32>; 2]>,
}

impl Layer {
    /// An affine motion, or a constant one for few `samples`, and bent every `pitch` pixels by what they do beyond it.
    fn fitted(window: Window, start: Motion, samples: &[Sample], pitch: f32) -> Self {
        let mut misses: Vec<_> = samples.iter().map(|sample| sample.to - start.apply(sample.from)).collect();
        let start = start.shifted(median_vector(&mut misses).unwrap_or_default());
        let motion = match samples.len() {
            ..FEWEST_FOR_AFFINE => start.fitted::<CONSTANT>(samples, RIGID_TOLERANCE),
            _ => start.fitted::<AFFINE>(samples, RIGID_TOLERANCE),
        };
        let mut field = Field::new(window.size(), pitch);
        for sample in samples {
            let miss = sample.to - motion.apply(sample.from);
            let inlier = 1.0 / (1.0 + miss.norm_squared() / BENT_TOLERANCE.powi(2));
            field.add(sample.from - window.origin(), miss.into(), sample.weight * inlier * inlier);
        }
        field.settle(1, STIFFNESS);
        Self { window, motion, bend: Some(field.rendered((window.width, window.height), 1.0)) }
    }

    /// What `other`, whose first pixel lies at `origin` in its picture, has where each pixel goes.
    fn fetch(&self, other: &Raster<f32>, origin: Vec2, outside: f32) -> Raster<f32> {
        let map = self.motion.after(&Motion::default().shifted(self.window.origin())).shifted(-origin);
        let mut fetched = self.window.filled(0.0);
        Warp { map, bend: self.bend.as_ref(), outside: Some(outside) }.fill([&mut fetched], other, |value| [value]);
        fetched
    }

    /// By how much each pixel of `here` and its neighbours differ from where they go in `other`.
    fn mismatch(&self, here: &Raster<f32>, other: &Raster<f32>) -> Raster<f32> {
        let mut difference = self.fetch(other, Vec2::zeros(), f32::MAX);
        difference.combine(here, |there, here| least((there - here).abs(), UNSEEN));
        difference.blur();
        difference
    }
}
