//! How far inside or outside a shape each cell lies.

use std::f32::consts::SQRT_2;

use crate::raster::Raster;
use crate::statistics::least;

/// The chamfer distance to the outline of `shape`, in cells: positive inside, negative outside.
pub fn depth(shape: &Raster<bool>) -> Raster<f32> {
    let (width, height) = shape.shape();
    let mut depth = Raster::filled(width, height, (width + height) as f32);
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        for next in [((x + 1).min(width - 1), y), (x, (y + 1).min(height - 1))] {
            if shape[next] != shape[(x, y)] {
                (depth[next], depth[(x, y)]) = (0.5, 0.5);
            }
        }
    }
    // The second sweep runs over the raster turned half round.
    for _ in 0..2 {
        sweep(&mut depth);
        depth.cells_mut().reverse();
    }
    depth.combine(shape, |distance, inside| if inside { distance } else { -distance });
    depth
}

/// Carries distances down and to the right.
fn sweep(distances: &mut Raster<f32>) {
    let mut above = vec![f32::INFINITY; distances.width() + 2];
    for y in 0..distances.height() {
        let (row, mut left) = (distances.row_mut(y), f32::INFINITY);
        for (distance, above) in row.iter_mut().zip(above.windows(3)) {
            let from_above = least(above[1] + 1.0, least(above[0], above[2]) + SQRT_2);
            *distance = least(least(*distance, from_above), left + 1.0);
            left = *distance;
        }
        above[1..=row.len()].copy_from_slice(row);
    }
}
