//! Exact inference in discrete Bayesian networks.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

#[allow(missing_docs, reason = "quick_error! takes no documentation on fields")]
mod error;
mod factor;
mod ffi;
mod format;
#[cfg(feature = "learn")]
pub mod learn;
mod network;

pub use error::{Bytes, Error, Result};
pub use factor::Factor;
pub use format::{LoadOptions, source_line};
pub use network::{Network, RandomOptions, Sampler};
