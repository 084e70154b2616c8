//! The shape of a dot pattern (Ommer et al., section 3.1).

use crate::geometry::Vec2;
use crate::raster::Raster;

/// V of (11): from each of `side` by `side` cells over the unit square round the origin, the distance to the nearest
/// of `dots`. No distance exceeds 1, so a pattern with no dots has a value too.
pub fn distance_grid(dots: &[Vec2], side: u8) -> Raster<f32> {
    let places: Vec<f32> = (0..side).map(|cell| (f32::from(cell) + 0.5) / f32::from(side) - 0.5).collect();
    let mut squares = Raster::filled(places.len(), places.len(), 1.0_f32);
    for dot in dots {
        for (row, y) in places.iter().enumerate() {
            let down = (y - dot.y).powi(2);
            for (square, x) in squares.row_mut(row).iter_mut().zip(&places) {
                *square = square.min((x - dot.x).powi(2) + down);
            }
        }
    }
    squares.map(|square| square.sqrt())
}
