//! The loops of dotsrs over points, compositions, pixels and matches. This crate knows no Python.

mod error;

pub use error::{Error, Result};
