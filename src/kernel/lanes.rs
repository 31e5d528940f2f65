//! Unchecked vector loads and stores. Each kernel checks its whole reach once, before its loops.

use fearless_simd::{f64x4, prelude::*};

// How four lanes are read: as neighbours, as one number for all, or one by one.
pub(super) const VECTOR: u8 = 0;
pub(super) const SPLAT: u8 = 1;
pub(super) const GATHER: u8 = 2;

/// A vector of doubles.
pub(super) trait Vector<S: Simd>: SimdFloat<S, Element = f64> {
    /// # Safety
    /// `LEN` numbers at `from` must be readable.
    #[inline(always)]
    unsafe fn load(simd: S, from: *const f64) -> Self {
        // SAFETY: the caller's promise. Without the hint, every load tests its pointer for null.
        unsafe {
            std::hint::assert_unchecked(!from.is_null());
            Self::from_slice(simd, std::slice::from_raw_parts(from, Self::LEN))
        }
    }

    /// # Safety
    /// `LEN` numbers at `to` must be writable.
    #[inline(always)]
    unsafe fn store(self, to: *mut f64) {
        // SAFETY: as in `load`.
        unsafe {
            std::hint::assert_unchecked(!to.is_null());
            self.store_slice(std::slice::from_raw_parts_mut(to, Self::LEN));
        }
    }

    /// The sum or, with `MAX`, the larger of the two.
    #[inline(always)]
    fn join<const MAX: bool>(self, other: Self) -> Self {
        if MAX { self.max(other) } else { self + other }
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f64>> Vector<S> for V {}

/// Two places, in one load: small steps are bound by the number of loads, not by arithmetic.
///
/// # Safety
/// Both words must be readable.
#[inline(always)]
pub(super) unsafe fn pair(words: *const u32) -> [usize; 2] {
    // SAFETY: the caller's promise.
    let both = unsafe { words.cast::<u64>().read_unaligned() };
    let (low, high) = (both as u32 as usize, (both >> 32) as usize);
    if cfg!(target_endian = "little") { [low, high] } else { [high, low] }
}

/// # Safety
/// Each of the four places must be readable.
#[inline(always)]
pub(super) unsafe fn gather<S: Simd>(simd: S, from: *const f64, at: [usize; 4]) -> f64x4<S> {
    // SAFETY: the caller's promise.
    f64x4::load_array(simd, unsafe {
        [*from.add(at[0]), *from.add(at[1]), *from.add(at[2]), *from.add(at[3])]
    })
}

/// # Safety
/// The four places must be readable, and lie as `ACCESS` says.
#[inline(always)]
pub(super) unsafe fn read<S: Simd, const ACCESS: u8>(simd: S, from: *const f64, at: [usize; 4]) -> f64x4<S> {
    // SAFETY: the caller's promise.
    unsafe {
        match ACCESS {
            VECTOR => f64x4::load(simd, from.add(at[0])),
            SPLAT => f64x4::splat(simd, *from.add(at[0])),
            _ => gather(simd, from, at),
        }
    }
}

/// Starts fetching a cache line that will be wanted soon. Any address will do.
///
/// Products walk more streams at once than the processor follows by itself.
#[inline(always)]
pub(super) fn prefetch(_at: *const f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_at.cast());
    }
}

/// Lane `i` of the result is the total of `rows[i]`, added as `(0 + 1) + (2 + 3)`.
#[inline(always)]
pub(super) fn totals<S: Simd, const MAX: bool>(simd: S, rows: [f64x4<S>; 4]) -> f64x4<S> {
    let [a, b, c, d] = [rows[0].to_array(), rows[1].to_array(), rows[2].to_array(), rows[3].to_array()];
    let pairs = |a: [f64; 4], b: [f64; 4]| [[a[0], b[0], a[2], b[2]], [a[1], b[1], a[3], b[3]]];
    let halves = |a: [f64; 4], b: [f64; 4]| [[a[0], a[1], b[0], b[1]], [a[2], a[3], b[2], b[3]]];
    let (ab, cd) = (join_arrays::<S, MAX>(simd, pairs(a, b)), join_arrays::<S, MAX>(simd, pairs(c, d)));
    join_arrays::<S, MAX>(simd, halves(ab.to_array(), cd.to_array()))
}

#[inline(always)]
fn join_arrays<S: Simd, const MAX: bool>(simd: S, [a, b]: [[f64; 4]; 2]) -> f64x4<S> {
    f64x4::load_array(simd, a).join::<MAX>(f64x4::load_array(simd, b))
}
