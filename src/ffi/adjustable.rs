//! Changing a live engine's tables.

use libc::size_t;

use super::{
    engine::{sepset_engine, state_or_unobserved},
    handle::change,
    pointer::{Out, array, lend_as_needed},
    status::sepset_status,
};

/// Replaces the table of a variable that was compiled as adjustable, in this engine. Safe in the loop.
///
/// The layout and the rules for rows are those of `sepset_network_set_table`, but a refused table gives
/// `SEPSET_INVALID_ARGUMENT`. Findings, experience and any intervention stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_table(
    engine: *mut sepset_engine,
    variable: u32,
    table: *const f64,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.set_table(variable as usize, array(table, length)?)) }
}

/// Writes an adjustable variable's table as last set or adapted, without any intervention. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_table(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| lend_as_needed(out, capacity, |out| engine.table(variable as usize, out)))
    }
}

/// Gives an adjustable variable the network's table and the default experience, and no intervention. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_restore_table(
    engine: *mut sepset_engine,
    variable: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.restore_table(variable as usize)) }
}

/// Forces an adjustable variable into a state, whatever its parents: do(variable = state). Safe in the loop.
///
/// It is no finding, so it lasts until `sepset_engine_lift_intervention`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_intervene(
    engine: *mut sepset_engine,
    variable: u32,
    state: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.intervene(variable as usize, state as usize)) }
}

/// Lets an adjustable variable follow its table again. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_lift_intervention(
    engine: *mut sepset_engine,
    variable: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.lift_intervention(variable as usize)) }
}

/// Writes the state that an adjustable variable is forced into, or `SEPSET_UNOBSERVED`. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_intervention(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| {
            Out::new(out)?.put(state_or_unobserved(engine.intervention(variable as usize)?))
        })
    }
}

/// Says how many cases each row of an adjustable variable's table rests on. Safe in the loop.
///
/// Give one number per row, or one for all. It starts at 10, and infinity keeps a row from adapting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_experience(
    engine: *mut sepset_engine,
    variable: u32,
    cases: *const f64,
    count: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.set_experience(variable as usize, array(cases, count)?)) }
}

/// Writes how many cases each row of an adjustable variable's table rests on. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_experience(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(engine, |engine| {
            lend_as_needed(out, capacity, |out| engine.experience(variable as usize, out))
        })
    }
}

/// Learns from the findings as one case, in each adjustable variable that is not intervened on. Safe in the loop.
///
/// With `fading` at 1 nothing is forgotten. From 0 up to that, a row remembers about 1 / (1 - fading) cases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_adapt(engine: *mut sepset_engine, fading: f64) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(engine, |engine| engine.adapt(fading)) }
}
