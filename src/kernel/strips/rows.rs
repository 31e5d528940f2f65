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

/// # Safety
/// `len` numbers must be readable at `from` and writable at `to`.
#[inline(always)]
unsafe fn copy<S: Simd>(simd: S, from: *const f64, to: *mut f64, len: usize) {
    // SAFETY: the caller's promise. Volatile reads keep a short row from becoming a call of `memcpy`.
    unsafe {
        if len < VECTOR {
            return (0..len).for_each(|at| to.add(at).write(from.add(at).read_volatile()));
        }
        let mut next = Some(0);
        while let Some(at) = next {
            f64x8::load(simd, from.add(at)).store(to.add(at));
            next = after(at, len);
        }
    }
}

/// Fills a table of `G` lanes from one row per lane.
///
/// # Safety
/// Each row must have `len` numbers, and the table `G` for each.
#[inline(always)]
pub(super) unsafe fn enter<S: Simd, const G: usize>(
    simd: S,
    rows: &[*const f64; G],
    to: *mut f64,
    len: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if G == 1 {
            return copy(simd, rows[0], to, len);
        }
        for (part, &rows) in rows.as_chunks::<VECTOR>().0.iter().enumerate() {
            let (to, mut next) = (to.add(part * VECTOR), (len >= VECTOR).then_some(0));
            for at in 0..if len < VECTOR { len } else { 0 } {
                let mut entry = [0.0; VECTOR];
                for lane in 0..VECTOR {
                    entry[lane] = *rows[lane].add(at);
                }
                f64x8::load_array(simd, entry).store(to.add(at * G));
            }
            while let Some(at) = next {
                let mut square = [f64x8::splat(simd, 0.0); VECTOR];
                for (vector, row) in square.iter_mut().zip(rows) {
                    *vector = f64x8::load(simd, row.add(at));
                }
                for (entry, vector) in transposed(square).into_iter().enumerate() {
                    vector.store(to.add((at + entry) * G));
                }
                next = after(at, len);
            }
        }
    }
}

/// Writes each lane of a table to its row of each set, from entry `first` on. A null row is left out.
///
/// # Safety
/// Each other row must have room, and the table must have `G` numbers for each of `len`.
#[inline(always)]
pub(super) unsafe fn leave<S: Simd, const G: usize>(
    simd: S,
    from: *const f64,
    len: usize,
    sets: &[[*mut f64; G]],
    first: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if G == 1 || len < VECTOR {
            for rows in sets {
                for (lane, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_null()) {
                    if G == 1 {
                        copy(simd, from, row.add(first), len);
                    } else {
                        (0..len).for_each(|at| {
                            row.add(first + at).write(from.add(at * G + lane).read_volatile())
                        });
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
                for rows in sets {
                    for (lane, vector) in square.into_iter().enumerate() {
                        if !rows[part + lane].is_null() {
                            vector.store(rows[part + lane].add(first + at));
                        }
                    }
                }
                next = after(at, len);
            }
        }
    }
}
