//! The motion cost: does a pixel look the same after moving with the object, or with the background?

use super::sketch::{Reel, Sketch};
use super::window::Window;
use crate::field::Field;
use crate::foreground::movement::{Judged, Verdict};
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

/// How the pixels around one object move into the frames nearby.
pub struct Layers<'a> {
    reel: Reel<'a>,
    window: Window,
    /// The moving points inside the object's outline.
    points: Vec<(&'a Point, &'a Verdict)>,
    /// The motion of the segment that holds most of them.
    segment: Option<Motion>,
    to_previous: Option<Rivals<'a>>,
}

/// The two layers that a pixel may follow into a frame of that `brightness`.
struct Rivals<'a> {
    object: Layer,
    background: Layer,
    brightness: &'a Raster<f32>,
}

impl<'a> Layers<'a> {
    /// The layers around `sketch`, in the reel's frame.
    pub fn new(reel: Reel<'a>, sketch: &Sketch) -> Self {
        let Judged { step, verdicts, .. } = &reel.frame().found.judged;
        let moving = step.points.iter().zip(verdicts).filter(|(_, verdict)| verdict.moving > 0.0);
        let points: Vec<_> = moving.filter(|(point, _)| sketch.contains(point.position)).collect();
        let held = |segment: &&Segment| points.iter().filter(|(point, _)| point.segment == segment.id).count();
        let segment = step.segments.iter().max_by_key(held).filter(|main| held(main) > 0).map(|main| main.motion);
        let mut layers = Self { reel, window: sketch.window, points, segment, to_previous: None };
        layers.to_previous = layers.rivals(-1);
        layers
    }

    /// From -1, where the background's layer matches and the object's does not, to 1 for the reverse.
    ///
    /// Each layer takes the better of an earlier and a later frame, since a pixel may be hidden in one of them.
    pub fn vote(&self, threads: usize) -> Raster<f32> {
        let (here, span) = (self.window.crop(&self.reel.frame().brightness), self.span());
        let compare = |rivals: &Rivals| {
            [&rivals.object, &rivals.background].map(|layer| layer.mismatch(&here, rivals.brightness))
        };
        let mismatches = threads::map(threads, &mut [-span, span], |&mut offset| match offset {
            -1 => self.to_previous.as_ref().map(compare),
            _ => self.rivals(offset).as_ref().map(compare),
        });
        let best = mismatches.into_iter().flatten().reduce(|mut best, other| {
            best.iter_mut().zip(&other).for_each(|(best, other)| best.combine(other, least));
            best
        });
        let Some([mut object, background]) = best else { return self.window.filled(0.0) };
        object.combine(&background, |object, background| {
            let object = least(object, WORST_OWN);
            if background < 0.99 * UNSEEN { (background - object) / (background + object + NOISE) } else { 0.0 }
        });
        object
    }

    /// A `mask` over the previous frame's `window`, moved into this frame along with the object.
    pub fn carry(&self, mask: &Raster<f32>, window: Window) -> Option<Raster<f32>> {
        Some(self.to_previous.as_ref()?.object.fetch(mask, window.origin(), -1.0))
    }

    /// How many frames away the pictures to compare with lie: the slower the object, the more.
    fn span(&self) -> isize {
        let mut speeds: Vec<_> = self.points.iter().map(|(_, verdict)| verdict.velocity.norm()).collect();
        let speed = quantile(&mut speeds, 0.5).unwrap_or(1.0);
        ((TELLING_SHIFT / speed).round() as isize).clamp(1, LONGEST_SPAN as isize)
    }

    /// The layers into the frame `offset` away, if that is of the same shot.
    ///
    /// The background's is the camera. The object's starts as its segment's motion, and is fitted to its points.
    fn rivals(&self, offset: isize) -> Option<Rivals<'a>> {
        let Reel { frames, now } = self.reel;
        let there = now.checked_add_signed(offset)?;
        let other = frames.get(there)?;
        let (mut camera, mut own) = (Motion::default(), Motion::default());
        for between in &frames[now.min(there) + 1..=now.max(there)] {
            let step = &between.found.judged.step;
            if step.starts_shot {
                return None;
            }
            (camera, own) = (step.camera.after(&camera), self.segment.unwrap_or(step.camera).after(&own));
        }
        let [camera, own] = [camera, own].map(|motion| if offset < 0 { motion.inverse() } else { motion });
        let step = &other.found.judged.step;
        let sample = |&(point, verdict): &(&Point, &Verdict)| {
            let same = step.points.binary_search_by_key(&point.id, |other| other.id).ok()?;
            let weight = verdict.weight * verdict.moving;
            Some(Sample { from: point.position, to: step.points[same].position, weight })
        };
        let samples: Vec<_> = self.points.iter().filter_map(sample).collect();
        Some(Rivals {
            object: Layer::fitted(self.window, own, &samples, spacing(step.size)),
            background: Layer { window: self.window, motion: camera, bend: None },
            brightness: &other.brightness,
        })
    }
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
