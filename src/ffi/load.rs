//! Reading network files.

use std::ptr;

use libc::{c_char, c_void, size_t};

use super::{
    guard::{guard, guard_reporting},
    network::sepset_network,
    options::{Options, check_reserved, flag, init_options, read_options},
    pointer::{Out, array, file_path},
    status::{sepset_error, sepset_status},
};
use crate::{error::Result, format::LoadOptions, network::Network};

/// How to read a network file. Zero means the default in every field.
#[repr(C)]
pub struct sepset_load_options {
    /// Set by `sepset_load_options_init`.
    pub struct_size: size_t,
    /// The most bytes that the file may take after decompression, and also the network. 0, the default, means
    /// 1 GiB or 256 times the size of the file as it is stored, whichever is more.
    pub memory_limit: size_t,
    /// 1 divides every row by its sum, however far that is from 1. By default only rows within 0.01 are.
    pub rescale_rows: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: integers only, without padding, and `struct_size` is first.
unsafe impl Options for sepset_load_options {}

impl sepset_load_options {
    fn translate(self) -> Result<LoadOptions> {
        check_reserved(self.reserved)?;
        let memory_limit = self.memory_limit as u64;
        Ok(LoadOptions { rescale_rows: flag(self.rescale_rows)?, memory_limit, ..Default::default() })
    }
}

/// Sets the options to their defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_load_options_init(
    options: *mut sepset_load_options,
    size: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Reads a BIF, XMLBIF, Hugin NET, XDSL or UAI file, which may be gzipped. The content decides the format.
///
/// A library built without the `formats` feature reads only BIF, and gives `SEPSET_UNSUPPORTED` for the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_load(
    path: *const c_char,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { sepset_network_load_with(path, ptr::null(), out, error) }
}

/// `sepset_network_load` with options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_load_with(
    path: *const c_char,
    options: *const sepset_load_options,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let options = read_options(options)?.translate()?;
            Out::new(out)?.give(sepset_network(Network::load_with(file_path(path)?, &options)?))
        })
    }
}

/// Reads the content of a network file from `size` bytes of memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_load_memory(
    bytes: *const c_void,
    size: size_t,
    options: *const sepset_load_options,
    out: *mut *mut sepset_network,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let (bytes, options) = (array(bytes.cast(), size)?, read_options(options)?.translate()?);
            Out::new(out)?.give(sepset_network(Network::from_bytes_with(bytes, &options)?))
        })
    }
}
