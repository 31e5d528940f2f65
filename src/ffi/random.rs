//! Random networks. A library built without the `random` feature lacks these functions.

use std::ptr;

use libc::size_t;

use super::{
    guard::{guard, guard_reporting},
    network::sepset_network,
    options::{Options, check_reserved, init_options, or_default, read_options},
    pointer::{Out, borrow_mut},
    status::{sepset_error, sepset_status},
};
use crate::network::{Network, RandomOptions};

/// The shape of a random network. Zero means the default in every field.
#[repr(C)]
pub struct sepset_random_options {
    /// Set by `sepset_random_options_init`.
    pub struct_size: size_t,
    /// How many variables there are. 10 by default.
    pub variables: size_t,
    /// Each variable gets from 1 to this many parents among the variables before it. 2 by default.
    pub max_parents: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The fewest states of a variable. 2 by default.
    pub min_states: u32,
    /// The most states of a variable. By default, as many as the fewest.
    pub max_states: u32,
    /// Of the Dirichlet distribution that each row is drawn from. 1 by default.
    pub concentration: f64,
    /// The same seed gives the same network.
    pub seed: u64,
}

// SAFETY: numbers only, without padding, and `struct_size` is first.
unsafe impl Options for sepset_random_options {}

/// Sets the options to their defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_random_options_init(
    options: *mut sepset_random_options,
    size: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Makes a random Bayesian network.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_random(
    options: *const sepset_random_options,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (given, default) = (read_options(options)?, RandomOptions::default());
            check_reserved(given.reserved)?;
            let min_states = or_default(given.min_states as usize, default.min_states);
            let options = RandomOptions {
                variables: or_default(given.variables, default.variables),
                max_parents: or_default(given.max_parents as usize, default.max_parents),
                min_states,
                max_states: or_default(given.max_states as usize, min_states),
                concentration: or_default(given.concentration, default.concentration),
                seed: given.seed,
                ..Default::default()
            };
            Out::new(out)?.give(sepset_network(Network::random(&options)?))
        })
    }
}

/// Keeps the structure, and draws every row of every table from a Dirichlet distribution.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_randomise_tables(
    network: *mut sepset_network,
    concentration: f64,
    seed: u64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_network_randomise_tables_with_error(network, concentration, seed, ptr::null_mut()) }
}

/// `sepset_network_randomise_tables` with a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_randomise_tables_with_error(
    network: *mut sepset_network,
    concentration: f64,
    seed: u64,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { guard_reporting(error, || borrow_mut(network)?.0.randomise_tables(concentration, seed)) }
}
