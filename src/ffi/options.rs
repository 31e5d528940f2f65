//! Option structs that can grow: each starts with `struct_size`, and zero means the default in every field.

use std::{mem, ptr};

use super::pointer::{Out, array};
use crate::error::{Error, Result};

/// A struct of options.
///
/// # Safety
/// It is `repr(C)` without padding, its first field is `struct_size: usize`, and any bits are valid in it.
pub(super) unsafe trait Options: Sized {}

const SIZE_RULE: &str = "the options' struct_size is not set; call their _init function";

/// Far above any real struct, so that most uninitialised sizes are caught before they are followed.
const LARGEST_SIZE: usize = 4096;

fn check_size(size: usize) -> Result<()> {
    let is_valid = (size_of::<usize>()..=LARGEST_SIZE).contains(&size);
    if is_valid { Ok(()) } else { Err(Error::InvalidArgument(SIZE_RULE)) }
}

/// Sets the caller's struct to the defaults. `options` must be null or writable for `size` bytes.
pub(super) unsafe fn init_options<T: Options>(options: *mut T, size: usize) -> Result<()> {
    check_size(size)?;
    // SAFETY: the caller's promise, and `size` covers the leading `struct_size`.
    unsafe {
        let struct_size = Out::new(options.cast::<usize>())?;
        options.cast::<u8>().write_bytes(0, size);
        struct_size.put(size)
    }
}

/// Copies the caller's struct, which may be older or newer than ours. Null gives all zeros.
///
/// `options` must be null or readable for as many bytes as its `struct_size` says.
pub(super) unsafe fn read_options<T: Options>(options: *const T) -> Result<T> {
    // SAFETY: any bits are valid in `T`, and no more is read than the caller promised or written than fits.
    unsafe {
        let mut copy: T = mem::zeroed();
        if options.is_null() {
            return Ok(copy);
        }
        let size = options.cast::<usize>().read();
        check_size(size)?;
        let (known, unknown) = array(options.cast::<u8>(), size)?.split_at(size.min(size_of::<T>()));
        if unknown.iter().any(|&byte| byte != 0) {
            return Err(Error::InvalidArgument("the options set a field that this library does not know"));
        }
        ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut copy).cast(), known.len());
        Ok(copy)
    }
}

/// An option's value, where zero stands for the default.
pub(super) fn or_default<T: Default + PartialEq>(given: T, default: T) -> T {
    if given == T::default() { default } else { given }
}

pub(super) fn check_reserved(reserved: u32) -> Result<()> {
    if reserved == 0 { Ok(()) } else { Err(Error::InvalidArgument("a reserved option must be 0")) }
}

pub(super) fn flag(given: u32) -> Result<bool> {
    if given <= 1 {
        Ok(given == 1)
    } else {
        Err(Error::InvalidArgument("an option that is on or off must be 0 or 1"))
    }
}
