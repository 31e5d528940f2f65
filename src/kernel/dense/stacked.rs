//! For steps that are many small matrix products: four of them at once, one in each lane.

use fearless_simd::{f64x4, prelude::*};

use super::{
    Job, Role,
    driver::{self, Packing},
    pack::{LanePlaces, pack},
    tiling::{Offsets, Tile},
};
use crate::kernel::{
    LANES,
    lanes::{Vector, prefetch},
};

/// The most rows, columns and terms of a tile. Its two packed operands take 28 KiB of a first-level cache.
pub(super) const SIDE: usize = 16;
const TERMS: usize = 28;
const TILE_MATRICES: usize = 128;
/// How many lanes ahead to fetch: the last of the group after next.
const AHEAD: usize = 3 * LANES - 1;

#[repr(C, align(64))]
struct Stacks([[f64; SIDE * TERMS * LANES]; 2]);

/// # Safety
/// As for [`Job::run`].
pub(super) unsafe fn run(job: &Job) {
    // SAFETY: the caller's promise; the scratch is sized by the same constants.
    unsafe { driver::run::<Stacks, SIDE, SIDE, TILE_MATRICES, TERMS>(job) }
}

impl Packing for Stacks {
    #[inline(always)]
    unsafe fn run_tile<S: Simd, const MAX: bool>(simd: S, tile: &Tile, scratch: *mut Stacks) {
        let (across, down, batch) = (tile.list(Role::Across), tile.list(Role::Down), tile.list(Role::Batch));
        let line = tile.list(Role::Inner).len() * LANES;
        for wanted in (0..batch.len()).step_by(LANES) {
            // The last group may overlap the one before it.
            let first = wanted.min(batch.len() - LANES);
            let group = &batch[first..];
            // SAFETY: the lists name places of the nest and fit the scratch; the output is contiguous along `batch`.
            unsafe {
                let (xs, ys) =
                    ((&raw mut (*scratch).0[0]).cast::<f64>(), (&raw mut (*scratch).0[1]).cast::<f64>());
                pack::<S, 0, MAX>(
                    simd,
                    tile,
                    LanePlaces::of(group, 0, AHEAD),
                    tile.operands.x,
                    across,
                    xs,
                    LANES,
                );
                pack::<S, 1, MAX>(
                    simd,
                    tile,
                    LanePlaces::of(group, 1, AHEAD),
                    tile.operands.y,
                    down,
                    ys,
                    LANES,
                );
                if tile.continued && first < wanted {
                    // Lanes that already have this tile's terms must not get them again.
                    let fresh = f64x4::from_fn(simd, |lane| f64::from(first + lane >= wanted));
                    for at in (0..down.len() * line).step_by(LANES) {
                        (f64x4::load(simd, ys.add(at)) * fresh).store(ys.add(at));
                    }
                }
                let mut block = Lines {
                    xs,
                    ys,
                    line,
                    across,
                    down,
                    out: tile.operands.out.add(first),
                    continued: tile.continued,
                };
                while !block.down.is_empty() {
                    let rows = if block.down.len() == 4 { 2 } else { block.down.len().min(3) };
                    match rows {
                        1 => block.rows::<S, 1, MAX>(simd),
                        2 => block.rows::<S, 2, MAX>(simd),
                        _ => block.rows::<S, 3, MAX>(simd),
                    }
                    (block.down, block.ys) = (&block.down[rows..], block.ys.wrapping_add(rows * line));
                }
            }
        }
    }
}

/// The packed lines still to multiply, and where their products go.
#[derive(Clone, Copy)]
struct Lines<'a> {
    xs: *const f64,
    ys: *const f64,
    /// Numbers in a packed line.
    line: usize,
    across: &'a [Offsets],
    down: &'a [Offsets],
    out: *mut f64,
    continued: bool,
}

impl Lines<'_> {
    #[inline(always)]
    unsafe fn rows<S: Simd, const ROWS: usize, const MAX: bool>(mut self, simd: S) {
        while !self.across.is_empty() {
            let columns = if self.across.len() == 4 { 2 } else { self.across.len().min(3) };
            // SAFETY: the block has that many lines of each operand.
            unsafe {
                match columns {
                    1 => self.multiply::<S, ROWS, 1, MAX>(simd),
                    2 => self.multiply::<S, ROWS, 2, MAX>(simd),
                    _ => self.multiply::<S, ROWS, 3, MAX>(simd),
                }
            }
            (self.across, self.xs) = (&self.across[columns..], self.xs.wrapping_add(columns * self.line));
        }
    }

    #[inline(always)]
    unsafe fn multiply<S: Simd, const ROWS: usize, const COLUMNS: usize, const MAX: bool>(self, simd: S) {
        let (down, across) = (&self.down[..ROWS], &self.across[..COLUMNS]);
        let mut sums = [[f64x4::splat(simd, 0.0); COLUMNS]; ROWS];
        // SAFETY: the lines are packed, and a row's offset plus a column's is a place of the output.
        unsafe {
            let mut at = 0;
            while at < self.line {
                for (row, sums) in sums.iter_mut().enumerate() {
                    let y = f64x4::load(simd, self.ys.add(row * self.line + at));
                    for (column, sum) in sums.iter_mut().enumerate() {
                        *sum = sum.join::<MAX>(y * f64x4::load(simd, self.xs.add(column * self.line + at)));
                    }
                }
                at += LANES;
            }
            for (row, sums) in down.iter().zip(sums) {
                for (column, sum) in across.iter().zip(sums) {
                    let out = self.out.add(row[2] as usize + column[2] as usize);
                    prefetch(out.wrapping_add(AHEAD));
                    if self.continued { sum.join::<MAX>(f64x4::load(simd, out)) } else { sum }.store(out);
                }
            }
        }
    }
}
