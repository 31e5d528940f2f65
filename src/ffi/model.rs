//! Processes over time: a network's pairs, and the model that filters, crowds and smoothers share.

use libc::size_t;

use super::{
    filter::{read_pairs, sepset_pair},
    guard::{guard, guard_or, guard_reporting},
    network::sepset_network,
    options::{Options, init_options, read_options},
    pointer::{Out, borrow, borrow_mut, free, nth, write_array, write_list},
    status::{sepset_error, sepset_status},
    tree::{lists, sepset_compile_options, sepset_variables},
};
use crate::{
    error::Result,
    time::{FilterModel, FilterOptions},
};

/// A two-slice network with its pairs. It never changes, and any number of threads, filters, crowds and smoothers may share it.
pub struct sepset_filter_model {
    pub(super) model: FilterModel,
    groups: Vec<Vec<usize>>,
}

/// How to track a process. Zero means the default in every field.
#[repr(C)]
pub struct sepset_filter_options {
    /// Set by `sepset_filter_options_init`.
    pub struct_size: size_t,
    /// Hints, adjustable variables and the memory limit, which holds for each filter, crowd or smoother. May be null.
    pub compile: *const sepset_compile_options,
    /// Groups of paired variables that filters and crowds keep apart even though they are coupled. That is approximate.
    /// The pairs that no group names make one more.
    pub groups: *const sepset_variables,
    /// How many groups there are.
    pub group_count: size_t,
    /// How many steps back `sepset_filter_smoothed` can look.
    pub lag: size_t,
}

// SAFETY: integers and raw pointers only, without padding, and `struct_size` is first.
unsafe impl Options for sepset_filter_options {}

/// Sets the options to their defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_options_init(
    options: *mut sepset_filter_options,
    size: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard(|| init_options(options, size)) }
}

/// `out` must be null or writable for the pairs.
unsafe fn write_pairs(pairs: &[(usize, usize)], out: *mut sepset_pair, capacity: size_t) -> Result<()> {
    let pairs = pairs.iter().map(|pair| sepset_pair { previous: pair.0 as u32, current: pair.1 as u32 });
    // SAFETY: the caller's promise.
    unsafe { write_array(pairs, out, capacity) }
}

/// Makes a network remember its pairs, which then stand in wherever none are given. With none, it forgets them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_set_pairs(
    network: *mut sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_reporting(error, || borrow_mut(network)?.0.set_pairs(&read_pairs(pairs, pair_count)?)) }
}

/// How many pairs a network remembers. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_pair_count(network: *const sepset_network) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_or(0, || Ok(borrow(network)?.0.pairs().len())) }
}

/// Writes the pairs that a network remembers. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_pairs(
    network: *const sepset_network,
    out: *mut sepset_pair,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard(|| write_pairs(borrow(network)?.0.pairs(), out, capacity)) }
}

/// Makes a model from a two-slice network, whose variables keep their numbers. No pairs mean the network's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_new(
    network: *const sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    options: *const sepset_filter_options,
    out: *mut *mut sepset_filter_model,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (network, given, out) = (&borrow(network)?.0, read_options(options)?, Out::new(out)?);
            let options = FilterOptions {
                compile: read_options(given.compile)?.translate()?,
                groups: lists(given.groups, given.group_count)?,
                lag: given.lag,
                ..Default::default()
            };
            let model =
                FilterModel::new(network, network.pairs_or_own(&read_pairs(pairs, pair_count)?), &options)?;
            out.give(sepset_filter_model { groups: model.groups(), model })
        })
    }
}

/// Frees a model. Filters, crowds and smoothers on it live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_free(model: *mut sepset_filter_model) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(model) }
}

/// The two-slice network, for its names. It belongs to the model, so do not free it. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_network(
    model: *const sepset_filter_model,
) -> *const sepset_network {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_or(std::ptr::null(), || Ok(std::ptr::from_ref(borrow(model)?.model.network()).cast())) }
}

/// How many pairs a model has. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_pair_count(model: *const sepset_filter_model) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_or(0, || Ok(borrow(model)?.model.pairs().len())) }
}

/// Writes a model's pairs. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_pairs(
    model: *const sepset_filter_model,
    out: *mut sepset_pair,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard(|| write_pairs(borrow(model)?.model.pairs(), out, capacity)) }
}

/// How many groups of current variables a belief keeps apart: the independent ones, cut further as the options asked. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_group_count(model: *const sepset_filter_model) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_or(0, || Ok(borrow(model)?.groups.len())) }
}

/// Writes a group's current variables, in the order of the pairs, and how many they are. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_group(
    model: *const sepset_filter_model,
    group: size_t,
    out: *mut u32,
    capacity: size_t,
    count: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard(|| write_list(nth(&borrow(model)?.groups, "group", group)?, out, capacity, count)) }
}

/// The numbers in a belief: one table for each group, its last variable fastest. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_model_belief_len(model: *const sepset_filter_model) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_or(0, || Ok(borrow(model)?.model.belief_len())) }
}
