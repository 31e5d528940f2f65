//! A filter's state as plain data: its belief, its adjustable tables, and all of it as bytes.

use libc::size_t;

use super::{
    filter::sepset_filter,
    handle::{change, measure, share},
    pointer::{array, lend, lend_as_needed},
    status::sepset_status,
};
use crate::time::Filter;

/// Writes the belief before this step's findings: `sepset_filter_model_belief_len` numbers. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_belief(
    filter: *const sepset_filter,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { share(filter, |filter| filter.belief(lend(out, capacity, filter.model().belief_len())?)) }
}

/// Replaces that belief. Each group's numbers are divided by their total. Safe in the loop.
///
/// Findings, the step and the log-likelihood of earlier steps stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_set_belief(
    filter: *mut sepset_filter,
    belief: *const f64,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.set_belief(array(belief, length)?)) }
}

/// As `sepset_engine_set_table`, from this step on. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_set_table(
    filter: *mut sepset_filter,
    variable: u32,
    table: *const f64,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.set_table(variable as usize, array(table, length)?)) }
}

/// Writes an adjustable variable's table. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_table(
    filter: *const sepset_filter,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        share(filter, |filter| lend_as_needed(out, capacity, |out| filter.table(variable as usize, out)))
    }
}

/// Gives an adjustable variable the network's table again. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_restore_table(
    filter: *mut sepset_filter,
    variable: u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.restore_table(variable as usize)) }
}

/// How many bytes `sepset_filter_save` writes, which is the same for all filters on a model. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_saved_len(filter: *const sepset_filter) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(filter, Filter::saved_len) }
}

/// Writes the whole state as bytes. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_save(
    filter: *mut sepset_filter,
    out: *mut u8,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.save_into(lend(out, capacity, filter.saved_len())?).map(drop)) }
}

/// Takes on exactly the bytes that a filter or an agent saved. Safe in the loop.
///
/// Their model may have had other tables, but must have had the same groups of current variables, by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_filter_restore(
    filter: *mut sepset_filter,
    bytes: *const u8,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(filter, |filter| filter.restore(array(bytes, length)?)) }
}
