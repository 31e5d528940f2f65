//! The guard around every export. Unwinding is table-driven, so it costs nothing until there is a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::status::{SEPSET_INTERNAL_ERROR, SEPSET_OK, sepset_error, sepset_status, status_of};
use crate::error::{Error, Result};

/// Runs `call`, or `on_panic` after it has panicked.
#[inline(always)]
pub(super) fn catch<T>(call: impl FnOnce() -> T, on_panic: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| on_panic())
}

#[inline(always)]
pub(super) fn status(result: Result<()>) -> sepset_status {
    #[cold]
    #[inline(never)]
    fn failure(error: Error) -> sepset_status {
        status_of(&error)
    }
    result.map_or_else(failure, |()| SEPSET_OK)
}

/// For an export that returns a status.
#[inline(always)]
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> sepset_status {
    catch(|| status(call()), || SEPSET_INTERNAL_ERROR)
}

/// For an export that returns a plain value, and `fallback` when it is misused.
#[inline(always)]
pub(super) fn guard_or<T: Copy>(fallback: T, call: impl FnOnce() -> Result<T>) -> T {
    catch(|| call().unwrap_or(fallback), || fallback)
}

/// For an export that also fills the caller's error struct. `error` must be null or writable.
pub(super) unsafe fn guard_reporting(
    error: *mut sepset_error,
    mut call: impl FnMut() -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise.
    unsafe { run_and_report(error, &mut call) }
}

/// Not generic, so that all such exports share one copy.
unsafe fn run_and_report(error: *mut sepset_error, call: &mut dyn FnMut() -> Result<()>) -> sepset_status {
    let describe =
        || call().map_or_else(|cause| sepset_error::of(&cause), |()| sepset_error::new(SEPSET_OK, &""));
    let details = catch(describe, || sepset_error::new(SEPSET_INTERNAL_ERROR, &"a bug in sepset was caught"));
    // SAFETY: the caller's promise.
    unsafe { report(details, error) }
}

/// Hands over the details, and returns their status. `error` must be null or writable.
pub(super) unsafe fn report(details: sepset_error, error: *mut sepset_error) -> sepset_status {
    let status = details.status;
    if !error.is_null() {
        // SAFETY: the caller promises that a non-null `error` is writable.
        unsafe { error.write(details) };
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(guard_or(7, || panic!("a bug")), 7);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let mut error = sepset_error::new(SEPSET_OK, &"");
        // SAFETY: `error` is writable.
        unsafe { guard_reporting(&mut error, || Err(Error::UnknownName("é".repeat(400)))) };
        let bytes = error.message.map(|byte| byte.to_ne_bytes()[0]);
        assert_eq!(std::ffi::CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap(), "é".repeat(249));
    }
}
