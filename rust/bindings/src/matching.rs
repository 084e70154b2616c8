//! The checks on the matches between two views.

use dotsrs_core::Error;
use dotsrs_core::geometry::Vec2;
use dotsrs_core::matching::{Match, Neighbour, Patch, check_constellation, check_ratio};
use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::refused;

/// The ratio, the stored view's object, each match's distance, and the distances and objects of its query patch's
/// neighbours.
type Rivalry<'py> = (f32, i64, PyReadonlyArray1<'py, f32>, PyReadonlyArray2<'py, f32>, PyReadonlyArray2<'py, i64>);

/// The verdict on each match. `query` and `stored` have a row per match: x, y, size, angle and 1 for foreground.
#[pyfunction]
pub fn judge_matches<'py>(
    py: Python<'py>,
    query: PyReadonlyArray2<f32>,
    stored: PyReadonlyArray2<f32>,
    rivalry: Option<Rivalry<'py>>,
    constellation: bool,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let (query, stored) = (query.as_array(), stored.as_array());
    if query.ncols() != 5 || query.dim() != stored.dim() {
        return Err(refused(Error::Shape("a table of patches")));
    }
    let rows = 0..query.nrows();
    let mut matches: Vec<_> = rows.map(|row| Match::filtered(patch(query, row), patch(stored, row))).collect();

    if let Some((ratio, object, own, distances, objects)) = rivalry {
        let (own, distances, objects) = (own.as_array(), distances.as_array(), objects.as_array());
        if own.len() != matches.len() || distances.nrows() != matches.len() || objects.dim() != distances.dim() {
            return Err(refused(Error::Shape("a table of neighbours")));
        }
        for (row, found) in matches.iter_mut().enumerate() {
            let neighbours = distances.row(row).into_iter().zip(objects.row(row));
            let neighbours = neighbours.map(|(&distance, &object)| Neighbour { distance, object });
            check_ratio(found, Neighbour { distance: own[row], object }, neighbours, ratio);
        }
    }
    if constellation {
        py.detach(|| check_constellation(&mut matches));
    }
    Ok(matches.iter().map(|found| found.verdict as u8).collect::<Vec<_>>().into_pyarray(py))
}

fn patch(table: ArrayView2<f32>, row: usize) -> Patch {
    let [x, y, size, angle, foreground] = std::array::from_fn(|column| table[[row, column]]);
    Patch { position: Vec2::new(x, y), size, angle, foreground: foreground > 0.0 }
}
