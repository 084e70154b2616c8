//! The motion tracker.

use std::sync::Arc;

use dotsrs_core::geometry::Vec2;
use dotsrs_core::tracking::{self, points::Arrival};
use numpy::{PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{raster, table};
use crate::error::refused;

/// How everything moved into one frame.
#[pyclass(frozen)]
pub struct Step(pub Arc<tracking::Step>);

/// Follows the motion of a video, frame by frame.
#[pyclass]
pub struct MotionTracker(tracking::MotionTracker);

#[pymethods]
impl MotionTracker {
    #[new]
    fn new(width: u16, height: u16, segments: Option<usize>) -> PyResult<Self> {
        tracking::MotionTracker::new(width, height, segments).map(Self).map_err(refused)
    }

    /// Where the points are, and where each is expected in the next frame.
    fn points<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<f32>>) {
        let points = || self.0.points().iter();
        (table(py, points().map(|p| p.position.into())), table(py, points().map(|p| (p.position + p.flow).into())))
    }

    /// Takes the flow of the points into the frame at `time`, that frame's corner strengths and its blurred brightness.
    fn step(
        &mut self,
        py: Python<'_>,
        time: f64,
        arrivals: (PyReadonlyArray2<f32>, PyReadonlyArray1<f32>, PyReadonlyArray1<f32>, f32),
        corners: PyReadonlyArray2<f32>,
        image: PyReadonlyArray2<u8>,
    ) -> PyResult<Step> {
        let (positions, mismatches, round_trips, gain) = arrivals;
        let checks = mismatches.as_slice()?.iter().zip(round_trips.as_slice()?);
        let arrivals: Vec<_> = (positions.as_slice()?.as_chunks::<2>().0.iter().zip(checks))
            .map(|(&position, (&mismatch, &round_trip))| Arrival {
                position: Vec2::from(position),
                mismatch,
                round_trip,
            })
            .collect();
        let corners = corners.as_slice()?;
        let image = raster(&image)?;
        py.detach(|| self.0.step(time, &arrivals, gain, corners, image))
            .map(|step| Step(Arc::new(step)))
            .map_err(refused)
    }
}
