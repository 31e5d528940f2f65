//! Engines: findings, propagation and marginals.

use std::ptr;

use libc::{c_void, size_t};

use super::{
    guard::{guard, guard_or, guard_reporting},
    handle::{Poison, change, change_reporting, copy, handle, measure},
    placed::{place, placed_size, release},
    pointer::{Out, array, borrow, borrow_mut, free, lend, lend_states},
    status::{sepset_error, sepset_status},
    tree::sepset_tree,
};
use crate::{
    engine::Engine,
    error::{Error, Result},
    kernel::SimdLevel,
};

/// One agent's findings and messages. It serves one thread at a time, and may move between threads.
///
/// After `SEPSET_INTERNAL_ERROR` it gives only that status, until `sepset_engine_retract_all` resets it.
pub struct sepset_engine(Engine, Poison);
handle!(sepset_engine, Engine);

/// The alignment, in bytes, of memory that the caller supplies.
pub const SEPSET_ALIGNMENT: usize = 64;

/// In place of a state: the variable has no finding, or the cell of a data set is missing.
pub const SEPSET_UNOBSERVED: u32 = 0xFFFF_FFFF;
const _: () = assert!(SEPSET_UNOBSERVED == crate::batch::UNOBSERVED);

pub(super) fn state_or_unobserved(state: Option<usize>) -> u32 {
    state.map_or(SEPSET_UNOBSERVED, |state| state as u32)
}

/// An instruction set for the kernels. All give the same bits.
pub type sepset_simd_level = u32;
/// What every processor of the target has.
pub const SEPSET_SIMD_PORTABLE: sepset_simd_level = 1;
/// 64-bit ARM's vectors.
pub const SEPSET_SIMD_NEON: sepset_simd_level = 2;
/// x86-64-v3.
pub const SEPSET_SIMD_AVX2: sepset_simd_level = 3;
/// AVX-512 as in Ice Lake, Zen 4 and later.
pub const SEPSET_SIMD_AVX512: sepset_simd_level = 4;

pub(super) fn simd_level(level: sepset_simd_level) -> Result<SimdLevel> {
    match level {
        SEPSET_SIMD_PORTABLE => Ok(SimdLevel::Portable),
        SEPSET_SIMD_NEON => Ok(SimdLevel::Neon),
        SEPSET_SIMD_AVX2 => Ok(SimdLevel::Avx2),
        SEPSET_SIMD_AVX512 => Ok(SimdLevel::Avx512),
        _ => Err(Error::InvalidArgument("unknown SIMD level")),
    }
}

/// Makes an engine without findings. All of its memory is allocated and touched here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_new(
    tree: *const sepset_tree,
    out: *mut *mut sepset_engine,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_engine_new_with_error(tree, out, ptr::null_mut()) }
}

/// `sepset_engine_new` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_new_with_error(
    tree: *const sepset_tree,
    out: *mut *mut sepset_engine,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_reporting(error, || Out::new(out)?.give(Engine::new(&borrow(tree)?.0)?.into())) }
}

/// Frees an engine that `sepset_engine_new` made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_free(engine: *mut sepset_engine) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(engine) }
}

/// The bytes that one engine on this tree takes, which is what `sepset_engine_init` needs. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_bytes(tree: *const sepset_tree) -> size_t {
    // SAFETY: the header's rules for pointers.
    guard_or(0, || Ok(placed_size::<sepset_engine>(unsafe { borrow(tree) }?.0.engine_bytes())))
}

/// Makes an engine in the caller's memory: `sepset_engine_bytes` bytes, aligned to `SEPSET_ALIGNMENT`. Safe in the loop.
///
/// The memory must stay where it is until `sepset_engine_release`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_init(
    tree: *const sepset_tree,
    memory: *mut c_void,
    size: size_t,
    out: *mut *mut sepset_engine,
) -> sepset_status {
    // SAFETY: the header's rules for pointers, and the caller's promise about the memory.
    guard(|| unsafe {
        let (tree, out) = (&borrow(tree)?.0, Out::new(out)?);
        out.put(place(memory, size, |rest| Ok(Engine::new_in(tree, rest)?.into()))?)
    })
}

/// Ends an engine that `sepset_engine_init` made. Its memory is the caller's again. Null does nothing.
///
/// Safe in the loop, while the tree's handle lives and the engine has no threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_release(engine: *mut sepset_engine) {
    // SAFETY: the header's rules for pointers.
    unsafe { release(engine) }
}

/// Makes `engine` a copy of `source`, which must be on the same tree. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_copy_from(
    engine: *mut sepset_engine,
    source: *const sepset_engine,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { copy(engine, source, Engine::copy_from) }
}

/// How many bytes `sepset_engine_save` writes, which is the same for all engines on a tree. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_saved_len(engine: *const sepset_engine) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(engine, Engine::saved_len) }
}

/// Writes the findings, any table of counts, and the adjustable tables as they stand, as bytes. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_save(
    engine: *mut sepset_engine,
    out: *mut u8,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.save_into(lend(out, capacity, engine.saved_len())?).map(drop)) }
}

/// Takes on exactly the bytes that `sepset_engine_save` wrote, on a tree with the same variables. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_restore(
    engine: *mut sepset_engine,
    bytes: *const u8,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.restore(array(bytes, length)?)) }
}

/// Uses this instruction set in place of the best one, if the processor has it. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_simd_level(
    engine: *mut sepset_engine,
    level: sepset_simd_level,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.set_simd_level(simd_level(level)?)) }
}

/// Shares each propagation on a large tree among this many threads, which freeing the engine joins.
///
/// With 0 or 1 there are none. The answers stay the same, but handing work to threads allocates, locks and calls the system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_threads(
    engine: *mut sepset_engine,
    threads: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_engine_set_threads_with_error(engine, threads, ptr::null_mut()) }
}

/// `sepset_engine_set_threads` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_threads_with_error(
    engine: *mut sepset_engine,
    threads: u32,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change_reporting(engine, error, |engine| engine.set_threads(threads as usize)) }
}

/// Finds a variable in a state, replacing any finding that it had. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_observe(
    engine: *mut sepset_engine,
    variable: u32,
    state: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.observe(variable as usize, state as usize)) }
}

/// Rules out one state, on top of the variable's current finding. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_rule_out(
    engine: *mut sepset_engine,
    variable: u32,
    state: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.rule_out(variable as usize, state as usize)) }
}

/// Multiplies the distribution by one weight per state, replacing any finding on the variable. Safe in the loop.
///
/// The weights must be finite and not negative. They count as given in ln P(e).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_likelihood(
    engine: *mut sepset_engine,
    variable: u32,
    weights: *const f64,
    count: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.set_likelihood(variable as usize, array(weights, count)?)) }
}

/// Writes a variable's finding as one weight per state; all 1 if it has none. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_finding(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| {
            let out = lend_states(out, capacity, engine.tree().network(), variable)?;
            engine.finding(variable as usize, out)
        })
    }
}

/// Writes the state that a variable is observed in, or `SEPSET_UNOBSERVED` if several are left. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_observed(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| Out::new(out)?.put(state_or_unobserved(engine.observed(variable as usize)?)))
    }
}

/// Removes a variable's finding, if it has one. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_retract(engine: *mut sepset_engine, variable: u32) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.retract(variable as usize)) }
}

/// Removes every finding, and any table of counts. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_retract_all(engine: *mut sepset_engine) -> sepset_status {
    guard(|| {
        // SAFETY: the header's rules for pointers.
        let sepset_engine(engine, poison) = unsafe { borrow_mut(engine) }?;
        if poison.is_set() {
            engine.forget_messages();
            *poison = Poison::default();
        }
        engine.retract_all();
        Ok(())
    })
}

/// Computes every marginal and ln P(e) now, so that reading them is only a copy. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_propagate(engine: *mut sepset_engine) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, Engine::propagate) }
}

/// Writes a variable's posterior, one probability per state, computing only what that needs. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_marginal(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| {
            let out = lend_states(out, capacity, engine.tree().network(), variable)?;
            engine.marginal(variable as usize, out)
        })
    }
}

/// Writes every variable's posterior, one after the other: `sepset_tree_marginals_len` numbers. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_marginals(
    engine: *mut sepset_engine,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.marginals(lend(out, capacity, engine.tree().marginals_len())?)) }
}

/// Writes ln P(e), the natural logarithm of the probability of the findings. Safe in the loop.
///
/// For a Markov network it is ln Z(e). Under a table of counts it is the log-likelihood of those cases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_log_evidence(
    engine: *mut sepset_engine,
    out: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| Out::new(out)?.put(engine.log_evidence()?)) }
}
