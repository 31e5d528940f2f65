//! A tape's operations in plain doubles, for `G` cases at once.

use std::ops::Range;

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::{
    Bound, Case, Extended, GROUP, Machine, NARROW_BITS, Op, Sums, VECTOR, WEIGHTED,
    rows::{enter, leave},
};
use crate::kernel::{Reduce, Source, Table, lanes::Vector, range::power_of_two, start_of, vectorised};

/// One number per case, in as many vectors as a group has. A single case has its number in every lane of the first.
type PerCase<S> = [f64x8<S>; GROUP / VECTOR];

struct Narrow<'a, S: Simd, const G: usize> {
    simd: S,
    machine: &'a Machine<'a>,
    cases: &'a [&'a Case<'a>; G],
    /// The greatest depth that a table may have had.
    deepest: PerCase<S>,
    /// Zero for a case that is not to be counted.
    weights: [f64; GROUP],
}

/// Answers the `wanted` lanes, unless some leave the range. Then it writes nothing, and returns those.
#[inline(always)]
pub(super) fn run<const G: usize>(
    machine: &Machine,
    cases: &[&Case; G],
    wanted: u32,
    evidence: &mut [Extended],
) -> u32 {
    assert_eq!(G, machine.tape.lanes());
    vectorised!(machine.processor, simd => {
        let deepest = [f64x8::splat(simd, 0.0); GROUP / VECTOR];
        Narrow { simd, machine, cases, deepest, weights: [0.0; GROUP] }.answer(wanted, evidence)
    })
}

impl<'a, S: Simd, const G: usize> Narrow<'a, S, G> {
    const PARTS: usize = G.div_ceil(VECTOR);

    #[inline(always)]
    fn answer(&mut self, wanted: u32, evidence: &mut [Extended]) -> u32 {
        let (parts, mut possible) = (&self.machine.tape.parts, 0);
        for (counting, ops) in [&parts.ops, &parts.counting].into_iter().enumerate() {
            for op in ops {
                self.operate(op);
            }
            if counting == 1 {
                break;
            }
            let failed = self.too_deep() & wanted;
            if failed != 0 {
                return failed;
            }
            for part in 0..Self::PARTS {
                let (mantissas, exponents) = self.factor(&parts.evidence, part);
                let lanes =
                    (part * VECTOR..G).zip(mantissas.to_array().into_iter().zip(exponents.to_array()));
                for (lane, (mantissa, exponent)) in lanes.filter(|(lane, _)| wanted >> lane & 1 == 1) {
                    evidence[lane] = Extended::ZERO;
                    if mantissa > 0.0 {
                        evidence[lane] = Extended { mantissa, exponent: exponent as i64 };
                        possible |= 1 << lane;
                        self.weights[lane] = self.cases[lane].weight;
                    }
                }
            }
        }
        self.write(possible);
        0
    }

    #[inline(always)]
    fn write(&self, possible: u32) {
        let parts = &self.machine.tape.parts;
        for (reads, tables) in [(false, &parts.next), (true, &parts.reads)] {
            let mut done = 0;
            for table in tables {
                leave::<S, G>(
                    self.simd,
                    self.table(table),
                    #[inline(always)]
                    |lane| {
                        let row = if reads { self.cases[lane].reads } else { self.cases[lane].next.words() };
                        (possible >> lane & 1 == 1 && !row.is_empty()).then(|| &row[done..])
                    },
                );
                done += table.len() / G;
            }
        }
        for (lane, case) in self.cases.iter().enumerate() {
            if possible >> lane & 1 == 1 && case.next.is_wide() {
                case.next.set_narrow();
            }
        }
    }

    #[inline(always)]
    fn operate(&mut self, op: &Op) {
        let cases = self.cases;
        // Each loop stands here once, since all of them are inlined.
        let (mut sums, mut measured) = (None, None);
        match op {
            Op::Sums(own) => sums = Some(own),
            Op::Carry { row, first, table, gauge } => {
                self.enter(
                    table,
                    #[inline(always)]
                    |lane| cases[lane].carried[*row].words()[*first..].into(),
                );
                self.set_unit(*gauge);
                measured = Some((table.clone(), *gauge));
            }
            Op::Weigh { first, column, table, gauge } => {
                if column.is_some_and(|column| cases[0].states.get(column) != WEIGHTED)
                    || cases[0].weights.len == 0
                {
                    self.indicate(column.unwrap_or(usize::MAX), self.table(table));
                    return self.set_unit(*gauge);
                }
                self.enter(
                    table,
                    #[inline(always)]
                    |lane| cases[lane].weights.skip(*first),
                );
                self.normalise(table, table.start, &Bound::default(), Some(*gauge));
                measured = Some((table.clone(), *gauge));
            }
            Op::Indicate { column, table } => self.indicate(*column, self.table(table)),
            Op::Pick { column, rows, table, mix, gauge } => {
                if let Some((mix, bound)) = mix.as_ref().filter(|_| cases[0].states.get(*column) == WEIGHTED)
                {
                    self.check(bound);
                    sums = Some(mix);
                } else {
                    let (rows, len) =
                        (self.machine.constants.skip(rows.start), (table.len() / G).next_multiple_of(VECTOR));
                    self.enter(
                        table,
                        #[inline(always)]
                        |lane| rows.skip(cases[lane].states.get(*column).wrapping_add(1) as usize * len),
                    );
                }
                if let Some(gauge) = *gauge {
                    self.set_unit(gauge);
                    measured = Some((table.clone(), gauge));
                }
            }
            Op::Normalise { from, to, bound, gauge, measured: wanted } => {
                self.check(bound);
                self.normalise(from, *to, bound, *gauge);
                measured = gauge.filter(|_| *wanted).map(|gauge| (*to..to + from.len(), gauge));
            }
            Op::Check(bound) => self.check(bound),
            Op::Share { to, bound, total } => self.share(*to, bound, *total),
        }
        if let Some(sums) = sums {
            self.sums(sums);
        }
        if let Some((table, gauge)) = measured {
            self.measure(self.table(&table), gauge);
        }
    }

    #[inline(always)]
    fn sums(&self, sums: &Sums) {
        let (code, bases) = (&self.machine.tape.parts.code, self.machine.bases());
        // SAFETY: the tape checked its strips against its constants and arena, which the machine's are as long as.
        // Pruned code names only some of them.
        unsafe {
            match (sums.reduce, G > 1) {
                (Reduce::Sum, true) => sums.run::<S, true, false>(self.simd, code, bases),
                (Reduce::Sum, false) => sums.run::<S, false, false>(self.simd, code, bases),
                (Reduce::Max, true) => unreachable!("maxima are taken for one case at a time"),
                (Reduce::Max, false) => sums.run::<S, false, true>(self.simd, code, bases),
            }
        }
    }

    #[inline(always)]
    fn table(&self, place: &Range<usize>) -> &'a Table {
        &self.machine.arena[place.clone()]
    }

    #[inline(always)]
    fn enter(&self, table: &Range<usize>, row: impl Fn(usize) -> Source<'a>) {
        enter::<S, G>(self.simd, row, self.table(table));
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> f64x8<S> {
        f64x8::splat(self.simd, value)
    }

    #[inline(always)]
    fn load(&self, from: &Table) -> f64x8<S> {
        // SAFETY: the slice holds a whole vector.
        unsafe { f64x8::load(self.simd, start_of(&from[..VECTOR])) }
    }

    #[inline(always)]
    fn store(values: f64x8<S>, to: &Table) {
        // SAFETY: the slice holds a whole vector of cells.
        unsafe { values.store(start_of(&to[..VECTOR])) }
    }

    /// Where a gauge keeps some cases' mantissas, exponents and depths.
    #[inline(always)]
    fn gauge(&self, gauge: usize, part: usize) -> [&'a Table; 3] {
        let all = &self.machine.arena[gauge + 3 * VECTOR * part..][..3 * VECTOR];
        [all, &all[VECTOR..], &all[2 * VECTOR..]]
    }

    #[inline(always)]
    fn set_unit(&self, gauge: usize) {
        for part in 0..Self::PARTS {
            let [mantissa, exponent, depth] = self.gauge(gauge, part);
            Self::store(self.splat(1.0), mantissa);
            Self::store(self.splat(0.0), exponent);
            Self::store(self.splat(0.0), depth);
        }
    }

    /// The exponent field of positive numbers; far below any true one for zero, and far above for a negative number.
    #[inline(always)]
    fn exponents(&self, values: f64x8<S>) -> f64x8<S> {
        f64x8::from_bits(values.to_bits() >> 52 | self.splat(power_of_two(52)).to_bits())
            - (power_of_two(52) + 1023.0)
    }

    /// Brings mantissas back between 1 and 2. Zero stays zero.
    #[inline(always)]
    fn split(&self, values: f64x8<S>, exponents: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
        let mantissas = values.to_bits() & u64x8::splat(self.simd, (1 << 52) - 1) | self.splat(1.0).to_bits();
        let mantissas = values.simd_gt(self.splat(0.0)).select(f64x8::from_bits(mantissas), self.splat(0.0));
        (mantissas, exponents + self.exponents(values))
    }

    #[inline(always)]
    fn factor(&self, bound: &Bound, part: usize) -> (f64x8<S>, f64x8<S>) {
        let mut factor = (self.splat(1.0), self.splat(bound.exponent as f64));
        for &gauge in &self.machine.tape.parts.gauges[bound.gauges.clone()] {
            let [mantissa, exponent, _] = self.gauge(gauge, part);
            factor = self.split(factor.0 * self.load(mantissa), factor.1 + self.load(exponent));
        }
        factor
    }

    #[inline(always)]
    fn check(&mut self, bound: &Bound) {
        for part in 0..Self::PARTS {
            let mut depth = self.splat(bound.depth as f64);
            for &gauge in &self.machine.tape.parts.gauges[bound.gauges.clone()] {
                depth += self.load(self.gauge(gauge, part)[2]);
            }
            self.deepest[part] = self.deepest[part].max(depth);
        }
    }

    #[inline(always)]
    fn too_deep(&self) -> u32 {
        let (most, mut lanes) = (self.splat(NARROW_BITS as f64 - self.machine.constants.get(0)), 0);
        for part in 0..Self::PARTS {
            lanes |= (self.deepest[part].simd_gt(most).to_bitmask() as u32) << (part * VECTOR);
        }
        lanes
    }

    #[inline(always)]
    fn fold_in<const LEAST: bool>(&self, all: f64x8<S>, entries: &Table) -> f64x8<S> {
        let entries = self.load(entries);
        if LEAST {
            all.min(entries.simd_eq(self.splat(0.0)).select(self.splat(1.0), entries))
        } else {
            all + entries
        }
    }

    /// Each case's total or, with `LEAST`, its least non-zero entry up to 1. The order is the same on every processor.
    #[inline(always)]
    fn fold<const LEAST: bool>(&self, table: &Table) -> PerCase<S> {
        let start = f64::from(LEAST);
        let join = |all: f64, entry: f64| {
            if !LEAST {
                all + entry
            } else if entry < all {
                entry
            } else {
                all
            }
        };
        let mut folds = [self.splat(start); GROUP / VECTOR];
        let (pairs, rest) = table.as_chunks::<GROUP>();
        let (last, rest) = rest.as_chunks::<VECTOR>();
        for pair in pairs {
            folds = [self.fold_in::<LEAST>(folds[0], pair), self.fold_in::<LEAST>(folds[1], &pair[VECTOR..])];
        }
        if G > 1 {
            return folds;
        }
        let mut all = start;
        if table.len() >= VECTOR {
            if let Some(last) = last.first() {
                folds[0] = self.fold_in::<LEAST>(folds[0], last);
            }
            let (low, high) = (if LEAST { folds[0].min(folds[1]) } else { folds[0] + folds[1] }).split();
            let [a, b, c, d] = (if LEAST { low.min(high) } else { low + high }).to_array();
            all = join(join(a, c), join(b, d));
        }
        for entry in rest {
            all = join(all, if LEAST && entry.get() == 0.0 { 1.0 } else { entry.get() });
        }
        [self.splat(all); GROUP / VECTOR]
    }

    #[inline(always)]
    fn measure(&self, table: &Table, gauge: usize) {
        let least = self.fold::<true>(table);
        for (part, least) in least.into_iter().enumerate().take(Self::PARTS) {
            Self::store(self.exponents(least).abs(), self.gauge(gauge, part)[2]);
        }
    }

    #[inline(always)]
    fn normalise(&self, from: &Range<usize>, to: usize, bound: &Bound, gauge: Option<usize>) {
        let (from, to) = (self.table(from), self.table(&(to..to + from.len())));
        let (totals, one) = (self.fold::<false>(from), self.splat(1.0));
        let divisors =
            [totals[0].max(self.splat(f64::MIN_POSITIVE)), totals[1].max(self.splat(f64::MIN_POSITIVE))];
        let inverse = 1.0 / divisors[0][0];
        let inverses = if G == 1 { [self.splat(inverse); 2] } else { [one / divisors[0], one / divisors[1]] };
        // An entry times the inverse of itself can fall short of 1, and a certain state must not.
        let ((from, from_rest), (to, to_rest)) = (from.as_chunks::<VECTOR>(), to.as_chunks::<VECTOR>());
        for (from, to) in from.chunks_exact(Self::PARTS).zip(to.chunks_exact(Self::PARTS)) {
            for part in 0..Self::PARTS {
                let entries = self.load(&from[part]);
                Self::store(entries.simd_eq(divisors[part]).select(one, entries * inverses[part]), &to[part]);
            }
        }
        for (from, to) in from_rest.iter().zip(to_rest) {
            to.set(if from.get() == divisors[0][0] { 1.0 } else { from.get() * inverse });
        }
        if let Some(gauge) = gauge {
            for (part, total) in totals.into_iter().enumerate().take(Self::PARTS) {
                let ((mantissa, exponent), kept) = (self.factor(bound, part), self.gauge(gauge, part));
                let (mantissa, exponent) = self.split(mantissa * total, exponent);
                Self::store(mantissa, kept[0]);
                Self::store(exponent, kept[1]);
            }
        }
    }

    #[inline(always)]
    fn indicate(&self, column: usize, table: &Table) {
        let (zero, one) = (self.splat(0.0), self.splat(1.0));
        if G == 1 {
            let state = self.cases[0].states.get(column);
            table
                .iter()
                .zip(0..)
                .for_each(|(entry, own)| entry.set(f64::from((state == u32::MAX) | (state == own))));
            return;
        }
        for part in 0..Self::PARTS {
            let mut states = [0.0; VECTOR];
            for (state, case) in states.iter_mut().zip(&self.cases[part * VECTOR..]) {
                *state = f64::from(case.states.get(column) as i32);
            }
            let (states, mut own) = (f64x8::load_array(self.simd, states), zero);
            let unobserved = states.simd_lt(zero);
            for entry in table.chunks_exact(G) {
                Self::store((unobserved | states.simd_eq(own)).select(one, zero), &entry[part * VECTOR..]);
                own += one;
            }
        }
    }

    #[inline(always)]
    fn share(&self, to: usize, bound: &Bound, total: usize) {
        for part in 0..Self::PARTS {
            let ((mantissa, exponent), total) = (self.factor(bound, part), self.gauge(total, part));
            // Only a case that is not counted can lie beyond these limits.
            let most = self.splat(NARROW_BITS as f64 + 2.0);
            let exponent = (exponent - self.load(total[1])).min(most).max(-most);
            let power = f64x8::from_bits((exponent + (power_of_two(52) + 1023.0)).to_bits() << 52);
            let weights = f64x8::from_slice(self.simd, &self.weights[part * VECTOR..][..VECTOR]);
            let shares = mantissa / self.load(total[0]).max(self.splat(1.0)) * power * weights;
            if G == 1 {
                self.machine.arena[to].set(shares[0]);
            } else {
                Self::store(shares, &self.machine.arena[to + part * VECTOR..]);
            }
        }
    }
}
