//! What lets threads share an object of the library that serves one at a time.

use std::{
    mem::MaybeUninit,
    ptr::NonNull,
    sync::{Mutex, MutexGuard},
};

use pyo3::{buffer::PyUntypedBuffer, prelude::*, sync::MutexExt};

use crate::{
    Object,
    error::{Failure, Result},
};

pub struct Shared<T> {
    inner: Mutex<T>,
    /// Its propagations are over in microseconds. Giving up the GIL would cost a good part of that, and
    /// getting it back from a busy thread costs milliseconds.
    is_quick: bool,
}

impl<T: Send> Shared<T> {
    pub fn new(inner: T, is_quick: bool) -> Shared<T> {
        Shared { inner: Mutex::new(inner), is_quick }
    }

    /// Waits for its turn without the GIL.
    #[inline]
    pub fn lock(&self, py: Python) -> Result<MutexGuard<'_, T>> {
        self.inner
            .lock_py_attached(py)
            .map_err(|_| Failure::internal("an internal error has spoilt this object"))
    }

    /// For work of about one propagation.
    #[inline]
    pub fn ask<R: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut T) -> sepset::Result<R> + Send,
    ) -> Result<R> {
        let inner = &mut *self.lock(py)?;
        Ok(if self.is_quick { work(inner) } else { py.detach(|| work(inner)) }?)
    }

    /// For work that can be long on any network.
    pub fn run<R: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut T) -> sepset::Result<R> + Send,
    ) -> Result<R> {
        let inner = &mut *self.lock(py)?;
        Ok(py.detach(|| work(inner))?)
    }

    pub fn copy_from(
        &self,
        py: Python,
        source: &Shared<T>,
        copy: impl FnOnce(&mut T, &T) -> sepset::Result<()>,
    ) -> Result<()> {
        // One order of locking for all, so that two threads that copy in opposite directions cannot deadlock.
        let (mut own, other) = match std::ptr::from_ref(self).cmp(&std::ptr::from_ref(source)) {
            std::cmp::Ordering::Equal => return Ok(()),
            std::cmp::Ordering::Less => (self.lock(py)?, source.lock(py)?),
            std::cmp::Ordering::Greater => {
                let other = source.lock(py)?;
                (self.lock(py)?, other)
            }
        };
        Ok(copy(&mut own, &other)?)
    }
}

/// A buffer of the caller's, which can be neither freed nor resized while this lives.
pub struct Memory(PyUntypedBuffer);

impl Memory {
    pub fn new(buffer: &Object) -> Result<Memory> {
        let buffer = PyUntypedBuffer::get(buffer)?;
        if buffer.readonly() || !buffer.is_c_contiguous() {
            return Err(Failure::invalid("the memory must be writable and contiguous"));
        }
        Ok(Memory(buffer))
    }

    pub fn bytes(&self) -> NonNull<[MaybeUninit<u8>]> {
        let start = NonNull::new(self.0.buf_ptr().cast()).unwrap_or(NonNull::dangling());
        NonNull::slice_from_raw_parts(start, self.0.len_bytes())
    }
}
