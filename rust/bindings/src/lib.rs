//! `dotsrs._native`: borrows NumPy's memory, releases the GIL and calls the core.

use pyo3::prelude::*;

mod arrays;
mod cues;
mod error;
mod finder;
mod found;
mod masks;
mod matching;
mod png;
mod tracking;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("MOST_OBJECTS", dotsrs_core::found::MOST_OBJECTS)?;
    module.add("MOST_SEGMENTS", dotsrs_core::tracking::segmentation::MOST_SEGMENTS)?;
    module.add_function(wrap_pyfunction!(matching::judge_matches, module)?)?;
    module.add_class::<tracking::MotionTracker>()?;
    module.add_class::<finder::ObjectFinder>()?;
    module.add_class::<found::Found>()?;
    module.add_class::<masks::Cutter>()?;
    module.add_class::<tracking::Step>()?;

    module.add_function(wrap_pyfunction!(png::indexed_png, module)?)?;
    module.add_function(wrap_pyfunction!(cues::direction_histograms, module)?)?;
    module.add_function(wrap_pyfunction!(cues::distance_grid, module)?)?;
    module.add_function(wrap_pyfunction!(cues::localized_histograms, module)?)?;
    Ok(())
}
