//! The general kernel: any number of tables, narrow or wide, in any layout. It trades speed for range.

use super::{
    Reduce, Source, Table,
    choice::{Largest, Passing},
    nest::{Axis, visit},
    range::{MAX_SPREAD, Scale, is_zero, log2, power_of_two},
};

/// A term this many powers of two below a sum cannot change it, however many there are.
const NEGLIGIBLE: i64 = 100;
/// Results above 2 to this power are stored as plain numbers.
const LEAST_PLAIN: f64 = -900.0;

/// The product of `N` tables. Nests over it have those tables' strides first, of `M` in all.
pub(crate) struct Product<'a, const N: usize> {
    sources: [Source<'a>; N],
    /// Brings each table's largest entry down to 1, so that long products cannot overflow.
    factors: [f64; N],
    exponent: i64,
    /// Entries and partial products below this are left to the logarithms.
    floor: f64,
    /// A plain sum at least this large owes nothing to terms that were left out.
    trusted: f64,
}

impl<'a, const N: usize> Product<'a, N> {
    #[inline(always)]
    pub fn new(tables: [(Source<'a>, Scale); N]) -> Self {
        let scale = tables.iter().fold(Scale::default(), |total, table| total + table.1);
        let whole = scale.spread() <= 2 * MAX_SPREAD;
        let shift = |scale: Scale| if whole { 0 } else { scale.ceiling() };
        Product {
            sources: tables.map(|table| table.0),
            factors: tables.map(|table| power_of_two(-shift(table.1))),
            exponent: scale.exponent() + tables.iter().map(|table| shift(table.1)).sum::<i64>(),
            floor: if whole { 0.0 } else { power_of_two(-MAX_SPREAD) },
            trusted: if whole { 0.0 } else { power_of_two(NEGLIGIBLE - MAX_SPREAD) },
        }
    }

    /// Results stand for their value times 2 to this power.
    pub fn exponent(&self) -> i64 {
        self.exponent
    }

    /// The product at one place, or zero if it is tiny.
    #[inline(always)]
    fn plain<const M: usize>(&self, at: [usize; M]) -> f64 {
        let entry = |i: usize| self.sources[i].get(at[i]);
        if self.floor == 0.0 {
            return (1..N).fold(entry(0), |product, i| product * entry(i));
        }
        let keep = |value: f64| if value >= self.floor { value } else { 0.0 };
        (0..N).fold(1.0, |product, i| keep(product * keep(entry(i) * self.factors[i])))
    }

    /// The base-2 logarithm of the product at one place, unless that is zero.
    fn logarithm<const M: usize>(&self, at: [usize; M]) -> Option<f64> {
        let entries: [f64; N] = std::array::from_fn(|i| self.sources[i].get(at[i]));
        let shifted =
            |(&entry, factor): (&f64, f64)| log2(entry) + ((factor.to_bits() >> 52) as f64 - 1023.0);
        (!entries.iter().any(|&entry| is_zero(entry)))
            .then(|| entries.iter().zip(self.factors).map(shifted).sum())
    }

    /// The sum or maximum over a nest, as a stored entry.
    #[inline]
    pub fn reduce<const M: usize>(&self, reduce: Reduce, axes: &[Axis<M>], start: [usize; M]) -> f64 {
        let mut total = 0.0;
        match reduce {
            Reduce::Sum => visit(axes, start, &mut |at| total += self.plain(at)),
            Reduce::Max => visit(axes, start, &mut |at| total = self.plain(at).max(total)),
        }
        if total >= self.trusted { total } else { self.reduce_logarithms(reduce, axes, start) }
    }

    fn reduce_logarithms<const M: usize>(&self, reduce: Reduce, axes: &[Axis<M>], start: [usize; M]) -> f64 {
        // The total is `sum * 2^largest`.
        let (mut largest, mut sum) = (f64::NEG_INFINITY, 0.0);
        visit(axes, start, &mut |at| {
            let Some(term) = self.logarithm(at) else { return };
            let gap = (term - largest).abs();
            let ratio = if reduce == Reduce::Sum && gap < NEGLIGIBLE as f64 { libm::exp2(-gap) } else { 0.0 };
            (largest, sum) = if term > largest { (term, sum * ratio + 1.0) } else { (largest, sum + ratio) };
        });
        match largest {
            f64::NEG_INFINITY => 0.0,
            _ if largest > LEAST_PLAIN => sum * libm::exp2(largest),
            _ if sum == 1.0 => largest,
            _ => largest + libm::log2(sum),
        }
    }

    /// Reduces over `summed` at each place of `kept`, whose last stride is the output's.
    pub fn contract<const M: usize>(
        &self,
        reduce: Reduce,
        kept: &[Axis<M>],
        summed: &[Axis<M>],
        out: &Table,
    ) {
        visit(kept, [0; M], &mut |at| out[at[M - 1]].set(self.reduce(reduce, summed, at)));
    }

    /// Where in a nest the product is largest, counted in the order of visits; the first of equals.
    pub fn best<const M: usize>(&self, axes: &[Axis<M>], start: [usize; M]) -> usize {
        let mut best = Largest::new();
        visit(axes, start, &mut |at| best.see(self.plain(at)));
        if best.weight < self.trusted {
            best = Largest::new();
            visit(axes, start, &mut |at| best.see(self.logarithm(at).unwrap_or(f64::NEG_INFINITY)));
        }
        best.chosen
    }

    /// The place of a nest at which the running sum of the product passes `share` of the whole.
    pub fn draw<const M: usize>(&self, axes: &[Axis<M>], start: [usize; M], share: f64) -> usize {
        let total = self.reduce(Reduce::Sum, axes, start);
        let mut passing = Passing::new(if total >= self.trusted { share * total } else { share });
        if total >= self.trusted {
            visit(axes, start, &mut |at| passing.see(self.plain(at)));
        } else {
            let weight = |log: f64| libm::exp2((log - log2(total)).max(LEAST_PLAIN));
            visit(axes, start, &mut |at| passing.see(self.logarithm(at).map_or(0.0, weight)));
        }
        passing.chosen
    }
}
