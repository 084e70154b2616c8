//! The descriptors of recognition.

use dotsrs_core::geometry::Vec2;
use dotsrs_core::raster::Raster;
use dotsrs_core::{Error, cues};
use numpy::{IntoPyArray, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::arrays::{raster, table};
use crate::error::refused;

/// From each cell of a grid over the unit square round the origin, the distance to the nearest of `dots`.
#[pyfunction]
pub fn distance_grid<'py>(
    py: Python<'py>,
    dots: PyReadonlyArray2<f32>,
    side: u8,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let dots = positions(&dots)?;
    py.detach(|| cues::distance_grid(&dots, side)).into_cells().into_pyarray(py).reshape([side.into(); 2])
}

/// The localized feature histograms of a BGR picture, a row for each of `points`.
#[pyfunction]
pub fn localized_histograms<'py>(
    py: Python<'py>,
    image: PyReadonlyArray3<u8>,
    points: PyReadonlyArray2<f32>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (image, points) = (image.as_array(), positions(&points)?);
    let (height, width, 3) = image.dim() else { return Err(refused(Error::Shape("a colour picture"))) };
    let pixels = image.rows().into_iter().map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
    let image = Raster::new(width, height, pixels).map_err(refused)?;
    let rows: Vec<_> = py.detach(|| points.iter().map(|&point| cues::localized_histograms(&image, point)).collect());
    Ok(table(py, rows.into_iter()))
}

/// A histogram of eight directions for each square of `cell` pixels in a field of vectors.
#[pyfunction]
pub fn direction_histograms<'py>(
    py: Python<'py>,
    xs: PyReadonlyArray2<f32>,
    ys: PyReadonlyArray2<f32>,
    cell: usize,
) -> PyResult<Bound<'py, PyArray3<f32>>> {
    let (xs, ys) = (raster(&xs)?, raster(&ys)?);
    let cells = py.detach(|| cues::direction_histograms(&xs, &ys, cell)).map_err(refused)?;
    let shape = [cells.height(), cells.width(), cues::DIRECTIONS];
    cells.into_cells().into_flattened().into_pyarray(py).reshape(shape)
}

fn positions(array: &PyReadonlyArray2<f32>) -> PyResult<Vec<Vec2>> {
    let array = array.as_array();
    if array.ncols() != 2 {
        return Err(refused(Error::Shape("a list of positions")));
    }
    Ok(array.rows().into_iter().map(|row| Vec2::new(row[0], row[1])).collect())
}
