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
    compile::plan::{Descent, NO_SLOT, NONE, Turn, Variable, input_sides},
    kernel::{
        nest::{Axes, Axis, MAX_AXES, advance},
        range::{self, Scale},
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
    #[inline(always)]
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
        sweep.descend(Choice::Best, &edge, scale.is_some(), Cell::from_mut(states).as_slice_of_cells());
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
            Choice::Random(seed, first),
            &self.edge_product(&self.plan.variables[self.plan.anchor()]),
            false,
            rows,
        );
    }

    /// Fills rows of one state per variable, from the product on the anchor's edge and the messages towards it.
    ///
    /// Where those are all `narrow`, their scales need not be known.
    #[inline(always)]
    fn descend(&self, choice: Choice, edge: &Product<2>, narrow: bool, rows: &[Cell<u32>]) {
        let (plan, width) = (self.plan, self.plan.network.variable_count());
        if rows.is_empty() {
            return;
        }
        // Until the end, the rows hold numbers among the live states.
        rows.iter().for_each(|state| state.set(0));
        let (anchor, rows_of) = (&plan.variables[plan.anchor()], Rows { cells: rows, width, choice });
        let turn = Turn {
            variable: plan.anchor() as u32,
            first: 0,
            axis: Axis { len: anchor.live.len, strides: [1; 2] },
        };
        rows_of.settle(edge, anchor.message, &[], &[turn]);
        for &Descent { message, known, open } in &plan.descent {
            if !plan.relevance.is_empty() {
                self.settle_in_windows(rows_of, message);
                continue;
            }
            let ([x, y], known, open) =
                (plan.step(message).inputs, &plan.turns[known.range()], &plan.turns[open.range()]);
            let scale = |input: u32| if narrow { Scale::default() } else { self.scale(input) };
            rows_of.settle(
                &Product::new([(self.fixed(x), scale(x)), (self.fixed(y), scale(y))]),
                message,
                known,
                open,
            );
        }
        if plan.all_posteriors.is_none() {
            for (state, of) in rows.iter().zip(plan.variables[..width].iter().cycle()) {
                state.set(plan.live_states[(of.live.start + state.get()) as usize]);
            }
        }
    }

    fn settle_in_windows(&self, rows: Rows, message: u32) {
        let step = self.plan.step(message);
        let [x_side, y_side] = input_sides(step.side);
        let (mut x, mut y) = (self.query_operand(step.inputs[0]), self.query_operand(step.inputs[1]));
        let (mut known, mut open) =
            (SmallVec::<[Turn; MAX_AXES]>::new(), SmallVec::<[Turn; MAX_AXES]>::new());
        for of in self.plan.loops_of(step.node) {
            let [first, len] = self.window(of.variable);
            let strides = [self.stride(&mut x, x_side, of, first), self.stride(&mut y, y_side, of, first)];
            let turns = if of.slots[usize::from(step.side)] == NO_SLOT { &mut open } else { &mut known };
            turns.push(Turn { variable: of.variable, first, axis: Axis { len, strides } });
        }
        let product = Product::new([(self.source(x.place), x.scale), (self.source(y.place), y.scale)]);
        rows.settle(&product, message, &known, &open);
    }
}

/// Assignments under way, a row of `width` cells each.
#[derive(Clone, Copy)]
struct Rows<'a> {
    cells: &'a [Cell<u32>],
    width: usize,
    choice: Choice,
}

impl Rows<'_> {
    /// Chooses the `open` variables' states from a step's product, at those of the `known` ones.
    #[inline(always)]
    fn settle(self, product: &Product<2>, message: u32, known: &[Turn], open: &[Turn]) {
        let (mut rest, mut sample) = (self.cells, 0);
        while let Some(row) = rest.split_off(..self.width) {
            let turns = |turn: &Turn| (row[turn.variable as usize].get() - turn.first) as usize;
            let at = known.iter().fold([0; 2], |at, turn| advance(at, turn.axis.strides, turns(turn)));
            if let [only] = open {
                let index = self.choice.make(product, &[only.axis], at, sample, message);
                row[only.variable as usize].set(only.first + index as u32);
            } else {
                let axes: Axes<2> = open.iter().map(|turn| turn.axis).collect();
                let mut index = self.choice.make(product, &axes, at, sample, message) as u32;
                for turn in open {
                    row[turn.variable as usize].set(turn.first + index % turn.axis.len);
                    index /= turn.axis.len;
                }
            }
            sample += 1;
        }
    }
}
