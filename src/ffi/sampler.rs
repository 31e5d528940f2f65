//! Forward sampling.

use std::ptr;

use libc::size_t;

use super::{
    guard::{guard, guard_reporting},
    network::sepset_network,
    pointer::{Out, borrow, borrow_mut, free, lend_as_needed},
    status::{sepset_error, sepset_status},
};
use crate::network::Sampler;

/// A stream of independent cases from a network's prior. It serves one thread at a time.
pub struct sepset_sampler(Sampler);

/// Starts a stream that depends on the network and the seed alone. The network may be freed afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_sampler_new(
    network: *const sepset_network,
    seed: u64,
    out: *mut *mut sepset_sampler,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_sampler_new_with_error(network, seed, out, ptr::null_mut()) }
}

/// `sepset_sampler_new` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_sampler_new_with_error(
    network: *const sepset_network,
    seed: u64,
    out: *mut *mut sepset_sampler,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            Out::new(out)?.give(sepset_sampler(Sampler::new(&borrow(network)?.0, seed)?))
        })
    }
}

/// Writes the next `count` cases one after another, each as the state of every variable. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_sampler_sample(
    sampler: *mut sepset_sampler,
    count: size_t,
    out: *mut u32,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { lend_as_needed(out, capacity, |out| borrow_mut(sampler)?.0.sample(count, out)) })
}

/// Frees a sampler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_sampler_free(sampler: *mut sepset_sampler) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(sampler) }
}
