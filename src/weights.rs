//! The one rule for numbers that weigh something: likelihoods, counts, cases and the entries of factors.

use crate::{
    error::{Error, Result},
    kernel::range::is_zero,
};

/// Finite and not negative. Minus zero passes, so keep `weight.abs()`: a sign marks a logarithm in the kernels.
#[inline]
pub(crate) fn is_weight(weight: f64) -> bool {
    weight.is_finite() && (weight.is_sign_positive() || is_zero(weight))
}

/// Refuses negative, infinite and NaN numbers, with `rule` as the message.
pub(crate) fn check_weights(weights: &[f64], rule: &'static str) -> Result<()> {
    if weights.iter().copied().all(is_weight) { Ok(()) } else { Err(Error::InvalidArgument(rule)) }
}
