//! For steps that use each entry about once: four output entries at a time, read where they lie.

use fearless_simd::{f64x4, prelude::*};

use super::{
    Job, Operands, Role,
    tiling::{Offsets, Tile, for_each_tile, lane_offsets, room},
};
use crate::kernel::{
    LANES, Reduce,
    lanes::{Vector, gather},
    vectorised,
};

/// # Safety
/// As for [`Job::run`].
pub(super) unsafe fn run(job: &Job) {
    let (mut across, mut inner) = (room::<256>(), room::<128>());
    // SAFETY: tiles lie within the nest.
    for_each_tile(job, [&mut across, &mut [], &mut [], &mut inner, &mut [], &mut []], &|tile| unsafe {
        match job.reduce {
            Reduce::Sum => vectorised!(job.processor, simd => run_tile::<_, false>(simd, tile)),
            Reduce::Max => vectorised!(job.processor, simd => run_tile::<_, true>(simd, tile)),
        }
    });
}

#[inline(always)]
unsafe fn run_tile<S: Simd, const MAX: bool>(simd: S, tile: &Tile) {
    let (across, inner, out) = (tile.list(Role::Across), tile.list(Role::Inner), tile.operands.out);
    let (groups, rest) = across.as_chunks::<LANES>();
    let zero = f64x4::splat(simd, 0.0);
    // SAFETY: the lists name places of the nest, and the output is contiguous along `across`.
    unsafe {
        for (index, group) in groups.iter().enumerate() {
            let out = out.add(index * LANES);
            let start = if tile.continued { f64x4::load(simd, out) } else { zero };
            reduce_group::<S, MAX>(simd, tile.operands, group, inner, start).store(out);
        }
        if let Some(last) = rest.len().checked_sub(1) {
            let (out, lanes) = (out.add(groups.len() * LANES), [0, last.min(1), last, last]);
            let start = if tile.continued { gather(simd, out, lanes) } else { zero };
            let sums = reduce_group::<S, MAX>(
                simd,
                tile.operands,
                &[rest[0], rest[lanes[1]], rest[last], rest[last]],
                inner,
                start,
            );
            for (lane, sum) in lanes.into_iter().zip(sums.to_array()) {
                out.add(lane).write(sum);
            }
        }
    }
}

#[inline(always)]
unsafe fn reduce_group<S: Simd, const MAX: bool>(
    simd: S,
    Operands { x, y, .. }: Operands,
    group: &[Offsets; LANES],
    inner: &[Offsets],
    mut sums: f64x4<S>,
) -> f64x4<S> {
    let (xs, ys) = (lane_offsets(group, 0), lane_offsets(group, 1));
    let steps_by = |at: [usize; 4], step: usize| {
        (at[1] == at[0] + step) & (at[2] == at[1] + step) & (at[3] == at[2] + step)
    };
    macro_rules! reduce {
        ($x:ident => $x_lanes:expr, $y:ident => $y_lanes:expr) => {
            for term in inner {
                // SAFETY: a lane's offset plus a term's is a place of the nest.
                unsafe {
                    let ($x, $y) = (x.add(term[0] as usize), y.add(term[1] as usize));
                    sums = sums.join::<MAX>($x_lanes * $y_lanes);
                }
            }
        };
    }
    match (steps_by(xs, 1), steps_by(ys, 0)) {
        (true, true) => reduce!(x => f64x4::load(simd, x.add(xs[0])), y => f64x4::splat(simd, *y.add(ys[0]))),
        (false, true) => reduce!(x => gather(simd, x, xs), y => f64x4::splat(simd, *y.add(ys[0]))),
        (true, false) => reduce!(x => f64x4::load(simd, x.add(xs[0])), y => gather(simd, y, ys)),
        (false, false) => reduce!(x => gather(simd, x, xs), y => gather(simd, y, ys)),
    }
    sums
}
