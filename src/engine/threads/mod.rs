//! Opt-in threads.
//!
//! The general-purpose pools keep global or thread-local state, which leaks when a host unloads the library.
//! They also put a worker to sleep between two steps, and waking it takes about as long as a step does.

mod board;
mod crew;
mod os_thread;
mod propagation;

pub(super) use crew::Crew;

/// Polls until `ready`, for roughly a tenth of a millisecond at most.
fn spin<T>(mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    (0..4000).find_map(|_| {
        std::hint::spin_loop();
        ready()
    })
}
