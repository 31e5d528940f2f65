//! Learning from data: t-cherry junction trees, tables for a given structure, and predictions for many cases.

mod cherry;
mod counting;
mod em;
mod evidence;
mod expectation;
mod fit;
mod information;
mod log;
mod predict;
mod scores;
mod tally;

pub use self::cherry::{CherryTree, Search, SearchOptions};
pub use self::fit::{Fit, FitOptions, Score};
pub use self::log::{EmptyRows, Log, LogOptions};
pub use self::predict::{PredictOptions, Predictions};
pub use crate::cases::public::*;

/// Small enough to leave frequent cells alone, yet no unseen configuration becomes impossible.
const DEFAULT_SMOOTH: f64 = 0.1;

#[cfg(doctest)]
#[doc = include_str!("../../docs/learning.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/logs.md")]
struct LogsManual;
