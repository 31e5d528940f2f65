//! Where each part of an engine's state lies in its one block of memory.

use std::marker::PhantomData;

use crate::kernel::range::Scale;

/// The block starts on a cache line.
pub(crate) const ALIGNMENT: usize = 64;
/// The bytes at the start of the block that hold the engine's own counters.
pub(crate) const HEADER_BYTES: usize = 128;

/// `len` values at a byte offset.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region<T> {
    pub offset: usize,
    pub len: usize,
    of: PhantomData<T>,
}

/// Lays regions end to end.
pub(crate) struct Cursor(pub usize);

impl Cursor {
    pub fn take<T>(&mut self, len: usize) -> Region<T> {
        let offset = self.0.next_multiple_of(align_of::<T>().max(8));
        self.0 = offset + len * size_of::<T>();
        Region { offset, len, of: PhantomData }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Regions {
    /// Every message and posterior.
    pub arena: Region<f64>,
    /// Likelihoods, counts and adjustable tables, as the caller gave them.
    pub given: Region<f64>,
    /// Per variable: its finding, and the finding that the valid messages rest on.
    pub findings: Region<u32>,
    pub applied: Region<u32>,
    /// Per variable, for a query's own use.
    pub spare: Region<u32>,
    /// The engine's own priors, where the tree has none to share.
    pub log_priors: Region<f64>,
    /// Per message that can change.
    pub scales: Region<Scale>,
    pub valid: Region<u8>,
    /// Messages still to visit in a walk of the tree.
    pub stack: Region<u32>,
    /// The rest is empty unless some step is dense. Per variable, its first live state in play and how many are.
    pub windows: Region<[u32; 2]>,
    /// Per message: the colours with findings below them, and where a dense step left it.
    pub informed: Region<u64>,
    pub places: Region<u64>,
    /// Per axis of such a message.
    pub strides: Region<u32>,
    pub bytes: usize,
}

/// How much of each thing an engine holds.
pub(super) struct Counts {
    pub arena: usize,
    pub given: usize,
    pub variables: usize,
    pub priors: usize,
    pub messages: usize,
    pub changing: usize,
    pub depth: usize,
    pub axes: usize,
    pub any_dense: bool,
}

impl Regions {
    pub(super) fn new(counts: &Counts) -> Regions {
        let mut cursor = Cursor(HEADER_BYTES);
        let if_dense = |count| if counts.any_dense { count } else { 0 };
        Regions {
            arena: cursor.take(counts.arena),
            given: cursor.take(counts.given),
            findings: cursor.take(counts.variables),
            applied: cursor.take(counts.variables),
            spare: cursor.take(counts.variables),
            log_priors: cursor.take(counts.priors),
            scales: cursor.take(counts.changing),
            valid: cursor.take(counts.changing),
            stack: cursor.take(counts.depth),
            windows: cursor.take(if_dense(counts.variables)),
            informed: cursor.take(if_dense(counts.messages)),
            places: cursor.take(if_dense(counts.messages)),
            strides: cursor.take(if_dense(counts.axes)),
            bytes: cursor.0.next_multiple_of(ALIGNMENT),
        }
    }
}
