//! Keeping tables within floating-point range, by exact powers of two.
//!
//! A table's true entries are its stored ones times `2^exponent`. In a *narrow* table every
//! non-zero entry lies within `2^±spread`, and the spread is at most [`MAX_SPREAD`], so no product
//! of two entries overflows or goes subnormal. A table whose entries lie too far apart for that is
//! *wide*: its largest entry is near 1, and those below `2^-MAX_SPREAD` are stored as their base-2
//! logarithm. Logarithms are negative and probabilities are not, so the sign tells them apart.

use std::ops::Add;

use fearless_simd::{f64x4, prelude::*};

use super::{LANES, Processor, Source, Table, lanes::Vector, vectorised};

pub(crate) const MAX_SPREAD: i64 = 480;
const SPREAD_BITS: u32 = 16;
const WIDE: i64 = 1 << 12;

/// A table's exponent and spread. Both add when tables multiply, so they share one integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Scale(i64);

impl Add for Scale {
    type Output = Scale;

    #[inline(always)]
    fn add(self, other: Scale) -> Scale {
        Scale(self.0 + other.0)
    }
}

impl Scale {
    /// Stands for any scale that is not narrow.
    pub const TOO_WIDE: Scale = Scale(WIDE);

    #[inline(always)]
    pub fn new(exponent: i64, spread: i64) -> Scale {
        Scale(exponent << SPREAD_BITS | spread)
    }

    /// What summing `terms` products adds to their scale.
    pub fn of_sum(terms: usize) -> Scale {
        Scale::new(0, i64::from(terms.next_power_of_two().ilog2()))
    }

    #[inline(always)]
    pub fn exponent(self) -> i64 {
        self.0 >> SPREAD_BITS
    }

    #[inline(always)]
    pub fn spread(self) -> i64 {
        self.0 & ((1 << SPREAD_BITS) - 1)
    }

    #[inline(always)]
    pub fn is_narrow(self) -> bool {
        self.spread() <= MAX_SPREAD
    }

    /// Whether this table, or a factor of this product, is wide.
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.spread() >= WIDE
    }

    /// No stored entry of this settled table exceeds 2 to this power.
    pub fn ceiling(self) -> i64 {
        if self.is_wide() { 1 } else { self.spread() }
    }
}

/// `2^exponent`, for a normal result.
#[inline(always)]
pub(crate) fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Zero of either sign. By bits, because a host may have told the processor that subnormals are zero.
#[inline(always)]
pub(crate) fn is_zero(value: f64) -> bool {
    // In halves, since the optimiser turns any plainer test back into a floating-point comparison.
    let bits = value.to_bits();
    bits as u32 | ((bits >> 32) as u32) << 1 == 0
}

/// A non-zero stored entry as `mantissa * 2^exponent`, with the mantissa from 1 to 2.
#[inline]
pub(crate) fn split(entry: f64) -> (f64, i64) {
    if entry.is_sign_negative() {
        let whole = libm::floor(entry);
        return (libm::exp2(entry - whole), whole as i64);
    }
    let bits = entry.to_bits();
    let shift = bits.leading_zeros().saturating_sub(11);
    let normal = bits << shift;
    (
        f64::from_bits(normal & ((1 << 52) - 1) | 1f64.to_bits()),
        (normal >> 52) as i64 - 1023 - i64::from(shift),
    )
}

/// The base-2 logarithm of a non-zero stored entry.
#[inline]
pub(crate) fn log2(entry: f64) -> f64 {
    if entry.is_sign_negative() {
        return entry;
    }
    let (mantissa, exponent) = split(entry);
    libm::log2(mantissa) + exponent as f64
}

/// The natural logarithm of a non-zero stored entry times `2^exponent`, whichever way they share the value.
pub(crate) fn ln(entry: f64, exponent: i64) -> f64 {
    let (mantissa, own) = split(entry);
    let (mantissa, own) = if mantissa > 1.5 { (mantissa * 0.5, own + 1) } else { (mantissa, own) };
    libm::log(mantissa) + (own + exponent) as f64 * std::f64::consts::LN_2
}

/// A stored entry times `2^exponent` as a plain number, or zero where that would be nearly subnormal.
#[inline]
pub(crate) fn plain(entry: f64, exponent: i64) -> f64 {
    if is_zero(entry) {
        return 0.0;
    }
    let (mantissa, own) = split(entry);
    if own + exponent < -1020 { 0.0 } else { mantissa * power_of_two((own + exponent).min(1024)) }
}

/// A stored entry times `2^exponent`, over `divisor.0 * 2^divisor.1`, as a plain number.
#[inline(always)]
pub(crate) fn quotient(entry: f64, exponent: i64, divisor: (f64, i64)) -> f64 {
    let (mantissa, own) = split(divisor.0);
    plain(entry, exponent - divisor.1 - own) / mantissa
}

/// `mantissa * 2^exponent` as an entry of a wide table. The mantissa is near 1, and the exponent not far above 0.
pub(crate) fn stored(mantissa: f64, exponent: i64) -> f64 {
    if exponent >= -MAX_SPREAD {
        mantissa * power_of_two(exponent)
    } else {
        libm::log2(mantissa) + exponent as f64
    }
}

/// The shift that centres entries whose exponents run from `low` to `high`, and the spread that it leaves.
fn centre(low: i64, high: i64) -> (i64, i64) {
    let shift = -((low + high) >> 1);
    (shift, (high + 1 + shift).max(-(low + shift)))
}

/// Measures and rescales any stored entries, which stand for their value times `2^exponent`.
pub(crate) fn settle(table: &Table, exponent: i64) -> Scale {
    let (mut low, mut high) = (i64::MAX, i64::MIN);
    for entry in table.iter().map(|entry| entry.get()).filter(|&entry| !is_zero(entry)) {
        let own = if entry.is_sign_negative() { libm::floor(entry) as i64 } else { split(entry).1 };
        (low, high) = (low.min(own), high.max(own));
    }
    let (shift, spread) = match if low > high { (0, 0) } else { centre(low, high) } {
        (_, spread) if spread > MAX_SPREAD => (-high, WIDE),
        narrow => narrow,
    };
    for entry in table {
        let value = entry.get();
        entry.set(if is_zero(value) {
            0.0
        } else if value.is_sign_negative() && value + (shift as f64) < -MAX_SPREAD as f64 {
            value + shift as f64
        } else {
            let (mantissa, own) = split(value);
            stored(mantissa, own + shift)
        });
    }
    Scale::new(exponent - shift, spread)
}

/// [`settle`] for the sums of products of two narrow tables, which are all zero or normal.
pub(crate) fn settle_products(processor: Processor, table: &Table, exponent: i64) -> Scale {
    vectorised!(processor, simd => {
        let (least, most) = extremes(simd, table.into());
        if most == 0.0 {
            return Scale::new(exponent, 0);
        }
        let (shift, spread) = centre(split(least).1, split(most).1);
        if spread > MAX_SPREAD {
            return settle(table, exponent);
        }
        // Entries that are near enough the centre stay where they are, which saves a pass.
        if spread + shift.abs() <= MAX_SPREAD / 4 {
            return Scale::new(exponent, spread + shift.abs());
        }
        let factor = power_of_two(shift);
        table.iter().for_each(|entry| entry.set(entry.get() * factor));
        Scale::new(exponent - shift, spread)
    })
}

/// The scale of plain numbers, if they are narrow as they stand.
pub(crate) fn measure(processor: Processor, values: &[f64]) -> Option<Scale> {
    let (least, most) = vectorised!(processor, simd => extremes(simd, values.into()));
    let spread = if most == 0.0 { 0 } else { (split(most).1 + 1).max(-split(least).1) };
    (spread <= MAX_SPREAD).then(|| Scale::new(0, spread))
}

/// The least non-zero entry and the largest.
#[inline(always)]
fn extremes<S: Simd>(simd: S, table: Source) -> (f64, f64) {
    let (zero, infinity) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, f64::INFINITY));
    let (mut least, mut most) = (infinity, zero);
    for vector in 0..table.len / LANES {
        // SAFETY: the table holds that many whole vectors.
        let values = unsafe { f64x4::load(simd, table.start.add(vector * LANES)) };
        least = least.min(values.simd_eq(zero).select(infinity, values));
        most = most.max(values);
    }
    let rest = (table.len / LANES * LANES..table.len).map(|at| table.get(at)).filter(|&value| value > 0.0);
    rest.fold((least.reduce_min(), most.reduce_max()), |(least, most), value| {
        (least.min(value), most.max(value))
    })
}
