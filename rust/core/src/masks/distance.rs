//! How far inside or outside a shape each cell lies.

use std::f32::consts::SQRT_2;

use crate::raster::Raster;

/// The chamfer distance to the outline of `shape`, in cells: positive inside, negative outside.
pub fn depth(shape: &Raster<bool>) -> Raster<f32> {
    let (width, height) = shape.shape();
    let far = (width + height) as f32;
    let mut depth = Raster::from_fn(width, height, |x, y| {
        let around = [
            (x.saturating_sub(1), y),
            ((x + 1).min(width - 1), y),
            (x, y.saturating_sub(1)),
            (x, (y + 1).min(height - 1)),
        ];
        if around.iter().any(|&other| shape[other] != shape[(x, y)]) { 0.5 } else { far }
    });
    // The second sweep runs over the raster turned half round.
    for _ in 0..2 {
        for y in 0..height {
            for x in 0..width {
                let mut nearest = depth[(x, y)];
                if y > 0 {
                    let diagonal = depth[(x.saturating_sub(1), y - 1)].min(depth[((x + 1).min(width - 1), y - 1)]);
                    nearest = nearest.min(depth[(x, y - 1)] + 1.0).min(diagonal + SQRT_2);
                }
                depth[(x, y)] = nearest.min(depth[(x.saturating_sub(1), y)] + 1.0);
            }
        }
        depth.cells_mut().reverse();
    }
    depth.combine(shape, |distance, inside| if inside { distance } else { -distance });
    depth
}
