//! A picture-shaped array.

use std::ops::{Index, IndexMut};

use crate::geometry::{Rect, Vec2};
use crate::{Error, Result};

/// Values in rows, indexed by `(x, y)`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Raster<T> {
    width: usize,
    height: usize,
    cells: Vec<T>,
}

impl<T: Clone> Raster<T> {
    /// A raster with one value throughout.
    pub fn filled(width: usize, height: usize, value: T) -> Self {
        Self { width, height, cells: vec![value; width * height] }
    }

    /// Fills the raster anew, keeping its memory.
    pub fn reset(&mut self, width: usize, height: usize, value: T) {
        (self.width, self.height) = (width, height);
        self.cells.clear();
        self.cells.resize(width * height, value);
    }
}

impl<T> Raster<T> {
    /// Takes over `cells`, which are in row order and at least one.
    pub fn new(width: usize, height: usize, cells: Vec<T>) -> Result<Self> {
        let fits = !cells.is_empty() && width.checked_mul(height) == Some(cells.len());
        fits.then_some(Self { width, height, cells }).ok_or(Error::Shape("a picture"))
    }

    /// A raster whose cell `(x, y)` is `value(x, y)`.
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut cells = Vec::with_capacity(width * height);
        for y in 0..height {
            cells.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, height, cells }
    }

    /// A raster of the same shape, with `value` of each cell.
    pub fn map<U>(&self, value: impl FnMut(&T) -> U) -> Raster<U> {
        Raster { width: self.width, height: self.height, cells: self.cells.iter().map(value).collect() }
    }

    /// Sets each cell to `value` of it and the same cell of `other`.
    pub fn combine<U: Copy>(&mut self, other: &Raster<U>, value: impl Fn(T, U) -> T)
    where
        T: Copy,
    {
        self.cells.iter_mut().zip(&other.cells).for_each(|(own, &other)| *own = value(*own, other));
    }

    /// Cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Cells in a column.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Width and height.
    pub fn shape(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// The box around all cells.
    pub fn bounds(&self) -> Rect {
        Rect { min: Vec2::zeros(), max: Vec2::new(self.width as f32, self.height as f32) }
    }

    /// All cells, in row order.
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// All cells, in row order.
    pub fn cells_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }

    /// Gives up the cells, in row order.
    pub fn into_cells(self) -> Vec<T> {
        self.cells
    }

    /// The cells of row `y`.
    pub fn row(&self, y: usize) -> &[T] {
        &self.cells[y * self.width..][..self.width]
    }

    /// The cells of row `y`.
    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.cells[y * self.width..][..self.width]
    }

    /// The cell whose middle is nearest to `position`, which may lie outside.
    #[inline]
    pub fn nearest(&self, position: Vec2) -> (usize, usize) {
        self.containing(position.add_scalar(0.5))
    }

    /// The same for a `position` that is measured from the raster's outer corner, as boxes are.
    #[inline]
    pub fn containing(&self, position: Vec2) -> (usize, usize) {
        let index = |at: f32, count: usize| (at as i32).min(count as i32 - 1).max(0) as usize;
        (index(position.x, self.width), index(position.y, self.height))
    }
}

impl<T> Index<(usize, usize)> for Raster<T> {
    type Output = T;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.cells[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Raster<T> {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.cells[y * self.width + x]
    }
}
