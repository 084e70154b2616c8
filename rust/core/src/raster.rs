//! A picture-shaped array.

use std::ops::{Add, Index, IndexMut, Mul};

use crate::geometry::Vec2;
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

    /// The cell nearest to `position`, which may lie outside.
    #[inline]
    pub fn nearest(&self, position: Vec2) -> (usize, usize) {
        let index = |at: f32, count: usize| ((at + 0.5) as i32).clamp(0, count as i32 - 1) as usize;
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

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Raster<T> {
    /// The value at `position`, interpolated between the four cells around it. Outside, the edge goes on.
    #[inline]
    pub fn sample(&self, position: Vec2) -> T {
        self.corners(position).into_iter().fold(T::default(), |sum, (index, share)| sum + self.cells[index] * share)
    }

    /// Adds `value` at `position`, shared among the four cells around it.
    #[inline]
    pub fn splat(&mut self, position: Vec2, value: T) {
        for (index, share) in self.corners(position) {
            self.cells[index] = self.cells[index] + value * share;
        }
    }

    /// Adds `weight` times `other`.
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.combine(other, |own, other| own + other * weight);
    }

    /// Smooths with the kernel 1 2 1 along both axes. Outside, the edge goes on.
    pub fn blur(&mut self) {
        let (width, mix) = (self.width, |a: T, b: T, c: T| (a + c) * 0.25 + b * 0.5);
        let mut padded = vec![T::default(); width + 2];
        let mut above = self.row(0).to_vec();
        for y in 0..self.height {
            let (here, below) = (self.row(y), self.row((y + 1).min(self.height - 1)));
            for (out, ((&a, &b), &c)) in padded[1..].iter_mut().zip(above.iter().zip(here).zip(below)) {
                *out = mix(a, b, c);
            }
            (padded[0], padded[width + 1]) = (padded[1], padded[width]);
            above.copy_from_slice(here);
            for (out, three) in self.row_mut(y).iter_mut().zip(padded.windows(3)) {
                *out = mix(three[0], three[1], three[2]);
            }
        }
    }

    /// The raster interpolated to another shape, where cell `(x, y)` lies at `(x, y) * scale + offset` in this one.
    pub fn resampled(&self, (width, height): (usize, usize), scale: Vec2, offset: Vec2) -> Self {
        let columns: Vec<_> = (0..width).map(|x| between(x as f32 * scale.x + offset.x, self.width)).collect();
        let mut wide = Self::filled(width, self.height, T::default());
        for y in 0..self.height {
            let row = self.row(y);
            for (out, &(left, right, share)) in wide.row_mut(y).iter_mut().zip(&columns) {
                *out = row[left] * (1.0 - share) + row[right] * share;
            }
        }
        let mut cells = Vec::with_capacity(width * height);
        for (top, bottom, share) in (0..height).map(|y| between(y as f32 * scale.y + offset.y, self.height)) {
            cells.extend(wide.row(top).iter().zip(wide.row(bottom)).map(|(&a, &b)| a * (1.0 - share) + b * share));
        }
        Self { width, height, cells }
    }
}

impl<T> Raster<T> {
    /// The indices of the four cells around `position`, each with its share in an interpolation.
    #[inline]
    pub fn corners(&self, position: Vec2) -> [(usize, f32); 4] {
        let ((left, right, x), (top, bottom, y)) = (between(position.x, self.width), between(position.y, self.height));
        let (top, bottom) = (top * self.width, bottom * self.width);
        [
            (top + left, (1.0 - x) * (1.0 - y)),
            (top + right, x * (1.0 - y)),
            (bottom + left, (1.0 - x) * y),
            (bottom + right, x * y),
        ]
    }
}

/// The cells before and after `at` among `count`, and the share of the second.
#[inline]
fn between(at: f32, count: usize) -> (usize, usize, f32) {
    let at = at.max(0.0).min((count as i32 - 1) as f32);
    let before = at as i32;
    (before as usize, (before as usize + 1).min(count - 1), at - before as f32)
}
