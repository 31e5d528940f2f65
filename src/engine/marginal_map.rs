//! The most probable states of chosen variables, with the others summed out.
//!
//! The sums must come before the maxima. So each connected piece of the other variables is summed
//! into a table over the chosen ones that it touches, and those tables' best explanation is the answer.

use std::collections::BTreeMap;

use super::{Engine, Explanation, findings::UNOBSERVED, sweep::Mode};
use crate::{
    CompileOptions, Factor, Network, Result, Tree,
    kernel::range::{self, is_zero},
    network::separation::Pieces,
};

/// A factor's entries may lie this far apart, in nats, and still all be normal numbers.
const RANGE: f64 = 600.0;

impl Engine {
    /// The jointly most probable states of `variables`, in their order, and ln P(those states, e).
    ///
    /// It can need far more memory than the tree does, and is refused beyond the tree's memory limit.
    pub fn marginal_map(&mut self, variables: &[usize]) -> Result<Explanation> {
        self.require_no_counts()?;
        self.plan().network.check_variables(variables)?;
        crate::factor::check_distinct(variables)?;
        self.evidence()?;
        let network = &self.plan().network;
        let mut chosen = vec![false; network.variable_count()];
        variables.iter().for_each(|&variable| chosen[variable] = true);

        let factors = self.factors_for(variables)?;
        let mut pieces = Pieces::new(network.variable_count());
        factors
            .iter()
            .for_each(|factor| pieces.join(factor.variables().iter().copied().filter(|&v| !chosen[v])));
        let (mut by_piece, mut summed) = (BTreeMap::<usize, Vec<Factor>>::new(), Vec::new());
        for factor in factors {
            match factor.variables().iter().find(|&&v| !chosen[v]) {
                Some(&variable) => by_piece.entry(pieces.find(variable)).or_default().push(factor),
                None => summed.push(factor),
            }
        }
        let mut log_scale = 0.0;
        for piece in by_piece.values() {
            let touched: Vec<usize> =
                scope_of(piece).into_iter().filter(|&variable| chosen[variable]).collect();
            let logs = self.part(piece, Some(&touched))?.log_table_of_set();
            let finite = logs.iter().copied().filter(|log| log.is_finite());
            let (least, most) =
                finite.fold((f64::MAX, f64::MIN), |(least, most), log| (least.min(log), most.max(log)));
            // A table whose entries lie too far apart for plain numbers is the product of its roots.
            let roots = ((most - least) / RANGE).ceil().max(1.0);
            let root = network
                .factor_over(&touched, logs.iter().map(|log| libm::exp((log - most) / roots)).collect())?;
            summed.extend(std::iter::repeat_n(root, roots as usize));
            log_scale += most;
        }

        let open = scope_of(&summed);
        let mut best = vec![0; open.len()];
        let log_probability = self.part(&summed, None)?.mpe(&mut best)? + log_scale;
        let state = |variable: &usize| match open.binary_search(variable) {
            Ok(at) => Ok(best[at] as usize),
            Err(_) => self.observed(*variable).map(Option::unwrap_or_default),
        };
        Ok(Explanation { states: variables.iter().map(state).collect::<Result<_>>()?, log_probability })
    }

    /// The tables and likelihoods that bear on these variables, cut down to the observed states.
    fn factors_for(&self, variables: &[usize]) -> Result<Vec<Factor>> {
        let (plan, network) = (self.plan(), &self.plan().network);
        let with_findings = (0..network.variable_count())
            .filter(|&v| network.is_markov() || self.findings()[v].get() != UNOBSERVED);
        let mut factors = Vec::new();
        for (scope, values) in
            network.relevant_factors(with_findings.clone().chain(variables.iter().copied()).collect())
        {
            let adjustable = scope.last().and_then(|child| plan.options.adjustable.binary_search(child).ok());
            let values = adjustable
                .map_or_else(|| values.to_vec(), |at| self.table_in_force(&plan.adjustable[at]).collect());
            factors.push(network.factor_over(scope, values)?);
        }
        for variable in with_findings {
            let weights = (0..network.state_count(variable)).map(|state| self.weight(variable, state));
            factors.push(network.factor_over(&[variable], weights.collect())?);
        }
        for factor in &mut factors {
            for variable in factor.variables().to_vec() {
                if let Some(state) = self.observed(variable)? {
                    *factor = factor.restrict(variable, state)?;
                }
            }
        }
        Ok(factors)
    }

    /// An engine for the product of some factors, their variables renumbered in order; with `set` declared, if any.
    fn part(&self, factors: &[Factor], set: Option<&[usize]>) -> Result<Engine> {
        let (variables, whole) = (scope_of(factors), &self.plan().network);
        let renumbered = |scope: &[usize]| -> Vec<usize> {
            scope.iter().map(|v| variables.partition_point(|u| u < v)).collect()
        };
        let mut network = Network::new_markov();
        for &variable in &variables {
            network.add_variable(
                whole.variable_name(variable),
                &whole.state_names(variable).collect::<Vec<_>>(),
            )?;
        }
        factors.iter().try_for_each(|factor| {
            network.add_factor(&renumbered(factor.variables()), factor.values()).map(drop)
        })?;
        let options = CompileOptions {
            memory_limit: self.plan().options.memory_limit,
            // The tree is used once, so a long search would not pay.
            effort: self.plan().options.effort * 0.1,
            reads: set.map(|_| Vec::new()),
            observes: Some(Vec::new()),
            sets: set.map(renumbered).into_iter().collect(),
            adjustable: Vec::new(),
        };
        Engine::new(&Tree::compile_with(&network, &options)?)
    }

    /// The natural logarithms of the message to the first declared set.
    fn log_table_of_set(&self) -> Vec<f64> {
        let (port, sweep) = (&self.plan().sets[0], self.sweep(Mode::Sum));
        sweep.ensure(port.message ^ 1);
        let mut logs = vec![f64::NEG_INFINITY; port.given.len as usize];
        for entry in &self.plan().port_entries[port.entries.range()] {
            let value = sweep.table(port.message ^ 1)[entry.incoming as usize].get();
            if !is_zero(value) {
                logs[entry.given as usize] = range::ln(value, sweep.scale(port.message ^ 1).exponent());
            }
        }
        logs
    }
}

/// The variables of some factors, ascending.
fn scope_of(factors: &[Factor]) -> Vec<usize> {
    let mut scope: Vec<usize> = factors.iter().flat_map(|factor| factor.variables()).copied().collect();
    scope.sort_unstable();
    scope.dedup();
    scope
}
