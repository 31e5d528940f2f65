//! How a handle keeps a belief: one table per group of pairs, with the axes in the order that suits its tapes.

use super::model::{Groups, Process};
use crate::{
    error::{Error, Result},
    kernel::{
        Table,
        nest::{Axes, Axis, visit},
        strips::{Carried, Extended},
    },
    weights::check_weights,
};

/// The numbers of a record that follow its belief.
pub(super) const TRAILER: usize = 3;

/// All that an agent is: its belief, the probability of its findings so far, and its number of steps.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub belief: Carried<'a>,
    trailer: &'a [std::cell::Cell<f64>; TRAILER],
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn new(numbers: &'a Table, entries: usize) -> Self {
        let (row, trailer) = numbers.split_last_chunk().expect("a record has a trailer");
        Record { belief: Carried::new(row, entries), trailer }
    }

    /// No agent is here.
    #[inline(always)]
    pub fn is_vacant(self) -> bool {
        self.trailer[0].get() == 0.0
    }

    #[inline(always)]
    pub fn likelihood(self) -> Extended {
        Extended { mantissa: self.trailer[0].get(), exponent: self.trailer[1].get().to_bits() as i64 }
    }

    #[inline(always)]
    pub fn step(self) -> u64 {
        self.trailer[2].get().to_bits()
    }

    /// The other must have at least as many remainders.
    pub fn copy_from(self, other: Record) {
        self.belief.copy_from(other.belief);
        self.set(other.likelihood(), other.step());
    }

    /// A likelihood of zero vacates it.
    #[inline(always)]
    pub fn set(self, likelihood: Extended, step: u64) {
        self.trailer[0].set(likelihood.mantissa);
        self.trailer[1].set(f64::from_bits(likelihood.exponent as u64));
        self.trailer[2].set(f64::from_bits(step));
    }
}

#[derive(Clone)]
pub(super) struct Arrangement {
    pub groups: Groups,
    /// Where each group's table starts, and then their entries together.
    pub starts: Vec<usize>,
    /// Per pair: its group, and its stride there.
    pub places: Vec<(usize, usize)>,
}

impl Arrangement {
    pub fn new(process: &Process, groups: Groups) -> Self {
        let (mut starts, mut places) = (vec![0], vec![(0, 0); process.pairs.len()]);
        for (number, group) in groups.iter().enumerate() {
            let mut stride = 1;
            for &pair in group.iter().rev() {
                (places[pair], stride) = ((number, stride), stride * process.card_of(pair));
            }
            starts.push(starts[number] + stride);
        }
        Arrangement { groups, starts, places }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.starts[self.groups.len()]
    }

    /// Visits the entries of a group's table with its pairs in another order, each with its number there and here.
    pub fn visit(
        &self,
        process: &Process,
        pairs: impl Iterator<Item = usize>,
        mut body: impl FnMut(usize, usize),
    ) {
        let (mut axes, mut start, mut entry) = (Axes::<1>::new(), 0, 0);
        for pair in pairs {
            let (group, stride) = self.places[pair];
            start = self.starts[group];
            axes.extend(
                (process.card_of(pair) > 1)
                    .then_some(Axis { len: process.card_of(pair) as u32, strides: [stride as u32] }),
            );
        }
        axes.reverse();
        visit(&axes, [start], &mut |[own]| {
            body(entry, own);
            entry += 1;
        });
    }

    /// Writes a belief as callers see it.
    pub fn read(&self, process: &Process, belief: Carried, out: &mut [f64]) -> Result<()> {
        let out = Error::check_buffer(out, self.len())?;
        for (group, &start) in process.groups.iter().zip(&self.starts) {
            self.visit(process, group.iter().copied(), |entry, own| {
                out[start + entry] = belief.get(own).plain()
            });
        }
        Ok(())
    }

    /// Takes a belief as callers see it. Each table is divided by its total, unless that is 1 but for rounding.
    pub fn write(&self, process: &Process, belief: Carried, weights: &[f64]) -> Result<()> {
        if weights.len() != self.len() {
            return Err(Error::InvalidArgument(
                "a belief needs one number for each configuration of each group",
            ));
        }
        check_weights(weights, "a belief's numbers must be finite and not negative")?;
        let tables = self.starts.windows(2).map(|ends| &weights[ends[0]..ends[1]]);
        let total = |table: &[f64]| {
            table.iter().fold(Extended::ZERO, |total, &weight| total + Extended::new(weight, 0))
        };
        if tables.clone().any(|table| total(table).is_zero()) {
            return Err(Error::InvalidArgument("a belief must leave each group some possible configuration"));
        }
        belief.set_narrow();
        for (group, table) in process.groups.iter().zip(tables) {
            let total = total(table);
            let rounded = (total.plain() - 1.0).abs() <= (table.len() + 2) as f64 * f64::EPSILON
                && table.iter().all(|&p| p <= 1.0);
            let total = if rounded { Extended::ONE } else { total };
            self.visit(process, group.iter().copied(), |entry, own| {
                belief.set(own, Extended::new(table[entry], 0) / total)
            });
        }
        Ok(())
    }

    /// Writes the distribution of one pair.
    pub fn marginal(&self, belief: Carried, pair: usize, out: &Table) {
        let (group, stride) = self.places[pair];
        out.iter().for_each(|out| out.set(0.0));
        for (entry, out) in
            (self.starts[group]..self.starts[group + 1]).step_by(stride).zip(out.iter().cycle())
        {
            out.set(out.get() + (entry..entry + stride).map(|entry| belief.get(entry).plain()).sum::<f64>());
        }
        if self.groups[group].len() > 1 {
            let total: f64 = out.iter().map(|out| out.get()).sum();
            out.iter().for_each(|out| out.set(out.get() / total));
        }
    }
}
