//! The native part of the Python package. Requests and results cross as JSON, and a result is the
//! command line's own JSON Lines, so the two cannot differ.

mod engine;
mod metrics;
mod pupil;
mod work;

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

pyo3::create_exception!(aspectnews, Error, PyException, "An input or a model cannot be used.");

/// A request that cannot be met is a `ValueError`.
fn exception(error: aspectnews_summarize::Error) -> PyErr {
    match error {
        aspectnews_summarize::Error::Request(problem) => PyValueError::new_err(problem),
        other => Error::new_err(other.to_string()),
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    std::sync::LazyLock::force(&work::FIRST_PROCESS);
    module.add("Error", module.py().get_type::<Error>())?;
    module.add("MIN_CONFIDENCE", aspectnews_summarize::Asking::MIN_CONFIDENCE)?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<pupil::Pupil>()?;
    module.add_class::<metrics::BertScorer>()?;
    module.add_function(wrap_pyfunction!(metrics::rouge, module)?)
}
