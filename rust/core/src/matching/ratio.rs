//! The nearest-neighbour ratio.

use super::{Match, Verdict};

/// A patch of the index, as seen from a patch of the query.
#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    /// The distance between the two descriptors.
    pub distance: f32,
    /// The object that the patch belongs to.
    pub object: i64,
}

/// Rejects `found`, a match with `partner`, unless it is nearer than `ratio` times the nearest patch of another object.
///
/// `neighbours` are the query patch's, nearest first. If none is of another object, nothing speaks against the match.
pub fn check_ratio(found: &mut Match, partner: Neighbour, neighbours: impl IntoIterator<Item = Neighbour>, ratio: f32) {
    let rival = neighbours.into_iter().find(|neighbour| neighbour.object != partner.object);
    if found.verdict == Verdict::Kept && rival.is_some_and(|rival| partner.distance >= ratio * rival.distance) {
        found.verdict = Verdict::Ambiguous;
    }
}
