//! Cuts a step in parts for several threads. Only the output is cut, so each entry keeps its bits.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Job, Role};
use crate::kernel::{
    Helpers, LANES,
    nest::{Axis, advance},
};

/// Fewer lanes than this are not worth cutting: a half would not fill a panel.
const WORTHWHILE_LANES: usize = 64;
/// Nor can fewer than this be cut. The smaller part of an axis has at least a third, and must fill a vector.
const LEAST_LANES: usize = 3 * LANES;

/// Each with whether a thread has taken it.
struct Parts(Vec<(Job, AtomicBool)>);

// SAFETY: the operands are only read while the parts run, and each has its own entries of the output.
unsafe impl Sync for Parts {}

impl Parts {
    /// # Safety
    /// As for [`Job::run`] on the whole.
    unsafe fn run(&self, part: usize) {
        let (job, is_taken) = &self.0[part];
        assert!(!is_taken.swap(true, Ordering::Relaxed), "a part runs once");
        // SAFETY: a part's nest lies within that of the whole, and no other thread has this part.
        unsafe { job.run() }
    }
}

/// # Safety
/// As for [`Job::run`].
pub(super) unsafe fn run(job: Job, helpers: &dyn Helpers) {
    let least_terms = helpers.least_terms();
    let Some(halves) = job.halves(least_terms) else {
        // SAFETY: the caller's promise.
        return unsafe { job.run() };
    };
    let mut parts = Vec::from(halves);
    for _ in 1..helpers.parts().ilog2() {
        parts = parts
            .into_iter()
            .flat_map(|part| part.halves(least_terms).map_or_else(|| vec![part], Vec::from))
            .collect();
    }
    let parts = Parts(parts.into_iter().map(|part| (part, AtomicBool::new(false))).collect());
    // SAFETY: the caller's promise.
    helpers.share(parts.0.len(), &|part| unsafe { parts.run(part) });
}

impl Job {
    /// Cuts an axis of the output in two, if each half is worth a thread's while.
    fn halves(&self, least_terms: usize) -> Option<[Job; 2]> {
        let size = |only: &dyn Fn(Role) -> bool| -> usize {
            self.axes.iter().filter(|(role, _)| only(*role)).map(|(_, axis)| axis.len as usize).product()
        };
        let lanes = size(&|role| role == self.kernel.lanes());
        // Lanes must stay neighbours, so only their outermost axis can be cut. Cutting `Down` would pack `x` twice.
        let outermost =
            self.axes.iter().rposition(|&(role, axis)| role == self.kernel.lanes() && axis.len > 1);
        let cuttable = |&at: &usize| match self.axes[at] {
            (role, _) if role == self.kernel.lanes() => {
                Some(at) == outermost && lanes >= least_terms.clamp(LEAST_LANES, WORTHWHILE_LANES)
            }
            (role, axis) => axis.len > 1 && matches!(role, Role::Across | Role::Batch),
        };
        // With a short stride, both halves would read every cache line of `x`.
        let cuts = (0..self.axes.len()).filter(cuttable).filter(|_| size(&|_| true) >= least_terms);
        let cut = cuts.max_by_key(|&at| self.axes[at].1.strides[0])?;
        let (mut first, mut second) = (self.clone(), self.clone());
        let Axis { len, strides } = self.axes[cut].1;
        (first.axes[cut].1.len, second.axes[cut].1.len) = (len / 2, len - len / 2);
        second.operands = self.operands.at(advance([0; 3], strides, len as usize / 2));
        Some([first, second])
    }
}
