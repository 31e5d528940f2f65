//! For steps that reuse their entries: a batched matrix product that skips the zeros of `y`.
//!
//! Rows of `y` become lists of their non-zero entries. Up to 32 columns of `x` are packed into a
//! panel, and each list then adds up panel rows in registers.

use std::mem::MaybeUninit;

use fearless_simd::{f64x4, f64x8, prelude::*};

use super::{
    Job, Role,
    pack::{Lanes, pack},
    tiling::{Offsets, Tile, for_each_tile, room},
};
use crate::kernel::{
    LANES, Reduce,
    lanes::{Vector, prefetch},
    vectorised,
};

const PANEL_ROWS: usize = 64;
const PANEL_VECTORS: usize = 8;
const ROW_LEN: usize = PANEL_VECTORS * LANES;
const LISTS: usize = 256;
const LIST_ENTRIES: usize = 1024;

#[repr(C, align(64))]
struct Scratch {
    panel: [f64; PANEL_ROWS * ROW_LEN],
    /// The non-zero entries of `y`, and the panel row that each multiplies.
    weights: [f64; LIST_ENTRIES],
    rows: [u16; LIST_ENTRIES],
    list_ends: [u16; LISTS],
}

/// # Safety
/// As for [`Job::run`]; the job must have at least a vector's worth of `Across` entries.
pub(super) unsafe fn run(job: &Job) {
    let (mut across, mut down, mut batch) = (room::<256>(), room::<LISTS>(), room::<32>());
    let (mut inner, mut only_x, mut only_y) = (room::<PANEL_ROWS>(), room::<32>(), room::<32>());
    let mut scratch = MaybeUninit::<Scratch>::uninit();
    let scratch = scratch.as_mut_ptr();
    // SAFETY: tiles lie within the nest. Even cuts leave every tile a vector's worth of `Across`.
    for_each_tile(
        job,
        [&mut across, &mut down, &mut batch, &mut inner, &mut only_x, &mut only_y],
        &|tile| unsafe {
            match job.reduce {
                Reduce::Sum => vectorised!(job.processor, simd => run_tile::<_, false>(simd, tile, scratch)),
                Reduce::Max => vectorised!(job.processor, simd => run_tile::<_, true>(simd, tile, scratch)),
            }
        },
    );
}

#[inline(always)]
unsafe fn run_tile<S: Simd, const MAX: bool>(simd: S, tile: &Tile, scratch: *mut Scratch) {
    let columns = tile.list(Role::Across).len();
    assert!(columns >= LANES);
    let vectors = columns.div_ceil(LANES);
    for batch in tile.list(Role::Batch) {
        let operands = tile.operands.at([batch[0] as usize, batch[1] as usize, batch[2] as usize]);
        let mut waiting = tile.list(Role::Down);
        while !waiting.is_empty() {
            // SAFETY: the lists name places of the nest, and the scratch is written before it is read.
            unsafe {
                let (down, rest) = waiting.split_at(list_nonzeros::<MAX>(tile, operands.y, waiting, scratch));
                waiting = rest;
                let mut done = 0;
                while done < vectors {
                    // The last vector may overlap the one before it, so the two must share a panel.
                    let count = if vectors - done == PANEL_VECTORS + 1 {
                        5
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
                            Lanes::of(columns, 0, ROW_LEN + 3),
                            operands.x,
                            &[[0; 4]],
                            to,
                            ROW_LEN,
                        );
                    }
                    let block = Block {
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
                            Block { last: ROW_LEN - 8, ..block }.multiply::<S, f64x8<S>, 4, MAX>(simd);
                        }
                        _ => block.multiply::<S, f64x4<S>, 8, MAX>(simd),
                    }
                    done += count;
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
    scratch: *mut Scratch,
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
struct Block<'a> {
    out: *mut f64,
    /// The column where the last vector starts.
    last: usize,
    down: &'a [Offsets],
    continued: bool,
    scratch: *mut Scratch,
}

impl Block<'_> {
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
