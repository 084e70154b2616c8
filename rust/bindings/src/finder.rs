//! The object finder.

use dotsrs_core::finder;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::raster;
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

    /// Takes the next frame's motion and its slightly blurred brightness.
    fn push(&mut self, step: &Step, image: PyReadonlyArray2<u8>) -> PyResult<()> {
        self.0.push(step.0.clone(), raster(&image)?).map_err(refused)
    }

    /// The next frame that is ready; once the video has `ended`, all are.
    fn pop(&mut self, py: Python<'_>, ended: bool) -> Option<Found> {
        py.detach(|| self.0.pop(ended)).map(Found)
    }

    fn record(&mut self) {
        self.0.debug = Some(Vec::new());
    }
    fn debug<'py>(&self, py: Python<'py>, i: usize) -> Vec<Bound<'py, PyArray2<f32>>> {
        let d = &self.0.debug.as_ref().unwrap()[i];
        [&d.0, &d.1, &d.2]
            .map(|r| Array2::from_shape_vec((r.height(), r.width()), r.cells().to_vec()).unwrap().into_pyarray(py))
            .to_vec()
    }
}
