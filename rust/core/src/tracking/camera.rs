//! Which motion is the background's.

use super::points::Point;
use super::segmentation::Segment;
use super::spacing;
use crate::geometry::Rect;
use crate::motion::{AFFINE, HOMOGRAPHY, Motion, SIMILARITY, Sample};
use crate::statistics::{quantile, renewal};

/// The fit looks at no more points than this.
const MOST_SAMPLES: usize = 350;
/// With fewer points than this, perspective cannot be told from noise.
const FEWEST_FOR_PERSPECTIVE: usize = 40;

/// A picture is blank if its points cover less than this share of it and those near its sides stand still,
const BLANK_COVER: f32 = 0.25;
/// or if they are near at most two sides and cover less than this.
const BLANK_COVER_AT_SIDES: f32 = 0.06;
/// Near is within this share of the picture,
const SIDE_BAND: f32 = 0.1;
/// and still is a median step of fewer pixels.
const STILL: f32 = 0.05;

/// A point's say in the middle of the picture, where 1 is added at the border; and if it was never calm.
const CENTRAL_SAY: f32 = 0.15;
const RESTLESS_SAY: f32 = 0.1;
/// The noise is the miss that this share of the points stays under, as most of the rest may lie on objects.
const NOISE_SHARE: f32 = 0.33;
/// Points that miss by more than so many times the noise are no background,
const TOLERANCE: f32 = 3.0;
/// but that tolerance stays within these pixels.
const TOLERANCES: (f32, f32) = (0.15, 3.0);
/// Seconds over which a point's calm is averaged.
const CALM_MEMORY: f32 = 0.6;

/// Fits the map of the background from one frame to the next.
#[derive(Debug, Clone, Default)]
pub struct Camera {
    /// The latest map.
    pub motion: Motion,
    /// Whether the picture shows no background to follow, so that no point is calm.
    pub blank: bool,
    samples: Vec<Sample>,
    scratch: Vec<f32>,
}

impl Camera {
    /// Fits the map to `points`, `elapsed` seconds after the previous frame, and updates their drift and calm.
    ///
    /// The fit starts from the widest segment, as (10) says. That fails when an object fills the picture, so a
    /// point counts for more near the border, and if it has moved with the background before.
    pub fn update(&mut self, points: &mut [Point], segments: &[Segment], scene: &Rect, elapsed: f32) {
        let say = |point: &Point| {
            let outward = 2.0 * (point.position - scene.center()).component_div(&scene.size()).abs().max();
            (CENTRAL_SAY + outward * outward) * (RESTLESS_SAY + point.calm)
        };
        let claim = |segment: &Segment| {
            segment.spread.norm() * points.iter().filter(|p| p.segment == segment.id).map(say).sum::<f32>()
        };
        let widest = segments.iter().map(|segment| (claim(segment), segment.motion)).max_by(|a, b| a.0.total_cmp(&b.0));
        self.samples.clear();
        let some = points.iter().step_by(points.len() / MOST_SAMPLES + 1);
        self.samples.extend(some.map(|p| Sample { from: p.origin(), to: p.position, weight: say(p) }));
        self.motion = widest.map(|(_, motion)| motion).unwrap_or_default();
        self.blank = is_blank(points, scene);
        if self.blank {
            self.motion = Motion::default();
            self.samples.clear();
        } else if points.len() < FEWEST_FOR_PERSPECTIVE {
            self.refine::<SIMILARITY>(2.0);
        } else {
            self.refine::<AFFINE>(2.0);
            self.refine::<HOMOGRAPHY>(1.0);
        }
        let (share, tolerance) = (renewal(elapsed, CALM_MEMORY), self.tolerance());
        for point in points {
            let stray = point.position - self.motion.apply(point.origin());
            let calm = if self.blank { 0.0 } else { 1.0 / (1.0 + stray.norm_squared() / (tolerance * tolerance)) };
            point.calm += (calm * calm - point.calm) * share.max(1.0 / (point.age as f32 + 0.5));
            point.drift += stray;
        }
    }

    fn refine<const N: usize>(&mut self, leniency: f32) {
        let tolerance = leniency * self.tolerance();
        self.motion = self.motion.fitted::<N>(&self.samples, tolerance);
    }

    /// Measures the noise under the present map, and returns the miss up to which a point is background.
    fn tolerance(&mut self) -> f32 {
        self.scratch.clear();
        self.scratch.extend(self.samples.iter().map(|sample| self.motion.residual(sample.from, sample.to)));
        let noise = quantile(&mut self.scratch, NOISE_SHARE).unwrap_or_default().sqrt();
        (TOLERANCE * noise).clamp(TOLERANCES.0, TOLERANCES.1)
    }
}

/// Whether the points are too few to be those of a background, and none at the picture's sides shows a moving one.
///
/// An animal in a plain dish has all the corners there are, but for a caption's. The camera then stands still.
fn is_blank(points: &[Point], scene: &Rect) -> bool {
    let covered = points.len() as f32 * spacing(scene.min + scene.max).powi(2) / scene.area();
    if points.is_empty() || covered >= BLANK_COVER {
        return false;
    }
    let near_sides = |point: &Point| {
        let at = (point.position - scene.min).component_div(&scene.size());
        [at.x, at.y, 1.0 - at.x, 1.0 - at.y].map(|clearance| clearance < SIDE_BAND)
    };
    let sides = (0..4).filter(|&side| points.iter().any(|point| near_sides(point)[side])).count();
    let mut steps: Vec<_> = points.iter().filter(|p| near_sides(p).contains(&true)).map(|p| p.flow.norm()).collect();
    quantile(&mut steps, 0.5).is_none_or(|step| step < STILL) || (sides <= 2 && covered < BLANK_COVER_AT_SIDES)
}
