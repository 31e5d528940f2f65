//! Exact inference in discrete Bayesian networks.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod error;

pub use error::{Bytes, Error, Result};
