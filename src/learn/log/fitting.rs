//! Tables that are tied over time, fitted to a log.

use super::counting::{Counted, Parts};
use super::sequences::Log;
use crate::batch::UNOBSERVED;
use crate::cases::progress::{Progress, Stage};
use crate::error::{Error, Result};
use crate::factor::zeros;
use crate::learn::em::{self, Expectation, Start};
use crate::learn::fit::{Fit, FitOptions, Score};
use crate::learn::tally::Tally;
use crate::network::Network;
use crate::options::CompileOptions;
use crate::time::{Filter, FilterModel, FilterOptions, Sequence, Smoother, SmootherOptions};

/// Progress is reported between calls to the smoother of about this many steps.
const STEPS_AT_ONCE: usize = 1 << 16;
/// A step runs through each table about this often: back, onward and to count.
const RUNS_PER_STEP: f64 = 3.0;
/// Without smoothing, EM shrinks unused entries without end, and they would soon force every step into extended numbers.
const LEAST_COUNT: f64 = 1e-20;

impl Network {
    /// Replaces the tables by those that best explain a log, each table being the same at all steps. No pairs mean the
    /// network's own. A table that bears on no column and no pair stays. A failure leaves the network as it was.
    pub fn fit_log(&mut self, log: &Log, pairs: &[(usize, usize)], options: &FitOptions) -> Result<Fit> {
        options.check()?;
        let pairs = self.pairs_or_own(pairs);
        let parts = Parts::new(self, pairs, log)?;
        if log.row_count() == 0 {
            return Err(Error::InvalidArgument("the log has no rows"));
        }
        let Counted { mut whole_families, coverage, heads, tails } = parts.count(log)?;
        let (fitted, log_likelihood, objectives, converged) = if heads.is_empty() {
            let mut fitted = self.try_clone()?;
            fitted.set_rows_in_proportion(&tails, options.smooth)?;
            let log_likelihood = fitted.log_likelihood_of(&tails);
            (fitted, log_likelihood, Vec::new(), true)
        } else {
            // A table that stays is no reason to try further starts.
            parts.fill_unlearned(&mut whole_families, 1.0);
            let start = Start::new(self, whole_families, &coverage, 1.0).over_time(pairs);
            let model = model_for(self, pairs, log, &parts.learned)?;
            let columns = Some(log.variables().into());
            let smoother = Smoother::new(&model, &SmootherOptions { columns, ..Default::default() })?;
            let summit = em::maximise(
                self,
                &start,
                &mut Sweeps { parts: &parts, log, heads, tails, smoother },
                options,
            )?;
            (summit.network, summit.log_likelihood, summit.objectives, summit.converged)
        };
        let (score, fitted) = (parts.score(log, log_likelihood), parts.with_tables_of(&fitted)?);
        *self = fitted;
        Ok(Fit { score, objectives, converged })
    }

    /// The log-likelihood and BIC of a log. No pairs mean the network's own.
    pub fn score_log(&self, log: &Log, pairs: &[(usize, usize)]) -> Result<Score> {
        let pairs = self.pairs_or_own(pairs);
        let parts = Parts::new(self, pairs, log)?;
        let outcome = log.filter(&mut Filter::on(&model_for(self, pairs, log, &[])?)?, |_, _| {})?;
        Ok(parts.score(log, outcome.unwrap_or(f64::NEG_INFINITY)))
    }
}

impl Log {
    /// The variables of each step that no column names, which fitting and scoring take as unobserved.
    pub fn variables_without_column(
        &self,
        network: &Network,
        pairs: &[(usize, usize)],
    ) -> Result<Vec<usize>> {
        let parts = Parts::new(network, network.pairs_or_own(pairs), self)?;
        Ok(parts.in_each_row().filter(|variable| !self.variables().contains(variable)).collect())
    }
}

fn model_for(
    network: &Network,
    pairs: &[(usize, usize)],
    log: &Log,
    adjustable: &[usize],
) -> Result<FilterModel> {
    let (reads, observes) = (Some(Vec::new()), Some(log.variables().into()));
    let compile =
        CompileOptions { reads, observes, adjustable: adjustable.into(), ..CompileOptions::default() };
    FilterModel::new(network, pairs, &FilterOptions { compile, ..FilterOptions::default() })
}

impl Parts<'_> {
    fn fill_unlearned(&self, counts: &mut [f64], count: f64) {
        for variable in (0..self.roles.len()).filter(|v| self.learned.binary_search(v).is_err()) {
            counts[self.starts[variable]..][..self.network.table(variable).len()].fill(count);
        }
    }

    /// The network, with the learned variables' tables from another.
    fn with_tables_of(&self, fitted: &Network) -> Result<Network> {
        let mut network = self.network.try_clone()?;
        for &variable in &self.learned {
            network.install_table(variable, fitted.parents(variable), fitted.table(variable).into());
        }
        Ok(network)
    }

    fn score(&self, log: &Log, log_likelihood: f64) -> Score {
        let missing = |variable| match log.variables().iter().position(|&own| own == variable) {
            Some(column) => (0..log.sequence_count())
                .flat_map(|number| {
                    log.sequence(number).states[column..].iter().step_by(log.variables().len())
                })
                .filter(|&&state| state == UNOBSERVED)
                .count(),
            None => log.row_count(),
        };
        let free =
            (0..self.roles.len()).filter(|&v| !self.scaffolding[v]).map(|v| self.network.free_entries(v));
        Score::of(log_likelihood, free.sum(), log.row_count() as f64, self.in_each_row().map(missing).sum())
    }
}

/// Passes over a log on one smoother, whose tables change from each to the next.
struct Sweeps<'a> {
    parts: &'a Parts<'a>,
    log: &'a Log,
    heads: Vec<Sequence<'a>>,
    tails: Vec<f64>,
    smoother: Smoother,
}

impl Sweeps<'_> {
    /// Names the first row that these tables rule out.
    fn refusal(&self, network: &Network) -> Result<Error> {
        let model =
            model_for(&self.parts.with_tables_of(network)?, self.smoother.model().pairs(), self.log, &[])?;
        let row = self.log.filter(&mut Filter::on(&model)?, |_, _| {})?.err().unwrap_or(0);
        Ok(Error::InvalidNetwork(self.log.impossible(row).to_string()))
    }
}

impl Expectation for Sweeps<'_> {
    fn tally(&mut self, network: &Network, progress: Progress) -> Result<Tally> {
        for &variable in &self.parts.learned {
            self.smoother.set_table(variable, network.table(variable))?;
        }
        let (mut counts, mut log_likelihood) =
            (zeros(self.tails.len())?, network.log_likelihood_of(&self.tails));
        counts.copy_from_slice(&self.tails);
        let (mut rest, mut logarithms) = (&self.heads[..], Vec::new());
        while !rest.is_empty() {
            progress.report(Stage::Fitting, 1.0 - rest.len() as f64 / self.heads.len() as f64)?;
            let mut steps = 0;
            let more = |head: &&Sequence| {
                steps += head.steps;
                steps - head.steps < STEPS_AT_ONCE
            };
            let heads;
            (heads, rest) = rest.split_at(rest.iter().take_while(more).count());
            logarithms.resize(heads.len(), 0.0);
            self.smoother.add_expected_counts(heads, &[], &mut counts, &mut logarithms)?;
            log_likelihood += logarithms.iter().sum::<f64>();
        }
        if log_likelihood.is_infinite() {
            return Err(self.refusal(network)?);
        }
        counts.iter_mut().filter(|count| **count > 0.0).for_each(|count| *count = count.max(LEAST_COUNT));
        self.parts.fill_unlearned(&mut counts, 0.0);
        Ok(Tally { counts, log_likelihood })
    }

    fn total_weight(&self) -> f64 {
        self.log.row_count() as f64
    }

    fn operations(&self) -> f64 {
        let (steps, model) = (self.heads.iter().map(|head| head.steps).sum::<usize>(), self.smoother.model());
        RUNS_PER_STEP * steps as f64 * (self.tails.len() + model.belief_len() * model.pairs().len()) as f64
    }
}
