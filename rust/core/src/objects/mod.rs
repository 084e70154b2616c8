//! From foreground to objects that can be counted: pieces, tracks, and the roster of those that are reported.
//!
//! Lengths are in cells of the foreground map.

mod assignment;
mod look;
pub mod parts;
pub mod pieces;
mod roaming;
pub mod roster;
mod sighting;
mod splitting;
mod steadying;
pub mod track;
pub mod tracks;
