//! The part of a picture in which one object is cut out.

use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;

/// A rectangle of whole pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Window {
    /// The first column.
    pub left: usize,
    /// The first row.
    pub top: usize,
    /// The columns.
    pub width: usize,
    /// The rows.
    pub height: usize,
}

impl Window {
    /// The pixels that `rect` touches in a picture of `shape`; at least one.
    pub fn covering(rect: &Rect, shape: (usize, usize)) -> Self {
        let span = |from: f32, to: f32, count: usize| {
            let first = (from as usize).min(count - 1);
            (first, (to.ceil() as usize).clamp(first + 1, count) - first)
        };
        let ((left, width), (top, height)) =
            (span(rect.min.x, rect.max.x, shape.0), span(rect.min.y, rect.max.y, shape.1));
        Self { left, top, width, height }
    }

    /// Its first pixel.
    pub fn origin(&self) -> Vec2 {
        Vec2::new(self.left as f32, self.top as f32)
    }

    /// Width and height.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// Its pixels, as `(x, y)` in the picture.
    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        (self.top..self.top + self.height).flat_map(move |y| (self.left..self.left + self.width).map(move |x| (x, y)))
    }

    /// Each pixel that `other` has too, as its place in this window and in that one.
    pub fn shared_with(self, other: Self) -> impl Iterator<Item = ((usize, usize), (usize, usize))> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let width = (self.left + self.width).min(other.left + other.width).saturating_sub(left);
        let height = (self.top + self.height).min(other.top + other.height).saturating_sub(top);
        let places = move |(x, y)| ((x - self.left, y - self.top), (x - other.left, y - other.top));
        Self { left, top, width, height }.pixels().map(places)
    }

    /// A raster of its shape.
    pub fn filled<T: Clone>(&self, value: T) -> Raster<T> {
        Raster::filled(self.width, self.height, value)
    }

    /// Its part of `picture`.
    pub fn crop<T: Copy + Default>(&self, picture: &Raster<T>) -> Raster<T> {
        let mut part = self.filled(T::default());
        for y in 0..self.height {
            part.row_mut(y).copy_from_slice(&picture.row(self.top + y)[self.left..][..self.width]);
        }
        part
    }

    /// A `map` of the window in cells of `cell` pixels, interpolated to pixels.
    pub fn enlarge(&self, map: &Raster<f32>, cell: f32) -> Raster<f32> {
        map.resampled((self.width, self.height), cell.recip(), 0.5 / cell - 0.5)
    }
}
