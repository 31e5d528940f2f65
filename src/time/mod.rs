//! Networks that run through time.

pub(crate) mod public {}
