//! For steps that reuse their entries: a batched matrix product that skips the zeros of `y`.
//!
//! Rows of `y` become lists of their non-zero entries. Up to 32 columns of `x` are packed into a
//! panel, and each list then adds up panel rows in registers.

use fearless_simd::{f64x4, f64x8, prelude::*};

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

/// A panel takes 16 KiB, which is half of a small first-level cache.
const PANEL_ROWS: usize = 64;
/// A row's sums take half of the sixteen vector registers.
const PANEL_VECTORS: usize = 8;
pub(super) const ROW_LEN: usize = PANEL_VECTORS * LANES;
/// The rows of `y` that are listed at one time, and their non-zero entries.
const LISTS: usize = 256;
const LIST_ENTRIES: usize = 1024;
/// The columns that one listing serves, and the matrices in a tile.
const TILE_COLUMNS: usize = 256;
const TILE_MATRICES: usize = 32;
/// How many columns ahead to fetch: the last lane of the same vector in the next panel.
const AHEAD: usize = ROW_LEN + LANES - 1;

#[repr(C, align(64))]
struct Panel {
    panel: [f64; PANEL_ROWS * ROW_LEN],
    /// The non-zero entries of `y`, and the panel row that each multiplies.
    weights: [f64; LIST_ENTRIES],
    rows: [u16; LIST_ENTRIES],
    list_ends: [u16; LISTS],
}

/// # Safety
/// As for [`Job::run`].
pub(super) unsafe fn run(job: &Job) {
    // SAFETY: the caller's promise; the scratch is sized by the same constants.
    unsafe { driver::run::<Panel, TILE_COLUMNS, LISTS, TILE_MATRICES, PANEL_ROWS>(job) }
}

impl Packing for Panel {
    #[inline(always)]
    unsafe fn run_tile<S: Simd, const MAX: bool>(simd: S, tile: &Tile, scratch: *mut Panel) {
        let columns = tile.list(Role::Across).len();
        assert!(columns >= LANES);
        let vectors = columns.div_ceil(LANES);
        for batch in tile.list(Role::Batch) {
            let operands = tile.operands.at([batch[0] as usize, batch[1] as usize, batch[2] as usize]);
            let mut waiting = tile.list(Role::Down);
            while !waiting.is_empty() {
                // SAFETY: the lists name places of the nest, and the scratch is written before it is read.
                unsafe {
                    let (down, rest) =
                        waiting.split_at(list_nonzeros::<MAX>(tile, operands.y, waiting, scratch));
                    waiting = rest;
                    let mut done = 0;
                    while done < vectors {
                        // The last vector may overlap the one before it, so the two must share a panel.
                        let count = if vectors - done == PANEL_VECTORS + 1 {
                            PANEL_VECTORS / 2 + 1
                        } else {
                            PANEL_VECTORS.min(vectors - done)
                        };
                        let first = done * LANES;
                        let last = ((done + count) * LANES).min(columns) - LANES - first;
                        for vector in 0..count {
                            let columns = &tile.list(Role::Across)[first + last.min(vector * LANES)..];
                            let to = (&raw mut (*scratch).panel).cast::<f64>().add(vector * LANES);
                            pack::<S, 0, MAX>(
                                simd,
                                tile,
                                LanePlaces::of(columns, 0, AHEAD),
                                operands.x,
                                &[[0; 4]],
                                to,
                                ROW_LEN,
                            );
                        }
                        let block = OutputRows {
                            out: operands.out.add(first),
                            last,
                            down,
                            continued: tile.continued,
                            scratch,
                        };
                        match count {
                            1 => block.multiply::<S, f64x4<S>, 1, MAX>(simd),
                            2 => block.multiply::<S, f64x4<S>, 2, MAX>(simd),
                            3 => block.multiply::<S, f64x4<S>, 3, MAX>(simd),
                            4 => block.multiply::<S, f64x4<S>, 4, MAX>(simd),
                            5 => block.multiply::<S, f64x4<S>, 5, MAX>(simd),
                            6 => block.multiply::<S, f64x4<S>, 6, MAX>(simd),
                            7 => block.multiply::<S, f64x4<S>, 7, MAX>(simd),
                            _ if S::f64s::LEN == 8 && last == ROW_LEN - LANES => {
                                OutputRows { last: ROW_LEN - 8, ..block }
                                    .multiply::<S, f64x8<S>, 4, MAX>(simd);
                            }
                            _ => block.multiply::<S, f64x4<S>, 8, MAX>(simd),
                        }
                        done += count;
                    }
                }
            }
        }
    }
}

/// Lists the non-zero entries of as many rows of `y` as fit, and returns how many rows that is.
#[inline(always)]
unsafe fn list_nonzeros<const MAX: bool>(
    tile: &Tile,
    y: *const f64,
    down: &[Offsets],
    scratch: *mut Panel,
) -> usize {
    let (inner, only_y) = (tile.list(Role::Inner), tile.list(Role::OnlyY));
    let mut filled = 0;
    for (list, row) in down.iter().enumerate() {
        if filled + inner.len() > LIST_ENTRIES {
            return list;
        }
        // SAFETY: the offsets add up to places of the nest, and the check above leaves room for a full row.
        unsafe {
            let y = y.add(row[1] as usize);
            let mut note = |index: usize, weight: f64| {
                (&raw mut (*scratch).weights).cast::<f64>().add(filled).write(weight);
                (&raw mut (*scratch).rows).cast::<u16>().add(filled).write((index * ROW_LEN) as u16);
                filled += usize::from(weight.to_bits() != 0);
            };
            if only_y.len() == 1 {
                inner.iter().enumerate().for_each(|(index, term)| note(index, *y.add(term[1] as usize)));
            } else {
                for (index, term) in inner.iter().enumerate() {
                    let entries = only_y.iter().map(|own| *y.add((term[1] + own[1]) as usize));
                    note(
                        index,
                        entries.fold(0.0, |a, b| {
                            if !MAX {
                                a + b
                            } else if a > b {
                                a
                            } else {
                                b
                            }
                        }),
                    );
                }
            }
            (*scratch).list_ends[list] = filled as u16;
        }
    }
    down.len()
}

/// The output rows that the current lists and panel make.
#[derive(Clone, Copy)]
struct OutputRows<'a> {
    out: *mut f64,
    /// The column where the last vector starts.
    last: usize,
    down: &'a [Offsets],
    continued: bool,
    scratch: *mut Panel,
}

impl OutputRows<'_> {
    #[inline(always)]
    unsafe fn multiply<S: Simd, V: Vector<S>, const COUNT: usize, const MAX: bool>(self, simd: S) {
        let column = |vector: usize| if vector == COUNT - 1 { self.last } else { vector * V::LEN };
        // SAFETY: the lists and `COUNT` vectors of each panel row are written; the output rows are in the nest.
        unsafe {
            let panel = (&raw const (*self.scratch).panel).cast::<f64>();
            let weights = (&raw const (*self.scratch).weights).cast::<f64>();
            let rows = (&raw const (*self.scratch).rows).cast::<u16>();
            let list_ends = (&raw const (*self.scratch).list_ends).cast::<u16>();
            let mut entry = 0;
            for (list, row) in self.down.iter().enumerate() {
                let out = self.out.add(row[2] as usize);
                let mut sums = [V::splat(simd, 0.0); COUNT];
                if self.continued {
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = V::load(simd, out.add(column(vector)));
                    }
                }
                (0..COUNT * V::LEN).step_by(8).for_each(|at| prefetch(out.wrapping_add(ROW_LEN + at)));
                let end = usize::from(*list_ends.add(list));
                while entry < end {
                    let (weight, row) =
                        (V::splat(simd, *weights.add(entry)), panel.add(usize::from(*rows.add(entry))));
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = sum.join::<MAX>(weight * V::load(simd, row.add(vector * V::LEN)));
                    }
                    entry += 1;
                }
                for (vector, sum) in sums.into_iter().enumerate() {
                    sum.store(out.add(column(vector)));
                }
            }
        }
    }
}
