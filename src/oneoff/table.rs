//! The tables of a variable elimination, and the steps between them.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::{
    compile::search::buckets::Join,
    error::Result,
    factor::{reserve, zeros},
    kernel::{
        Processor, Source, cells,
        nest::{self, Axis, advance},
        posterior::normalise_stored,
        range::{self, Scale},
        step::contract,
        wide::Product,
    },
};

/// Variables, each with its stride.
pub(super) type Layout = SmallVec<[(u32, u32); 6]>;

pub(super) struct Table<'a> {
    pub layout: Layout,
    values: Cow<'a, [f64]>,
    /// Absent until values that are out of range have been rescaled.
    scale: Option<Scale>,
}

impl Default for Table<'_> {
    fn default() -> Self {
        Table { layout: Layout::new(), values: Cow::Borrowed(&[1.0]), scale: Some(Scale::default()) }
    }
}

impl<'a> Table<'a> {
    pub fn new(processor: Processor, layout: Layout, values: Cow<'a, [f64]>) -> Self {
        Table { layout, scale: range::measure(processor, &values), values }
    }

    /// The entries that this input holds, or will once it is rescaled, besides the network's.
    pub fn own_entries(&self) -> usize {
        if self.scale.is_none() || matches!(self.values, Cow::Owned(_)) { self.values.len() } else { 0 }
    }

    /// Makes the table fit to be an operand. The values are copied only if they have to be rescaled.
    pub fn settle(mut self) -> Result<Self> {
        if self.scale.is_none() {
            let mut copy = reserve(self.values.len())?;
            copy.extend_from_slice(&self.values);
            self.scale = Some(range::settle(cells(&mut copy), 0));
            self.values = copy.into();
        }
        Ok(self)
    }

    fn stride(&self, variable: u32) -> u32 {
        self.layout.iter().find(|axis| axis.0 == variable).map_or(0, |axis| axis.1)
    }

    fn operand(&self) -> (Source<'_>, Scale) {
        ((*self.values).into(), self.scale.expect("an operand is settled"))
    }

    /// The natural logarithm of a table without variables, unless that is zero.
    pub fn logarithm(&self) -> Option<f64> {
        (!range::is_zero(self.values[0])).then(|| range::ln(self.values[0], self.operand().1.exponent()))
    }

    /// The shares of the whole over the first variables, the last fastest; zeros if the whole is zero.
    pub fn shares(&self, state_counts: &[usize]) -> Result<Vec<f64>> {
        let (mut axes, mut len) = (SmallVec::<[Axis<2>; 8]>::new(), 1);
        for (variable, &states) in state_counts.iter().enumerate().rev() {
            axes.push(Axis { len: states as u32, strides: [self.stride(variable as u32), len as u32] });
            len *= states;
        }
        let mut shares = zeros(len)?;
        axes.retain(|axis| axis.len > 1);
        nest::copy(&mut axes, self.operand().0, cells(&mut shares));
        normalise_stored(cells(&mut shares), 0);
        Ok(shares)
    }
}

/// Runs a step on its operands.
pub(super) fn run(
    step: &Join,
    processor: Processor,
    state_counts: &[usize],
    [x, y]: &[Table; 2],
) -> Result<Table<'static>> {
    let count = |v: u32| state_counts[v as usize];
    let loops = || step.kept.iter().chain(&step.eliminated).enumerate().filter(|at| count(*at.1) > 1);
    let axis = |(at, &v): (usize, &u32)| Axis {
        len: count(v) as u32,
        strides: [x.stride(v), y.stride(v), u32::from(at < step.kept.len())],
    };
    let mut axes: SmallVec<[Axis<3>; 16]> = loops().map(axis).collect();
    let mut values = zeros(step.kept.iter().map(|&v| count(v)).product())?;
    let scale =
        contract(processor, step.reduce, [x.operand(), y.operand()], &mut axes, cells(&mut values), None);
    let layout = loops().zip(&axes).map(|((_, &v), axis)| (v, axis.strides[2]));
    Ok(Table {
        layout: layout.filter(|axis| axis.1 != 0).collect(),
        values: values.into(),
        scale: Some(scale),
    })
}

/// Sets the variables that a step maximised over to their best states, given those that it kept.
pub(super) fn trace_back(step: &Join, state_counts: &[usize], [x, y]: &[Table; 2], states: &mut [usize]) {
    let strides = |v: u32| [x.stride(v), y.stride(v)];
    let at = step.kept.iter().fold([0; 2], |at, &v| advance(at, strides(v), states[v as usize]));
    let axis = |&v: &u32| Axis { len: state_counts[v as usize] as u32, strides: strides(v) };
    let axes: SmallVec<[Axis<2>; 8]> = step.eliminated.iter().map(axis).collect();
    let mut index = Product::new([x.operand(), y.operand()]).best(&axes, at);
    for variable in step.eliminated.iter().map(|&v| v as usize) {
        (states[variable], index) = (index % state_counts[variable], index / state_counts[variable]);
    }
}
