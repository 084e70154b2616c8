//! The motion cost: does a pixel look the same after moving with the object, or with the background?

use super::energy::Reel;
use super::sketch::Sketch;
use super::window::Window;
use crate::field::Field;
use crate::foreground::movement::Verdict;
use crate::geometry::{Rect, Vec2};
use crate::motion::{AFFINE, CONSTANT, Motion, Sample};
use crate::raster::Raster;
use crate::statistics::{median_vector, quantile};
use crate::tracking::points::Point;
use crate::tracking::spacing;
use crate::{t, threads};

/// The most frames between two pictures that are compared.
pub const LONGEST_SPAN: usize = 4;
/// With fewer points, a layer's motion is constant.
const FEWEST_FOR_AFFINE: usize = 8;
/// The mismatch, in grey levels, of a pixel that leaves the picture. No other is counted higher.
const UNSEEN: f32 = 60.0;

/// From -1, where the background's layer matches and the object's does not, to 1 for the reverse.
///
/// Each layer takes the better of an earlier and a later frame, since a pixel may be hidden in one of them.
/// The slower the object, the further away those frames are.
pub fn vote(reel: Reel, sketch: &Sketch, threads: usize) -> Raster<f32> {
    let own = sided(reel, sketch).filter(|(_, verdict, inside)| *inside && verdict.moving > 0.0);
    let speed =
        quantile(&mut own.map(|(_, verdict, _)| verdict.velocity.norm()).collect::<Vec<_>>(), 0.5).unwrap_or(1.0);
    let span = ((t!("MSPAN", 3.0) / speed).round() as isize).clamp(1, LONGEST_SPAN as isize);
    let here = sketch.window.crop(&reel.frame().brightness);
    let mismatches = threads::map(threads, &mut [-span, span], |&mut offset| {
        let link = Link::new(reel, sketch, offset)?;
        Some([link.object(), link.background()].map(|layer| layer.mismatch(&here, link.brightness)))
    });
    let best = mismatches.into_iter().flatten().reduce(|mut best, other| {
        best.iter_mut().zip(&other).for_each(|(best, other)| best.combine(other, |a, b| if a < b { a } else { b }));
        best
    });
    let Some([mut object, background]) = best else { return sketch.window.filled(0.0) };
    let (cap, noise) = (t!("LCAP", 12.0), t!("LNOISE", 4.0));
    object.combine(&background, |object, background| {
        let object = if object < cap { object } else { cap };
        if background < 0.99 * UNSEEN { (background - object) / (background + object + noise) } else { 0.0 }
    });
    object
}

/// A `belief` over the previous frame's `window`, moved into this frame along with the object.
pub fn carry(reel: Reel, sketch: &Sketch, belief: &Raster<f32>, window: Window) -> Option<Raster<f32>> {
    Some(Link::new(reel, sketch, -1)?.object().fetch(belief, window.origin(), -1.0))
}

/// The points in a sketch's window with their verdicts, and whether each lies inside the outline.
fn sided<'a>(reel: Reel<'a>, sketch: &'a Sketch) -> impl Iterator<Item = (&'a Point, &'a Verdict, bool)> {
    let (judged, origin) = (&reel.frame().found.judged, sketch.window.origin());
    let bounds = Rect { min: origin, max: origin + sketch.window.size() };
    let within =
        judged.step.points.iter().zip(&judged.verdicts).filter(move |(point, _)| bounds.contains(point.position));
    within.map(move |(point, verdict)| {
        (point, verdict, sketch.depth[sketch.depth.nearest(point.position - origin)] > 0.0)
    })
}

/// What the tracker has measured between the frame that is cut and another of the same shot.
struct Link<'a> {
    window: Window,
    spacing: f32,
    camera: Motion,
    /// The motion of the segment that holds most of the object.
    segment: Motion,
    own: Vec<Sample>,
    rest: Vec<Sample>,
    brightness: &'a Raster<f32>,
}

impl<'a> Link<'a> {
    fn new(reel: Reel<'a>, sketch: &'a Sketch, offset: isize) -> Option<Self> {
        let there = reel.now.checked_add_signed(offset)?;
        let (step, other) = (&reel.frame().found.judged.step, reel.frames.get(there)?);
        let others = &other.found.judged.step.points;
        let (mut own, mut rest, mut holders) = (Vec::new(), Vec::new(), Vec::new());
        for (point, verdict, inside) in
            sided(reel, sketch).filter(|(_, verdict, inside)| *inside == (verdict.moving > 0.0))
        {
            holders.extend(inside.then_some(point.segment));
            if let Ok(same) = others.binary_search_by_key(&point.id, |other| other.id) {
                let sample = Sample {
                    from: point.position,
                    to: others[same].position,
                    weight: verdict.weight * verdict.moving.abs(),
                };
                if inside { own.push(sample) } else { rest.push(sample) }
            }
        }
        let held = |id: u32| holders.iter().filter(|&&holder| holder == id).count();
        let main = step.segments.iter().filter(|segment| held(segment.id) > 0).max_by_key(|segment| held(segment.id));
        let (mut camera, mut segment) = (Motion::default(), Motion::default());
        for between in
            reel.frames[reel.now.min(there) + 1..=reel.now.max(there)].iter().map(|frame| &frame.found.judged.step)
        {
            if between.starts_shot {
                return None;
            }
            (camera, segment) =
                (between.camera.after(&camera), main.map_or(between.camera, |main| main.motion).after(&segment));
        }
        let [camera, segment] = [camera, segment].map(|motion| if offset < 0 { motion.inverse() } else { motion });
        Some(Self {
            window: sketch.window,
            spacing: spacing(step.size),
            camera,
            segment,
            own,
            rest,
            brightness: &other.brightness,
        })
    }

    /// The object's layer: affine, or constant if it has few points, and bent by its limbs.
    fn object(&self) -> Layer {
        let mut misses: Vec<_> = self.own.iter().map(|sample| sample.to - self.segment.apply(sample.from)).collect();
        let start = self.segment.shifted(median_vector(&mut misses).unwrap_or_default());
        let motion = match self.own.len() {
            ..FEWEST_FOR_AFFINE => start.fitted::<CONSTANT>(&self.own, t!("LTOL", 3.0)),
            _ => start.fitted::<AFFINE>(&self.own, t!("LTOL", 3.0)),
        };
        Layer::new(
            self.window,
            motion,
            &self.own,
            Bending {
                pitch: t!("LPITCH", 1.0) * self.spacing,
                tolerance: t!("LBEND", 10.0),
                stiffness: t!("LPRIOR", 0.02),
            },
        )
    }

    /// The background's layer: the camera, bent by parallax.
    fn background(&self) -> Layer {
        Layer::new(
            self.window,
            self.camera,
            &self.rest,
            Bending { pitch: t!("LBPITCH", 3.0) * self.spacing, tolerance: t!("LBBEND", 1.0), stiffness: 0.3 },
        )
    }
}

/// How a layer may differ from its parametric motion.
struct Bending {
    /// Pixels between the places that bend apart.
    pitch: f32,
    /// Points that miss the motion by many more pixels are not followed.
    tolerance: f32,
    /// The weight of not bending, against a point's.
    stiffness: f32,
}

/// Where the pixels of a window would go in another frame if they belonged to one layer.
struct Layer {
    /// From the window's pixels to the other picture's.
    motion: Motion,
    /// What is added to x and to y.
    bend: [Raster<f32>; 2],
}

impl Layer {
    fn new(window: Window, motion: Motion, samples: &[Sample], bending: Bending) -> Self {
        let mut field = Field::new(window.size(), bending.pitch);
        for sample in samples {
            let miss = sample.to - motion.apply(sample.from);
            let inlier = 1.0 / (1.0 + miss.norm_squared() / bending.tolerance.powi(2));
            field.add(sample.from - window.origin(), [miss.x, miss.y, 0.0], sample.weight * inlier * inlier);
        }
        field.settle(1, bending.stiffness);
        let bend = [0, 1].map(|axis| field.rendered(axis, (window.width, window.height), 1.0));
        Self { motion: motion.after(&Motion::default().shifted(window.origin())), bend }
    }

    /// What `other`, whose first pixel lies at `origin` in its picture, has where each pixel goes.
    fn fetch(&self, other: &Raster<f32>, origin: Vec2, outside: f32) -> Raster<f32> {
        let mut fetched = Raster::filled(self.bend[0].width(), self.bend[0].height(), 0.0);
        Raster::warp([other], &self.motion.shifted(-origin), Some(&self.bend), Some(outside), [&mut fetched]);
        fetched
    }

    /// By how much each pixel of `here` and its neighbours differ from where they go in `other`.
    fn mismatch(&self, here: &Raster<f32>, other: &Raster<f32>) -> Raster<f32> {
        let mut difference = self.fetch(other, Vec2::zeros(), 1000.0);
        difference.combine(here, |there, here| (there - here).abs().min(UNSEEN));
        (0..t!("LBLUR", 1.0) as usize).for_each(|_| difference.blur());
        difference
    }
}
