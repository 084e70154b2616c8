//! The object finder.

use dotsrs_core::finder;
use pyo3::prelude::*;

use crate::error::refused;
use crate::found::Found;
use crate::tracking::Step;

/// Finds the objects of a video from its motion.
#[pyclass]
pub struct ObjectFinder(finder::ObjectFinder);

#[pymethods]
impl ObjectFinder {
    #[new]
    fn new(width: u16, height: u16, rate: f32, look_ahead: bool, most: usize) -> PyResult<Self> {
        finder::ObjectFinder::new(width, height, rate, look_ahead, most).map(Self).map_err(refused)
    }

    /// Takes the next frame's motion.
    fn push(&mut self, step: &Step) -> PyResult<()> {
        self.0.push(step.0.clone()).map_err(refused)
    }

    /// The next frame that is ready; once the video has `ended`, all are.
    fn pop(&mut self, py: Python<'_>, ended: bool) -> Option<Found> {
        py.detach(|| self.0.pop(ended)).map(Found)
    }
}
