//! The driver of the kernels that pack their operands: it cuts a job into tiles and lends them scratch space.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;

use super::{
    Job,
    tiling::{Tile, for_each_tile, room},
};
use crate::kernel::{Reduce, vectorised};

/// The most entries that a tile reduces within one operand.
const OWN_TERMS: usize = 32;

/// A kernel, as the scratch space that it packs into.
pub(super) trait Packing {
    /// # Safety
    /// The tile's places must be in bounds, and its lists no longer than the scratch, which need not be initialised,
    /// is made for. The list that vectors run along must fill a vector.
    unsafe fn run_tile<S: Simd, const MAX: bool>(simd: S, tile: &Tile, scratch: *mut Self);
}

/// Runs a job in tiles that have at most the given number of entries in each role.
///
/// # Safety
/// As for [`Job::run`]. `K` must be made for such tiles.
pub(super) unsafe fn run<
    K: Packing,
    const ACROSS: usize,
    const DOWN: usize,
    const BATCH: usize,
    const INNER: usize,
>(
    job: &Job,
) {
    let (mut across, mut down, mut batch) = (room::<ACROSS>(), room::<DOWN>(), room::<BATCH>());
    let (mut inner, mut only_x, mut only_y) = (room::<INNER>(), room::<OWN_TERMS>(), room::<OWN_TERMS>());
    let mut scratch = MaybeUninit::<K>::uninit();
    let scratch = scratch.as_mut_ptr();
    // SAFETY: tiles lie within the nest. Even cuts leave every tile a vector's worth of lanes.
    for_each_tile(
        job,
        [&mut across, &mut down, &mut batch, &mut inner, &mut only_x, &mut only_y],
        &|tile| unsafe {
            match job.reduce {
                Reduce::Sum => {
                    vectorised!(job.processor, simd => K::run_tile::<_, false>(simd, tile, scratch))
                }
                Reduce::Max => {
                    vectorised!(job.processor, simd => K::run_tile::<_, true>(simd, tile, scratch))
                }
            }
        },
    );
}
