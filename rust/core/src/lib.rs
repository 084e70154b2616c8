//! The loops of dotsrs over points, compositions, pixels and matches. This crate knows no Python.

mod error;
pub mod mincut;

pub use error::{Error, Result};
