//! Propagation, marginals and the probability of the findings.

use fearless_simd::Simd;

use super::{
    Engine,
    findings::{UNOBSERVED, hard_state},
    sweep::{Mode, Sweep},
};
use crate::{
    Error, Result,
    compile::plan::{NONE, Variable},
    kernel::{
        Reduce, Source, Table,
        nest::Axis,
        posterior::{normalise, normalise_stored},
        range, vectorised,
        wide::Product,
    },
};

impl Engine {
    /// Computes every marginal and ln P(e) now, so that reading them is only a copy.
    #[inline]
    pub fn propagate(&mut self) -> Result<()> {
        let header = self.header();
        if header.answered.get() == 0 {
            if !self.plan().straight.as_ref().is_some_and(|straight| self.propagate_straight(straight)) {
                self.propagate_by_steps();
            }
            header.answered.set(1);
        }
        possible(header.total.get())
    }

    /// Writes a variable's posterior, one probability per state.
    pub fn marginal(&mut self, variable: usize, out: &mut [f64]) -> Result<()> {
        let out = Error::check_buffer(out, self.readable(variable)?.states as usize)?;
        if self
            .plan()
            .straight
            .as_ref()
            .is_some_and(|straight| self.header().changes.get() >= straight.eager_from)
        {
            self.propagate()?;
        }
        let of = &self.plan().variables[variable];
        let arena = self.block.get(self.plan().regions.arena);
        let (total, at) = if self.header().answered.get() != 0 {
            (self.header().total.get(), of.posterior)
        } else {
            (self.sweep(Mode::Sum).posterior(of).0, self.plan().scratch.start)
        };
        possible(total)?;
        self.write_states(of, &arena[at as usize..], out);
        Ok(())
    }

    /// Writes every variable's posterior, one after the other: [`Tree::marginals_len`](crate::Tree::marginals_len) numbers.
    #[inline]
    pub fn marginals(&mut self, out: &mut [f64]) -> Result<()> {
        let mut out = Error::check_buffer(out, self.plan().state_count)?;
        let variables = self.plan().variables.len() - 1;
        if self.plan().all_posteriors.is_none() {
            (0..variables).try_for_each(|variable| self.readable(variable).map(drop))?;
        }
        self.propagate()?;
        let arena = self.block.get(self.plan().regions.arena);
        if let Some(posteriors) = self.plan().all_posteriors {
            Source::from(&arena[posteriors.range()]).copy_to(out);
            return Ok(());
        }
        for of in &self.plan().variables[..variables] {
            let own;
            (own, out) = out.split_at_mut(of.states as usize);
            self.write_states(of, &arena[of.posterior as usize..], own);
        }
        Ok(())
    }

    /// The natural logarithm of the probability of the findings.
    ///
    /// For a Markov network it is ln Z(e). Under a table of counts it is the log-likelihood of those cases.
    pub fn log_evidence(&mut self) -> Result<f64> {
        let (header, plan) = (self.header(), self.plan());
        let (total, exponent) = self.evidence()?;
        if header.counted.get() != NONE {
            return Ok(self.sweep(Mode::Sum).log_likelihood_of_counts());
        }
        // Without findings the sum is 1 but for rounding.
        let log = range::ln(total, exponent);
        let certain = log.abs() < 1e-9
            && !plan.network.is_markov()
            && self.findings().iter().all(|f| f.get() == UNOBSERVED);
        Ok(if certain { 0.0 } else { log })
    }

    #[inline(always)]
    pub(super) fn readable(&self, variable: usize) -> Result<&Variable> {
        match self.variable(variable)? {
            of if of.readable => Ok(of),
            _ => Err(Error::NotCompiled("the tree was compiled without reads of this variable")),
        }
    }

    /// Writes numbers over a variable's live states as numbers over all of its states.
    #[inline(always)]
    pub(super) fn write_states(&self, of: &Variable, live: &Table, out: &mut [f64]) {
        let numbers = &self.plan().live_numbers[of.first_state as usize..];
        for (out, &number) in out.iter_mut().zip(numbers) {
            *out = live.get(number as usize).map_or(0.0, |entry| entry.get());
        }
    }

    fn propagate_by_steps(&self) {
        let sweep = self.sweep(Mode::Sum);
        #[cfg(feature = "threads")]
        if let Some(crew) = self.pool.crew().filter(|_| self.plan().worth_sharing) {
            sweep.ensure_all_on(crew);
        }
        sweep.propagate();
    }
}

#[inline(always)]
pub(super) fn possible(total: f64) -> Result<()> {
    if total > 0.0 { Ok(()) } else { Err(Error::ImpossibleEvidence) }
}

impl Sweep<'_> {
    pub fn propagate(&self) {
        let (total, exponent) = self.posterior(&self.plan.variables[self.plan.anchor()]);
        self.header.total.set(total);
        self.header.exponent.set(exponent);
        if total == 0.0 {
            return;
        }
        for &variable in &self.plan.tour {
            let of = &self.plan.variables[variable as usize];
            let out = &self.arena[of.posterior as usize..][..of.live.len as usize];
            if let Some(state) = hard_state(self.findings[variable as usize].get()) {
                let live = &self.plan.live_states[of.live.range()];
                out.iter().zip(live).for_each(|(entry, &own)| entry.set(f64::from(own as usize == state)));
            } else {
                self.posterior(of);
                out.iter()
                    .zip(&self.arena[self.plan.scratch.range()])
                    .for_each(|(entry, value)| entry.set(value.get()));
            }
        }
    }

    /// Leaves a variable's posterior in the scratch, and returns P(e) as a number and a power of two.
    pub fn posterior(&self, of: &Variable) -> (f64, i64) {
        self.ensure(of.message ^ 1);
        self.ensure(of.message);
        vectorised!(self.processor, simd => self.normalise_edge(simd, of))
    }

    #[inline(always)]
    fn normalise_edge<S: Simd>(&self, simd: S, of: &Variable) -> (f64, i64) {
        let (own, incoming) = (self.table(of.message), self.table(of.message ^ 1));
        let scales = [self.scale(of.message), self.scale(of.message ^ 1)];
        let out = &self.arena[self.plan.scratch.range()][..own.len()];
        if (scales[0] + scales[1]).is_narrow() {
            return (normalise(simd, own, incoming, out), (scales[0] + scales[1]).exponent());
        }
        let product = Product::new([(own.into(), scales[0]), (incoming.into(), scales[1])]);
        product.contract(Reduce::Sum, &[Axis { len: own.len() as u32, strides: [1; 3] }], &[], out);
        normalise_stored(out, product.exponent())
    }
}
