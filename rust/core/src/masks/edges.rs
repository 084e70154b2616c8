//! Masks at the picture's own size, with edges that follow it: joint bilateral upsampling.

use std::ops::Range;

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
    let mut grow = |value: u8, columns: Range<usize>, rows: Range<usize>| {
        let [min, max] =
            [(columns.start, rows.start), (columns.end, rows.end)].map(|(x, y)| Vec2::new(x as f32, y as f32));
        boxes[usize::from(value)] = boxes[usize::from(value)].union(&Rect { min, max });
    };
    let near =
        blobs.iter().fold(Rect::EMPTY, |rect, (blob, _)| rect.union(&blob.rect)).grown(1.0).intersection(&bounds);
    for y in near.min.y as usize..near.max.y as usize {
        for x in near.min.x as usize..near.max.x as usize {
            let (columns, rows) = (across.around(x), down.around(y));
            let votes = rows.map(|row| columns.map(|column| values[(column, row)]));
            let own = votes[1][1];
            let Some(&rival) = votes.as_flattened().iter().find(|&&value| value != own) else {
                if own != 0 {
                    down.span(y).for_each(|row| mask[row * width..][across.span(x)].fill(own));
                    grow(own, across.span(x), down.span(y));
                }
                continue;
            };
            for (row, column) in down.span(y).flat_map(|row| across.span(x).map(move |column| (row, column))) {
                let mut balance = 0.0;
                for (j, i) in (0..9).map(|index| (index / 3, index % 3)) {
                    let like = likeness[usize::from(full[row * width + column].abs_diff(small[(columns[i], rows[j])]))];
                    let weight = like * across.nearness[column][i] * down.nearness[row][j];
                    balance += if votes[j][i] == own { weight } else { -weight };
                }
                let value = if balance >= 0.0 { own } else { rival };
                mask[row * width + column] = value;
                grow(value, column..column + 1, row..row + 1);
            }
        }
    }
    Ok(blobs.iter().map(|&(_, value)| boxes[usize::from(value)]).collect())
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

    fn around(&self, small: usize) -> [usize; 3] {
        [small.saturating_sub(1), small, (small + 1).min(self.starts.len() - 2)]
    }
}
