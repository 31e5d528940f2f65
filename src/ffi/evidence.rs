//! Reading evidence files.

use libc::{c_char, c_void, size_t};

use super::{
    guard::guard_reporting,
    network::sepset_network,
    pointer::{Out, array, borrow, file_path, fill, room},
    status::{sepset_error, sepset_status},
};
use crate::error::Result;

unsafe fn write_findings(
    findings: &[(usize, usize)],
    variables: *mut u32,
    states: *mut u32,
    capacity: size_t,
    count: *mut size_t,
) -> Result<()> {
    // SAFETY: the header's rules for pointers.
    let (variables, states, count) = unsafe {
        (
            room(variables, capacity, findings.len())?,
            room(states, capacity, findings.len())?,
            Out::new(count)?,
        )
    };
    fill(variables, findings.iter().map(|finding| finding.0 as u32));
    fill(states, findings.iter().map(|finding| finding.1 as u32));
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
