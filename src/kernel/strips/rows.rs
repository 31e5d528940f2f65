//! Moving rows of numbers into lanes, and out again.

use fearless_simd::{f64x8, prelude::*};

use super::VECTOR;
use crate::kernel::lanes::Vector;

#[inline(always)]
fn transposed<S: Simd>(mut square: [f64x8<S>; VECTOR]) -> [f64x8<S>; VECTOR] {
    for _ in 0..VECTOR.ilog2() {
        let before = square;
        for row in 0..VECTOR / 2 {
            (square[2 * row], square[2 * row + 1]) = before[row].interleave(before[row + VECTOR / 2]);
        }
    }
    square
}

/// Where the vector after the one at `at` starts, if a row has another. The last may overlap the one before it.
#[inline(always)]
fn after(at: usize, len: usize) -> Option<usize> {
    (at + VECTOR < len).then(|| (at + VECTOR).min(len - VECTOR))
}

/// Stores a vector at `to + at`, times the one at `by + at` unless `by` is null.
#[inline(always)]
unsafe fn put<S: Simd>(simd: S, vector: f64x8<S>, by: *const f64, to: *mut f64, at: usize) {
    // SAFETY: the caller's promise.
    unsafe { if by.is_null() { vector } else { vector * f64x8::load(simd, by.add(at)) }.store(to.add(at)) }
}

/// # Safety
/// `len` numbers must be readable at `from`, and at `by` unless it is null, and writable at `to`, which is apart from both.
#[inline(always)]
unsafe fn copy<S: Simd>(simd: S, from: *const f64, by: *const f64, to: *mut f64, len: usize) {
    // SAFETY: the caller's promise. Volatile reads keep a short row from becoming a call of `memcpy`.
    unsafe {
        let mut at = 0;
        while at + 4 * VECTOR <= len {
            for _ in 0..4 {
                put(simd, f64x8::load(simd, from.add(at)), by, to, at);
                at += VECTOR;
            }
        }
        while at + VECTOR <= len {
            put(simd, f64x8::load(simd, from.add(at)), by, to, at);
            at += VECTOR;
        }
        while at < len {
            *to.add(at) = from.add(at).read_volatile() * if by.is_null() { 1.0 } else { *by.add(at) };
            at += 1;
        }
    }
}

/// Fills a table of `G` lanes from one row per lane, times the table at `by` unless that is null.
///
/// # Safety
/// Each row must have `len` numbers, and the two tables, which are apart, `G` for each.
#[inline(always)]
pub(super) unsafe fn enter<S: Simd, const G: usize>(
    simd: S,
    rows: &[*const f64; G],
    by: *const f64,
    to: *mut f64,
    len: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if G == 1 {
            return copy(simd, rows[0], by, to, len);
        }
        for (part, &rows) in rows.as_chunks::<VECTOR>().0.iter().enumerate() {
            for at in 0..if len < VECTOR { len } else { 0 } {
                let mut entry = [0.0; VECTOR];
                for lane in 0..VECTOR {
                    entry[lane] = *rows[lane].add(at);
                }
                put(simd, f64x8::load_array(simd, entry), by, to, at * G + part * VECTOR);
            }
            let mut next = (len >= VECTOR).then_some(0);
            while let Some(at) = next {
                let mut square = [f64x8::splat(simd, 0.0); VECTOR];
                for (vector, row) in square.iter_mut().zip(rows) {
                    *vector = f64x8::load(simd, row.add(at));
                }
                let (mut square, first) = (transposed(square), at * G + part * VECTOR);
                if !by.is_null() {
                    for (entry, vector) in square.iter_mut().enumerate() {
                        *vector *= f64x8::load(simd, by.add(first + entry * G));
                    }
                }
                for (entry, vector) in square.into_iter().enumerate() {
                    vector.store(to.add(first + entry * G));
                }
                next = after(at, len);
            }
        }
    }
}

/// Writes each lane of a table to its row in each of one or two sets.
///
/// # Safety
/// Each row must have room for `len` numbers, and the table must have `G` for each.
#[inline(always)]
pub(super) unsafe fn leave<S: Simd, const G: usize>(
    simd: S,
    from: *const f64,
    len: usize,
    rows: &[*mut f64; G],
    twins: Option<&[*mut f64; G]>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if G == 1 || len < VECTOR {
            for rows in [Some(rows), twins].into_iter().flatten() {
                for (lane, &row) in rows.iter().enumerate() {
                    if G == 1 {
                        copy(simd, from, std::ptr::null(), row, len);
                    } else {
                        (0..len).for_each(|at| row.add(at).write(from.add(at * G + lane).read_volatile()));
                    }
                }
            }
            return;
        }
        for part in (0..G).step_by(VECTOR) {
            let mut next = Some(0);
            while let Some(at) = next {
                let mut square = [f64x8::splat(simd, 0.0); VECTOR];
                for (entry, vector) in square.iter_mut().enumerate() {
                    *vector = f64x8::load(simd, from.add((at + entry) * G + part));
                }
                let square = transposed(square);
                for (lane, vector) in square.into_iter().enumerate() {
                    vector.store(rows[part + lane].add(at));
                }
                if let Some(twins) = twins {
                    for (lane, vector) in square.into_iter().enumerate() {
                        vector.store(twins[part + lane].add(at));
                    }
                }
                next = after(at, len);
            }
        }
    }
}
