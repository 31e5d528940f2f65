//! Reading network and evidence files.

use std::ptr;

use libc::{c_char, c_void, size_t};

use super::{
    guard::{guard, guard_reporting},
    network::sepset_network,
    options::{Options, init_options, read_options},
    pointer::{Out, array, array_mut, borrow, file_path},
    status::{sepset_error, sepset_status},
};
use crate::{Error, LoadOptions, Network, Result};

/// How to read a network file. Zero means the default in every field.
#[repr(C)]
pub struct sepset_load_options {
    /// Set by `sepset_load_options_init`.
    pub struct_size: size_t,
    /// The most bytes that the file may take after decompression, and also the network. 1 GiB by default.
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
        if self.rescale_rows > 1 || self.reserved != 0 {
            return Err(Error::InvalidArgument("rescale_rows must be 0 or 1, and reserved must be 0"));
        }
        let mut options = LoadOptions { rescale_rows: self.rescale_rows == 1, ..LoadOptions::default() };
        if self.memory_limit != 0 {
            options.memory_limit = self.memory_limit as u64;
        }
        Ok(options)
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

unsafe fn write_findings(
    findings: &[(usize, usize)],
    variables: *mut u32,
    states: *mut u32,
    capacity: size_t,
    count: *mut size_t,
) -> Result<()> {
    // SAFETY: the header's rules for pointers.
    let (variables, states, count) =
        unsafe { (array_mut(variables, capacity)?, array_mut(states, capacity)?, Out::new(count)?) };
    let slots = Error::check_buffer(variables, findings.len())?.iter_mut().zip(states);
    for ((variable, state), finding) in slots.zip(findings) {
        (*variable, *state) = (finding.0 as u32, finding.1 as u32);
    }
    count.put(findings.len())
}

/// Reads the findings in a UAI `.evid` file. A capacity of the network's variable count is always enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_load_evidence(
    network: *const sepset_network,
    path: *const c_char,
    variables: *mut u32,
    states: *mut u32,
    capacity: size_t,
    count: *mut size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let findings = borrow(network)?.0.load_evidence(file_path(path)?)?;
            write_findings(&findings, variables, states, capacity, count)
        })
    }
}

/// `sepset_network_load_evidence` from `size` bytes of memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_network_load_evidence_memory(
    network: *const sepset_network,
    bytes: *const c_void,
    size: size_t,
    variables: *mut u32,
    states: *mut u32,
    capacity: size_t,
    count: *mut size_t,
    error: *mut sepset_error,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guard_reporting(error, || {
            let findings = borrow(network)?.0.evidence_from_bytes(array(bytes.cast(), size)?)?;
            write_findings(&findings, variables, states, capacity, count)
        })
    }
}
