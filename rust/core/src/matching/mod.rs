//! Which matches between the patches of two views count (Ulges and Breuel, section 3).

mod constellation;
mod ratio;

pub use constellation::check_constellation;
pub use ratio::{Neighbour, check_ratio};

use crate::geometry::Vec2;

/// A small part of a picture that can be found again.
#[derive(Debug, Clone, Copy)]
pub struct Patch {
    /// Its middle.
    pub position: Vec2,
    /// Its diameter, in pixels.
    pub size: f32,
    /// The direction of its gradients, in radians from the x axis towards the y axis.
    pub angle: f32,
    /// Whether it lies on the object.
    pub foreground: bool,
}

/// What became of a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It counts.
    Kept,
    /// One of its ends is not on the object.
    Background,
    /// Another object has a patch that is about as near.
    Ambiguous,
    /// It does not lie where the other matches say that it should.
    Astray,
}

/// A patch of the query and a patch of the index that look alike.
#[derive(Debug, Clone, Copy)]
pub struct Match {
    /// The query's end.
    pub query: Patch,
    /// The index's end.
    pub stored: Patch,
    /// Each check looks only at the matches that are still kept.
    pub verdict: Verdict,
}

impl Match {
    /// The correspondence filter: a match counts only if both ends are foreground.
    pub fn filtered(query: Patch, stored: Patch) -> Self {
        let verdict = if query.foreground && stored.foreground { Verdict::Kept } else { Verdict::Background };
        Self { query, stored, verdict }
    }
}
