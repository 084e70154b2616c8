//! Masks as PNG files. The `png` crate's fastest mode suits their long runs, and is many times quicker than zlib.

use numpy::PyReadonlyArray2;
use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The PNG file of `values`, which index a `palette` of red, green and blue bytes.
#[pyfunction]
pub fn indexed_png(py: Python<'_>, values: PyReadonlyArray2<'_, u8>, palette: &[u8]) -> PyResult<Vec<u8>> {
    let values = values.as_array();
    let (width, height) = (values.ncols().try_into()?, values.nrows().try_into()?);
    let encode = || -> Result<Vec<u8>, EncodingError> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, width, height);
        encoder.set_color(ColorType::Indexed);
        encoder.set_depth(BitDepth::Eight);
        encoder.set_palette(palette);
        encoder.set_compression(Compression::Fastest);
        encoder.set_filter(Filter::Up);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(values.as_standard_layout().as_slice().unwrap_or_default())?;
        writer.finish()?;
        Ok(file)
    };
    py.detach(encode).map_err(|error| PyValueError::new_err(error.to_string()))
}
