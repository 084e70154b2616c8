//! The mask cutter.

use dotsrs_core::masks;
use dotsrs_core::raster::Raster;
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;

use crate::error::refused;
use crate::found::Found;

/// Cuts out the objects of a video.
#[pyclass]
pub struct Cutter(masks::Cutter);

#[pymethods]
impl Cutter {
    #[new]
    fn new(width: u16, height: u16, rate: f32, look_ahead: bool, threads: usize) -> PyResult<Self> {
        masks::Cutter::new(width, height, rate, look_ahead, threads).map(Self).map_err(refused)
    }

    /// Takes the object finder's next frame, and its picture in blue, green and red.
    fn push(&mut self, py: Python<'_>, found: &Found, image: PyReadonlyArray3<u8>) -> PyResult<()> {
        let (height, width, _) = image.as_array().dim();
        let pixels = image.as_slice()?.as_chunks::<3>().0;
        py.detach(|| self.0.push(found.0.clone(), Raster::new(width, height, pixels.to_vec())?)).map_err(refused)
    }

    /// The next frame that is ready, with its objects as pixels; once the video has `ended`, all are.
    fn pop(&mut self, py: Python<'_>, ended: bool) -> Option<Found> {
        py.detach(|| self.0.pop(ended)).map(Found)
    }
}
