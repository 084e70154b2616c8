//! A frame's result as columns. `scale` is the shown picture's size over the working picture's, per axis.

use dotsrs_core::found;
use dotsrs_core::geometry::Vec2;
use dotsrs_core::masks::edges;
use dotsrs_core::motion::Motion;
use numpy::ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3, PyReadonlyArray2, PyReadwriteArray2};
use pyo3::prelude::*;

use crate::arrays::{raster, table};
use crate::error::refused;

type Ids<'py> = Bound<'py, PyArray1<i64>>;
type Table<'py> = Bound<'py, PyArray2<f32>>;
type Dots<'py> = (Ids<'py>, Table<'py>, Table<'py>, Ids<'py>, Ids<'py>);

/// A frame with its objects.
#[pyclass(frozen)]
pub struct Found(pub found::Found);

#[pymethods]
impl Found {
    #[getter]
    fn starts_shot(&self) -> bool {
        self.0.judged.step.starts_shot
    }

    /// The map of the background.
    fn camera<'py>(&self, py: Python<'py>, scale: [f32; 2]) -> Bound<'py, PyArray2<f64>> {
        let camera = shown(&self.0.judged.step.camera, scale);
        Array2::from_shape_fn((3, 3), |cell| camera.0[cell].into()).into_pyarray(py)
    }

    /// Ids, boxes and centres.
    fn objects<'py>(&self, py: Python<'py>, scale: [f32; 2]) -> (Ids<'py>, Table<'py>, Table<'py>) {
        let objects = || self.0.objects.iter();
        let size = self.0.judged.step.size;
        let place = |at: Vec2| (at * self.0.cell).inf(&size).component_mul(&Vec2::from(scale));
        let corners = objects().map(|object| [place(object.rect.min), place(object.rect.max)]);
        (
            ids(py, objects().map(|object| object.id)),
            table(py, corners.map(|[min, max]| [min.x, min.y, max.x, max.y])),
            table(py, objects().map(|object| place(object.center()).into())),
        )
    }

    /// Draws the objects under their `values` into `mask`, and returns their boxes there.
    /// `small` and `full` are the frame's brightness at the working size and at the mask's.
    fn draw<'py>(
        &self,
        py: Python<'py>,
        values: Vec<u8>,
        small: PyReadonlyArray2<u8>,
        full: PyReadonlyArray2<u8>,
        mut mask: PyReadwriteArray2<u8>,
    ) -> PyResult<Table<'py>> {
        let blobs: Vec<_> = self.0.objects.iter().map(|object| &object.blob).zip(values).collect();
        let (small, width) = (raster(&small)?, full.as_array().ncols());
        let (full, mask) = (full.as_slice()?, mask.as_slice_mut()?);
        let boxes = py.detach(|| edges::draw(&blobs, &small, full, width, mask)).map_err(refused)?;
        Ok(table(py, boxes.iter().map(|rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y])))
    }

    /// Ids, positions, flows, segments and objects of the points that were followed into the frame.
    fn points<'py>(&self, py: Python<'py>, scale: [f32; 2]) -> Dots<'py> {
        let points = self.0.judged.step.points.iter().zip(&self.0.point_objects);
        let followed = points.filter(|(point, _)| point.age > 0);
        dots(py, scale, followed.map(|(p, &object)| (p.id, p.position, p.flow, p.segment, object)))
    }

    /// The same of the compositions.
    fn compositions<'py>(&self, py: Python<'py>, scale: [f32; 2]) -> Dots<'py> {
        let compositions = self.0.judged.step.compositions.iter().zip(&self.0.composition_objects);
        dots(py, scale, compositions.map(|(c, &object)| (c.id, c.position, c.flow, c.segment, object)))
    }

    /// Ids, motions and centres of the segments, and whether each is background.
    fn segments<'py>(
        &self,
        py: Python<'py>,
        scale: [f32; 2],
    ) -> (Ids<'py>, Bound<'py, PyArray3<f64>>, Table<'py>, Bound<'py, PyArray1<bool>>) {
        let segments = &self.0.judged.step.segments;
        let motions: Vec<_> = segments.iter().map(|segment| shown(&segment.motion, scale)).collect();
        (
            ids(py, segments.iter().map(|segment| segment.id.into())),
            Array3::from_shape_fn((motions.len(), 3, 3), |(i, row, column)| motions[i].0[(row, column)].into())
                .into_pyarray(py),
            table(py, segments.iter().map(|segment| to_shown(scale).apply(segment.center).into())),
            PyArray1::from_iter(py, segments.iter().map(|segment| self.0.is_background(segment))),
        )
    }
}

/// The columns of `rows`, each of which is an id, a position, a flow, a segment and an object.
fn dots(py: Python<'_>, scale: [f32; 2], rows: impl Iterator<Item = (u64, Vec2, Vec2, u32, u64)>) -> Dots<'_> {
    let (to_shown, most) = (to_shown(scale), rows.size_hint().1.unwrap_or(0));
    let [mut ids, mut segments, mut objects] = [(); 3].map(|_| Vec::with_capacity(most));
    let [mut positions, mut flows] = [(); 2].map(|_| Vec::<[f32; 2]>::with_capacity(most));
    for (id, position, flow, segment, object) in rows {
        ids.push(id.cast_signed());
        positions.push(to_shown.apply(position).into());
        flows.push(flow.component_mul(&Vec2::from(scale)).into());
        segments.push(segment.into());
        objects.push(object.cast_signed());
    }
    let [positions, flows] = [positions, flows].map(|pairs| Array2::from(pairs).into_pyarray(py));
    (ids.into_pyarray(py), positions, flows, segments.into_pyarray(py), objects.into_pyarray(py))
}

fn ids(py: Python<'_>, ids: impl Iterator<Item = u64>) -> Ids<'_> {
    PyArray1::from_iter(py, ids.map(u64::cast_signed))
}

fn to_shown(scale: [f32; 2]) -> Motion {
    Motion::enlarging(scale.into())
}

fn shown(motion: &Motion, scale: [f32; 2]) -> Motion {
    motion.seen_through(&to_shown(scale))
}
