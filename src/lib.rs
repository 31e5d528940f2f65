//! Exact inference in discrete Bayesian networks.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod compile;
#[cfg(feature = "draw")]
mod draw;
mod engine;
#[allow(missing_docs, reason = "quick_error! takes no documentation on fields")]
mod error;
mod factor;
mod ffi;
mod format;
mod kernel;
#[cfg(feature = "learn")]
pub mod learn;
mod network;
mod oneoff;

pub use compile::{CompileOptions, Separator, Structure, Tree};
#[cfg(feature = "draw")]
pub use draw::Drawing;
pub use engine::{Batch, BatchOptions, Engine, Explanation, Filter, UNOBSERVED};
pub use error::{Error, Result};
pub use factor::Factor;
#[cfg(feature = "formats")]
pub use format::FileFormat;
pub use format::LoadOptions;
pub use kernel::SimdLevel;
#[cfg(feature = "random")]
pub use network::RandomOptions;
pub use network::{Network, Sampler, Unrolled};
pub use oneoff::{Finding, Method, QueryOptions};

/// What the command shares with the library. It is no part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        error::Bytes,
        format::{replace_file, source_line},
        learn::csv::csv_cell,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/adjustable.md")]
#[doc = include_str!("../docs/filtering.md")]
struct Embedding;
