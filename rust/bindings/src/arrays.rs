//! Between NumPy's arrays and the core's types.

use dotsrs_core::raster::Raster;
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::refused;

/// An array with `N` columns and a row for each of `rows`.
pub fn table<T: Element, const N: usize>(py: Python<'_>, rows: impl Iterator<Item = [T; N]>) -> Bound<'_, PyArray2<T>> {
    Array2::from(rows.collect::<Vec<_>>()).into_pyarray(py)
}

/// A copy of `array`, for the core to keep.
pub fn raster<T: Element + Copy>(array: &PyReadonlyArray2<T>) -> PyResult<Raster<T>> {
    let (height, width) = array.as_array().dim();
    Raster::new(width, height, array.as_array().as_standard_layout().into_owned().into_raw_vec_and_offset().0)
        .map_err(refused)
}
