//! Handles that live in the caller's memory: the handle comes first, and its arena after it.

use std::{mem::MaybeUninit, ptr::NonNull};

use libc::c_void;

use super::{engine::SEPSET_ALIGNMENT, guard::catch};
use crate::{
    engine::Engine,
    error::{Error, Result},
};

const _: () = assert!(SEPSET_ALIGNMENT == Engine::ALIGNMENT);

/// The bytes of a handle with an arena of `arena` bytes.
pub(super) fn placed_size<T>(arena: usize) -> usize {
    size_of::<T>().next_multiple_of(SEPSET_ALIGNMENT) + arena
}

/// `memory` must be null, or writable for `size` bytes until `release`.
pub(super) unsafe fn place<T>(
    memory: *mut c_void,
    size: usize,
    make: impl FnOnce(NonNull<[MaybeUninit<u8>]>) -> Result<T>,
) -> Result<*mut T> {
    let start =
        NonNull::new(memory.cast::<MaybeUninit<u8>>()).ok_or(Error::InvalidArgument("a pointer is null"))?;
    let head = placed_size::<T>(0);
    let rest = size.checked_sub(head).ok_or(Error::BufferTooSmall { needed: head, capacity: size })?;
    // SAFETY: the caller's promise. `make` refuses a misaligned arena, so the head is aligned too.
    unsafe {
        let handle = make(NonNull::slice_from_raw_parts(start.add(head), rest))?;
        start.cast().write(handle);
    }
    Ok(memory.cast())
}

/// Ends a handle that `place` made. Null does nothing.
pub(super) unsafe fn release<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller promises that the handle came from `place` and is not used again.
        catch(|| unsafe { handle.drop_in_place() }, || ());
    }
}
