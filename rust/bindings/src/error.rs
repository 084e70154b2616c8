//! The core's errors as Python's.

use pyo3::prelude::*;

pyo3::import_exception!(dotsrs.errors, ArgumentError);

/// For `map_err`: whatever the core refuses is a wrong argument.
pub fn refused(error: dotsrs_core::Error) -> PyErr {
    ArgumentError::new_err(error.to_string())
}
