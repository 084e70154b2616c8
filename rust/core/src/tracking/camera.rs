//! Which motion is the background's.

use super::points::Point;
use super::segmentation::Segment;
use super::spacing;
use crate::geometry::Vec2;
use crate::motion::{AFFINE, HOMOGRAPHY, Motion, SIMILARITY, Sample};
use crate::statistics::{quantile, renewal};
use crate::t;

/// The fit looks at no more points than this.
const MOST_SAMPLES: usize = 350;
/// With fewer points than this, perspective cannot be told from noise.
const FEWEST_FOR_PERSPECTIVE: usize = 40;

/// A picture is blank if its points cover less than this share of it,
const BLANK_COVER: f32 = 0.25;
/// and do not come within this share of three of its sides.
const SIDE_BAND: f32 = 0.1;

/// Fits the map of the background from one frame to the next.
#[derive(Debug, Clone, Default)]
pub struct Camera {
    /// The latest map.
    pub motion: Motion,
    /// The median distance by which the map misses a point, in pixels.
    pub noise: f32,
    samples: Vec<Sample>,
    scratch: Vec<f32>,
}

impl Camera {
    /// Fits the map to `points`, `elapsed` seconds after the previous frame, and updates their drift and calm.
    ///
    /// The fit starts from the widest segment, as (10) says. That fails when an object fills the picture, so a
    /// point counts for more near the border, and if it has moved with the background before.
    pub fn update(&mut self, points: &mut [Point], segments: &[Segment], size: Vec2, elapsed: f32) {
        let say = |point: &Point| {
            let outward = (point.position.component_div(&size) * 2.0).add_scalar(-1.0).abs().max();
            (t!("CB", 0.15) + outward * outward) * (t!("CH", 0.1) + point.calm)
        };
        let claim = |segment: &Segment| {
            segment.spread.norm() * points.iter().filter(|p| p.segment == segment.id).map(say).sum::<f32>()
        };
        let widest = segments.iter().map(|segment| (claim(segment), segment.motion)).max_by(|a, b| a.0.total_cmp(&b.0));
        self.samples.clear();
        let some = points.iter().step_by(points.len() / MOST_SAMPLES + 1);
        self.samples.extend(some.map(|p| Sample { from: p.origin(), to: p.position, weight: say(p) }));
        self.motion = widest.map(|(_, motion)| motion).unwrap_or_default();
        if is_blank(points, size) {
            self.motion = Motion::default();
            self.noise = 0.0;
        } else if points.len() < FEWEST_FOR_PERSPECTIVE {
            self.motion = self.motion.fitted::<SIMILARITY>(&self.samples, 1.0);
            self.noise = self.median_miss();
        } else {
            let loose = (t!("CL", 3.0) * self.median_miss()).clamp(t!("CL0", 0.3), 5.0);
            self.motion = self.motion.fitted::<AFFINE>(&self.samples, loose);
            let tight = (t!("CT", 3.0) * self.median_miss()).clamp(t!("CT0", 0.15), 3.0);
            self.motion = self.motion.fitted::<HOMOGRAPHY>(&self.samples, tight);
            self.noise = self.median_miss();
        }
        let (share, tolerance) = (renewal(elapsed, t!("CM", 0.6)), (t!("CC", 3.0) * self.noise).max(0.15));
        for point in points {
            let stray = point.position - self.motion.apply(point.origin());
            let calm = 1.0 / (1.0 + stray.norm_squared() / (tolerance * tolerance));
            point.calm += (calm * calm - point.calm) * share.max(1.0 / (point.age as f32 + 0.5));
            point.drift += stray;
        }
    }

    /// The miss that a third of the points stay under, as the median if only half of them were background.
    fn median_miss(&mut self) -> f32 {
        self.scratch.clear();
        self.scratch.extend(self.samples.iter().map(|sample| self.motion.residual(sample.from, sample.to)));
        quantile(&mut self.scratch, t!("CQ", 0.4)).unwrap_or_default().sqrt()
    }
}

/// Whether the points are too few, and too far from the picture's sides, to be those of a background.
///
/// An animal in a plain dish has all the corners there are. Then the camera is taken to stand still.
fn is_blank(points: &[Point], size: Vec2) -> bool {
    let near = |side: fn(Vec2) -> f32| points.iter().any(|p| side(p.position.component_div(&size)) < SIDE_BAND);
    let sides: [fn(Vec2) -> f32; 4] = [|at| at.x, |at| at.y, |at| 1.0 - at.x, |at| 1.0 - at.y];
    let covered = points.len() as f32 * spacing(size).powi(2) / size.product();
    covered < BLANK_COVER && sides.into_iter().filter(|&side| near(side)).count() < 3
}
