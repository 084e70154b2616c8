//! Masks at the picture's own size, with edges that follow it: joint bilateral upsampling.

use std::ops::Range;

use super::window::Window;
use crate::blobs::Blob;
use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;
use crate::{Error, Result};

/// Pixels that differ by so many grey levels are half alike.
const LIKE: f32 = 15.0;
/// A small pixel has a say up to this far from its middle, in small pixels.
const REACH: f32 = 1.3;

/// Draws `blobs`, which lie on the picture `small`, into `mask` under their values. Returns each one's box there.
///
/// `mask` starts as zeros, and has the `width` and the length of `full`, the same picture at its own size. Near an
/// outline, a pixel joins those of the small pixels around it that are as bright as it is.
pub fn draw(
    blobs: &[(&Blob, u8)],
    small: &Raster<u8>,
    full: &[u8],
    width: usize,
    mask: &mut [u8],
) -> Result<Vec<Rect>> {
    let height = full.len().checked_div(width).unwrap_or(0);
    let bounds = small.bounds();
    let within = |blob: &Blob| blob.area == 0.0 || bounds.union(&blob.rect) == bounds;
    if width < small.width()
        || height < small.height()
        || mask.len() != full.len()
        || !blobs.iter().all(|(blob, _)| within(blob))
    {
        return Err(Error::Shape("the picture"));
    }
    let mut values = Raster::filled(small.width(), small.height(), 0);
    blobs.iter().for_each(|&(blob, value)| blob.paint(&mut values, value));
    let (across, down) = (Axis::new(small.width(), width), Axis::new(small.height(), height));
    let likeness: [f32; 256] = std::array::from_fn(|step| 1.0 / (1.0 + (step as f32 / LIKE).powi(2)));
    let mut boxes = [Rect::EMPTY; 256];
    let mut paint = |value: u8, columns: Range<usize>, rows: Range<usize>| {
        let corner = |x: usize, y: usize| Vec2::new(x as f32, y as f32);
        let rect = Rect { min: corner(columns.start, rows.start), max: corner(columns.end, rows.end) };
        boxes[usize::from(value)] = boxes[usize::from(value)].union(&rect);
        rows.for_each(|row| mask[row * width..][columns.clone()].fill(value));
    };
    let windows = blobs.iter().map(|(blob, _)| Window::covering(&blob.rect.grown(1.0), small.shape()));
    for (x, y) in windows.flat_map(Window::pixels) {
        let (own, votes) = (values[(x, y)], around(&values, x, y));
        let Some(rival) = votes.into_iter().find(|&value| value != own) else {
            if own != 0 {
                paint(own, across.span(x), down.span(y));
            }
            continue;
        };
        let (levels, sides) = (around(small, x, y), votes.map(|vote| if vote == own { 1.0 } else { -1.0 }));
        for row in down.span(y) {
            for column in across.span(x) {
                let like = |i: usize| likeness[usize::from(full[row * width + column].abs_diff(levels[i]))];
                let weight = |i: usize| like(i) * across.nearness[column][i % 3] * down.nearness[row][i / 3];
                let balance: f32 = (0..9).map(|i| weight(i) * sides[i]).sum();
                let value = if balance >= 0.0 { own } else { rival };
                if value != 0 {
                    paint(value, column..column + 1, row..row + 1);
                }
            }
        }
    }
    Ok(blobs.iter().map(|&(_, value)| boxes[usize::from(value)]).collect())
}

/// The three by three pixels around `(x, y)`, in row order. Beyond the picture, its edge goes on.
#[inline(always)]
fn around(picture: &Raster<u8>, x: usize, y: usize) -> [u8; 9] {
    let three = |at: usize, count: usize| [at.saturating_sub(1), at, (at + 1).min(count - 1)];
    let (columns, rows) = (three(x, picture.width()), three(y, picture.height()));
    std::array::from_fn(|i| picture[(columns[i % 3], rows[i / 3])])
}

/// How the small picture's pixels lie over the full picture's, along one axis.
struct Axis {
    /// The first full pixel of each small one, and one more at the end.
    starts: Vec<usize>,
    /// For each full pixel, the weights of the small pixels before, under and after it.
    nearness: Vec<[f32; 3]>,
}

impl Axis {
    fn new(small: usize, full: usize) -> Self {
        let starts: Vec<_> = (0..=small).map(|index| (2 * index * full + small - 1) / (2 * small)).collect();
        let nearness = (0..small).flat_map(|under| {
            (starts[under]..starts[under + 1]).map(move |pixel| {
                let offset = (pixel as f32 + 0.5) * small as f32 / full as f32 - 0.5 - under as f32;
                [-1.0, 0.0, 1.0].map(|neighbour: f32| (REACH - (offset - neighbour).abs()).max(0.0))
            })
        });
        Self { nearness: nearness.collect(), starts }
    }

    fn span(&self, small: usize) -> Range<usize> {
        self.starts[small]..self.starts[small + 1]
    }
}
