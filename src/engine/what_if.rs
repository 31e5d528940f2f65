//! Questions answered by trying findings out: any joint, the best explanations, and the value of information.
//!
//! These allocate, so they belong outside the loop. Each leaves the engine's findings as they were.

use std::{cell::Cell, cmp::Ordering, collections::BinaryHeap};

use super::{Engine, joint::site_of, sweep::Mode};
use crate::{Error, Result};

/// States for some or all variables.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// One state per variable that was asked about.
    pub states: Vec<usize>,
    /// ln P(states, e).
    pub log_probability: f64,
}

/// The assignments that agree with explanation `parent` on the first `fixed` variables, and differ on the next.
struct Branch {
    log_best: f64,
    parent: usize,
    fixed: usize,
}

impl Ord for Branch {
    fn cmp(&self, other: &Self) -> Ordering {
        self.log_best
            .total_cmp(&other.log_best)
            .then((other.parent, other.fixed).cmp(&(self.parent, self.fixed)))
    }
}

impl PartialOrd for Branch {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Branch {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Branch {}

impl Engine {
    /// The joint posterior of any variables, in their order, the last fastest.
    ///
    /// Where they share no clique, it takes one update per possible configuration of those outside one.
    pub fn joint_of_any(&mut self, variables: &[usize]) -> Result<Vec<f64>> {
        self.table_len(variables.iter().copied())?;
        let states = |&variable: &usize| self.plan().variables[variable].states as usize;
        self.check_memory(8.0 * variables.iter().map(|v| states(v) as f64).product::<f64>())?;
        let mut joint = crate::factor::zeros(variables.iter().map(states).product())?;
        let together =
            (0..variables.len()).find(|&at| site_of(self.plan(), variables[at..].iter().copied()).is_some());
        if together.is_some_and(|at| at > 0) {
            self.require_no_counts()?;
        }
        self.condition(variables, together.unwrap_or(0), &mut joint)?;
        Ok(joint)
    }

    /// The chain rule over the first `apart` variables; the rest share a clique.
    fn condition(&mut self, variables: &[usize], apart: usize, out: &mut [f64]) -> Result<()> {
        // Variables with one state change nothing, and skipping them bounds the depth.
        let Some(at) = variables[..apart].iter().position(|&v| self.plan().variables[v].states > 1) else {
            return self.joint(&variables[apart..], out);
        };
        let mut marginal = vec![0.0; self.plan().variables[variables[at]].states as usize];
        self.marginal(variables[at], &mut marginal)?;
        for (state, (part, &share)) in out.chunks_mut(out.len() / marginal.len()).zip(&marginal).enumerate() {
            if share > 0.0 {
                self.supposing(variables[at], state, |engine| {
                    engine.condition(&variables[at + 1..], apart - at - 1, part)
                })?;
                part.iter_mut().for_each(|probability| *probability *= share);
            }
        }
        Ok(())
    }

    /// Asks with a variable observed in a state, in place of its own finding.
    pub(super) fn supposing<T>(
        &mut self,
        variable: usize,
        state: usize,
        ask: impl FnOnce(&mut Engine) -> T,
    ) -> T {
        let own = self.findings()[variable].get();
        self.note(variable, state as u32 + 1);
        let answer = ask(self);
        self.note_afresh(variable, own);
        answer
    }

    pub(super) fn check_memory(&self, needed: f64) -> Result<()> {
        let limit = self.plan().options.memory_limit;
        if needed > limit as f64 { Err(Error::MemoryLimit { needed, limit }) } else { Ok(()) }
    }

    /// The other readable variables that are not observed, by their mutual information with `target`
    /// given the findings, in nats, highest first.
    pub fn value_of_information(&mut self, target: usize) -> Result<Vec<(usize, f64)>> {
        self.require_no_counts()?;
        let mut shares = vec![0.0; self.readable(target)?.states as usize];
        self.marginal(target, &mut shares)?;
        let open = |&v: &usize| v != target && self.observed(v).is_ok_and(|state| state.is_none());
        let variables: Vec<usize> = self.plan().readable.iter().map(|&v| v as usize).filter(open).collect();
        let marginals = |engine: &mut Engine| -> Result<Vec<Vec<f64>>> {
            engine.propagate()?;
            let arena = engine.block.get(engine.plan().regions.arena);
            let live = variables.iter().map(|&v| &engine.plan().variables[v]);
            Ok(live
                .map(|of| {
                    arena[of.posterior as usize..][..of.live.len as usize].iter().map(Cell::get).collect()
                })
                .collect())
        };
        let before = marginals(self)?;
        let mut ranking: Vec<(usize, f64)> = variables.iter().map(|&variable| (variable, 0.0)).collect();
        for (state, &share) in shares.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
            let after = self.supposing(target, state, marginals)?;
            for ((_, information), (before, after)) in ranking.iter_mut().zip(before.iter().zip(after)) {
                let pairs = before.iter().zip(after).filter(|&(&before, after)| before > 0.0 && after > 0.0);
                *information += share
                    * pairs.map(|(before, after)| after * libm::log(after / before)).sum::<f64>().max(0.0);
            }
        }
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(ranking)
    }

    /// The `count` most probable explanations, best first. There are fewer if fewer are possible.
    pub fn best_explanations(&mut self, count: usize) -> Result<Vec<Explanation>> {
        let variables = self.plan().network.variable_count();
        let mut states = vec![0; variables];
        let log_best = self.mpe(&mut states)?;
        let possible: f64 = self.plan().variables.iter().map(|of| f64::from(of.live.len)).product();
        self.check_memory(
            possible.min(count as f64) * (variables + 4) as f64 * (8 + size_of::<Branch>()) as f64,
        )?;

        let explanation = |states: &[u32], log_probability| Explanation {
            states: states.iter().map(|&s| s as usize).collect(),
            log_probability,
        };
        // With each explanation: the branch that it came from, and the states barred there.
        let mut found = vec![(explanation(&states, log_best), 0, Vec::new())];
        // In the tree's own order, each variable shares most of its messages with the one before.
        let order: Vec<usize> =
            self.plan().tour.iter().map(|&v| v as usize).filter(|&v| v < variables).collect();
        let mut branches = BinaryHeap::new();
        while found.len() < count {
            let parent = found.len() - 1;
            self.restoring_findings(|engine| {
                branches.extend(engine.branches(&order, parent, &found[parent]))
            });
            let Some(Branch { log_best, parent, fixed }) = branches.pop() else { break };
            let (from, barred) = (&found[parent].0.states, barred(&found[parent], &order, fixed));
            self.restoring_findings(|engine| {
                order[..fixed].iter().for_each(|&variable| engine.note(variable, from[variable] as u32 + 1));
                barred.iter().for_each(|&state| engine.bar(order[fixed], state));
                engine.mpe(&mut states)
            })?;
            found.push((explanation(&states, log_best), fixed, barred));
        }
        Ok(found.into_iter().map(|found| found.0).take(count).collect())
    }

    /// Splits what is left of an explanation's branch by the first variable on which an assignment differs from it.
    fn branches(&self, order: &[usize], parent: usize, found: &Found) -> Vec<Branch> {
        let (mut branches, mut dropped) = (Vec::new(), 0.0);
        for (fixed, &variable) in order.iter().enumerate() {
            if fixed >= found.1 && self.observed(variable).is_ok_and(|state| state.is_none()) {
                let barred = barred(found, order, fixed);
                let (sweep, of) = (self.sweep(Mode::Max), &self.plan().variables[variable]);
                let best =
                    sweep.log_best(of, &sweep.edge_product(of), |state| !barred.contains(&(state as usize)));
                branches.extend(best.map(|best| Branch { log_best: best + dropped, parent, fixed }));
            }
            // Observing a state replaces its likelihood's weight with 1.
            let state = found.0.states[variable];
            dropped += crate::kernel::range::ln(self.weight(variable, state), 0);
            self.note(variable, state as u32 + 1);
        }
        branches
    }

    fn restoring_findings<T>(&mut self, ask: impl FnOnce(&mut Engine) -> T) -> T {
        let findings: Vec<u32> = self.findings().iter().map(Cell::get).collect();
        let given: Vec<f64> = self.block.get(self.plan().regions.given).iter().map(Cell::get).collect();
        let answer = ask(self);
        self.block.get(self.plan().regions.given).iter().zip(given).for_each(|(kept, value)| kept.set(value));
        findings.into_iter().enumerate().for_each(|(variable, finding)| self.note_afresh(variable, finding));
        answer
    }
}

type Found = (Explanation, usize, Vec<usize>);

/// The states of variable `order[fixed]` that the branch leaving an explanation there may not take.
fn barred((explanation, from, inherited): &Found, order: &[usize], fixed: usize) -> Vec<usize> {
    let inherited = if fixed == *from { &inherited[..] } else { &[] };
    [inherited, &[explanation.states[order[fixed]]]].concat()
}
