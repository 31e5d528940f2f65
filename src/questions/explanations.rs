//! The best few explanations, by splitting what is left after each (Lawler's method).

use std::{cmp::Ordering, collections::BinaryHeap};

use crate::{engine::Engine, error::Result, image::FindingCode, kernel::range};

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

/// An explanation, and the branch in which it was the best: `parent` is `None` for the first.
struct Found {
    explanation: Explanation,
    parent: Option<usize>,
    fixed: usize,
}

impl Engine {
    /// The `count` most probable explanations, best first. There are fewer if fewer are possible.
    pub fn best_explanations(&mut self, count: usize) -> Result<Vec<Explanation>> {
        let (tree, variables) = (self.tree().clone(), self.tree().network().variable_count());
        let mut states = vec![0; variables];
        let log_best = self.mpe(&mut states)?;
        let possible: f64 = (0..variables).map(|v| f64::from(tree.image().graph.domains.card(v))).product();
        // Both lists grow by doubling.
        let each = variables * (size_of::<usize>() + 2 * size_of::<Branch>()) + 3 * size_of::<Found>();
        tree.check_memory(possible.min(count as f64) * each as f64)?;

        let explanation = |states: &[u32], log_probability| Explanation {
            states: states.iter().map(|&s| s as usize).collect(),
            log_probability,
        };
        let mut found = vec![Found { explanation: explanation(&states, log_best), parent: None, fixed: 0 }];
        // In the tree's own order, each variable shares most of its messages with the one before.
        let order: Vec<usize> =
            tree.image().walks.tour.iter().map(|&v| v as usize).filter(|&v| v < variables).collect();
        let mut branches = BinaryHeap::new();
        while found.len() < count {
            self.keeping_findings(&order, |engine| branches.extend(engine.branches(&order, &found)));
            let Some(Branch { log_best, parent, fixed }) = branches.pop() else { break };
            self.keeping_findings(&order[..=fixed], |engine| {
                let from = &found[parent].explanation.states;
                order[..fixed]
                    .iter()
                    .for_each(|&variable| engine.note(variable, FindingCode::state(from[variable])));
                let (weights, allowed) =
                    (engine.weights(order[fixed]), engine.allowed(&order, &found, parent, fixed));
                engine.enter_weights(
                    order[fixed],
                    weights.into_iter().zip(allowed).map(|(own, kept)| if kept { own } else { 0.0 }),
                );
                engine.mpe(&mut states)
            })?;
            found.push(Found { explanation: explanation(&states, log_best), parent: Some(parent), fixed });
        }
        Ok(found.into_iter().map(|found| found.explanation).take(count).collect())
    }

    /// Splits what is left of the last explanation's branch by the first variable on which an assignment differs from it.
    fn branches(&self, order: &[usize], found: &[Found]) -> Vec<Branch> {
        let (parent, mut branches, mut dropped) = (found.len() - 1, Vec::new(), 0.0);
        for (fixed, &variable) in order.iter().enumerate() {
            if fixed >= found[parent].fixed && self.finding_code(variable).observed().is_none() {
                let allowed = self.allowed(order, found, parent, fixed);
                let best = self.log_best(variable, |state| allowed[state as usize]);
                branches.extend(best.map(|best| Branch { log_best: best + dropped, parent, fixed }));
            }
            // Observing a state replaces its likelihood's weight with 1.
            let state = found[parent].explanation.states[variable];
            dropped += range::ln(self.weight(variable, state), 0);
            self.note(variable, FindingCode::state(state));
        }
        branches
    }

    /// The states of variable `order[fixed]` that the branch leaving explanation `parent` there may take.
    fn allowed(&self, order: &[usize], found: &[Found], parent: usize, fixed: usize) -> Vec<bool> {
        let mut allowed = vec![true; self.states(order[fixed])];
        let line =
            std::iter::successors(Some(parent), |&at| found[at].parent.filter(|_| found[at].fixed == fixed));
        line.for_each(|at| allowed[found[at].explanation.states[order[fixed]]] = false);
        allowed
    }
}
