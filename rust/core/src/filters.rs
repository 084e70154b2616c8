//! Smoothing and interpolating rasters of numbers. Beyond a raster, its edge goes on.

use multiversion::multiversion;

use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::statistics::{greatest, least};

impl Raster<f32> {
    /// Adds `weight` times `other`.
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.combine(other, |own, other| own + other * weight);
    }

    /// Smooths with the kernel 1 2 1 along both axes.
    pub fn blur(&mut self) {
        blur(self);
    }

    /// The raster interpolated to another shape, whose cell `i` lies at `i * scale + offset` here, along each axis.
    pub fn resampled(&self, (width, height): (usize, usize), scale: f32, offset: f32) -> Self {
        let columns: Vec<_> = (0..width).map(|x| between(x as f32 * scale + offset, self.width())).collect();
        let mut wide = Self::filled(width, self.height(), 0.0);
        for y in 0..self.height() {
            let row = self.row(y);
            for (out, &(left, right, share)) in wide.row_mut(y).iter_mut().zip(&columns) {
                *out = row[left] + (row[right] - row[left]) * share;
            }
        }
        let mut whole = Self::filled(width, height, 0.0);
        for y in 0..height {
            let (top, bottom, share) = between(y as f32 * scale + offset, self.height());
            for (out, (a, b)) in whole.row_mut(y).iter_mut().zip(wide.row(top).iter().zip(wide.row(bottom))) {
                *out = a + (b - a) * share;
            }
        }
        whole
    }

    /// The indices of the four cells around `position`, each with its share in an interpolation.
    #[inline]
    pub fn corners(&self, position: Vec2) -> [(usize, f32); 4] {
        let ((left, right, x), (top, bottom, y)) =
            (between(position.x, self.width()), between(position.y, self.height()));
        let (top, bottom) = (top * self.width(), bottom * self.width());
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
    let at = least(greatest(at, 0.0), (count as i32 - 1) as f32);
    let before = at as i32;
    (before as usize, (before as usize + 1).min(count - 1), at - before as f32)
}

#[multiversion(targets("x86_64+avx2"))]
fn blur(raster: &mut Raster<f32>) {
    let (width, height) = raster.shape();
    let mix = |out: &mut [f32], a: &[f32], b: &[f32], c: &[f32]| {
        out.iter_mut().zip(a.iter().zip(b).zip(c)).for_each(|(out, ((a, b), c))| *out = (a + c) * 0.25 + b * 0.5);
    };
    let (mut padded, mut above) = (vec![0.0; width + 2], raster.row(0).to_vec());
    for y in 0..height {
        mix(&mut padded[1..], &above, raster.row(y), raster.row((y + 1).min(height - 1)));
        (padded[0], padded[width + 1]) = (padded[1], padded[width]);
        above.copy_from_slice(raster.row(y));
        mix(raster.row_mut(y), &padded, &padded[1..], &padded[2..]);
    }
}
