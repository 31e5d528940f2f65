//! A handle's own threads. Without them, everything here runs on the caller's.

#[cfg(feature = "threads")]
use std::sync::Mutex;

#[cfg(feature = "threads")]
use rayon::prelude::*;

#[cfg(feature = "threads")]
use super::os_thread::OsThread;
use crate::{Error, Result};

/// More threads than this are a mistake in the caller's arithmetic.
const MAX_THREADS: usize = 1024;

#[derive(Default)]
pub(super) struct Pool {
    #[cfg(feature = "threads")]
    running: Option<Box<Running>>,
}

#[cfg(feature = "threads")]
struct Running {
    /// Dropped first, which tells the workers to stop.
    pool: rayon::ThreadPool,
    _workers: Vec<OsThread>,
}

impl Pool {
    pub fn new(threads: usize) -> Result<Pool> {
        if threads <= 1 {
            return Ok(Pool::default());
        }
        if threads > MAX_THREADS {
            return Err(Error::InvalidArgument("at most 1024 threads can be asked for"));
        }
        Self::spawn(threads)
    }

    #[cfg(not(feature = "threads"))]
    fn spawn(_: usize) -> Result<Pool> {
        Err(Error::NotCompiled("this library was built without the `threads` feature"))
    }

    #[cfg(feature = "threads")]
    fn spawn(threads: usize) -> Result<Pool> {
        let mut workers = Vec::new();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|thread| {
            workers.push(OsThread::spawn(thread)?);
            Ok(())
        });
        let pool = builder
            .build()
            .map_err(|cause| Error::TooLarge(format!("cannot start {threads} threads: {cause}")))?;
        Ok(Pool { running: Some(Box::new(Running { pool, _workers: workers })) })
    }

    #[cfg(feature = "threads")]
    pub fn threads(&self) -> Option<&rayon::ThreadPool> {
        self.running.as_ref().map(|running| &running.pool)
    }

    /// Has the workers take jobs until none is left, and adds up what they return.
    pub fn share<W: Send, J>(
        &self,
        workers: &mut [W],
        next: impl FnMut() -> Option<J> + Send,
        work: impl Fn(&mut W, J) -> usize + Sync,
    ) -> usize {
        #[cfg(feature = "threads")]
        if let Some(threads) = self.threads() {
            let next = Mutex::new(next);
            let jobs = || std::iter::from_fn(|| next.lock().ok().and_then(|mut next| next()));
            let drain = |worker: &mut W| jobs().map(|job| work(worker, job)).sum::<usize>();
            return threads.install(|| workers.par_iter_mut().map(drain).sum());
        }
        std::iter::from_fn(next).map(|job| work(&mut workers[0], job)).sum()
    }

    /// Gives each worker the next job, in order, and adds up what they return.
    pub fn one_each<W: Send, J: Send>(
        &self,
        workers: &mut [W],
        next: impl FnMut() -> Option<J>,
        work: impl Fn(&mut W, J) -> usize + Sync,
    ) -> usize {
        let pairs = workers.iter_mut().zip(std::iter::from_fn(next));
        #[cfg(feature = "threads")]
        if let Some(threads) = self.threads() {
            let pairs: Vec<_> = pairs.collect();
            return threads.install(|| pairs.into_par_iter().map(|(worker, job)| work(worker, job)).sum());
        }
        pairs.map(|(worker, job)| work(worker, job)).sum()
    }
}
