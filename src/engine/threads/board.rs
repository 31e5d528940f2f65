//! Where one thread offers a job that others may join.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        PoisonError, RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

use super::spin;

/// Takes work from a common supply, and returns when there is none left to take.
pub type Offer<'a> = dyn Fn() + Sync + 'a;

/// On a cache line of its own, since idle threads poll it.
#[derive(Default)]
#[repr(align(128))]
pub struct Board {
    /// Helpers hold the read lock while they work.
    job: RwLock<Option<&'static Offer<'static>>>,
    open: AtomicBool,
    helper_panicked: AtomicBool,
}

impl Board {
    /// Runs `job` here and on whichever threads [`help`](Self::help) in time, and waits for those.
    pub fn offer(&self, job: &Offer, announce: impl FnOnce()) {
        // SAFETY: helpers use it only under the lock, and it is taken down below, even after a panic.
        self.post(Some(unsafe { std::mem::transmute::<&Offer, &'static Offer<'static>>(job) }));
        self.open.store(true, Ordering::Release);
        let own = catch_unwind(AssertUnwindSafe(|| {
            announce();
            job();
        }));
        self.open.store(false, Ordering::Relaxed);
        self.post(None);
        let helper_panicked = self.helper_panicked.swap(false, Ordering::Relaxed);
        own.unwrap_or_else(|panic| resume_unwind(panic));
        assert!(!helper_panicked, "a worker thread panicked");
    }

    fn post(&self, job: Option<&'static Offer<'static>>) {
        let wait = || self.job.write().unwrap_or_else(PoisonError::into_inner);
        *spin(|| self.job.try_write().ok()).unwrap_or_else(wait) = job;
    }

    pub fn is_open(&self) -> bool {
        self.open.load(Ordering::Acquire)
    }

    /// Joins the job on offer, if there is one.
    pub fn help(&self) {
        if let Ok(posted) = self.job.try_read()
            && let Some(job) = *posted
        {
            self.helper_panicked.fetch_or(catch_unwind(AssertUnwindSafe(job)).is_err(), Ordering::Relaxed);
            self.open.store(false, Ordering::Relaxed);
        }
    }
}
