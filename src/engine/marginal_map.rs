//! The most probable states of chosen variables, with the others summed out.

use super::{
    Engine, Explanation,
    findings::{UNOBSERVED, hard_state},
};
use crate::{Finding, Result, factor::cell_count, kernel::range};

/// Up to this many configurations, the tree gives their whole table sooner than an elimination is planned.
const FEW_CONFIGURATIONS: f64 = 64.0;

impl Engine {
    /// The jointly most probable states of `variables`, in their order, and ln P(those states, e).
    ///
    /// It can need far more memory than the tree does, and is refused beyond the tree's memory limit.
    pub fn marginal_map(&mut self, variables: &[usize]) -> Result<Explanation> {
        self.require_no_counts()?;
        self.plan().network.check_variables(variables)?;
        let chosen = variables.iter().map(|&variable| &self.plan().variables[variable]);
        let few = cell_count(chosen.clone().map(|of| of.states as usize)) <= FEW_CONFIGURATIONS;
        if chosen.clone().all(|of| of.readable) && (few || variables.len() == 1) {
            self.best_of_joint(variables)
        } else {
            self.best_by_elimination(variables)
        }
    }

    pub(super) fn best_of_joint(&mut self, variables: &[usize]) -> Result<Explanation> {
        let (joint, (total, exponent)) = (self.joint_of_any(variables)?, self.evidence()?);
        let mut cell =
            (0..joint.len()).fold(0, |best, cell| if joint[cell] > joint[best] { cell } else { best });
        let log_probability = libm::log(joint[cell]) + range::ln(total, exponent);
        let mut states = vec![0; variables.len()];
        for (state, &variable) in states.iter_mut().zip(variables).rev() {
            let count = self.plan().variables[variable].states as usize;
            (*state, cell) = (cell % count, cell / count);
        }
        Ok(Explanation { states, log_probability })
    }

    /// The sums must come before the maxima, which the tree's own order does not allow for.
    pub(super) fn best_by_elimination(&self, variables: &[usize]) -> Result<Explanation> {
        let (plan, network) = (self.plan(), &self.plan().network);
        let finding = |variable: usize| match hard_state(self.findings()[variable].get()) {
            Some(state) => Finding::State(variable, state),
            None => Finding::Likelihood(variable, self.weights(variable)),
        };
        let findings: Vec<Finding> = (0..network.variable_count())
            .filter(|&v| self.findings()[v].get() != UNOBSERVED)
            .map(finding)
            .collect();
        let in_force = plan.adjustable.iter().map(|port| self.table_in_force(port).collect());
        let tables: Vec<_> = plan.options.adjustable.iter().copied().zip(in_force).collect();
        let (states, log_probability) =
            network.marginal_map(variables, &findings, &tables, plan.options.memory_limit)?;
        Ok(Explanation { states, log_probability })
    }
}
