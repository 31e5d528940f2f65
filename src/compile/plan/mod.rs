//! Planning: which messages there are, how each is computed, and where it lies. No table is read or written here.

mod connect;
mod layout;
mod packing;
mod schedule;

pub(super) use connect::connect;
pub(super) use layout::Layout;
pub(super) use packing::Reading;
pub(crate) use schedule::Thresholds;
pub(super) use schedule::{Schedule, StepKind};
