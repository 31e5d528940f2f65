//! Tables of cases: reading them, and matching their columns and cells to variables and states.

pub(crate) mod csv;
pub(crate) mod data;
pub(crate) mod matching;
pub(crate) mod progress;

/// What users see of this module, as part of `sepset::learn`.
#[allow(unused_imports)]
pub(crate) mod public {
    pub use super::csv::{CsvOptions, LetterCase};
    pub use super::data::Data;
    pub use super::progress::{Progress, Stage};
}
