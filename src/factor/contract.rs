//! The one loop under the factor algebra: multiply two strided tables and sum out some axes.

use smallvec::SmallVec;

use crate::{Error, Result};

/// About how many entries have their offsets listed ahead, so that the loop over them needs no odometer.
pub(crate) const BLOCK: usize = 128;
/// How many sums a matrix product works on at once.
const LANES: usize = 8;

/// Places in the left and the right operand.
type Offsets = SmallVec<[(usize, usize); BLOCK]>;

/// One loop of a contraction: its length, and how far a step moves in each operand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub len: usize,
    pub left: usize,
    pub right: usize,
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
///
/// It is fastest when `kept` ends in some axes of `left` alone and then some of `right` alone.
pub(crate) fn contract<A: Arithmetic>(
    kept: &[Axis],
    summed: &[Axis],
    left: &[f64],
    right: &[f64],
) -> Result<Vec<f64>> {
    let len = kept.iter().fold(1usize, |len, axis| len.saturating_mul(axis.len));
    let mut out = reserve(len.saturating_add(LANES))?;
    let mut terms = Offsets::new();
    list_inner(summed, &mut terms, |_, _| true);
    if len >= 4 * LANES {
        let (mut rows, mut columns) = (Offsets::new(), Offsets::new());
        let outer = list_inner(kept, &mut columns, |axis, listed| axis.left == 0 && listed < BLOCK);
        let outer = list_inner(outer, &mut rows, |axis, listed| axis.right == 0 && listed < BLOCK);
        if rows.len() > 1 && columns.len() >= LANES / 2 {
            let mut product = MatrixProduct {
                rows: &rows,
                columns: &columns,
                terms: &terms,
                panel: Vec::new(),
                row: Vec::new(),
            };
            for_each_offset(outer, |l, r| product.append::<A>(&mut out, &left[l..], &right[r..]));
            return Ok(out);
        }
    }

    let mut block = Offsets::new();
    let outer =
        list_inner(kept, &mut block, |axis, listed| listed < 8 || listed * axis.len <= BLOCK.min(len / 4));
    for_each_offset(outer, |l, r| {
        let (left, right) = (&left[l..], &right[r..]);
        // A length that the compiler knows unrolls the sum.
        match terms[..] {
            [a] => append::<A>(&mut out, &block, &[a], left, right),
            [a, b] => append::<A>(&mut out, &block, &[a, b], left, right),
            [a, b, c] => append::<A>(&mut out, &block, &[a, b, c], left, right),
            [a, b, c, d] => append::<A>(&mut out, &block, &[a, b, c, d], left, right),
            _ => append::<A>(&mut out, &block, &terms, left, right),
        }
    });
    Ok(out)
}

/// Lists the offsets of the last axes, for as long as `wanted` takes one more. Returns the other axes.
#[inline(always)]
fn list_inner<'a>(
    mut axes: &'a [Axis],
    offsets: &mut Offsets,
    wanted: impl Fn(&Axis, usize) -> bool,
) -> &'a [Axis] {
    offsets.push((0, 0));
    while let [rest @ .., axis] = axes
        && wanted(axis, offsets.len())
    {
        let inner = offsets.len();
        offsets.resize(inner * axis.len, (0, 0));
        let offsets = offsets.as_mut_slice();
        for at in inner..offsets.len() {
            offsets[at] = (offsets[at - inner].0 + axis.left, offsets[at - inner].1 + axis.right);
        }
        axes = rest;
    }
    axes
}

#[inline(always)]
fn for_each_offset(axes: &[Axis], mut visit: impl FnMut(usize, usize)) {
    let mut position = SmallVec::<[usize; 16]>::from_elem(0, axes.len());
    let (mut left, mut right) = (0, 0);
    'places: loop {
        visit(left, right);
        for (axis, at) in axes.iter().zip(&mut position).rev() {
            if *at + 1 < axis.len {
                (*at, left, right) = (*at + 1, left + axis.left, right + axis.right);
                continue 'places;
            }
            (*at, left, right) = (0, left - axis.left * *at, right - axis.right * *at);
        }
        return;
    }
}

#[inline(always)]
fn append<A: Arithmetic>(
    out: &mut Vec<f64>,
    block: &[(usize, usize)],
    terms: &[(usize, usize)],
    left: &[f64],
    right: &[f64],
) {
    let start = out.len();
    out.resize(start + block.len(), 0.0);
    for (entry, &(l, r)) in out[start..].iter_mut().zip(block) {
        let term = |&(dl, dr): &(usize, usize)| A::times(left[l + dl], right[r + dr]);
        *entry = terms[1..].iter().map(term).fold(term(&terms[0]), A::plus);
    }
}

/// Rows from the left operand times columns from the right one.
struct MatrixProduct<'a> {
    rows: &'a [(usize, usize)],
    columns: &'a [(usize, usize)],
    terms: &'a [(usize, usize)],
    /// The right operand, copied so that the sums run in vector registers.
    panel: Vec<[f64; LANES]>,
    row: Vec<f64>,
}

impl MatrixProduct<'_> {
    fn append<A: Arithmetic>(&mut self, out: &mut Vec<f64>, left: &[f64], right: &[f64]) {
        let MatrixProduct { rows, columns, terms, panel, row } = self;
        panel.resize(columns.len().div_ceil(LANES) * terms.len(), [0.0; LANES]);
        for (strip, columns) in panel.chunks_exact_mut(terms.len()).zip(columns.chunks(LANES)) {
            for (lanes, term) in strip.iter_mut().zip(terms.iter()) {
                let right = &right[term.1..];
                lanes.iter_mut().zip(columns).for_each(|(lane, column)| *lane = right[column.1]);
            }
        }
        row.resize(terms.len(), 0.0);
        for &(first, _) in rows.iter() {
            row.iter_mut().zip(terms.iter()).for_each(|(entry, term)| *entry = left[first + term.0]);
            let end = out.len() + columns.len();
            for strip in panel.chunks_exact(terms.len()) {
                let mut sums = strip[0];
                sums.iter_mut().for_each(|sum| *sum = A::times(row[0], *sum));
                for (&factor, lanes) in row[1..].iter().zip(&strip[1..]) {
                    for lane in 0..LANES {
                        sums[lane] = A::plus(sums[lane], A::times(factor, lanes[lane]));
                    }
                }
                out.extend_from_slice(&sums);
            }
            out.truncate(end);
        }
    }
}
