//! Handles whose contents change. A panic may leave one half written, so it is then poisoned.
//!
//! Each function's caller promises that the handle is null or alive, and that `error` is null or writable.

use std::{
    ptr,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{
    guard::{catch, guard_or, guard_reporting, report, status},
    pointer::{borrow, borrow_mut},
    status::{SEPSET_INTERNAL_ERROR, SEPSET_OK, sepset_error, sepset_status},
};
use crate::error::Result;

/// Atomic, because the ranges of a crowd share one.
#[derive(Default)]
pub(super) struct Poison(AtomicBool);

impl Poison {
    #[inline(always)]
    pub(super) fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    fn guard(&self, call: impl FnOnce() -> Result<()>) -> sepset_status {
        if self.is_set() {
            return SEPSET_INTERNAL_ERROR;
        }
        let poison = || {
            self.0.store(true, Relaxed);
            SEPSET_INTERNAL_ERROR
        };
        catch(|| status(call()), poison)
    }

    unsafe fn guard_reporting(
        &self,
        error: *mut sepset_error,
        call: impl FnMut() -> Result<()>,
    ) -> sepset_status {
        if self.is_set() {
            let message = "an earlier call on this handle met a bug in sepset; reset or replace the handle";
            // SAFETY: the caller's promise.
            return unsafe { report(sepset_error::new(SEPSET_INTERNAL_ERROR, &message), error) };
        }
        // SAFETY: the caller's promise.
        let status = unsafe { guard_reporting(error, call) };
        self.0.fetch_or(status == SEPSET_INTERNAL_ERROR, Relaxed);
        status
    }
}

pub(super) trait Handle {
    type Value;
    fn parts(&self) -> (&Self::Value, &Poison);
    fn parts_mut(&mut self) -> (&mut Self::Value, &Poison);
}

/// Makes a [`Handle`] of a struct with a value and a [`Poison`].
macro_rules! handle {
    ($handle:ident, $value:ty) => {
        impl From<$value> for $handle {
            fn from(value: $value) -> Self {
                $handle(value, Default::default())
            }
        }

        impl $crate::ffi::handle::Handle for $handle {
            type Value = $value;

            #[inline(always)]
            fn parts(&self) -> (&$value, &$crate::ffi::handle::Poison) {
                (&self.0, &self.1)
            }

            #[inline(always)]
            fn parts_mut(&mut self) -> (&mut $value, &$crate::ffi::handle::Poison) {
                (&mut self.0, &self.1)
            }
        }
    };
}
pub(super) use handle;

/// Guards a call that has the handle to itself.
#[inline(always)]
pub(super) unsafe fn change<H: Handle>(
    handle: *mut H,
    call: impl FnOnce(&mut H::Value) -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise.
    match unsafe { borrow_mut(handle) }.map(H::parts_mut) {
        Ok((value, poison)) => poison.guard(|| call(value)),
        Err(error) => status(Err(error)),
    }
}

/// Guards a call that may share the handle.
#[inline(always)]
pub(super) unsafe fn share<H: Handle>(
    handle: *const H,
    call: impl FnOnce(&H::Value) -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise.
    match unsafe { borrow(handle) }.map(H::parts) {
        Ok((value, poison)) => poison.guard(|| call(value)),
        Err(error) => status(Err(error)),
    }
}

/// [`change`] for a call outside the loop, which also fills the caller's error struct.
pub(super) unsafe fn change_reporting<H: Handle>(
    handle: *mut H,
    error: *mut sepset_error,
    mut call: impl FnMut(&mut H::Value) -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise.
    unsafe {
        match borrow_mut(handle).map(H::parts_mut) {
            Ok((value, poison)) => poison.guard_reporting(error, || call(value)),
            Err(cause) => report(sepset_error::of(&cause), error),
        }
    }
}

/// [`share`] for a call outside the loop.
pub(super) unsafe fn share_reporting<H: Handle>(
    handle: *const H,
    error: *mut sepset_error,
    mut call: impl FnMut(&H::Value) -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise.
    unsafe {
        match borrow(handle).map(H::parts) {
            Ok((value, poison)) => poison.guard_reporting(error, || call(value)),
            Err(cause) => report(sepset_error::of(&cause), error),
        }
    }
}

/// A count or size, or 0 for a null handle.
#[inline(always)]
pub(super) unsafe fn measure<H: Handle, T: Copy + Default>(
    handle: *const H,
    read: impl FnOnce(&H::Value) -> T,
) -> T {
    // SAFETY: the caller's promise.
    guard_or(T::default(), || Ok(read(unsafe { borrow(handle) }?.parts().0)))
}

/// Gives one handle the state of another, which may be itself.
#[inline(always)]
pub(super) unsafe fn copy<H: Handle>(
    handle: *mut H,
    source: *const H,
    copy_from: impl FnOnce(&mut H::Value, &H::Value) -> Result<()>,
) -> sepset_status {
    // SAFETY: the caller's promise; the two are only borrowed together if they differ.
    unsafe {
        match borrow(source).map(H::parts) {
            Err(error) => status(Err(error)),
            Ok((_, poison)) if poison.is_set() => SEPSET_INTERNAL_ERROR,
            Ok(_) if ptr::eq(source, handle) => SEPSET_OK,
            Ok((source, _)) => change(handle, |value| copy_from(value, source)),
        }
    }
}
