//! Doubles with an exponent of their own, which neither underflow nor lose digits however small they get.

use std::ops::{Add, Div, Mul};

use super::NARROW_BITS;
use crate::kernel::{
    Reduce,
    range::{self, is_zero, power_of_two, split},
};

/// A term this many powers of two below another cannot change their sum.
const NEGLIGIBLE: i64 = 200;

/// `mantissa * 2^exponent`. The mantissa is from 1 to 2, unless the number is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extended {
    pub mantissa: f64,
    pub exponent: i64,
}

impl Extended {
    /// Its exponent lies below all others, and two of it still add up.
    pub const ZERO: Extended = Extended { mantissa: 0.0, exponent: i64::MIN / 4 };
    pub const ONE: Extended = Extended { mantissa: 1.0, exponent: 0 };

    /// A finite number that is not negative, times `2^exponent`.
    #[inline(always)]
    pub fn new(value: f64, exponent: i64) -> Extended {
        if is_zero(value) {
            return Extended::ZERO;
        }
        let (mantissa, own) = split(value.abs());
        Extended { mantissa, exponent: own + exponent }
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    /// As one word, and what that word lacks of the mantissa. A narrow number is its own word. Any smaller one
    /// becomes `exponent + mantissa - 1`, which is negative.
    #[inline(always)]
    pub fn pack(self) -> (f64, f64) {
        if self.is_zero() || self.exponent >= -NARROW_BITS {
            return (self.plain(), 0.0);
        }
        let word = self.exponent as f64 + (self.mantissa - 1.0);
        // Rounding must not carry into the exponent.
        let word = word.min((self.exponent as f64 + 1.0).next_down());
        (word, (self.mantissa - 1.0) - (word - self.exponent as f64))
    }

    #[inline(always)]
    pub fn unpack(word: f64, remainder: f64) -> Extended {
        if word.is_sign_positive() {
            return Extended::new(word, 0);
        }
        let exponent = word as i64 - i64::from((word as i64 as f64) > word);
        Extended::new(1.0 + ((word - exponent as f64) + remainder), exponent)
    }

    /// Zero if it is below the normal doubles, and infinity if it is above them.
    #[inline(always)]
    pub fn plain(self) -> f64 {
        if self.exponent < -1022 { 0.0 } else { self.mantissa * power_of_two(self.exponent.min(1024)) }
    }

    /// An entry of an engine's table.
    #[inline]
    pub fn from_stored(entry: f64) -> Extended {
        if is_zero(entry) {
            return Extended::ZERO;
        }
        let (mantissa, exponent) = split(entry);
        Extended::new(mantissa, exponent)
    }

    /// A number up to 1 as an engine's tables store it.
    #[inline]
    pub fn stored(self) -> f64 {
        if self.is_zero() || self.exponent >= -NARROW_BITS {
            self.plain()
        } else {
            range::stored(self.mantissa, self.exponent)
        }
    }

    pub fn ln(self) -> f64 {
        if self.is_zero() { f64::NEG_INFINITY } else { range::ln(self.mantissa, self.exponent) }
    }

    #[inline(always)]
    pub fn exceeds(self, other: Extended) -> bool {
        (self.exponent, self.mantissa) > (other.exponent, other.mantissa)
    }

    #[inline(always)]
    pub fn join(self, reduce: Reduce, other: Extended) -> Extended {
        match reduce {
            Reduce::Sum => self + other,
            Reduce::Max if other.exceeds(self) => other,
            Reduce::Max => self,
        }
    }

    /// For a mantissa from 1 to 4, or zero.
    #[inline(always)]
    fn carry(mantissa: f64, exponent: i64) -> Extended {
        let over = i64::from(mantissa >= 2.0);
        let exponent = if mantissa == 0.0 { Extended::ZERO.exponent } else { exponent + over };
        Extended { mantissa: mantissa * power_of_two(-over), exponent }
    }
}

impl Mul for Extended {
    type Output = Extended;

    #[inline(always)]
    fn mul(self, other: Extended) -> Extended {
        Extended::carry(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

#[allow(clippy::suspicious_arithmetic_impl, reason = "the terms are scaled to one exponent")]
impl Add for Extended {
    type Output = Extended;

    #[inline(always)]
    fn add(self, other: Extended) -> Extended {
        let top = self.exponent.max(other.exponent);
        let aligned = |term: Extended| term.mantissa * power_of_two((term.exponent - top).max(-NEGLIGIBLE));
        Extended::carry(aligned(self) + aligned(other), top)
    }
}

#[allow(clippy::suspicious_arithmetic_impl, reason = "exponents subtract")]
impl Div for Extended {
    type Output = Extended;

    /// Anything over zero is zero.
    #[inline(always)]
    fn div(self, other: Extended) -> Extended {
        if other.is_zero() {
            return Extended::ZERO;
        }
        Extended::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::Extended;

    #[test]
    fn a_word_and_its_remainder_keep_every_bit() {
        for exponent in [0, -899, -901, -1074, -30_000_000, -(1 << 50)] {
            for mantissa in [1.0, 1.1, 1.75, 2.0f64.next_down()] {
                let number = Extended { mantissa, exponent };
                let (word, remainder) = number.pack();
                assert_eq!(Extended::unpack(word, remainder), number);
                assert_eq!(Extended::unpack(word, 0.0).exponent, exponent);
            }
        }
    }

    #[test]
    fn arithmetic_rounds_as_doubles_do_at_any_scale() {
        let (a, b, far) = (0.37, 1.9e-5, -5_000_000);
        let [x, y] = [a, b].map(|value| Extended::new(value, far));
        assert_eq!(x * y, Extended::new(a * b, 2 * far));
        assert_eq!(x + y, Extended::new(a + b, far));
        assert_eq!((y / x).plain(), b / a);
        assert_eq!((x * Extended::ZERO + y, x / Extended::ZERO), (y, Extended::ZERO));
    }
}
