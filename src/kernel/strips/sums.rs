//! Sums of products over strips: the one loop in which a tape spends its time.

use std::ops::Range;

use fearless_simd::{f64x2, f64x4, f64x8, prelude::*};

use super::VECTOR;
use crate::kernel::{
    Reduce,
    lanes::{Vector, pair},
};

/// Eight vectors of sums leave registers for the operands.
pub(crate) const WIDEST_STRIP: usize = 8 * VECTOR;

/// So many repeats of a narrow strip run side by side, and share its code and constants.
const ABREAST: usize = 4;

/// What neighbouring outputs of one table have in common.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct StripRun {
    /// The numbers in each output: a power of two.
    pub width: u32,
    pub outputs: u32,
    /// Its first pair of words. An output is its place and its number of terms, and then each term's two places.
    pub start: u32,
}

/// How one table is made from two.
#[derive(Clone)]
pub(crate) struct Sums {
    pub reduce: Reduce,
    /// Per operand: it lies among the constants, not in the arena.
    pub constant: [bool; 2],
    /// The first operand is one number for a whole strip.
    pub splat: bool,
    /// The sums go on from what the table holds. That is only for counting.
    pub accumulate: bool,
    /// The splat operand is mostly zeros, which wide strips then look out for.
    pub sparse: bool,
    pub runs: Range<usize>,
    /// All runs are repeated at each of these offsets of the operands and the table.
    pub repeats: Range<usize>,
}

/// What the [`Sums`] of one tape point into.
#[derive(Default)]
pub(crate) struct TapeCode {
    pub runs: Vec<StripRun>,
    pub pairs: Vec<[u32; 2]>,
    pub repeats: Vec<[u32; 3]>,
}

impl StripRun {
    /// Each output's place, and its terms.
    pub fn outputs(self, pairs: &[[u32; 2]]) -> impl Iterator<Item = (u32, &[[u32; 2]])> {
        (0..self.outputs).scan(&pairs[self.start as usize..], |rest, _| {
            let [out, terms] = *rest.split_off_first()?;
            Some((out, rest.split_off(..terms as usize)?))
        })
    }
}

/// Where a tape's numbers and code start.
#[derive(Clone, Copy)]
pub(super) struct Bases {
    pub constants: *const f64,
    pub arena: *mut f64,
    pub pairs: *const [u32; 2],
}

#[derive(Clone, Copy)]
struct RunReader {
    pairs: *const [u32; 2],
    outputs: u32,
    x: *const f64,
    y: *const f64,
    out: *mut f64,
    accumulate: bool,
    sparse: bool,
}

impl Sums {
    /// # Safety
    /// These must be sums of the code, whose strips must lie within the bases' tables. None may be narrower than `G`.
    #[inline(always)]
    pub(super) unsafe fn run<S: Simd, const G: usize, const MAX: bool, const COUNTING: bool>(
        &self,
        simd: S,
        code: &TapeCode,
        at: Bases,
    ) {
        let base = |constant: bool| if constant { at.constants } else { at.arena.cast_const() };
        let (x, y) = (base(self.constant[0]), base(self.constant[1]));
        // SAFETY: the caller's promise.
        let (runs, repeats) = unsafe {
            (code.runs.get_unchecked(self.runs.clone()), code.repeats.get_unchecked(self.repeats.clone()))
        };
        let shares_constants = G == 1 && !COUNTING && self.splat && self.constant[0] != self.constant[1];
        for run in runs {
            let (pairs, width) = (at.pairs.wrapping_add(run.start as usize), run.width as usize);
            let (accumulate, sparse) = (COUNTING && self.accumulate, G == 1 && self.sparse);
            let reader = RunReader { pairs, outputs: run.outputs, x, y, out: at.arena, accumulate, sparse };
            let (abreast, single) = if shares_constants && (2..=2 * VECTOR).contains(&width) {
                repeats.as_chunks()
            } else {
                (&[][..], repeats)
            };
            // SAFETY: the caller's promise.
            unsafe {
                for offsets in abreast {
                    for part in (0..width as u32).step_by(VECTOR) {
                        let reader = reader.moved([0, part, part]);
                        match (width, self.constant[0]) {
                            (2, true) => reader.abreast::<S, f64x2<S>, true, MAX>(simd, offsets),
                            (2, false) => reader.abreast::<S, f64x2<S>, false, MAX>(simd, offsets),
                            (4, true) => reader.abreast::<S, f64x4<S>, true, MAX>(simd, offsets),
                            (4, false) => reader.abreast::<S, f64x4<S>, false, MAX>(simd, offsets),
                            (_, true) => reader.abreast::<S, f64x8<S>, true, MAX>(simd, offsets),
                            (_, false) => reader.abreast::<S, f64x8<S>, false, MAX>(simd, offsets),
                        }
                    }
                }
                for &offsets in single {
                    if self.splat {
                        reader.moved(offsets).strips::<S, G, true, MAX>(simd, width);
                    } else {
                        reader.moved(offsets).strips::<S, G, false, MAX>(simd, width);
                    }
                }
            }
        }
    }
}

impl RunReader {
    #[inline(always)]
    fn moved(self, offsets: [u32; 3]) -> RunReader {
        let [x, y, out] = [offsets[0] as usize, offsets[1] as usize, offsets[2] as usize];
        RunReader {
            x: self.x.wrapping_add(x),
            y: self.y.wrapping_add(y),
            out: self.out.wrapping_add(out),
            ..self
        }
    }

    /// A processor with short vectors takes a wide strip in parts, so that its sums stay in registers.
    #[inline(always)]
    unsafe fn strips<S: Simd, const G: usize, const SPLAT: bool, const MAX: bool>(
        mut self,
        simd: S,
        width: usize,
    ) {
        let (widest, mut left) = (8 * S::f64s::LEN, width);
        // SAFETY: each part lies within the strip.
        unsafe {
            loop {
                match width.min(widest) {
                    64 if widest >= 64 => self.sums::<S, f64x8<S>, 8, SPLAT, MAX>(simd),
                    32 if widest >= 32 => self.sums::<S, f64x8<S>, 4, SPLAT, MAX>(simd),
                    8 if G == 1 => self.sums::<S, f64x8<S>, 1, SPLAT, MAX>(simd),
                    4 if G == 1 => self.sums::<S, f64x4<S>, 1, SPLAT, MAX>(simd),
                    2 if G == 1 => self.sums::<S, f64x2<S>, 1, SPLAT, MAX>(simd),
                    1 if G == 1 => self.single::<MAX>(),
                    _ => self.sums::<S, f64x8<S>, 2, SPLAT, MAX>(simd),
                }
                if left <= widest {
                    return;
                }
                left -= widest;
                self = self.moved([if SPLAT { 0 } else { widest as u32 }, widest as u32, widest as u32]);
            }
        }
    }

    #[inline(always)]
    unsafe fn next(&mut self) -> [usize; 2] {
        // SAFETY: the code holds another pair.
        unsafe {
            self.pairs = self.pairs.add(1);
            pair(self.pairs.sub(1).cast())
        }
    }

    #[inline(always)]
    unsafe fn sums<S: Simd, V: Vector<S>, const COUNT: usize, const SPLAT: bool, const MAX: bool>(
        mut self,
        simd: S,
    ) {
        // SAFETY: each round consumes one output's pairs, whose strips have `COUNT` vectors.
        unsafe {
            for _ in 0..self.outputs {
                let [out, terms] = self.next();
                let (out, mut sums) = (self.out.add(out), [V::splat(simd, 0.0); COUNT]);
                if self.accumulate {
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = V::load(simd, out.add(vector * V::LEN));
                    }
                }
                for _ in 0..terms {
                    let [x, y] = self.next();
                    let (x, y) = (self.x.add(x), self.y.add(y));
                    if SPLAT && COUNT > 1 && self.sparse && (*x).to_bits() == 0 {
                        continue;
                    }
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        let x =
                            if SPLAT { V::splat(simd, *x) } else { V::load(simd, x.add(vector * V::LEN)) };
                        *sum = sum.join::<MAX>(x * V::load(simd, y.add(vector * V::LEN)));
                    }
                }
                for (vector, sum) in sums.into_iter().enumerate() {
                    sum.store(out.add(vector * V::LEN));
                }
            }
        }
    }

    /// A splat times one vector, at several offsets. With `FIRST` the splat is the constant, and otherwise the vector.
    #[inline(always)]
    unsafe fn abreast<S: Simd, V: Vector<S>, const FIRST: bool, const MAX: bool>(
        mut self,
        simd: S,
        offsets: &[[u32; 3]; ABREAST],
    ) {
        // SAFETY: as in `sums`. Repeats do not move a constant.
        unsafe {
            let mut tables = [if FIRST { self.y } else { self.x }; ABREAST];
            tables
                .iter_mut()
                .zip(offsets)
                .for_each(|(table, offsets)| *table = table.add(offsets[usize::from(FIRST)] as usize));
            for _ in 0..self.outputs {
                let ([out, terms], mut sums) = (self.next(), [V::splat(simd, 0.0); ABREAST]);
                for _ in 0..terms {
                    let [x, y] = self.next();
                    let constant =
                        if FIRST { V::splat(simd, *self.x.add(x)) } else { V::load(simd, self.y.add(y)) };
                    for (sum, table) in sums.iter_mut().zip(tables) {
                        *sum = sum.join::<MAX>(
                            constant
                                * if FIRST {
                                    V::load(simd, table.add(y))
                                } else {
                                    V::splat(simd, *table.add(x))
                                },
                        );
                    }
                }
                for (sum, offsets) in sums.into_iter().zip(offsets) {
                    sum.store(self.out.add(out + offsets[2] as usize));
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn single<const MAX: bool>(mut self) {
        // SAFETY: as in `sums`.
        unsafe {
            for _ in 0..self.outputs {
                let [out, terms] = self.next();
                let mut sum = if self.accumulate { *self.out.add(out) } else { 0.0 };
                for _ in 0..terms {
                    let [x, y] = self.next();
                    let term = *self.x.add(x) * *self.y.add(y);
                    sum = if MAX { if term > sum { term } else { sum } } else { sum + term };
                }
                *self.out.add(out) = sum;
            }
        }
    }
}
