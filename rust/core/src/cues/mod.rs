//! The descriptors that recognition is built on.

mod localized;
mod orientations;
mod shape;

pub use localized::{LOCALIZED_LENGTH, localized_histograms};
pub use orientations::{DIRECTIONS, direction_histograms};
pub use shape::distance_grid;
