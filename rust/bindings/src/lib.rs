//! `dotsrs._native`: borrows NumPy's memory, releases the GIL and calls the core.

use pyo3::prelude::*;

mod error;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    Ok(())
}
