//! From foreground to objects that can be counted.

pub mod blobs;
mod look;
pub mod pieces;
pub mod roster;
pub mod tracks;
