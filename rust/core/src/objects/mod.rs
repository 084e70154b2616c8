//! From foreground to objects that can be counted.

pub mod blobs;
pub mod pieces;
pub mod roster;
pub mod tracks;
