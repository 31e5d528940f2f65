//! Filtering over time, and unrolling.

use std::ptr;

use libc::{c_void, size_t};

use super::{
    engine::{sepset_simd_level, simd_level},
    guard::{guard, guard_reporting},
    handle::{Poison, change, copy, handle, measure, share_reporting},
    model::sepset_filter_model,
    network::sepset_network,
    options::{or_default, read_options},
    placed::{place, placed_size, release},
    pointer::{
        Out, array, borrow, borrow_mut, free, lend, lend_as_needed, lend_states, listed, write_indices,
    },
    status::{sepset_error, sepset_status},
    tree::sepset_compile_options,
};
use crate::{error::Result, network::Network, time::Filter};

/// Tracks a process that a two-slice network describes. It serves one thread at a time.
///
/// After `SEPSET_INTERNAL_ERROR` it gives only that status, until `sepset_filter_reset`.
pub struct sepset_filter(Filter, Poison);
handle!(sepset_filter, Filter);

/// Two variables of a two-slice network. A variable that never changes is paired with itself.
#[repr(C)]
pub struct sepset_pair {
    /// What `current` was one step ago. Its table gives the belief before the first step.
    pub previous: u32,
    /// A variable whose posterior is carried to the next step.
    pub current: u32,
}

/// `pairs` must be readable for `count` pairs.
pub(super) unsafe fn read_pairs(pairs: *const sepset_pair, count: size_t) -> Result<Vec<(usize, usize)>> {
    // SAFETY: the caller's promise.
    let pairs = unsafe { array(pairs, count) }?;
    Ok(pairs.iter().map(|pair| (pair.previous as usize, pair.current as usize)).collect())
}

/// Makes a filter at step 0 from a two-slice network. All of its memory is allocated and touched here.
///
/// Variables keep the network's numbers. No pairs mean the network's own. The options are for compiling one step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_new(
    network: *const sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    options: *const sepset_compile_options,
    out: *mut *mut sepset_filter,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (pairs, options) = (read_pairs(pairs, pair_count)?, read_options(options)?.translate()?);
            let network = &borrow(network)?.0;
            Out::new(out)?.give(Filter::new_with(network, network.pairs_or_own(&pairs), &options)?.into())
        })
    }
}

/// Makes a filter at step 0 on a model. The first one compiles what they all share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_new_on(
    model: *const sepset_filter_model,
    out: *mut *mut sepset_filter,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_reporting(error, || Out::new(out)?.give(Filter::on(&borrow(model)?.model)?.into())) }
}

/// Writes the bytes that `sepset_filter_init` needs. The first call compiles what all filters on the model share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_bytes(
    model: *const sepset_filter_model,
    out: *mut size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            Out::new(out)?.put(placed_size::<sepset_filter>(Filter::bytes(&borrow(model)?.model)?))
        })
    }
}

/// Makes a filter in the caller's memory: `sepset_filter_bytes` bytes, aligned to `SEPSET_ALIGNMENT`.
///
/// Safe in the loop, once that size has been asked for. The memory must stay where it is until `sepset_filter_release`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_init(
    model: *const sepset_filter_model,
    memory: *mut c_void,
    size: size_t,
    out: *mut *mut sepset_filter,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard(|| {
            let (model, out) = (&borrow(model)?.model, Out::new(out)?);
            out.put(place(memory, size, |rest| Filter::new_in(model, rest).map(sepset_filter::from))?)
        })
    }
}

/// Ends a filter that `sepset_filter_init` made. Its memory is the caller's again. Null does nothing.
///
/// Safe in the loop, while the model's handle lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_release(filter: *mut sepset_filter) {
    // SAFETY: the header's rules for pointers.
    unsafe { release(filter) }
}

/// Makes another filter in the same state. They share what was compiled, and may serve different threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_clone(
    filter: *const sepset_filter,
    out: *mut *mut sepset_filter,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_filter_clone_with_error(filter, out, ptr::null_mut()) }
}

/// `sepset_filter_clone` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_clone_with_error(
    filter: *const sepset_filter,
    out: *mut *mut sepset_filter,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { share_reporting(filter, error, |filter| Out::new(out)?.give(filter.try_clone()?.into())) }
}

/// Frees a filter, unless `sepset_filter_init` made it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_free(filter: *mut sepset_filter) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(filter) }
}

/// Gives `filter` the state of `source`. The two must be on one model, or clones of one. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_copy_from(
    filter: *mut sepset_filter,
    source: *const sepset_filter,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { copy(filter, source, Filter::copy_from) }
}

/// Goes back to step 0, without findings. Adjustable tables stay. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_reset(filter: *mut sepset_filter) -> sepset_status {
    guard(|| {
        // SAFETY: the header's rules for pointers.
        let sepset_filter(filter, poison) = unsafe { borrow_mut(filter) }?;
        filter.reset();
        *poison = Poison::default();
        Ok(())
    })
}

/// How many times the filter has advanced, or 0 for a null handle. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_step(filter: *const sepset_filter) -> u64 {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(filter, Filter::step) }
}

/// How many numbers `sepset_filter_marginals` writes: the states of all variables together. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_marginals_len(filter: *const sepset_filter) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(filter, Filter::marginals_len) }
}

/// Uses this instruction set in place of the best one, if the processor has it. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_set_simd_level(
    filter: *mut sepset_filter,
    level: sepset_simd_level,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.set_simd_level(simd_level(level)?)) }
}

/// Finds a variable in a state at this step, replacing any finding that it had. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_observe(
    filter: *mut sepset_filter,
    variable: u32,
    state: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.observe(variable as usize, state as usize)) }
}

/// Rules out one state at this step, on top of the variable's finding. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_rule_out(
    filter: *mut sepset_filter,
    variable: u32,
    state: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.rule_out(variable as usize, state as usize)) }
}

/// As `sepset_engine_set_likelihood`, at this step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_set_likelihood(
    filter: *mut sepset_filter,
    variable: u32,
    weights: *const f64,
    count: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.set_likelihood(variable as usize, array(weights, count)?)) }
}

/// Removes a variable's finding at this step, if it has one. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_retract(filter: *mut sepset_filter, variable: u32) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.retract(variable as usize)) }
}

/// Removes every finding of this step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_retract_all(filter: *mut sepset_filter) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            filter.retract_all();
            Ok(())
        })
    }
}

/// Moves to the next step, which starts without findings. Safe in the loop.
///
/// Impossible findings give `SEPSET_IMPOSSIBLE_EVIDENCE`, and the filter stays where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_advance(filter: *mut sepset_filter) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, Filter::advance) }
}

/// Writes a variable's posterior at this step, given all findings so far. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_marginal(
    filter: *mut sepset_filter,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            let out = lend_states(out, capacity, filter.network(), variable)?;
            filter.marginal(variable as usize, out)
        })
    }
}

/// Writes every variable's posterior at this step, one after the other. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_marginals(
    filter: *mut sepset_filter,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.marginals(lend(out, capacity, filter.marginals_len())?)) }
}

/// As `sepset_engine_joint`. It also takes any current variables, or any previous ones, unless named groups cut them apart. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_joint(
    filter: *mut sepset_filter,
    variables: *const u32,
    count: size_t,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            lend_as_needed(out, capacity, |out| filter.joint_of(listed(variables, count)?, out))
        })
    }
}

/// Writes a variable's posterior given all findings so far but its own at this step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_marginal_given_others(
    filter: *mut sepset_filter,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            let out = lend_states(out, capacity, filter.network(), variable)?;
            filter.marginal_given_others(variable as usize, out)
        })
    }
}

/// Writes a variable's distribution `steps` steps from now, given all findings so far. Safe in the loop.
///
/// It costs that many steps. Until something changes, a prediction as far or further goes on from the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_predict(
    filter: *mut sepset_filter,
    steps: u64,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            let out = lend_states(out, capacity, filter.network(), variable)?;
            filter.predict(steps, variable as usize, out)
        })
    }
}

/// How many steps back `sepset_filter_smoothed` can look now. Safe in the loop.
///
/// That is up to the model's lag, but not to before the first step, nor to before the belief or a table was last set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_history(filter: *const sepset_filter) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(filter, Filter::history) }
}

/// Writes a variable's posterior `steps` steps ago, given all findings so far. Safe in the loop.
///
/// It costs about that many steps. Until something changes, other variables of the same step cost nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_smoothed(
    filter: *mut sepset_filter,
    steps: size_t,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(filter, |filter| {
            let out = lend_states(out, capacity, filter.network(), variable)?;
            filter.smoothed(steps, variable as usize, out)
        })
    }
}

/// Writes the natural logarithm of the probability of all findings so far, this step's included. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_log_likelihood(
    filter: *mut sepset_filter,
    out: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| Out::new(out)?.put(filter.log_likelihood()?)) }
}

/// Repeats a two-slice network for `steps` steps, so that later findings also bear on earlier steps.
///
/// A repeated variable `x` is named `x@0`, `x@1` and so on. Unless `variables` is null it gets a row per step,
/// with what each variable of `network` is at that step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_unroll(
    network: *const sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    steps: size_t,
    out: *mut *mut sepset_network,
    variables: *mut u32,
    capacity: size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        sepset_network_unroll_within(network, pairs, pair_count, steps, 0, out, variables, capacity, error)
    }
}

/// `sepset_network_unroll`, refused before it starts if it would take more than `memory_limit` bytes. 0 means 4 GiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_unroll_within(
    network: *const sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    steps: size_t,
    memory_limit: size_t,
    out: *mut *mut sepset_network,
    variables: *mut u32,
    capacity: size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let out = Out::new(out)?;
            let limit = or_default(memory_limit as u64, Network::UNROLL_MEMORY_LIMIT);
            let unrolled = borrow(network)?.0.unroll_within(&read_pairs(pairs, pair_count)?, steps, limit)?;
            if !variables.is_null() {
                write_indices(&unrolled.variables, variables, capacity)?;
            }
            out.give(sepset_network(unrolled.network))
        })
    }
}
