//! Resampling a raster along a motion.

use multiversion::multiversion;

use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{greatest, least};

/// Cells that are worked out together, in vector registers.
const BATCH: usize = 32;

/// Where each cell of a target lies in a source.
#[derive(Debug, Clone, Copy)]
pub struct Warp<'a> {
    /// From the target's cells to the source's.
    pub map: Motion,
    /// What is added to x and to y, for each of the target's cells.
    pub bend: Option<&'a [Raster<f32>; 2]>,
    /// The value beyond the source. Without one, its edge goes on.
    pub outside: Option<f32>,
}

impl Warp<'_> {
    /// The warp that only follows `map`.
    pub fn along(map: Motion) -> Self {
        Self { map, bend: None, outside: None }
    }

    /// Fills `targets`, which share a shape, with the `channels` of `source`, interpolated.
    pub fn fill<P: Copy, const N: usize>(
        &self,
        targets: [&mut Raster<f32>; N],
        source: &Raster<P>,
        channels: impl Fn(P) -> [f32; N],
    ) {
        fill(self, targets, source, channels);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn fill<P: Copy, F: Fn(P) -> [f32; N], const N: usize>(
    warp: &Warp,
    mut targets: [&mut Raster<f32>; N],
    source: &Raster<P>,
    channels: F,
) {
    let ((width, height), (columns, rows)) = (targets[0].shape(), source.shape());
    // A source of one row or column has no neighbour on that side, and gives it no share.
    let below = if rows > 1 { columns } else { 0 };
    let pair_at = |index: usize| {
        let cells = &source.cells()[index..];
        cells.first_chunk::<2>().copied().unwrap_or_else(|| [cells[0]; 2])
    };
    let (mut bends, mut index, mut inside) = ([[0.0; BATCH]; 2], [0; BATCH], [false; BATCH]);
    let (mut right, mut down) = ([0.0; BATCH], [0.0; BATCH]);
    let [mut upper, mut lower] = [[pair_at(0); BATCH]; 2];
    for y in 0..height {
        for start in (0..width).step_by(BATCH) {
            let count = BATCH.min(width - start);
            for (lanes, bend) in bends.iter_mut().zip(warp.bend.into_iter().flatten()) {
                lanes[..count].copy_from_slice(&bend.row(y)[start..start + count]);
            }
            for lane in 0..BATCH {
                let at = warp.map.apply([(start as i32 + lane as i32) as f32, y as i32 as f32].into());
                let (across, along) = (split(at.x + bends[0][lane], columns), split(at.y + bends[1][lane], rows));
                index[lane] = along.0 * columns as u32 + across.0;
                (right[lane], down[lane], inside[lane]) = (across.1, along.1, across.2 & along.2);
            }
            for lane in 0..count {
                (upper[lane], lower[lane]) = (pair_at(index[lane] as usize), pair_at(index[lane] as usize + below));
            }
            let mut values = [[0.0; BATCH]; N];
            for lane in 0..BATCH {
                let (a, b) = (channels(upper[lane][0]), channels(upper[lane][1]));
                let (c, d) = (channels(lower[lane][0]), channels(lower[lane][1]));
                let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
                for i in 0..N {
                    let value = mix(mix(a[i], b[i], right[lane]), mix(c[i], d[i], right[lane]), down[lane]);
                    values[i][lane] = if inside[lane] { value } else { warp.outside.unwrap_or(value) };
                }
            }
            for (target, values) in targets.iter_mut().zip(&values) {
                target.row_mut(y)[start..start + count].copy_from_slice(&values[..count]);
            }
        }
    }
}

/// The cell before `at` among `count`, the share of the one after it, and whether `at` lies among them at all.
#[inline(always)]
fn split(at: f32, count: usize) -> (u32, f32, bool) {
    // Adding 2²³ rounds a small number and leaves it in the float's low bits: a cast that vectorises.
    const WHOLE: f32 = 8_388_608.0;
    let last = (count as i32 - 1) as f32;
    let within = least(greatest(at, 0.0), last);
    let before = greatest(least(within, last - 0.5) - 0.5, 0.0) + WHOLE;
    (before.to_bits() & 0x7f_ffff, within - (before - WHOLE), (at - within).abs() < 0.01)
}
