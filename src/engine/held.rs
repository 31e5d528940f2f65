//! Tables that an engine holds at the tree's leaves, and counts over a declared set.

use super::{
    Engine,
    sweep::{Mode, Sweep},
};
use crate::weights::check_weights;
use crate::{
    Error, Result,
    compile::plan::{NONE, Port, PortEntry},
    kernel::range::{self, Scale, is_zero},
};

impl Engine {
    /// Starts the held tables and the constants' scales as the tree has them.
    pub(super) fn fill_held_tables(&self) {
        let (state, plan) = (self.state(Mode::Sum), self.plan());
        let folded = plan.constant_scales.iter().filter(|&&(message, _)| (message as usize) < plan.changing);
        folded.for_each(|&(message, scale)| state.scales[message as usize].set(scale));
        plan.sets.iter().for_each(|port| state.hold(port, false, |_| 1.0));
        plan.adjustable.iter().zip(&plan.options.adjustable).for_each(|(port, &v)| self.restore(port, v));
    }

    /// Enters a table of counts over a declared set as evidence, replacing any such table.
    ///
    /// Posteriors become the mixture of those given each configuration of the set (and the findings),
    /// weighted by its count. The table is in the set's order, last variable fastest. A count on a
    /// configuration that the findings make impossible gives [`Error::ImpossibleEvidence`] when read.
    pub fn set_counts(&mut self, set: usize, counts: &[f64]) -> Result<()> {
        Error::check_index("set", set, self.plan().options.sets.len())?;
        let port = &self.plan().sets[set];
        if counts.len() != port.given.len as usize {
            return Err(Error::InvalidArgument(
                "a table of counts needs one count per configuration of its set",
            ));
        }
        check_weights(counts, "counts must be finite and not negative")?;
        if counts.iter().all(|&count| is_zero(count)) || !counts.iter().sum::<f64>().is_finite() {
            return Err(Error::InvalidArgument("a table of counts needs a positive, finite total"));
        }
        self.release_counts();
        let state = self.state(Mode::Sum);
        state.given[port.given.range()].iter().zip(counts).for_each(|(kept, count)| kept.set(count.abs()));
        state.header.counted.set(set as u32);
        state.header.answered.set(0);
        state.spoil(port.message ^ 1);
        Ok(())
    }

    /// Removes the table of counts, if there is one.
    pub fn retract_counts(&mut self) {
        self.release_counts();
    }

    fn release_counts(&self) {
        if let Some(port) = self.plan().sets.get(self.header().counted.replace(NONE) as usize) {
            self.state(Mode::Sum).hold(port, false, |_| 1.0);
        }
    }
}

impl Sweep<'_> {
    /// Rewrites a held table from stored entries, and spoils what is made from it.
    pub(super) fn hold(&self, port: &Port, informative: bool, value: impl Fn(&PortEntry) -> f64) {
        let table = self.table(port.message);
        for entry in &self.plan.port_entries[port.entries.range()] {
            table[entry.outgoing as usize].set(value(entry));
        }
        self.announce(port, informative, range::settle(table, 0));
    }

    /// Takes in a held table that has been rewritten and settled.
    pub(super) fn announce(&self, port: &Port, informative: bool, scale: Scale) {
        self.scales[port.message as usize].set(scale);
        self.inform_leaf(port.message, informative);
        self.spoil(port.message);
        self.valid[port.message as usize].set(1);
        self.header.answered.set(0);
    }

    /// Keeps the counted set's table at the counts over P(set, findings), which is the message to it.
    pub(super) fn weigh_counts(&self) {
        let port = &self.plan.sets[self.header.counted.get() as usize];
        let (incoming, answered) = (port.message ^ 1, self.header.answered.get());
        if self.valid[incoming as usize].get() != 0 {
            return;
        }
        self.ensure(incoming);
        let (counts, joint) = (&self.given[port.given.range()], self.table(incoming));
        let pair =
            |entry: &PortEntry| (counts[entry.given as usize].get(), joint[entry.incoming as usize].get());
        let pairs = self.plan.port_entries[port.entries.range()].iter().map(pair);
        let met = pairs.clone().filter(|&(count, joint)| !is_zero(count) && !is_zero(joint));
        let possible = met.clone().count() == counts.iter().filter(|count| !is_zero(count.get())).count();
        let ratio = |(count, joint): (f64, f64)| {
            let ((count, above), (joint, below)) = (range::split(count), range::split(joint));
            (count / joint, above - below)
        };
        let largest = met.map(|pair| ratio(pair).1).max().unwrap_or(0);
        self.hold(port, true, |entry| match pair(entry) {
            (count, _) if !possible || is_zero(count) => 0.0,
            pair => range::stored(ratio(pair).0, ratio(pair).1 - largest),
        });
        let scale = &self.scales[port.message as usize];
        scale.set(scale.get() + Scale::new(largest - self.scale(incoming).exponent(), 0));
        self.header.answered.set(answered);
    }

    /// The log-likelihood of the counted cases, each with the findings.
    pub(super) fn log_likelihood_of_counts(&self) -> f64 {
        let port = &self.plan.sets[self.header.counted.get() as usize];
        let (joint, exponent) = (self.table(port.message ^ 1), self.scale(port.message ^ 1).exponent());
        let term = |entry: &PortEntry| match self.given[(port.given.start + entry.given) as usize].get() {
            count if is_zero(count) => 0.0,
            count => count * range::ln(joint[entry.incoming as usize].get(), exponent),
        };
        self.plan.port_entries[port.entries.range()].iter().map(term).sum()
    }
}
