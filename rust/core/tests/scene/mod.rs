//! A textured square that crosses a panning background, with its exact flow: input for the core without OpenCV.

use std::sync::Arc;

use dotsrs_core::geometry::{Rect, Vec2};
use dotsrs_core::raster::Raster;
use dotsrs_core::tracking::points::Arrival;
use dotsrs_core::tracking::{MotionTracker, Step};

/// The picture's width and height.
pub const SIZE: (u16, u16) = (384, 288);
/// Frames a second.
pub const RATE: f32 = 25.0;
/// The step of the background.
pub const PAN: Vec2 = Vec2::new(-1.0, 0.0);
/// The step of the square.
pub const WALK: Vec2 = Vec2::new(2.0, 1.0);

/// The square's box in a frame.
pub fn square(frame: usize) -> Rect {
    Rect::around(Vec2::new(120.0, 110.0) + WALK * frame as f32, Vec2::repeat(80.0))
}

/// A frame's picture.
pub fn picture(frame: usize) -> Raster<[u8; 3]> {
    Raster::from_fn(SIZE.0.into(), SIZE.1.into(), |x, y| {
        let at = Vec2::new(x as f32, y as f32);
        let inside = square(frame).contains(at.add_scalar(0.5));
        let at = at - if inside { WALK } else { PAN } * frame as f32;
        let level = (120.0 + 40.0 * (0.5 * at.x + 0.2 * at.y).sin() + 40.0 * (0.45 * at.y - 0.23 * at.x).sin()) as u8;
        if inside { [level / 2, 255 - level, 220] } else { [level; 3] }
    })
}

/// What OpenCV would measure of a frame: the points' arrivals, the corner strengths and the brightness.
pub fn measure(tracker: &MotionTracker, frame: usize) -> (Vec<Arrival>, Vec<f32>, Raster<u8>) {
    let arrive = |from: Vec2| {
        let position = from + if square(frame.saturating_sub(1)).contains(from) { WALK } else { PAN };
        let covered = square(frame).contains(position) != square(frame.saturating_sub(1)).contains(from);
        Arrival { position, mismatch: if covered { f32::INFINITY } else { 1.0 }, round_trip: 0.0 }
    };
    let brightness = picture(frame).map(|pixel| pixel[1]);
    let corners = brightness.cells().iter().map(|&level| f32::from(level)).collect();
    (tracker.points().iter().map(|point| arrive(point.position)).collect(), corners, brightness)
}

/// The motion of the first `count` frames, and the tracker as they leave it.
pub fn steps(count: usize) -> (Vec<Arc<Step>>, MotionTracker) {
    let mut tracker = MotionTracker::new(SIZE.0, SIZE.1, None).unwrap();
    let step = |frame: usize| {
        let (arrivals, corners, brightness) = measure(&tracker, frame);
        Arc::new(tracker.step(frame as f64 / f64::from(RATE), &arrivals, 1.0, &corners, brightness).unwrap())
    };
    ((0..count).map(step).collect(), tracker)
}
