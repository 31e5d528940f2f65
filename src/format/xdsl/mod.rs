//! GeNIe's XDSL, with `cpt`, `deterministic` and `noisymax` nodes, and with its plate for models over time.

mod outline;
mod plate;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{hides_pairs, write};

/// The most steps that a temporal arc may reach back.
const HIGHEST_ORDER: usize = 64;
