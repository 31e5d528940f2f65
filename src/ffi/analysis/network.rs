//! What a network answers or builds from its own graph and tables.

use std::ptr;

use libc::{c_char, size_t};

use crate::ffi::{
    guard::{guard, guard_or, guard_reporting},
    network::sepset_network,
    pointer::{Out, array, borrow, fill, indices, room, texts, write_array, write_indices},
    status::{sepset_error, sepset_status},
};

/// Writes ln P(x), where `states` holds the state of every variable. An impossible x gives minus infinity.
/// For a Markov network it is the logarithm of the factors' product, without the normalising constant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_log_probability(
    network: *const sepset_network,
    states: *const u32,
    count: size_t,
    out: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_network_log_probability_with_error(network, states, count, out, ptr::null_mut()) }
}

/// `sepset_network_log_probability` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_log_probability_with_error(
    network: *const sepset_network,
    states: *const u32,
    count: size_t,
    out: *mut f64,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            Out::new(out)?.put(borrow(network)?.0.log_probability(&indices(states, count)?)?)
        })
    }
}

/// Writes 1 if `given` blocks every path from `first` to `second`, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_is_d_separated(
    network: *const sepset_network,
    first: *const u32,
    first_count: size_t,
    second: *const u32,
    second_count: size_t,
    given: *const u32,
    given_count: size_t,
    out: *mut u32,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        sepset_network_is_d_separated_with_error(
            network,
            first,
            first_count,
            second,
            second_count,
            given,
            given_count,
            out,
            ptr::null_mut(),
        )
    }
}

/// `sepset_network_is_d_separated` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_is_d_separated_with_error(
    network: *const sepset_network,
    first: *const u32,
    first_count: size_t,
    second: *const u32,
    second_count: size_t,
    given: *const u32,
    given_count: size_t,
    out: *mut u32,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (first, second) = (indices(first, first_count)?, indices(second, second_count)?);
            let is_separated =
                borrow(network)?.0.is_d_separated(&first, &second, &indices(given, given_count)?)?;
            Out::new(out)?.put(is_separated.into())
        })
    }
}

/// The size of a variable's Markov blanket, or 0 for a null handle or a variable out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_markov_blanket_count(
    network: *const sepset_network,
    variable: u32,
) -> size_t {
    // SAFETY: the header's rules for pointers.
    guard_or(0, || Ok(unsafe { borrow(network) }?.0.markov_blanket(variable as usize)?.len()))
}

/// Writes a variable's parents, children and their other parents, in ascending order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_markov_blanket(
    network: *const sepset_network,
    variable: u32,
    out: *mut u32,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { write_indices(&borrow(network)?.0.markov_blanket(variable as usize)?, out, capacity) })
}

/// Makes the network that results from do(`variables[i]` = `states[i]`). Variables keep their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_intervene(
    network: *const sepset_network,
    variables: *const u32,
    states: *const u32,
    count: size_t,
    out: *mut *mut sepset_network,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_network_intervene_with_error(network, variables, states, count, out, ptr::null_mut()) }
}

/// `sepset_network_intervene` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_intervene_with_error(
    network: *const sepset_network,
    variables: *const u32,
    states: *const u32,
    count: size_t,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let settings: Vec<_> =
                indices(variables, count)?.into_iter().zip(indices(states, count)?).collect();
            Out::new(out)?.give(sepset_network(borrow(network)?.0.intervene(&settings)?))
        })
    }
}

/// Writes the table of counts over `variables`, last one fastest. `states` holds `variable_count` state
/// names for each of the `configuration_count` counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_counts_to_table(
    network: *const sepset_network,
    variables: *const u32,
    variable_count: size_t,
    states: *const *const c_char,
    counts: *const f64,
    configuration_count: size_t,
    out: *mut f64,
    capacity: size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let names = texts(states, variable_count.saturating_mul(configuration_count))?;
            let counts = array(counts, configuration_count)?.iter().enumerate();
            let named: Vec<_> =
                counts.map(|(at, &n)| (&names[at * variable_count..][..variable_count], n)).collect();
            let table = borrow(network)?.0.counts_to_table(&indices(variables, variable_count)?, &named)?;
            write_array(table.into_iter(), out, capacity)
        })
    }
}

/// Lists the configurations with a positive count in `table`: `variable_count` names each in `states`, the
/// count in `counts`, and how many there are in `out`. `capacity` counts configurations, and `length` is
/// always enough. The names live until the network is edited or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_table_to_counts(
    network: *const sepset_network,
    variables: *const u32,
    variable_count: size_t,
    table: *const f64,
    length: size_t,
    states: *mut *const c_char,
    counts: *mut f64,
    capacity: size_t,
    out: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        sepset_network_table_to_counts_with_error(
            network,
            variables,
            variable_count,
            table,
            length,
            states,
            counts,
            capacity,
            out,
            ptr::null_mut(),
        )
    }
}

/// `sepset_network_table_to_counts` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_table_to_counts_with_error(
    network: *const sepset_network,
    variables: *const u32,
    variable_count: size_t,
    table: *const f64,
    length: size_t,
    states: *mut *const c_char,
    counts: *mut f64,
    capacity: size_t,
    out: *mut size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (network, variables, out) =
                (&borrow(network)?.0, indices(variables, variable_count)?, Out::new(out)?);
            let counted = network.counted_states(&variables, array(table, length)?)?;
            let counts = room(counts, capacity, counted.len())?;
            let pairs = counted.iter().flat_map(|(states, _)| variables.iter().zip(states));
            let names: Vec<_> =
                pairs.map(|(&variable, &state)| network.c_state_name(variable, state).as_ptr()).collect();
            write_array(names.into_iter(), states, capacity.saturating_mul(variable_count))?;
            fill(counts, counted.iter().map(|&(_, count)| count));
            out.put(counted.len())
        })
    }
}
