//! Trying every way to add several cliques. With all of them at once, that is the complete search.

use super::growth::{Cherry, Growth, TIE, binomial, weight};
use crate::cases::progress::Stage;
use crate::error::{Error, Result};
use crate::learn::scores::Set;

/// The most partial trees that a search may visit: about a minute of work.
const MAX_VISITS: u64 = 500_000_000;
/// Bounds the recursion. Far shallower searches already exceed the visits.
const MAX_DEPTH: usize = 24;

/// The search for one batch of cliques.
struct Batch {
    /// How many cliques the tree has before and after it.
    before: usize,
    after: usize,
    best: Vec<Cherry>,
    best_weight: f64,
    compared: u64,
    visits: u64,
}

impl Growth<'_> {
    /// Builds the tree in batches of `depth` cliques. Returns how many batches it compared.
    pub fn look_ahead(&mut self, depth: usize) -> Result<u64> {
        let depth = depth.min(self.clique_count());
        if depth > MAX_DEPTH || (self.base.is_none() && self.first_batches(depth) > MAX_VISITS as f64) {
            return Err(too_large());
        }
        let mut batch =
            Batch { before: 0, after: 0, best: Vec::new(), best_weight: 0.0, compared: 0, visits: 0 };
        while batch.after < self.clique_count() {
            (batch.before, batch.after) = (batch.after, (batch.after + depth).min(self.clique_count()));
            batch.best_weight = f64::NEG_INFINITY;
            if batch.before == 0 {
                self.for_each_start(|growth, start| growth.try_with(start, (0, 0), &mut batch))?;
            } else {
                self.try_all((0, 0), &mut batch)?;
            }
            batch.best.drain(..).for_each(|cherry| self.push(cherry));
        }
        Ok(batch.compared)
    }

    /// The number of trees of `depth` cliques, by the formula of Beineke and Pippert.
    fn first_batches(&self, depth: usize) -> f64 {
        let (shared, variables) = (self.order - 1, self.order - 1 + depth);
        let shapes = binomial(variables, shared) * libm::pow((shared * depth + 1) as f64, depth as f64 - 2.0);
        binomial(self.variable_count(), variables) * shapes
    }

    /// So that each tree is met once, attachments come in ascending order of separator and variable, from `next`.
    fn try_all(&mut self, next: (usize, usize), batch: &mut Batch) -> Result<()> {
        let (unused, mut attachments) = (self.unused(), Vec::new());
        self.for_each_attachment(next.0..self.separators.len(), &unused, |separator, place, gain| {
            if (separator, unused[place]) >= next {
                attachments.push((separator, unused[place], gain));
            }
        });
        for (separator, variable, gain) in attachments {
            let cherry = Cherry { separator: self.separators[separator].clone(), variable, gain };
            if batch.before > 0 || !self.is_earlier_start(&cherry) {
                self.try_with(cherry, (separator, variable), batch)?;
            }
        }
        Ok(())
    }

    fn try_with(&mut self, cherry: Cherry, next: (usize, usize), batch: &mut Batch) -> Result<()> {
        batch.visits += 1;
        if batch.visits > MAX_VISITS {
            return Err(too_large());
        }
        if batch.visits.is_multiple_of(1 << 16) {
            self.progress.report(Stage::Growing, batch.before as f64 / self.clique_count() as f64)?;
        }
        let kept = self.cherries.len();
        if kept + 1 < batch.after {
            self.push(cherry);
            self.try_all(next, batch)?;
            self.truncate(kept);
            return Ok(());
        }
        batch.compared += 1;
        let total = weight(&self.cherries[batch.before..]) + cherry.gain;
        if total > batch.best_weight + TIE {
            batch.best_weight = total;
            batch.best = [&self.cherries[batch.before..], &[cherry]].concat();
        }
        Ok(())
    }

    /// Whether the trees with this clique were already met, when it was the start.
    fn is_earlier_start(&self, cherry: &Cherry) -> bool {
        let mut clique: Set = cherry.clique().collect();
        clique.sort_unstable();
        clique.iter().copied().lt(self.cherries[0].clique()) && self.can_turn_round(&cherry.separator)
    }

    /// Whether the cliques from `separator` back to the start could also be attached in that order.
    fn can_turn_round<'s>(&'s self, mut separator: &'s [usize]) -> bool {
        for cherry in self.cherries[1..].iter().rev() {
            if separator.contains(&cherry.variable) {
                if !self.allows_rest(cherry, separator) {
                    return false;
                }
                separator = &cherry.separator;
            }
        }
        self.allows_rest(&self.cherries[0], separator)
    }

    fn allows_rest(&self, cherry: &Cherry, separator: &[usize]) -> bool {
        cherry.clique().all(|variable| separator.contains(&variable) || self.allows(separator, variable))
    }
}

fn too_large() -> Error {
    Error::TooLarge(format!(
        "this search would try over {MAX_VISITS} trees; look fewer cliques ahead, or use the default search"
    ))
}
