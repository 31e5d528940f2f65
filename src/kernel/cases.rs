//! Moving cases into lanes, and their answers out again.

use fearless_simd::{f64x4, f64x8, prelude::*, u64x8};

use super::{LANES, Table, flat::CASES, lanes::Vector, range::power_of_two, start_of};

#[inline(always)]
fn load<S: Simd>(simd: S, arena: &Table, at: usize) -> f64x8<S> {
    // SAFETY: the slice holds a whole vector.
    unsafe { f64x8::load(simd, start_of(&arena[at..at + CASES])) }
}

#[inline(always)]
fn store<S: Simd>(values: f64x8<S>, arena: &Table, at: usize) {
    // SAFETY: the slice holds a whole vector of cells.
    unsafe { values.store(start_of(&arena[at..at + CASES])) }
}

/// One column of the cases: a vector per state, which is 1 where a case allows that state.
///
/// The column's own numbers go to `kept`; -1 stands for unobserved.
#[inline(always)]
pub(crate) fn enter<S: Simd>(simd: S, cells: [u32; CASES], findings: &Table, kept: &Table) {
    let mut numbers = [0.0; CASES];
    for (number, cell) in numbers.iter_mut().zip(cells) {
        *number = f64::from(cell as i32);
    }
    let (numbers, zero, one) =
        (f64x8::load_array(simd, numbers), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    let (unobserved, mut state) = (numbers.simd_lt(zero), zero);
    store(numbers, kept, 0);
    for finding in findings.chunks_exact(CASES) {
        store(keep(unobserved | numbers.simd_eq(state), one), finding, 0);
        state += one;
    }
}

/// The values where the mask is set, and zero elsewhere.
#[inline(always)]
fn keep<S: Simd>(mask: <f64x8<S> as SimdBase<S>>::Mask, values: f64x8<S>) -> f64x8<S> {
    let bits: u64x8<S> = mask.to_vector().cast_unsigned();
    f64x8::from_bits(bits & values.to_bits())
}

/// P(e) of each case.
#[derive(Clone, Copy)]
pub(crate) struct Totals<S: Simd> {
    totals: f64x8<S>,
    /// Zero for an impossible case.
    inverses: f64x8<S>,
    /// One for a possible case, else zero.
    possible: f64x8<S>,
}

impl<S: Simd> Totals<S> {
    #[inline(always)]
    pub fn new(simd: S, arena: &Table, at: usize) -> Self {
        let (totals, one) = (load(simd, arena, at), f64x8::splat(simd, 1.0));
        let possible = totals.simd_gt(f64x8::splat(simd, 0.0));
        Totals {
            totals,
            inverses: keep(possible, one) / possible.select(totals, one),
            possible: keep(possible, one),
        }
    }

    /// How many of the first `count` cases are impossible.
    #[inline(always)]
    pub fn impossible(self, count: usize) -> usize {
        (self.totals.simd_eq(self.totals * 0.0).to_bitmask() & ((1 << count) - 1)).count_ones() as usize
    }

    /// One variable's posteriors, from the places of the message to its finding.
    ///
    /// With `column`, which has the kept numbers and the finding that [`enter`] wrote, observed cases are exact.
    #[inline(always)]
    pub fn posteriors(self, simd: S, arena: &Table, incoming: &[u32], column: [&Table; 2], out: &Table) {
        let unobserved = load(simd, column[0], 0).simd_lt(f64x8::splat(simd, 0.0));
        let (by_message, by_finding) = (keep(unobserved, self.inverses), keep(!unobserved, self.possible));
        let findings = column[1].chunks_exact(CASES);
        for ((&at, finding), out) in incoming.iter().zip(findings).zip(out.chunks_exact(CASES)) {
            let posterior = load(simd, arena, at as usize) * by_message + load(simd, finding, 0) * by_finding;
            store(posterior.min(self.possible), out, 0);
        }
    }

    /// Adds each case's weight, over its P(e), times each listed vector to the sums.
    #[inline(always)]
    pub fn tally(
        self,
        simd: S,
        weights: [f64; CASES],
        arena: &Table,
        listed: impl Iterator<Item = u32>,
        sums: &Table,
    ) {
        let weights = f64x8::load_array(simd, weights) * self.inverses;
        for (at, sums) in listed.zip(sums.chunks_exact(CASES)) {
            store(load(simd, sums, 0) + load(simd, arena, at as usize) * weights, sums, 0);
        }
    }

    /// ln(total * 2^exponent), or minus infinity. One scalar call per case would cost more than a small network does.
    #[inline(always)]
    pub fn logs(self, simd: S, exponent: i64) -> [f64; CASES] {
        let splat = |value: f64| f64x8::splat(simd, value);
        // total = m * 2^e, with m within a factor of the square root of 2 from 1.
        let (bits, least) = (self.totals.to_bits(), std::f64::consts::FRAC_1_SQRT_2.to_bits());
        let shifted = bits + u64x8::splat(simd, 1f64.to_bits() - least);
        let m = f64x8::from_bits((shifted & u64x8::splat(simd, (1 << 52) - 1)) + u64x8::splat(simd, least));
        let e = f64x8::from_bits(shifted >> 52 | splat(power_of_two(52)).to_bits())
            - (power_of_two(52) + 1023.0 - exponent as f64);
        // ln m = 2 atanh(s) = 2 (s + s^3/3 + s^5/5 + ...), and s^2 is below 0.03.
        let s = (m - 1.0) / (m + 1.0);
        let (square, mut series) = (s * s, splat(0.0));
        for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
            series = series * square + 2.0 / odd;
        }
        let logs = s * series + e * std::f64::consts::LN_2;
        self.possible.simd_gt(splat(0.0)).select(logs, splat(f64::NEG_INFINITY)).to_array()
    }
}

/// Writes one row of `out` per case, from one vector per column. There may be fewer rows than lanes.
#[inline(always)]
pub(crate) fn leave<S: Simd>(simd: S, columns: &Table, out: &mut [f64]) {
    let width = columns.len() / CASES;
    if width < LANES || out.len() != columns.len() {
        for (case, row) in out.chunks_exact_mut(width.max(1)).enumerate() {
            row.iter_mut()
                .zip(columns[case..].iter().step_by(CASES))
                .for_each(|(out, value)| *out = value.get());
        }
        return;
    }
    let (from, to) = (start_of(columns), out.as_mut_ptr());
    for first in (0..width).step_by(LANES).map(|first| first.min(width - LANES)) {
        for case in [0, LANES] {
            // SAFETY: both hold `width` by `CASES` numbers, and this square of four by four lies within that.
            unsafe {
                let half = |column: usize, lane: usize| {
                    from.add((first + column) * CASES + case + lane).cast::<[f64; 2]>().read()
                };
                for lane in [0, 2] {
                    let ([a, b], [c, d], [e, f], [g, h]) =
                        (half(0, lane), half(1, lane), half(2, lane), half(3, lane));
                    f64x4::load_array(simd, [a, c, e, g]).store(to.add((case + lane) * width + first));
                    f64x4::load_array(simd, [b, d, f, h]).store(to.add((case + lane + 1) * width + first));
                }
            }
        }
    }
}
