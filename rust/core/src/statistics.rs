//! Order statistics and running means.

use crate::geometry::Vec2;

/// The value that a `share` of `values` stays below. Reorders them.
pub fn quantile(values: &mut [f32], share: f32) -> Option<f32> {
    let rank = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The median of each coordinate. Reorders the vectors.
pub fn median_vector(vectors: &mut [Vec2]) -> Option<Vec2> {
    let rank = vectors.len().checked_sub(1)? / 2;
    Some(Vec2::from_fn(|axis, _| vectors.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]))
}

/// The share of a running mean that is renewed in `elapsed` seconds, if it forgets in `memory` seconds.
pub fn renewal(elapsed: f32, memory: f32) -> f32 {
    1.0 - (-elapsed / memory).exp()
}

/// The smaller number. Unlike [`f32::min`] it does not look for NaN, so it is a single vector instruction.
#[inline]
pub fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger number, in the same way. Both give `b` if `a` is NaN.
#[inline]
pub fn greatest(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
