//! Tables of cases: reading them, and matching their columns and cells to variables and states.

pub(crate) mod csv;
pub(crate) mod data;
pub(crate) mod matching;
pub(crate) mod progress;
