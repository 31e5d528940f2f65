//! How long work reports on itself and is stopped.

use std::ops::ControlFlow;

use crate::error::{Error, Result};

/// What long work is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Reading a data set.
    Reading,
    /// Choosing the first clique.
    Starting,
    /// Attaching the other variables.
    Growing,
    /// Pruning and regrowing.
    Improving,
    /// Fitting tables.
    Fitting,
    /// Computing each case's posteriors.
    Predicting,
}

/// An optional callback that is told the stage, and the share of it that is done (0 where that is unknown).
/// Returning `Break` ends the work with [`Error::Cancelled`].
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(pub Option<&'a dyn Fn(Stage, f64) -> ControlFlow<()>>);

impl Progress<'_> {
    pub(crate) fn tell(self, stage: Stage, done: f64) -> ControlFlow<()> {
        self.0.map_or(ControlFlow::Continue(()), |callback| callback(stage, done.min(1.0)))
    }

    pub(crate) fn report(self, stage: Stage, done: f64) -> Result<()> {
        if self.tell(stage, done).is_break() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl std::fmt::Debug for Progress<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Progress(Some(..))" } else { "Progress(None)" })
    }
}
