//! Entering and retracting findings. These only take note; the next read does the work.

use std::cell::Cell;

use super::{Engine, RECENT};
use crate::{
    Error, Result,
    compile::plan::{NONE, Variable},
    kernel::{Table, range::is_zero},
    weights::check_weights,
};

/// A variable's finding is a number: this for none, one more than the state if it is observed, or [`LIKELIHOOD`].
pub(super) const UNOBSERVED: u32 = 0;
pub(super) const LIKELIHOOD: u32 = u32::MAX;
/// Marks an applied finding as unlike any current one.
const OUTDATED: u32 = u32::MAX - 1;

impl Engine {
    /// Finds a variable in a state, replacing any finding that it had.
    #[inline]
    pub fn observe(&mut self, variable: usize, state: usize) -> Result<()> {
        Error::check_index("state", state, self.observable(variable)?.states as usize)?;
        self.note(variable, state as u32 + 1);
        Ok(())
    }

    /// Rules out one state, on top of the variable's current finding.
    pub fn rule_out(&mut self, variable: usize, state: usize) -> Result<()> {
        Error::check_index("state", state, self.observable(variable)?.states as usize)?;
        self.bar(variable, state);
        Ok(())
    }

    pub(super) fn bar(&self, variable: usize, barred: usize) {
        let weights = self.likelihood(variable).iter().enumerate();
        weights.for_each(|(state, kept)| {
            kept.set(if state == barred { 0.0 } else { self.weight(variable, state) })
        });
        self.note_likelihood(variable);
    }

    /// Multiplies the distribution by one weight per state, replacing any finding that the variable had.
    ///
    /// The weights count as given in ln P(e): they are not rescaled.
    pub fn set_likelihood(&mut self, variable: usize, weights: &[f64]) -> Result<()> {
        if weights.len() != self.observable(variable)?.states as usize {
            return Err(Error::InvalidArgument("a likelihood needs one weight per state"));
        }
        check_weights(weights, "a likelihood's weights must be finite and not negative")?;
        self.likelihood(variable).iter().zip(weights).for_each(|(kept, weight)| kept.set(weight.abs()));
        self.note_likelihood(variable);
        Ok(())
    }

    /// Removes a variable's finding, if it has one.
    #[inline]
    pub fn retract(&mut self, variable: usize) -> Result<()> {
        self.variable(variable)?;
        self.note(variable, UNOBSERVED);
        Ok(())
    }

    /// Removes every finding, and any table of counts.
    #[inline]
    pub fn retract_all(&mut self) {
        let header = self.header();
        self.findings().iter().for_each(|finding| finding.set(UNOBSERVED));
        header.changes.set(RECENT as u64);
        header.answered.set(0);
        header.any_likelihood.set(0);
        if header.counted.get() != NONE {
            self.retract_counts();
        }
    }

    /// The state that a variable is observed in. `None` if it has no finding, or one that leaves several states.
    pub fn observed(&self, variable: usize) -> Result<Option<usize>> {
        self.variable(variable)?;
        Ok(hard_state(self.findings()[variable].get()))
    }

    /// Writes a variable's finding as one weight per state. Without one, they are all 1.
    pub fn finding(&self, variable: usize, out: &mut [f64]) -> Result<()> {
        let out = Error::check_buffer(out, self.variable(variable)?.states as usize)?;
        out.iter_mut().enumerate().for_each(|(state, weight)| *weight = self.weight(variable, state));
        Ok(())
    }

    pub(super) fn weights(&self, variable: usize) -> Vec<f64> {
        (0..self.plan().variables[variable].states as usize)
            .map(|state| self.weight(variable, state))
            .collect()
    }

    pub(super) fn weight(&self, variable: usize, state: usize) -> f64 {
        match self.findings()[variable].get() {
            LIKELIHOOD => self.likelihood(variable)[state].get(),
            finding => f64::from(finding == UNOBSERVED || finding as usize == state + 1),
        }
    }

    #[inline(always)]
    pub(super) fn findings(&self) -> &[Cell<u32>] {
        self.block.get(self.plan().regions.findings)
    }

    fn likelihood(&self, variable: usize) -> &Table {
        let of = &self.plan().variables[variable];
        &self.block.get(self.plan().regions.given)[of.first_state as usize..][..of.states as usize]
    }

    #[inline(always)]
    pub(super) fn variable(&self, variable: usize) -> Result<&Variable> {
        let variables = &self.plan().variables;
        Error::check_index("variable", variable, variables.len() - 1)?;
        Ok(&variables[variable])
    }

    #[inline(always)]
    fn observable(&self, variable: usize) -> Result<&Variable> {
        match self.variable(variable)? {
            of if of.observable => Ok(of),
            _ => Err(Error::NotCompiled("the tree was compiled without findings on this variable")),
        }
    }

    #[inline(always)]
    pub(super) fn note(&self, variable: usize, finding: u32) {
        let header = self.header();
        let same = self.findings()[variable].replace(finding) == finding;
        header.answered.set(header.answered.get() & u32::from(same));
        header.recent[header.changes.get() as usize % RECENT].set(variable as u32);
        header.changes.set(header.changes.get() + u64::from(!same || finding == LIKELIHOOD));
    }

    /// Weights that amount to a hard finding, or to none, become that: equal findings must give equal bits.
    fn note_likelihood(&self, variable: usize) {
        let weights = self.likelihood(variable);
        let ones = weights.iter().filter(|weight| weight.get() == 1.0).count();
        let zeros = weights.iter().filter(|weight| is_zero(weight.get())).count();
        let finding = match weights.iter().position(|weight| weight.get() == 1.0) {
            Some(state) if zeros + 1 == weights.len() => state as u32 + 1,
            _ if ones == weights.len() => UNOBSERVED,
            _ => LIKELIHOOD,
        };
        self.note_afresh(variable, finding);
    }

    /// [`note`](Self::note), for when a likelihood's weights may have changed too.
    pub(super) fn note_afresh(&self, variable: usize, finding: u32) {
        self.note(variable, finding);
        if finding == LIKELIHOOD {
            self.block.get(self.plan().regions.applied)[variable].set(OUTDATED);
            self.header().answered.set(0);
            self.header().any_likelihood.set(1);
        }
    }
}

#[inline(always)]
pub(super) fn hard_state(finding: u32) -> Option<usize> {
    (finding != UNOBSERVED && finding != LIKELIHOOD).then(|| finding as usize - 1)
}
