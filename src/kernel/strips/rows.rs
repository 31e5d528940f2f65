//! Moving rows of numbers into lanes, and out again.

use fearless_simd::{f64x8, prelude::*};

use super::VECTOR;
use crate::kernel::{Source, Table, lanes::Vector, start_of};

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

/// Where each vector of a row starts. The last may overlap the one before it.
#[inline(always)]
fn vectors(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(VECTOR)).map(move |vector| (vector * VECTOR).min(len - VECTOR))
}

/// # Safety
/// `len` numbers must be readable at `from` and writable at `to`.
#[inline(always)]
unsafe fn copy<S: Simd>(simd: S, from: *const f64, to: *mut f64, len: usize) {
    // SAFETY: the caller's promise. Volatile moves keep a short row from becoming a call of `memcpy`.
    unsafe {
        if len < VECTOR {
            (0..len).for_each(|at| to.add(at).write(from.add(at).read_volatile()));
        } else {
            for at in vectors(len) {
                f64x8::load(simd, from.add(at)).store(to.add(at));
            }
        }
    }
}

/// Fills a table of `G` lanes from the start of one row per lane.
#[inline(always)]
pub(super) fn enter<'a, S: Simd, const G: usize>(simd: S, row: impl Fn(usize) -> Source<'a>, table: &Table) {
    let (len, to) = (table.len() / G, start_of(table));
    let start = |lane: usize| {
        let row = row(lane);
        assert!(row.len >= len);
        row.start
    };
    // SAFETY: each row has `len` numbers, and the table has `G` for each.
    unsafe {
        if G == 1 {
            return copy(simd, start(0), to, len);
        }
        for first in (0..G).step_by(VECTOR) {
            let mut rows = [std::ptr::null(); VECTOR];
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = start(first + lane);
            }
            if len < VECTOR {
                for at in 0..len {
                    let mut entry = [0.0; VECTOR];
                    entry.iter_mut().zip(rows).for_each(|(lane, row)| *lane = *row.add(at));
                    f64x8::load_array(simd, entry).store(to.add(at * G + first));
                }
                continue;
            }
            for at in vectors(len) {
                let mut square = [f64x8::splat(simd, 0.0); VECTOR];
                for (vector, row) in square.iter_mut().zip(rows) {
                    *vector = f64x8::load(simd, row.add(at));
                }
                for (entry, vector) in transposed(square).into_iter().enumerate() {
                    vector.store(to.add((at + entry) * G + first));
                }
            }
        }
    }
}

/// Writes each lane of a table to the start of its row. A lane without a row is left out.
#[inline(always)]
pub(super) fn leave<'a, S: Simd, const G: usize>(
    simd: S,
    table: &Table,
    row: impl Fn(usize) -> Option<&'a Table>,
) {
    let (len, from) = (table.len() / G, start_of(table));
    let start = |lane: usize| row(lane).map_or(std::ptr::null_mut(), |row| start_of(&row[..len]));
    // SAFETY: each row has `len` cells, and the table has `G` numbers for each.
    unsafe {
        if G == 1 {
            let to = start(0);
            if !to.is_null() {
                copy(simd, from, to, len);
            }
            return;
        }
        for first in (0..G).step_by(VECTOR) {
            let mut rows = [std::ptr::null_mut(); VECTOR];
            for (lane, row) in rows.iter_mut().enumerate() {
                *row = start(first + lane);
            }
            if len < VECTOR {
                for (lane, row) in rows.into_iter().enumerate().filter(|(_, row)| !row.is_null()) {
                    (0..len)
                        .for_each(|at| row.add(at).write(from.add(at * G + first + lane).read_volatile()));
                }
                continue;
            }
            for at in vectors(len) {
                let mut square = [f64x8::splat(simd, 0.0); VECTOR];
                for (entry, vector) in square.iter_mut().enumerate() {
                    *vector = f64x8::load(simd, from.add((at + entry) * G + first));
                }
                for (vector, row) in transposed(square).into_iter().zip(rows) {
                    if !row.is_null() {
                        vector.store(row.add(at));
                    }
                }
            }
        }
    }
}
