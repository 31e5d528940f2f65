//! Moving rows of numbers into lanes, and out again.

use fearless_simd::{f64x8, prelude::*};

use super::VECTOR;
use crate::kernel::{
    Table,
    lanes::{Vector, prefetch},
    start_of,
};

/// Starts fetching the first cache lines of a row, which need not exist.
#[inline(always)]
pub(crate) fn prefetch_row(table: &Table, first: usize, len: usize) {
    const MOST_LINES: usize = 16;
    (0..len.div_ceil(VECTOR).min(MOST_LINES))
        .for_each(|line| prefetch(start_of(table).wrapping_add(first + line * VECTOR)));
}

/// Swaps pieces of `SIZE` numbers between two vectors: the first gets the even ones of both, and the second the odd.
#[inline(always)]
fn exchange<S: Simd, const SIZE: usize>(simd: S, square: &mut [f64x8<S>; VECTOR]) {
    for pair in 0..VECTOR / 2 {
        let first = pair / SIZE * 2 * SIZE + pair % SIZE;
        let (both, mut mixed) =
            ([square[first].to_array(), square[first + SIZE].to_array()], [[0.0; VECTOR]; 2]);
        for lane in 0..VECTOR {
            (mixed[0][lane], mixed[1][lane]) =
                (both[lane / SIZE % 2][lane & !SIZE], both[lane / SIZE % 2][lane | SIZE]);
        }
        (square[first], square[first + SIZE]) =
            (f64x8::load_array(simd, mixed[0]), f64x8::load_array(simd, mixed[1]));
    }
}

#[inline(always)]
fn transposed<S: Simd>(simd: S, mut square: [f64x8<S>; VECTOR]) -> [f64x8<S>; VECTOR] {
    exchange::<S, 4>(simd, &mut square);
    exchange::<S, 2>(simd, &mut square);
    exchange::<S, 1>(simd, &mut square);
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
                let (mut square, first) = (transposed(simd, square), at * G + part * VECTOR);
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
                        copy(simd, from, std::ptr::null(), row.add(first), len);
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
                let square = transposed(simd, square);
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
