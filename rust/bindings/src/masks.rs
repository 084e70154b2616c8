//! The mask cutter.

use dotsrs_core::masks;
use dotsrs_core::raster::Raster;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::found::Found;

#[pyclass]
pub struct Cutter(masks::Cutter);

#[pymethods]
impl Cutter {
    #[new]
    fn new(width: f32, height: f32, rate: f32, look_ahead: bool) -> Self {
        Self(masks::Cutter::new([width, height].into(), rate, look_ahead))
    }
    fn push(&mut self, found: &Found, image: PyReadonlyArray3<u8>) -> PyResult<()> {
        let (h, w, _) = image.as_array().dim();
        self.0.push(found.0.clone(), Raster::new(w, h, image.as_slice()?.as_chunks::<3>().0.to_vec()).unwrap());
        Ok(())
    }
    fn pop(&mut self, py: Python<'_>, ended: bool) -> Option<Found> {
        py.detach(|| self.0.pop(ended)).map(Found)
    }
    fn debug<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray2<f32>>> {
        self.0
            .debug
            .iter()
            .map(|r| Array2::from_shape_vec((r.height(), r.width()), r.cells().to_vec()).unwrap().into_pyarray(py))
            .collect()
    }
    #[staticmethod]
    fn labels<'py>(py: Python<'py>, found: &Found) -> Bound<'py, PyArray2<u8>> {
        let (w, h) = found.0.shape;
        let mut r = Raster::filled(w, h, 0u8);
        found.0.objects.iter().for_each(|o| o.blob.paint(&mut r, o.id as u8));
        Array2::from_shape_vec((h, w), r.into_cells()).unwrap().into_pyarray(py)
    }
}
