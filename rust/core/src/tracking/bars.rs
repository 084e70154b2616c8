//! Black bars beside or above a picture. They stay put as the scene slides past, so they are no part of it.

use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;

/// The grey level under which a bar is black.
const BLACK: u8 = 20;
/// Bars come in pairs whose widths differ by at most so many pixels. The dark around a bright thing does not.
const UNEVEN: usize = 3;
/// Pixels beside a bar whose flow window would see it.
const CLEARANCE: usize = 4;

/// The part of `image` that is clear of bars.
pub fn scene(image: &Raster<u8>) -> Rect {
    let (width, height) = image.shape();
    let side = bar(width, |x| (0..height).all(|y| image[(x, y)] < BLACK));
    let top = bar(height, |y| image.row(y).iter().all(|&level| level < BLACK));
    let bars = Vec2::new(side as f32, top as f32);
    Rect { min: bars, max: image.bounds().max - bars }
}

/// How many of `count` lines at each end belong to a bar or its clearance.
fn bar(count: usize, black: impl Fn(usize) -> bool) -> usize {
    let first = (0..count).take_while(|&line| black(line)).count();
    let last = (0..count).rev().take_while(|&line| black(line)).count();
    let width = first.max(last) + CLEARANCE;
    if first.min(last) > 0 && first.abs_diff(last) <= UNEVEN && 2 * width < count { width } else { 0 }
}
