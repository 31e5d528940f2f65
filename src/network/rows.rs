//! The rule for the rows of a table.

use std::fmt;

use super::Network;
use crate::error::{Error, Result};

/// How far from 1 a sum may be and still count as rounded. The slack lets `0.33 0.33 0.33` through.
const ROUNDED_SUM: f64 = 0.01 + 1e-9;

/// Which rows may be divided by their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rescale {
    /// Those that sum to within 0.01 of 1.
    Rounded,
    /// All: the rows are weights.
    Always,
}

/// Why a row is no distribution. Displays as a predicate of the row.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RowFault {
    Entry(f64),
    AllZero,
    Sum(f64),
}

impl fmt::Display for RowFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            RowFault::Entry(value) if value.is_finite() => write!(f, "has the negative entry {value:?}"),
            RowFault::Entry(value) => write!(f, "has the entry {value}, which is not finite"),
            RowFault::AllZero => write!(f, "is all zeros"),
            // Single precision hides the rounding of the sum.
            RowFault::Sum(sum) => write!(f, "sums to {:?}, not 1", sum as f32),
        }
    }
}

/// Refuses negative and non-finite entries, and returns the sum.
fn valid_sum(values: &[f64]) -> Result<f64, RowFault> {
    let add = |sum: f64, value: &f64| {
        if (0.0..f64::INFINITY).contains(value) { Ok(sum + value) } else { Err(RowFault::Entry(*value)) }
    };
    values.iter().try_fold(0.0, add)
}

/// Refuses negative and non-finite entries, turns -0 into 0, and returns the sum.
pub(super) fn checked_sum(values: &mut [f64]) -> Result<f64, RowFault> {
    let sum = valid_sum(values)?;
    values.iter_mut().for_each(|value| *value = value.abs());
    Ok(sum)
}

/// What a row must be divided by to sum to 1. `None` if it does so up to rounding.
pub(crate) fn row_divisor(row: &[f64], rescale: Rescale) -> Result<Option<f64>, RowFault> {
    let sum = valid_sum(row)?;
    let excess = (sum - 1.0).abs();
    if excess <= (row.len() + 2) as f64 * f64::EPSILON {
        return Ok(None);
    }
    if sum == 0.0 {
        return Err(RowFault::AllZero);
    }
    if sum.is_infinite() || (rescale == Rescale::Rounded && excess > ROUNDED_SUM) {
        return Err(RowFault::Sum(sum));
    }
    Ok(Some(sum))
}

/// Makes a row sum to 1. A row that does so up to rounding keeps its bits, so a second call changes nothing.
pub(crate) fn normalise_row(row: &mut [f64], rescale: Rescale) -> Result<(), RowFault> {
    match row_divisor(row, rescale)? {
        Some(sum) => row.iter_mut().for_each(|value| *value = value.abs() / sum),
        None => row.iter_mut().for_each(|value| *value = value.abs()),
    }
    Ok(())
}

impl Network {
    /// Applies the rule to every row of a table meant for `variable`.
    pub(crate) fn normalise_table(
        &self,
        variable: usize,
        parents: &[usize],
        table: &mut [f64],
        rescale: Rescale,
    ) -> Result<()> {
        for (index, row) in table.chunks_exact_mut(self.state_count(variable)).enumerate() {
            normalise_row(row, rescale).map_err(|fault| {
                Error::InvalidNetwork(format!("{} {fault}", self.describe_row(variable, parents, index)))
            })?;
        }
        Ok(())
    }

    /// Names a row for a message: ``the row of `c` for a = yes, b = no``.
    pub(crate) fn describe_row(&self, variable: usize, parents: &[usize], mut row: usize) -> String {
        let mut given = Vec::new();
        for &parent in parents.iter().rev() {
            let state = self.state_name(parent, row % self.state_count(parent));
            given.push(format!("{} = {state}", self.variable_name(parent)));
            row /= self.state_count(parent);
        }
        given.reverse();
        let name = self.variable_name(variable);
        if given.is_empty() {
            format!("the table of `{name}`")
        } else {
            format!("the row of `{name}` for {}", given.join(", "))
        }
    }
}
