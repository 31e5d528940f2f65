//! Whole assignments: the most probable explanation, and samples from the posterior.
//!
//! Both collect towards one edge and then walk back out, settling at each step the variables that it summed out.

use std::cell::Cell;

use rand_xoshiro::{
    SplitMix64,
    rand_core::{RngCore, SeedableRng},
};
use smallvec::SmallVec;

use super::{
    Engine,
    joint::Variables,
    marginals::possible,
    sweep::{Mode, Sweep},
};
use crate::{
    Error, Result,
    compile::plan::{NO_SLOT, NONE, Variable, input_sides},
    kernel::{
        nest::{Axes, Axis, MAX_AXES, advance},
        range,
        wide::Product,
    },
};

/// Samples are drawn this many at a time, so that laying out a step's loops is shared among them.
const SAMPLES_AT_ONCE: usize = 64;

/// How to settle the variables of a step.
#[derive(Clone, Copy)]
enum Choice {
    Best,
    /// The seed, and the number of the first sample.
    Random(u64, u64),
}

impl Choice {
    /// Each sample and step has its own random number, so a longer run starts with the samples of a shorter one.
    #[inline]
    fn make(
        self,
        product: &Product<2>,
        axes: &[Axis<2>],
        at: [usize; 2],
        sample: usize,
        message: u32,
    ) -> usize {
        let Choice::Random(seed, first) = self else { return product.best(axes, at) };
        let mixed = |value: u64| SplitMix64::seed_from_u64(value).next_u64();
        let bits = mixed(mixed(mixed(seed) ^ (first + sample as u64)) ^ u64::from(message));
        product.draw(axes, at, (bits >> 11) as f64 * range::power_of_two(-53))
    }
}

impl Engine {
    /// Writes the most probable explanation, one state per variable, and returns its ln P(x, e).
    ///
    /// Subtract [`log_evidence`](Self::log_evidence) for its posterior probability.
    pub fn mpe(&mut self, states: &mut [u32]) -> Result<f64> {
        self.require_whole_tree()?;
        self.require_no_counts()?;
        let states = Error::check_buffer(states, self.plan().network.variable_count())?;
        let sweep = self.sweep(Mode::Max);
        let log = sweep
            .log_best(&self.plan().variables[self.plan().anchor()], |_| true)
            .ok_or(Error::ImpossibleEvidence)?;
        sweep.descend(Choice::Best, Cell::from_mut(states).as_slice_of_cells());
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
            sweep.descend(Choice::Random(seed, first), rows);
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
            sweep.descend(Choice::Random(seed, sample), &states[..plan.network.variable_count()]);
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
    pub(super) fn log_best(&self, of: &Variable, allowed: impl Fn(u32) -> bool) -> Option<f64> {
        let product = self.edge_product(of);
        let live =
            self.plan.live_states[of.live.range()].iter().enumerate().filter(|&(_, &state)| allowed(state));
        let entries = live
            .map(|(at, _)| product.reduce::<2>(self.reduce(), &[], [at; 2]))
            .filter(|&entry| entry != 0.0);
        // Plain entries outrank logarithms, which are negative.
        entries.max_by(f64::total_cmp).map(|best| range::ln(best, product.exponent()))
    }

    /// Fills rows of one state per variable. Every message towards the anchor must be valid.
    fn descend(&self, choice: Choice, rows: &[Cell<u32>]) {
        let (plan, width) = (self.plan, self.plan.network.variable_count());
        if rows.is_empty() {
            return;
        }
        // Until the end, the rows hold numbers among the live states.
        rows.iter().for_each(|state| state.set(0));
        let anchor = &plan.variables[plan.anchor()];
        let (product, axis) = (self.edge_product(anchor), [Axis { len: anchor.live.len, strides: [1; 2] }]);
        for (sample, row) in rows.chunks_exact(width).enumerate() {
            row[plan.anchor()].set(choice.make(&product, &axis, [0; 2], sample, anchor.message) as u32);
        }
        plan.descent.iter().for_each(|&message| self.settle_step(choice, message, rows));
        if plan.all_posteriors.is_none() {
            for (state, of) in rows.iter().zip(plan.variables[..width].iter().cycle()) {
                state.set(plan.live_states[(of.live.start + state.get()) as usize]);
            }
        }
    }

    fn settle_step(&self, choice: Choice, message: u32, rows: &[Cell<u32>]) {
        let step = self.plan.step(message);
        let [x_side, y_side] = input_sides(step.side);
        let (mut x, mut y) = (self.query_operand(step.inputs[0]), self.query_operand(step.inputs[1]));
        // A variable, the first state of its window, and its strides.
        let mut known = SmallVec::<[(u32, u32, [u32; 2]); MAX_AXES]>::new();
        let (mut open, mut axes) = (SmallVec::<[(u32, u32); MAX_AXES]>::new(), Axes::<2>::new());
        for of in self.plan.loops_of(step.node) {
            let [first, len] = self.window(of.variable);
            let strides = [self.stride(&mut x, x_side, of, first), self.stride(&mut y, y_side, of, first)];
            if of.slots[usize::from(step.side)] == NO_SLOT {
                open.push((of.variable, first));
                axes.push(Axis { len, strides });
            } else {
                known.push((of.variable, first, strides));
            }
        }
        let product = Product::new([(self.source(x.place), x.scale), (self.source(y.place), y.scale)]);
        for (sample, row) in rows.chunks_exact(self.plan.network.variable_count()).enumerate() {
            let turns = |variable: u32, first: u32| (row[variable as usize].get() - first) as usize;
            let at = known
                .iter()
                .fold([0; 2], |at, &(variable, first, strides)| advance(at, strides, turns(variable, first)));
            let mut index = choice.make(&product, &axes, at, sample, message) as u32;
            for (&(variable, first), axis) in open.iter().zip(&axes) {
                let (rest, own) =
                    if index < axis.len { (0, index) } else { (index / axis.len, index % axis.len) };
                row[variable as usize].set(first + own);
                index = rest;
            }
        }
    }
}
