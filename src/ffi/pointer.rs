//! Every conversion between C pointers and Rust references.
//!
//! Each function refuses null. Its caller promises that any other pointer is aligned and valid for the
//! stated use until the export returns. Handles are `Box`es: made by `Out::give`, and ended by `free`.

use std::{ffi::CStr, path::Path, ptr::NonNull, slice};

use libc::c_char;

use super::guard::catch;
use crate::{Error, Result, engine::Variables};

#[inline(always)]
fn non_null<T>(pointer: *const T) -> Result<NonNull<T>> {
    match NonNull::new(pointer.cast_mut()) {
        Some(pointer) => Ok(pointer),
        None => Err(Error::InvalidArgument("a pointer is null")),
    }
}

#[inline(always)]
pub(super) unsafe fn borrow<'a, T>(pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    Ok(unsafe { non_null(pointer)?.as_ref() })
}

#[inline(always)]
pub(super) unsafe fn borrow_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    Ok(unsafe { non_null(pointer)?.as_mut() })
}

/// An input array, which may be null if it is empty.
#[inline(always)]
pub(super) unsafe fn array<'a, T>(pointer: *const T, length: usize) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(Error::InvalidArgument("an array's length is larger than memory"));
    }
    // SAFETY: the caller's promise, for `length` elements.
    Ok(unsafe { slice::from_raw_parts(non_null(pointer)?.as_ptr(), length) })
}

/// An output array, which may be null if its capacity is 0.
#[inline(always)]
pub(super) unsafe fn array_mut<'a, T>(pointer: *mut T, capacity: usize) -> Result<&'a mut [T]> {
    if capacity == 0 {
        return Ok(&mut []);
    }
    // No slice may be larger, and callers do pass SIZE_MAX for "enough".
    let capacity = capacity.min(isize::MAX as usize / size_of::<T>());
    // SAFETY: the caller's promise, for `capacity` elements.
    Ok(unsafe { slice::from_raw_parts_mut(non_null(pointer)?.as_ptr(), capacity) })
}

/// An array of indices, widened into a new vector. Not for loop calls.
pub(super) unsafe fn indices(pointer: *const u32, length: usize) -> Result<Vec<usize>> {
    // SAFETY: the caller's promise.
    Ok(unsafe { listed(pointer, length) }?.collect())
}

/// An array of indices, widened without copying it.
pub(super) unsafe fn listed<'a>(pointer: *const u32, length: usize) -> Result<impl Variables + 'a> {
    // SAFETY: the caller's promise.
    Ok(unsafe { array(pointer, length) }?.iter().map(|&index| index as usize))
}

/// Fills the start of an output array, or nothing if it is too short.
pub(super) unsafe fn write_array<T>(
    values: impl ExactSizeIterator<Item = T>,
    out: *mut T,
    capacity: usize,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let out = Error::check_buffer(unsafe { array_mut(out, capacity) }?, values.len())?;
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    Ok(())
}

pub(super) unsafe fn write_indices(indices: &[usize], out: *mut u32, capacity: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { write_array(indices.iter().map(|&index| index as u32), out, capacity) }
}

/// The item at an index that came from C.
#[cfg(any(feature = "analysis", feature = "learn"))]
pub(super) fn nth<'a, T>(items: &'a [T], what: &'static str, index: usize) -> Result<&'a T> {
    Error::check_index(what, index, items.len()).map(|()| &items[index])
}

/// Writes a list of indices and its length, or neither.
#[cfg(any(feature = "analysis", feature = "learn"))]
pub(super) unsafe fn write_list(
    list: &[usize],
    out: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        let count = Out::new(count)?;
        write_indices(list, out, capacity)?;
        count.put(list.len())
    }
}

/// Writes a result that the caller may decline by passing null.
pub(super) unsafe fn write_optional<T>(value: T, out: *mut T) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { Out::new(out) }.map_or(Ok(()), |out| out.put(value))
}

unsafe fn c_string<'a>(pointer: *const c_char) -> Result<&'a CStr> {
    // SAFETY: the caller's promise, up to and including a NUL.
    Ok(unsafe { CStr::from_ptr(non_null(pointer)?.as_ptr()) })
}

pub(super) unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    unsafe { c_string(pointer) }?.to_str().map_err(|_| Error::InvalidArgument("text must be UTF-8"))
}

pub(super) unsafe fn texts<'a>(pointers: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    // SAFETY: the caller's promise, for each of `count` strings.
    unsafe { array(pointers, count)?.iter().map(|&pointer| text(pointer)).collect() }
}

/// A file's path: any bytes on Unix, and UTF-8 elsewhere.
pub(super) unsafe fn file_path<'a>(pointer: *const c_char) -> Result<&'a Path> {
    #[cfg(unix)]
    // SAFETY: the caller's promise.
    let path: &std::ffi::OsStr =
        std::os::unix::ffi::OsStrExt::from_bytes(unsafe { c_string(pointer) }?.to_bytes());
    #[cfg(not(unix))]
    // SAFETY: the caller's promise.
    let path = unsafe { text(pointer) }?;
    Ok(Path::new(path))
}

/// A place for one result. It is checked before the work, and written after it has succeeded.
pub(super) struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    #[inline(always)]
    pub(super) unsafe fn new(pointer: *mut T) -> Result<Self> {
        non_null(pointer).map(Self)
    }

    #[inline(always)]
    pub(super) fn put(self, value: T) -> Result<()> {
        // SAFETY: whoever called `new` promised that the place is writable.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl<T> Out<*mut T> {
    /// Hands a new handle to the caller.
    pub(super) fn give(self, handle: T) -> Result<()> {
        self.put(Box::into_raw(Box::new(handle)))
    }
}

/// Ends a handle that `Out::give` made. Null does nothing.
pub(super) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller promises that the handle came from `give` and is not used again.
        catch(|| drop(unsafe { Box::from_raw(handle) }), || ());
    }
}
