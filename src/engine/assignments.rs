//! Whole assignments: the most probable explanation, and samples from the posterior.

use std::cell::Cell;

use super::{
    Engine,
    descent::{Best, Random},
    joint::Variables,
    marginals::possible,
    sweep::{Mode, Sweep},
};
use crate::{
    Error, Result,
    compile::plan::{NONE, Variable},
    kernel::{
        range::{self, Scale},
        wide::Product,
    },
};

/// Samples are drawn this many at a time, so that laying out a step's loops is shared among them.
const SAMPLES_AT_ONCE: usize = 64;

impl Engine {
    /// Writes the most probable explanation, one state per variable, and returns its ln P(x, e).
    ///
    /// Subtract [`log_evidence`](Self::log_evidence) for its posterior probability.
    pub fn mpe(&mut self, states: &mut [u32]) -> Result<f64> {
        self.require_whole_tree()?;
        self.require_no_counts()?;
        let states = Error::check_buffer(states, self.plan().network.variable_count())?;
        let anchor = &self.plan().variables[self.plan().anchor()];
        let (sweep, scale) =
            match self.plan().straight.as_ref().and_then(|straight| self.maximise_straight(straight)) {
                Some(scale) => (self.state(Mode::Max), Some(scale)),
                None => (self.sweep(Mode::Max), None),
            };
        let edge = match scale {
            Some(scale) => Product::new([
                (sweep.table(anchor.message).into(), scale),
                (sweep.table(anchor.message ^ 1).into(), Scale::default()),
            ]),
            None => sweep.edge_product(anchor),
        };
        let log = sweep.log_best(anchor, &edge, |_| true).ok_or(Error::ImpossibleEvidence)?;
        sweep.descend(Best, &edge, scale.is_some(), Cell::from_mut(states).as_slice_of_cells());
        Ok(log)
    }

    /// Writes `count` samples from the posterior, each a row of one state per variable.
    ///
    /// The same tree, findings and seed give the same samples.
    pub fn sample(&mut self, count: usize, seed: u64, out: &mut [u32]) -> Result<()> {
        self.require_whole_tree()?;
        let width = self.plan().network.variable_count();
        let out = Cell::from_mut(Error::check_buffer(out, count.saturating_mul(width))?).as_slice_of_cells();
        let sweep = self.sweep_for_sampling()?;
        for (rows, first) in out.chunks(SAMPLES_AT_ONCE * width.max(1)).zip((0..).step_by(SAMPLES_AT_ONCE)) {
            sweep.draw(seed, first, rows);
        }
        Ok(())
    }

    /// Draws `count` samples from the posterior, and writes how many fall in each configuration of
    /// `variables`, the last fastest. They are the samples that [`sample`](Self::sample) draws.
    pub fn sample_counts(
        &mut self,
        variables: &[usize],
        count: usize,
        seed: u64,
        out: &mut [f64],
    ) -> Result<()> {
        self.sample_counts_of(variables.iter().copied(), count, seed, out)
    }

    pub(crate) fn sample_counts_of(
        &mut self,
        variables: impl Variables,
        count: usize,
        seed: u64,
        out: &mut [f64],
    ) -> Result<()> {
        self.require_whole_tree()?;
        let (plan, out) = (self.plan(), Error::check_buffer(out, self.table_len(variables.clone())?)?);
        let (sweep, states) = (self.sweep_for_sampling()?, self.block.get(plan.regions.spare));
        out.fill(0.0);
        for sample in 0..count as u64 {
            sweep.draw(seed, sample, &states[..plan.network.variable_count()]);
            out[variables
                .clone()
                .fold(0, |cell, v| cell * plan.variables[v].states as usize + states[v].get() as usize)] +=
                1.0;
        }
        Ok(())
    }

    fn sweep_for_sampling(&self) -> Result<Sweep<'_>> {
        let sweep = self.sweep(Mode::Sum);
        possible(sweep.posterior(&self.plan().variables[self.plan().anchor()]).0).map(|()| sweep)
    }

    pub(super) fn require_no_counts(&self) -> Result<()> {
        if self.header().counted.get() != NONE {
            return Err(Error::InvalidArgument(
                "this question has no meaning under a table of counts; retract it first",
            ));
        }
        Ok(())
    }
}

impl Sweep<'_> {
    /// The two messages on a variable's edge, brought up to date.
    pub(super) fn edge_product(&self, of: &Variable) -> Product<'_, 2> {
        let messages = [of.message, of.message ^ 1];
        messages.into_iter().for_each(|message| self.ensure(message));
        Product::new(messages.map(|message| (self.table(message).into(), self.scale(message))))
    }

    /// In [`Mode::Max`]: ln max P(x, e) over assignments that give a variable an allowed state, if any is possible.
    pub(super) fn log_best(
        &self,
        of: &Variable,
        product: &Product<2>,
        allowed: impl Fn(u32) -> bool,
    ) -> Option<f64> {
        let live =
            self.plan.live_states[of.live.range()].iter().enumerate().filter(|&(_, &state)| allowed(state));
        let entries = live
            .map(|(at, _)| product.reduce::<2>(self.reduce(), &[], [at; 2]))
            .filter(|&entry| entry != 0.0);
        // Plain entries outrank logarithms, which are negative.
        entries.max_by(f64::total_cmp).map(|best| range::ln(best, product.exponent()))
    }

    fn draw(&self, seed: u64, first: u64, rows: &[Cell<u32>]) {
        self.descend(
            Random::new(seed, first),
            &self.edge_product(&self.plan.variables[self.plan.anchor()]),
            false,
            rows,
        );
    }
}
