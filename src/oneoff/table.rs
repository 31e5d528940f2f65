//! The tables of a variable elimination, and the steps between them.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::plan::Step;
use crate::{
    Result,
    factor::zeros,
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
pub(super) type Layout = SmallVec<[(usize, u32); 6]>;

pub(super) struct Table<'a> {
    pub layout: Layout,
    values: Cow<'a, [f64]>,
    scale: Scale,
}

impl Default for Table<'_> {
    fn default() -> Self {
        Table { layout: Layout::new(), values: Cow::Borrowed(&[1.0]), scale: Scale::default() }
    }
}

impl<'a> Table<'a> {
    /// The values are copied only if they have to be rescaled.
    pub fn new(processor: Processor, layout: Layout, mut values: Cow<'a, [f64]>) -> Self {
        let scale =
            range::measure(processor, &values).unwrap_or_else(|| range::settle(cells(values.to_mut()), 0));
        Table { layout, values, scale }
    }

    fn stride(&self, variable: usize) -> u32 {
        self.layout.iter().find(|axis| axis.0 == variable).map_or(0, |axis| axis.1)
    }

    fn operand(&self) -> (Source<'_>, Scale) {
        ((*self.values).into(), self.scale)
    }

    /// The natural logarithm of a table without variables, unless that is zero.
    pub fn logarithm(&self) -> Option<f64> {
        (!range::is_zero(self.values[0])).then(|| range::ln(self.values[0], self.scale.exponent()))
    }

    /// The shares of the whole over the first variables, the last fastest; zeros if the whole is zero.
    pub fn shares(&self, state_counts: &[usize]) -> Result<Vec<f64>> {
        let (mut axes, mut len) = (SmallVec::<[Axis<2>; 8]>::new(), 1);
        for (variable, &states) in state_counts.iter().enumerate().rev() {
            axes.push(Axis { len: states as u32, strides: [self.stride(variable), len as u32] });
            len *= states;
        }
        let mut shares = zeros(len)?;
        axes.retain(|axis| axis.len > 1);
        nest::copy(&mut axes, self.operand().0, cells(&mut shares));
        normalise_stored(cells(&mut shares), 0);
        Ok(shares)
    }
}

impl Step {
    pub fn run(
        &self,
        processor: Processor,
        state_counts: &[usize],
        [x, y]: &[Table; 2],
    ) -> Result<Table<'static>> {
        let loops = || self.kept.iter().chain(&self.summed).enumerate().filter(|at| state_counts[*at.1] > 1);
        let axis = |(at, &v): (usize, &usize)| Axis {
            len: state_counts[v] as u32,
            strides: [x.stride(v), y.stride(v), u32::from(at < self.kept.len())],
        };
        let mut axes: SmallVec<[Axis<3>; 16]> = loops().map(axis).collect();
        let mut values = zeros(self.kept.iter().map(|&v| state_counts[v]).product())?;
        let scale =
            contract(processor, self.reduce, [x.operand(), y.operand()], &mut axes, cells(&mut values), None);
        let layout = loops().zip(&axes).map(|((_, &v), axis)| (v, axis.strides[2]));
        Ok(Table { layout: layout.filter(|axis| axis.1 != 0).collect(), values: values.into(), scale })
    }

    /// Sets the variables that the step maximised over to their best states, given those that it kept.
    pub fn trace_back(&self, state_counts: &[usize], [x, y]: &[Table; 2], states: &mut [usize]) {
        let strides = |v: usize| [x.stride(v), y.stride(v)];
        let at = self.kept.iter().fold([0; 2], |at, &v| advance(at, strides(v), states[v]));
        let axis = |&v: &usize| Axis { len: state_counts[v] as u32, strides: strides(v) };
        let axes: SmallVec<[Axis<2>; 8]> = self.summed.iter().map(axis).collect();
        let mut index = Product::new([x.operand(), y.operand()]).best(&axes, at);
        for &variable in &self.summed {
            (states[variable], index) = (index % state_counts[variable], index / state_counts[variable]);
        }
    }
}
