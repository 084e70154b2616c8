//! The loops of dotsrs over points, compositions, pixels and matches. This crate knows no Python.

pub mod blobs;
pub mod cues;
mod error;
pub mod field;
mod filters;
pub mod finder;
pub mod foreground;
pub mod found;
pub mod geometry;
pub mod masks;
pub mod matching;
pub mod mincut;
pub mod motion;
pub mod neighbours;
pub mod objects;
pub mod raster;
mod statistics;
mod threads;
pub mod tracking;
pub mod warp;

pub use error::{Error, Result};
