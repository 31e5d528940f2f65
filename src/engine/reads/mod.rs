//! The questions that are read off the messages, without allocating.

mod assignments;
mod conflict;
mod joint;
mod marginals;
mod traceback;

pub(crate) use joint::Variables;
