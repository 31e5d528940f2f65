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
pub use error::{Bytes, Error, Result};
pub use factor::Factor;
pub use format::{FileFormat, LoadOptions, source_line};
pub use kernel::SimdLevel;
pub use network::{Network, RandomOptions, Sampler, Unrolled};
pub use oneoff::{Finding, Method, QueryOptions};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/adjustable.md")]
#[doc = include_str!("../docs/filtering.md")]
struct Embedding;
