//! Checking findings against each other: each one's posterior given the rest, and the conflict measure.

use std::{cell::Cell, sync::atomic::Ordering};

use super::{
    Engine, RECENT,
    findings::UNOBSERVED,
    marginals::possible,
    sweep::{Mode, Sweep},
};
use crate::{
    Error, Result,
    kernel::{
        posterior::normalise_stored,
        range::{self, is_zero},
    },
};

impl Engine {
    /// Writes a variable's posterior given every finding but its own.
    ///
    /// Reading this for all observed variables costs one propagation together. It answers even when the
    /// findings are impossible, provided that they are possible without this one.
    pub fn marginal_given_others(&mut self, variable: usize, out: &mut [f64]) -> Result<()> {
        self.require_no_counts()?;
        let of = if self.variable(variable)?.observable {
            self.variable(variable)
        } else {
            self.readable(variable)
        }?;
        let out = Error::check_buffer(out, of.states as usize)?;
        let sweep = self.sweep(if self.plan().relevance.is_empty() { Mode::Sum } else { Mode::SumAllStates });
        sweep.ensure(of.message ^ 1);
        let scratch = &sweep.arena[self.plan().scratch.range()][..of.live.len as usize];
        scratch
            .iter()
            .zip(sweep.table(of.message ^ 1))
            .for_each(|(entry, incoming)| entry.set(incoming.get()));
        possible(normalise_stored(scratch, 0).0)?;
        self.write_states(of, scratch, out);
        Ok(())
    }

    /// The conflict measure ln(∏ P(eᵢ) / P(e)). Above zero, the findings fit each other worse than chance.
    ///
    /// The first call also works out the priors, which costs one more propagation.
    pub fn conflict(&mut self) -> Result<f64> {
        self.require_no_counts()?;
        let (total, exponent) = self.evidence()?;
        if self.header().priors_known.get() == 0 && !self.plan().priors_known.load(Ordering::Acquire) {
            self.learn_priors();
        }
        let (plan, own) = (self.plan(), self.block.get(self.plan().regions.log_priors));
        let shared = |at: usize| f64::from_bits(plan.log_priors[at].load(Ordering::Relaxed));
        let prior = |at: usize| own.get(at).map_or_else(|| shared(at), Cell::get);
        let mut conflict = prior(plan.state_count) - range::ln(total, exponent);
        for (variable, of) in
            plan.variables.iter().enumerate().filter(|&(v, _)| self.findings()[v].get() != UNOBSERVED)
        {
            let weights = (0..of.states as usize).map(|state| (state, self.weight(variable, state)));
            let logs = weights.filter(|&(_, weight)| !is_zero(weight));
            conflict += ln_sum(
                logs.map(|(state, weight)| range::ln(weight, 0) + prior(of.first_state as usize + state)),
            );
        }
        Ok(conflict)
    }

    /// Sets the findings aside to note ln P(state) of every observable variable, and then ln Z.
    fn learn_priors(&self) {
        let (plan, header) = (self.plan(), self.header());
        let (priors, aside) = (self.block.get(plan.regions.log_priors), self.block.get(plan.regions.spare));
        let swap_findings = || {
            self.findings().iter().zip(aside).for_each(|(finding, aside)| finding.swap(aside));
            header.changes.set(RECENT as u64);
        };
        aside.iter().for_each(|finding| finding.set(UNOBSERVED));
        swap_findings();
        let sweep: Sweep = self.sweep(Mode::Sum);
        let (total, exponent) = sweep.posterior(&plan.variables[plan.anchor()]);
        let log_total = range::ln(total, exponent);
        priors.iter().for_each(|prior| prior.set(f64::NEG_INFINITY));
        let note = |at: usize, log: f64| match priors.get(at) {
            Some(own) => own.set(log),
            None => plan.log_priors[at].store(log.to_bits(), Ordering::Relaxed),
        };
        note(plan.state_count, log_total);
        for of in plan.variables.iter().filter(|of| of.observable) {
            sweep.ensure(of.message ^ 1);
            let entries = plan.live_states[of.live.range()].iter().zip(sweep.table(of.message ^ 1));
            for (&state, entry) in entries.filter(|(_, entry)| !is_zero(entry.get())) {
                let log = range::ln(entry.get(), sweep.scale(of.message ^ 1).exponent());
                note((of.first_state + state) as usize, log - log_total);
            }
        }
        swap_findings();
        header.priors_known.set(1);
        plan.priors_known.store(priors.is_empty(), Ordering::Release);
    }
}

/// The logarithm of a sum, from those of its terms.
fn ln_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    largest + libm::log(logs.map(|log| libm::exp((log - largest).max(-700.0))).sum())
}
