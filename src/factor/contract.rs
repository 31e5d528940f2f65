//! The one loop under the factor algebra: multiply two strided tables and sum out an axis.

use smallvec::SmallVec;

use crate::{Error, Result};

/// The most entries whose offsets are listed ahead, so that the loop over them needs no odometer.
const BLOCK: usize = 128;

/// One loop of a contraction: its length, and how far a step moves in each operand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub len: usize,
    pub left: usize,
    pub right: usize,
}

impl Axis {
    /// The axis to sum over when nothing is summed.
    pub const UNIT: Axis = Axis { len: 1, left: 0, right: 0 };
}

pub(crate) type Axes = SmallVec<[Axis; 8]>;

/// How a table's entries stand for probabilities.
pub(crate) trait Arithmetic {
    fn times(a: f64, b: f64) -> f64;
    fn plus(a: f64, b: f64) -> f64;
}

/// Entries are the numbers themselves.
pub(crate) struct Linear;

impl Arithmetic for Linear {
    #[inline(always)]
    fn times(a: f64, b: f64) -> f64 {
        a * b
    }

    #[inline(always)]
    fn plus(a: f64, b: f64) -> f64 {
        a + b
    }
}

/// An empty table with room for `len` entries.
pub(crate) fn reserve(len: usize) -> Result<Vec<f64>> {
    let mut table = Vec::new();
    table.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes: len.saturating_mul(8) })?;
    Ok(table)
}

/// The table over `kept`, last axis fastest, of the sums over `summed` of `left * right`.
pub(crate) fn contract<A: Arithmetic>(
    kept: &[Axis],
    summed: Axis,
    left: &[f64],
    right: &[f64],
) -> Result<Vec<f64>> {
    let len = kept.iter().fold(1usize, |len, axis| len.saturating_mul(axis.len));
    let mut out = reserve(len)?;

    let mut outer = kept;
    let mut block = SmallVec::<[(usize, usize); BLOCK]>::new();
    block.push((0, 0));
    while let [rest @ .., axis] = outer
        && (block.len() < 8 || block.len() * axis.len <= BLOCK.min(len / 4))
    {
        let inner = block.len();
        for at in 0..inner * (axis.len - 1) {
            block.push((block[at].0 + axis.left, block[at].1 + axis.right));
        }
        outer = rest;
    }

    let mut position = SmallVec::<[usize; 16]>::from_elem(0, outer.len());
    let (mut left_at, mut right_at) = (0, 0);
    while out.len() < len {
        let (left, right) = (&left[left_at..], &right[right_at..]);
        // A length that the compiler knows unrolls the sum.
        match summed.len {
            1 => append::<A>(&mut out, &block, Axis { len: 1, ..summed }, left, right),
            2 => append::<A>(&mut out, &block, Axis { len: 2, ..summed }, left, right),
            3 => append::<A>(&mut out, &block, Axis { len: 3, ..summed }, left, right),
            4 => append::<A>(&mut out, &block, Axis { len: 4, ..summed }, left, right),
            _ => append::<A>(&mut out, &block, summed, left, right),
        }
        for (axis, at) in outer.iter().zip(&mut position).rev() {
            if *at + 1 < axis.len {
                *at += 1;
                left_at += axis.left;
                right_at += axis.right;
                break;
            }
            left_at -= axis.left * *at;
            right_at -= axis.right * *at;
            *at = 0;
        }
    }
    Ok(out)
}

#[inline(always)]
fn append<A: Arithmetic>(
    out: &mut Vec<f64>,
    block: &[(usize, usize)],
    summed: Axis,
    left: &[f64],
    right: &[f64],
) {
    let start = out.len();
    out.resize(start + block.len(), 0.0);
    for (entry, &(l, r)) in out[start..].iter_mut().zip(block) {
        let term = |state: usize| A::times(left[l + state * summed.left], right[r + state * summed.right]);
        *entry = (1..summed.len).fold(term(0), |sum, state| A::plus(sum, term(state)));
    }
}
