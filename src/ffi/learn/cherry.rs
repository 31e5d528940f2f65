//! t-cherry trees.

use libc::{c_void, size_t};

use super::{data::sepset_data, fit::sepset_fit, relay, sepset_progress, smoothing};
use crate::cases::progress::Progress;
use crate::error::{Error, Result};
use crate::ffi::{
    guard::{guard, guard_or, guard_reporting},
    network::sepset_network,
    options::{Options, check_reserved, init_options, or_default, read_options},
    pointer::{Out, borrow, free, lend_as_needed, nth, write_list},
    status::{sepset_error, sepset_status},
};
use crate::learn::{CherryTree, Search, SearchOptions};
use crate::network::Network;

/// A junction tree over the columns of a data set. Immutable.
pub struct sepset_cherry_tree(CherryTree);

/// How to look for a heavy tree.
pub type sepset_search = u32;
/// Grows a tree greedily, then prunes and regrows it many times over.
pub const SEPSET_SEARCH_REGROW: sepset_search = 0;
/// Always adds the best clique. At order 2 this is the method of Chow and Liu.
pub const SEPSET_SEARCH_GREEDY: sepset_search = 1;
/// Always adds the best batch of `depth` cliques.
pub const SEPSET_SEARCH_LOOKAHEAD: sepset_search = 2;
/// Tries every tree. It suits up to about nine variables.
pub const SEPSET_SEARCH_COMPLETE: sepset_search = 3;

/// How to learn a tree. Zero means the default in every field.
#[repr(C)]
pub struct sepset_search_options {
    /// Set by `sepset_search_options_init`.
    pub struct_size: size_t,
    /// An unthinned tree of lower order, which is raised to `order` and keeps its edges.
    pub raise: *const sepset_cherry_tree,
    /// Hears how far the search is.
    pub progress: sepset_progress,
    /// Passed to `progress`.
    pub context: *mut c_void,
    /// The pseudo-count added to every cell, or `SEPSET_NO_SMOOTHING`. 0.1 by default.
    pub smooth: f64,
    /// Scales the work of `SEPSET_SEARCH_REGROW`. 1 by default.
    pub effort: f64,
    /// The same seed gives the same tree.
    pub seed: u64,
    /// The number of variables in a clique. 3 by default.
    pub order: u32,
    /// The method.
    pub search: sepset_search,
    /// The cliques in a batch of `SEPSET_SEARCH_LOOKAHEAD`. 2 by default.
    pub depth: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: numbers and nullable pointers only, without padding, and `struct_size` is first.
unsafe impl Options for sepset_search_options {}

/// Calls `work` with the translated options, which borrow from this frame.
unsafe fn with_options<T>(
    options: *const sepset_search_options,
    work: impl FnOnce(&SearchOptions) -> Result<T>,
) -> Result<T> {
    // SAFETY: the header's rules for pointers.
    let (given, default) = (unsafe { read_options(options) }?, SearchOptions::default());
    // SAFETY: as above.
    let (progress, raise) = unsafe { (relay(given.progress, given.context), given.raise.as_ref()) };
    check_reserved(given.reserved)?;
    let search = match given.search {
        SEPSET_SEARCH_REGROW => Search::Regrow,
        SEPSET_SEARCH_GREEDY => Search::Greedy,
        SEPSET_SEARCH_LOOKAHEAD => Search::Lookahead(or_default(given.depth as usize, 2)),
        SEPSET_SEARCH_COMPLETE => Search::Complete,
        _ => return Err(Error::InvalidArgument("search must be one of the SEPSET_SEARCH_ constants")),
    };
    work(&SearchOptions {
        order: or_default(given.order as usize, default.order),
        smooth: smoothing(given.smooth, default.smooth),
        search,
        effort: or_default(given.effort, default.effort),
        seed: given.seed,
        raise: raise.map(|tree| &tree.0),
        progress: Progress(Some(&progress)),
        ..default
    })
}

/// Sets the options to their defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_search_options_init(
    options: *mut sepset_search_options,
    size: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Learns a t-cherry tree, and makes it a network with fitted tables. `fit` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_learn(
    data: *const sepset_data,
    options: *const sepset_search_options,
    out: *mut *mut sepset_network,
    fit: *mut sepset_fit,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (data, out) = (&borrow(data)?.data, Out::new(out)?);
            let (network, report) = with_options(options, |options| Network::learn(data, options))?;
            sepset_fit::report(&report, fit)?;
            out.give(sepset_network(network))
        })
    }
}

/// Searches for the heaviest t-cherry tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_learn(
    data: *const sepset_data,
    options: *const sepset_search_options,
    out: *mut *mut sepset_cherry_tree,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        let learn = |options: &SearchOptions| CherryTree::learn(&borrow(data)?.data, options);
        guard_reporting(error, || Out::new(out)?.give(sepset_cherry_tree(with_options(options, learn)?)))
    }
}

/// Makes the tree without the edges whose G-test of conditional independence has a p-value of at least `alpha`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_thin(
    cherry: *const sepset_cherry_tree,
    data: *const sepset_data,
    alpha: f64,
    smooth: f64,
    out: *mut *mut sepset_cherry_tree,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        let thin = || borrow(cherry)?.0.thin(&borrow(data)?.data, alpha, smooth);
        guard_reporting(error, || Out::new(out)?.give(sepset_cherry_tree(thin()?)))
    }
}

/// Makes a network over the data's columns, with arcs that lead away from `root`. Its tables are uniform
/// until `sepset_network_fit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_to_network(
    cherry: *const sepset_cherry_tree,
    data: *const sepset_data,
    root: u32,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        let direct = || borrow(cherry)?.0.to_network(&borrow(data)?.data, root as usize);
        guard_reporting(error, || Out::new(out)?.give(sepset_network(direct()?)))
    }
}

/// Frees a t-cherry tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_free(cherry: *mut sepset_cherry_tree) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(cherry) }
}

/// The information of the cliques less that of the separators, in bits, or 0 for a null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_weight(cherry: *const sepset_cherry_tree) -> f64 {
    // SAFETY: the header's rules for pointers.
    guard_or(0.0, || Ok(unsafe { borrow(cherry) }?.0.weight()))
}

/// The number of cliques, or 0 for a null handle. There is one separator fewer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_clique_count(cherry: *const sepset_cherry_tree) -> size_t {
    // SAFETY: the header's rules for pointers.
    guard_or(0, || Ok(unsafe { borrow(cherry) }?.0.cliques().len()))
}

/// Writes a clique's columns to `out` and their number to `count`. The tree's order is capacity enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_clique(
    cherry: *const sepset_cherry_tree,
    clique: size_t,
    out: *mut u32,
    capacity: size_t,
    count: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe {
        write_list(nth(borrow(cherry)?.0.cliques(), "clique", clique)?.as_slice(), out, capacity, count)
    })
}

/// As `sepset_cherry_tree_clique`, for a separator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_separator(
    cherry: *const sepset_cherry_tree,
    separator: size_t,
    out: *mut u32,
    capacity: size_t,
    count: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe {
        write_list(
            nth(borrow(cherry)?.0.separators(), "separator", separator)?.as_slice(),
            out,
            capacity,
            count,
        )
    })
}

/// Fills `out[a * columns + b]` with 1 where a and b share a clique, and the rest of the square with 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_cherry_tree_adjacency_matrix(
    cherry: *const sepset_cherry_tree,
    out: *mut u8,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { lend_as_needed(out, capacity, |out| borrow(cherry)?.0.adjacency_matrix(out)) })
}
