//! Learning from data: t-cherry junction trees, tables for a given structure, and predictions for many cases.

mod cherry;
mod counting;
pub(crate) mod csv;
mod data;
mod expectation;
mod fit;
mod information;
mod log;
mod matching;
mod predict;
mod progress;
mod tally;

pub use self::cherry::{CherryTree, Search, SearchOptions};
pub use self::csv::{CsvOptions, LetterCase};
pub use self::data::Data;
pub use self::fit::{Fit, FitOptions, Score};
pub use self::log::{EmptyRows, LogOptions};
pub use self::predict::{PredictOptions, Predictions};
pub use self::progress::{Progress, Stage};

/// Small enough to leave frequent cells alone, yet no unseen configuration becomes impossible.
const DEFAULT_SMOOTH: f64 = 0.1;

#[cfg(doctest)]
#[doc = include_str!("../../docs/learning.md")]
struct Manual;
