//! For steps that use each entry about once: four output entries at a time, read where they lie.

use std::cell::OnceCell;

use fearless_simd::{f64x4, prelude::*};

use super::{
    Job, Operands, Role,
    tiling::{Offsets, Tile, for_each_tile, lane_offsets, room},
};
use crate::kernel::{
    LANES, Reduce,
    lanes::{GATHER, SPLAT, VECTOR, Vector, gather, read},
    vectorised,
};

/// # Safety
/// As for [`Job::run`].
pub(super) unsafe fn run(job: &Job) {
    let (mut across, mut inner) = (room::<256>(), room::<128>());
    let accesses = OnceCell::new();
    // SAFETY: tiles lie within the nest.
    for_each_tile(job, [&mut across, &mut [], &mut [], &mut inner, &mut [], &mut []], &|tile| unsafe {
        let accesses = *accesses.get_or_init(|| [access(tile.longest, 0), access(tile.longest, 1)]);
        match job.reduce {
            Reduce::Sum => vectorised!(job.processor, simd => match accesses {
                [VECTOR, VECTOR] => run_tile::<_, VECTOR, VECTOR, false>(simd, tile),
                [VECTOR, SPLAT] => run_tile::<_, VECTOR, SPLAT, false>(simd, tile),
                [VECTOR, _] => run_tile::<_, VECTOR, GATHER, false>(simd, tile),
                [_, SPLAT] => run_tile::<_, GATHER, SPLAT, false>(simd, tile),
                _ => run_tile::<_, GATHER, GATHER, false>(simd, tile),
            }),
            Reduce::Max => {
                vectorised!(job.processor, simd => run_tile::<_, GATHER, GATHER, true>(simd, tile))
            }
        }
    });
}

/// How all groups of four in a list can be read from one table.
fn access(list: &[Offsets], table: usize) -> u8 {
    let steps_by = |step: u32| {
        list.as_chunks::<LANES>()
            .0
            .iter()
            .all(|at| (1..LANES).all(|i| at[i][table] == at[i - 1][table] + step))
    };
    if steps_by(1) {
        VECTOR
    } else if steps_by(0) {
        SPLAT
    } else {
        GATHER
    }
}

#[inline(always)]
unsafe fn run_tile<S: Simd, const X: u8, const Y: u8, const MAX: bool>(simd: S, tile: &Tile) {
    let (across, inner, out) = (tile.list(Role::Across), tile.list(Role::Inner), tile.operands.out);
    let (groups, rest) = across.as_chunks::<LANES>();
    // SAFETY: the lists name places of the nest, and the output is contiguous along `across`.
    unsafe {
        match (inner, tile.continued) {
            ([_], false) => run_groups::<S, X, Y, MAX>(simd, tile.operands, groups, &[[0; 4]], false),
            (&[_, second], false) => {
                run_groups::<S, X, Y, MAX>(simd, tile.operands, groups, &[[0; 4], second], false)
            }
            _ => run_groups::<S, X, Y, MAX>(simd, tile.operands, groups, inner, tile.continued),
        }
        if let Some(last) = rest.len().checked_sub(1) {
            let (out, lanes) = (out.add(groups.len() * LANES), [0, last.min(1), last, last]);
            let mut sums = if tile.continued { gather(simd, out, lanes).to_array() } else { [0.0; LANES] };
            let (group, operands) = (
                [rest[0], rest[lanes[1]], rest[last], rest[last]],
                Operands { out: sums.as_mut_ptr(), ..tile.operands },
            );
            run_groups::<S, GATHER, GATHER, MAX>(simd, operands, &[group], inner, true);
            for (lane, sum) in lanes.into_iter().zip(sums) {
                out.add(lane).write(sum);
            }
        }
    }
}

#[inline(always)]
unsafe fn run_groups<S: Simd, const X: u8, const Y: u8, const MAX: bool>(
    simd: S,
    Operands { x, y, mut out }: Operands,
    groups: &[[Offsets; LANES]],
    inner: &[Offsets],
    continued: bool,
) {
    for group in groups {
        let (xs, ys) = (lane_offsets(group, 0), lane_offsets(group, 1));
        // SAFETY: a lane's offset plus a term's is a place of the nest; the first term's offsets are zero.
        unsafe {
            let mut sums = read::<S, X>(simd, x, xs) * read::<S, Y>(simd, y, ys);
            if continued {
                sums = sums.join::<MAX>(f64x4::load(simd, out));
            }
            for term in &inner[1..] {
                let (x, y) = (x.add(term[0] as usize), y.add(term[1] as usize));
                sums = sums.join::<MAX>(read::<S, X>(simd, x, xs) * read::<S, Y>(simd, y, ys));
            }
            sums.store(out);
            out = out.add(LANES);
        }
    }
}
