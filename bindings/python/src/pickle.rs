//! The one form of every pickle, which `sepset._pickles.restore` reads.

use pyo3::{BoundObject, IntoPyObjectExt, PyTypeInfo, prelude::*, types::PyDict};

use crate::{
    Object,
    error::{Failure, Result},
};

/// What `__reduce__` returns to have `T(*arguments, **keywords)` made, and any `state` given to its `_restore`.
pub fn reduce<'py, T: PyTypeInfo>(
    arguments: impl IntoPyObject<'py>,
    keywords: Bound<'py, PyDict>,
    state: impl IntoPyObject<'py>,
) -> Result<Object<'py>> {
    reduce_with(T::type_object(keywords.py()).into_any().into_bound(), arguments, keywords, state)
}

/// As [`reduce`], with another maker than a class.
pub fn reduce_with<'py>(
    make: Object<'py>,
    arguments: impl IntoPyObject<'py>,
    keywords: Bound<'py, PyDict>,
    state: impl IntoPyObject<'py>,
) -> Result<Object<'py>> {
    let py = make.py();
    let stored = (python!(py, "_pickles", "VERSION"), make, arguments, keywords, state);
    Ok((python!(py, "_pickles", "restore"), stored).into_bound_py_any(py)?)
}

/// Numbers as little-endian bytes, which keep every bit and need no particular NumPy to read.
pub fn pack(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn unpack(bytes: &[u8]) -> Result<Vec<f64>> {
    match bytes.as_chunks() {
        (values, []) => Ok(values.iter().copied().map(f64::from_le_bytes).collect()),
        _ => Err(Failure::invalid("the pickle is damaged")),
    }
}
