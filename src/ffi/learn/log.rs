//! A filter run over a CSV log.

use libc::{c_char, size_t};

use super::data::{sepset_csv_options, with_csv_file};
use crate::ffi::{
    filter::{read_pairs, sepset_pair},
    guard::{guard, guard_reporting},
    network::sepset_network,
    options::{Options, check_reserved, init_options, read_options},
    pointer::{borrow, file_path, indices, write_optional},
    status::{sepset_error, sepset_status},
    tree::{sepset_compile_options, sepset_variables},
};
use crate::{
    error::Error,
    learn::{EmptyRows, LogOptions},
};

/// What to make of an empty row in a log. Each row is a step, so dropping one changes the answers.
pub type sepset_empty_rows = u32;
/// Refuse the file, since either reading may be meant.
pub const SEPSET_EMPTY_ROWS_ASK: sepset_empty_rows = 0;
/// It is no step.
pub const SEPSET_EMPTY_ROWS_SKIP: sepset_empty_rows = 1;
/// It is a step without findings.
pub const SEPSET_EMPTY_ROWS_STEP: sepset_empty_rows = 2;

/// What to add to a log, and how. Zero means the default in every field.
#[repr(C)]
pub struct sepset_log_options {
    /// Set by `sepset_log_options_init`.
    pub struct_size: size_t,
    /// The variables whose distributions are written. If there are none, the current variables of the pairs.
    pub targets: sepset_variables,
    /// How to read the log, and the progress callback. An ignored column is no evidence, but is still copied.
    pub csv: *const sepset_csv_options,
    /// How to compile a step. Which variables are read and observed follows from the targets and the file.
    pub compile: *const sepset_compile_options,
    /// Write each target's distribution this many steps after the row's.
    pub ahead: size_t,
    /// For empty rows above the last filled one.
    pub empty_rows: sepset_empty_rows,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: integers and nullable pointers only, without padding, and `struct_size` is first.
unsafe impl Options for sepset_log_options {}

/// Sets the options to their defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_log_options_init(
    options: *mut sepset_log_options,
    size: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Copies a CSV log with one row per step, in constant memory. Each row gains the targets' distributions given
/// the rows so far, and then the log-likelihood of those rows. After a failure any old output is whole.
///
/// Unless it is null, `unknown_columns` gets how many columns name no variable, and so were only copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_filter_log(
    network: *const sepset_network,
    pairs: *const sepset_pair,
    pair_count: size_t,
    input_path: *const c_char,
    output_path: *const c_char,
    options: *const sepset_log_options,
    unknown_columns: *mut size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (network, given, output) =
                (&borrow(network)?.0, read_options(options)?, file_path(output_path)?);
            check_reserved(given.reserved)?;
            let empty_rows = match given.empty_rows {
                SEPSET_EMPTY_ROWS_ASK => EmptyRows::Ask,
                SEPSET_EMPTY_ROWS_SKIP => EmptyRows::Skip,
                SEPSET_EMPTY_ROWS_STEP => EmptyRows::Step,
                _ => return Err(Error::InvalidArgument("empty_rows must be a SEPSET_EMPTY_ROWS_ constant")),
            };
            let (pairs, targets) =
                (&read_pairs(pairs, pair_count)?, &indices(given.targets.items, given.targets.count)?);
            let (compile, ahead) = (read_options(given.compile)?.translate()?, given.ahead as u64);
            let unknown = with_csv_file(input_path, given.csv, |file, csv| {
                let options =
                    LogOptions { pairs, targets, ahead, empty_rows, csv, compile, ..Default::default() };
                network.filter_log_to_file(file, output, &options)
            })?;
            write_optional(unknown.len(), unknown_columns)
        })
    }
}
