//! The arena: one block of memory, addressed by offsets, that holds all of a handle's changing state.

use std::{alloc::Layout, cell::Cell, mem::MaybeUninit, ptr::NonNull};

use bumpalo::Bump;

use crate::{
    Error, Result,
    compile::regions::{ALIGNMENT, Region},
    kernel::range::Scale,
};

/// A type for which any bits are a value.
///
/// # Safety
/// It must have no padding, no invalid bit patterns and no alignment above 8.
pub(super) unsafe trait Plain {}

macro_rules! plain {
    // SAFETY: these are numbers, or arrays and transparent wrappers of numbers.
    ($($type:ty),*) => { $(unsafe impl Plain for $type {})* };
}
plain!(u8, u32, u64, f64, [u32; 2], Scale, super::Header);

pub(super) struct Block {
    start: NonNull<u8>,
    len: usize,
    /// `None` where the caller supplied the memory.
    _owner: Option<Bump>,
}

// SAFETY: the block is the only way to its memory, and cells of it never outlive a borrow of the block.
unsafe impl Send for Block {}

impl Block {
    pub fn new(len: usize) -> Result<Block> {
        let refused = || Error::OutOfMemory { bytes: len };
        let (owner, layout) = (Bump::new(), Layout::from_size_align(len, ALIGNMENT).map_err(|_| refused())?);
        let start = owner.try_alloc_layout(layout).map_err(|_| refused())?;
        Ok(Block { start, len, _owner: Some(owner) }.zeroed())
    }

    /// # Safety
    /// The memory must stay valid, and otherwise unused, until the block is dropped.
    pub unsafe fn within(memory: NonNull<[MaybeUninit<u8>]>, len: usize) -> Result<Block> {
        if memory.len() < len {
            return Err(Error::BufferTooSmall { needed: len, capacity: memory.len() });
        }
        if !memory.addr().get().is_multiple_of(ALIGNMENT) {
            return Err(Error::InvalidArgument("the memory must be aligned to 64 bytes"));
        }
        Ok(Block { start: memory.cast(), len, _owner: None }.zeroed())
    }

    /// Writing every page now means that the loop takes no page faults.
    fn zeroed(self) -> Block {
        // SAFETY: the block owns `len` bytes. `black_box` keeps this from becoming a lazily zeroed allocation.
        unsafe { std::hint::black_box(self.start).write_bytes(0, self.len) };
        self
    }

    #[inline(always)]
    pub fn get<T: Plain>(&self, region: Region<T>) -> &[Cell<T>] {
        assert!(region.offset + region.len * size_of::<T>() <= self.len);
        // SAFETY: the region is in bounds, aligned by construction and initialised, and is only ever seen as cells.
        unsafe { std::slice::from_raw_parts(self.start.add(region.offset).cast().as_ptr(), region.len) }
    }

    /// The value at the start of the block.
    #[inline(always)]
    pub fn head<T: Plain>(&self) -> &T {
        assert!(size_of::<T>() <= self.len);
        // SAFETY: as in `get`; no region overlaps the head, and what changes in it is in cells.
        unsafe { self.start.cast().as_ref() }
    }

    pub fn copy_from(&mut self, other: &Block) {
        assert_eq!(self.len, other.len);
        // SAFETY: two distinct blocks of equal length.
        unsafe { self.start.copy_from_nonoverlapping(other.start, self.len) };
    }
}
