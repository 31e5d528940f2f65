//! Copies an operand into vectors that a product then reads in order.

use fearless_simd::{f64x4, prelude::*};

use super::{
    Role,
    tiling::{Offsets, Tile, lane_offsets},
};
use crate::kernel::lanes::{GATHER, VECTOR, Vector, prefetch, read};

/// Where an operand keeps the four lanes to pack now, and one that comes later.
#[derive(Clone, Copy)]
pub(super) struct LanePlaces {
    at: [usize; 4],
    ahead: usize,
}

impl LanePlaces {
    /// From the start of `list`; the later one is `ahead` places on, if there is one.
    #[inline(always)]
    pub fn of(list: &[Offsets], table: usize, ahead: usize) -> LanePlaces {
        LanePlaces { at: lane_offsets(list, table), ahead: list[ahead.min(list.len() - 1)][table] as usize }
    }
}

/// For each of `lines` and each of the tile's `Inner` terms, writes the vector whose lanes lie at `lanes`
/// in operand `TABLE`, `step` numbers after the last. Axes that only this operand has are reduced on the way.
///
/// # Safety
/// The offsets must add up to places in `from`, and `to` must have room.
#[inline(always)]
pub(super) unsafe fn pack<S: Simd, const TABLE: usize, const MAX: bool>(
    simd: S,
    tile: &Tile,
    lanes: LanePlaces,
    from: *const f64,
    lines: &[Offsets],
    to: *mut f64,
    step: usize,
) {
    let [a, b, c, d] = lanes.at;
    let neighbours = (b == a + 1) & (c == a + 2) & (d == a + 3);
    // SAFETY: the caller's promise.
    unsafe {
        if neighbours {
            pack_as::<S, TABLE, VECTOR, MAX>(simd, tile, lanes, from, lines, to, step);
        } else {
            pack_as::<S, TABLE, GATHER, MAX>(simd, tile, lanes, from, lines, to, step);
        }
    }
}

#[inline(always)]
unsafe fn pack_as<S: Simd, const TABLE: usize, const ACCESS: u8, const MAX: bool>(
    simd: S,
    tile: &Tile,
    lanes: LanePlaces,
    from: *const f64,
    lines: &[Offsets],
    mut to: *mut f64,
    step: usize,
) {
    let (inner, own) =
        (tile.list(Role::Inner), tile.list(if TABLE == 0 { Role::OnlyX } else { Role::OnlyY }));
    // SAFETY: the caller's promise.
    unsafe {
        for line in lines {
            let from = from.add(line[TABLE] as usize);
            if own.len() == 1 {
                for term in inner {
                    let from = from.add(term[TABLE] as usize);
                    prefetch(from.add(lanes.ahead));
                    // Adding zero makes a gather one store, not four.
                    (read::<S, ACCESS>(simd, from, lanes.at) + 0.0).store(to);
                    to = to.wrapping_add(step);
                }
                continue;
            }
            for term in inner {
                let mut sums = f64x4::splat(simd, 0.0);
                for own in own {
                    sums = sums.join::<MAX>(read::<S, ACCESS>(
                        simd,
                        from.add((term[TABLE] + own[TABLE]) as usize),
                        lanes.at,
                    ));
                }
                sums.store(to);
                to = to.wrapping_add(step);
            }
        }
    }
}
