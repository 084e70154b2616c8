//! From measured flow to compositions, segments and the camera: Ommer et al., Algorithm 2.

mod bars;
pub mod camera;
pub mod compositions;
mod cuts;
pub mod points;
pub mod segmentation;

use std::sync::Arc;

use camera::Camera;
use compositions::{Composition, Compositions};
use points::{Arrival, Point, Points};
use segmentation::{MOST_SEGMENTS, Segment, Segmentation};

use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::{Error, Result};

/// w of (1), in point spacings: the paper's 30 pixels at its picture size, near enough.
const COMPOSITION_RADIUS: f32 = 1.5;

/// A picture is divided into about so many cells for its points, each at least so many pixels wide.
const CELLS: f32 = 1400.0;
const LEAST_SPACING: f32 = 6.0;

/// How everything moved from the previous frame into one frame.
#[derive(Debug, Clone)]
pub struct Step {
    /// The picture's width and height.
    pub size: Vec2,
    /// The part of the picture that is clear of black bars.
    pub scene: Rect,
    /// Whether nothing could be followed into this frame: it is the first, or follows a cut.
    pub starts_shot: bool,
    /// The map of the background.
    pub camera: Motion,
    /// The slightly blurred brightness.
    pub image: Arc<Raster<u8>>,
    /// The points, in order of id.
    pub points: Vec<Point>,
    /// The compositions.
    pub compositions: Vec<Composition>,
    /// The segments.
    pub segments: Vec<Segment>,
}

/// Follows the motion of a video, frame by frame.
#[derive(Debug, Clone)]
pub struct MotionTracker {
    size: Vec2,
    time: f64,
    points: Points,
    compositions: Compositions,
    segmentation: Segmentation,
    camera: Camera,
    previous: Arc<Raster<u8>>,
}

/// The size of a picture, if it has any pixels.
pub(crate) fn picture_size(width: u16, height: u16) -> Result<Vec2> {
    (width > 0 && height > 0).then(|| Vec2::new(width.into(), height.into())).ok_or(Error::Shape("a picture"))
}

/// The distance between neighbouring points in a picture of `size`, in pixels.
pub fn spacing(size: Vec2) -> f32 {
    (size.product() / CELLS).sqrt().round().max(LEAST_SPACING)
}

impl MotionTracker {
    /// A tracker for pictures of `width` by `height`, with a number of `segments` that is fixed or else chosen.
    pub fn new(width: u16, height: u16, segments: Option<usize>) -> Result<Self> {
        let size = picture_size(width, height)?;
        if segments.is_some_and(|count| !(1..=MOST_SEGMENTS).contains(&count)) {
            return Err(Error::Range("the number of segments"));
        }
        Ok(Self {
            size,
            time: 0.0,
            points: Points::new(size, spacing(size) as usize),
            compositions: Compositions::new(size, COMPOSITION_RADIUS * spacing(size)),
            segmentation: Segmentation::new(segments),
            camera: Camera::default(),
            previous: Arc::default(),
        })
    }

    /// The points to follow into the next frame. Their flow is the best guess for their next step.
    pub fn points(&self) -> &[Point] {
        &self.points.list
    }

    /// Takes the frame at `time`: where each of [`Self::points`] arrived, by what factor the light
    /// has changed, each pixel's corner strength, and the slightly blurred brightness.
    pub fn step(
        &mut self,
        time: f64,
        arrivals: &[Arrival],
        gain: f32,
        corners: &[f32],
        image: Raster<u8>,
    ) -> Result<Step> {
        if arrivals.len() != self.points.list.len() {
            return Err(Error::Shape("the flow"));
        }
        if image.bounds().max != self.size || corners.len() != image.cells().len() {
            return Err(Error::Shape("the picture"));
        }
        let elapsed = (time - std::mem::replace(&mut self.time, time)).max(0.0) as f32;
        let starts_shot = cuts::is_cut(&self.previous, &image, &self.points.list, arrivals);
        let scene = bars::scene(&image);
        self.points.advance(arrivals, &scene);
        if starts_shot {
            self.points.list.clear();
        }
        let points = &mut self.points.list;
        let jolt = self.compositions.gather(points);
        self.segmentation.update(&mut self.compositions.list, jolt);
        for point in points.iter_mut() {
            point.segment = self.segmentation.best(point.origin(), point.position).0;
        }
        self.compositions.advance(points);
        self.segmentation.describe(&self.compositions.list);
        self.camera.update(points, &self.segmentation.list, &scene, elapsed);
        self.points.drop_dragged(&self.previous, &image, gain, &self.camera.motion);
        self.previous = Arc::new(image);
        self.points.thin(corners);
        self.points.top_up(corners, &scene, &self.camera);
        Ok(Step {
            size: self.size,
            scene,
            starts_shot,
            camera: self.camera.motion,
            image: self.previous.clone(),
            points: self.points.list.clone(),
            compositions: self.compositions.list.clone(),
            segments: self.segmentation.list.clone(),
        })
    }
}
