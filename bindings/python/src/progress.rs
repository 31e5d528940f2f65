//! Long work: it runs without the GIL, reports to a callback, and stops on Ctrl-C.

use std::{
    ops::{ControlFlow, Range},
    sync::{Mutex, OnceLock},
    time::{Duration, Instant},
};

use pyo3::prelude::*;
use sepset::learn::{Progress, Stage};

use crate::{Object, error::Result};

/// Looking for a signal takes the GIL, which a busy thread holds for 5 ms at a time.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// An exception from the callback or a signal handler ends the work, and reaches the caller.
pub fn watch<R: Send>(
    py: Python,
    callback: Option<&Object>,
    work: impl FnOnce(Progress) -> sepset::Result<R> + Send,
) -> Result<R> {
    let (callback, raised) = (callback.map(Bound::as_unbound), OnceLock::new());
    let last_look = Mutex::new(Instant::now());
    let is_due = || {
        let due = last_look.try_lock().ok().filter(|last| last.elapsed() >= BETWEEN_LOOKS);
        due.map(|mut last| *last = Instant::now()).is_some()
    };
    let tell = |stage: Stage, done: f64| {
        if callback.is_some() || is_due() {
            let told = Python::try_attach(|py| {
                py.check_signals()?;
                callback
                    .map(|callback| callback.call1(py, (format!("{stage:?}").to_lowercase(), done)))
                    .transpose()?;
                PyResult::Ok(())
            });
            if let Some(Err(error)) = told {
                raised.get_or_init(|| error);
            }
        }
        if raised.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let result = py.detach(|| work(Progress(Some(&tell))));
    match raised.into_inner() {
        Some(error) => Err(error.into()),
        None => Ok(result?),
    }
}

/// Fails once the work that is being watched has been told to stop.
pub fn check(progress: Progress) -> sepset::Result<()> {
    let is_stopped = progress.0.is_some_and(|tell| tell(Stage::Predicting, 0.0).is_break());
    if is_stopped { Err(sepset::Error::Cancelled) } else { Ok(()) }
}

/// Works through `count` rows in multiples of `unit`, in parts that are brief enough for Ctrl-C to be heard.
pub fn in_parts(
    py: Python,
    count: usize,
    unit: usize,
    mut work: impl FnMut(Range<usize>) -> sepset::Result<()> + Send,
) -> Result<()> {
    watch(py, None, |progress| {
        let (mut start, mut size) = (0, unit);
        loop {
            let (began, end) = (Instant::now(), count.min(start + size));
            work(start..end)?;
            if end == count {
                return Ok(());
            }
            check(progress)?;
            if began.elapsed() * 16 < BETWEEN_LOOKS {
                size *= 16;
            }
            start = end;
        }
    })
}
