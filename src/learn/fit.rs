//! Tables for a given structure: by counting, or by expectation maximisation where cells are missing.

use super::expectation::Passes;
use super::{CherryTree, DEFAULT_SMOOTH, Data, Progress, SearchOptions};
use crate::cases::data::check_smooth;
use crate::cases::matching::Cases;
use crate::{Error, Network, Result};

/// Options of [`Network::fit`].
#[derive(Clone, Copy, Debug)]
pub struct FitOptions<'a> {
    /// The pseudo-count added to every table entry: a Dirichlet prior. Default 0.1.
    pub smooth: f64,
    /// EM stops after this many iterations. Default 500.
    pub max_iterations: usize,
    /// EM stops when an iteration raises its objective by less than this for each row. Default 1e-6.
    pub tolerance: f64,
    /// Whether EM starts from the network's tables. By default it starts from the rows that hold a whole family.
    pub warm_start: bool,
    /// Draws the start of the families that no row holds whole. Default 0.
    pub seed: u64,
    /// Hears how far the fit is.
    pub progress: Progress<'a>,
}

impl Default for FitOptions<'_> {
    fn default() -> Self {
        let (warm_start, seed, progress) = Default::default();
        FitOptions {
            smooth: DEFAULT_SMOOTH,
            max_iterations: 500,
            tolerance: 1e-6,
            warm_start,
            seed,
            progress,
        }
    }
}

/// How well a network explains a data set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The weighted sum of ln P(row), with missing cells summed out. Minus infinity if a row is impossible.
    pub log_likelihood: f64,
    /// The log-likelihood less half of `parameters` times ln(total weight). Higher is better.
    pub bic: f64,
    /// The number of free table entries.
    pub parameters: usize,
    /// The missing cells, with those of the variables that have no column.
    pub missing_cells: usize,
}

/// What [`Network::fit`] did.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// Of the fitted network, on the data that it was fitted to.
    pub score: Score,
    /// EM's objective at the start and after each iteration: the log-likelihood plus `smooth` times the sum
    /// of the entries' logarithms. Empty if no cell is missing.
    pub objectives: Vec<f64>,
    /// False if EM stopped at `max_iterations`.
    pub converged: bool,
}

impl Fit {
    /// The number of EM iterations.
    pub fn iterations(&self) -> usize {
        self.objectives.len().saturating_sub(1)
    }
}

impl Network {
    /// Learns a t-cherry tree from `data`, and returns it as a network with fitted tables.
    pub fn learn(data: &Data, options: &SearchOptions) -> Result<(Network, Fit)> {
        let mut network = CherryTree::learn(data, options)?.to_network(data, 0)?;
        let SearchOptions { smooth, seed, progress, .. } = *options;
        let fit = network.fit(data, &FitOptions { smooth, seed, progress, ..FitOptions::default() })?;
        Ok((network, fit))
    }

    /// Replaces the tables by those that best explain `data`, whose columns and states are matched by name.
    /// A variable without a column is unobserved. A failure leaves the network as it was.
    pub fn fit(&mut self, data: &Data, options: &FitOptions) -> Result<Fit> {
        check_smooth(options.smooth)?;
        if options.tolerance.is_nan() || options.tolerance < 0.0 {
            return Err(Error::InvalidArgument("the tolerance must not be negative"));
        }
        let cases = Cases::new(self, data)?;
        let counts = cases.count_whole_families(self, options.progress)?;
        if cases.missing_cells == 0 {
            self.set_tables_from_counts(&counts, options.smooth)?;
            let score = Score::new(self, &cases, self.log_likelihood_of(&counts));
            return Ok(Fit { score, objectives: Vec::new(), converged: true });
        }
        let mut network = self.clone();
        if !options.warm_start {
            network.start_from(counts, options)?;
        }
        let fit = network.maximise_expectation(&cases, options)?;
        *self = network;
        Ok(fit)
    }

    /// The log-likelihood and BIC of `data`.
    pub fn score(&self, data: &Data) -> Result<Score> {
        let cases = Cases::new(self, data)?;
        let log_likelihood = match cases.missing_cells {
            0 => cases.tally(self, Progress::default())?.log_likelihood,
            _ => Passes::new(&cases, self).expect(self, None, Progress::default())?.log_likelihood,
        };
        Ok(Score::new(self, &cases, log_likelihood))
    }

    /// Adds one random case to each row of the counts. EM could never leave a zero, nor tell apart the
    /// states of an unobserved variable that all start alike.
    fn start_from(&mut self, mut counts: Vec<f64>, options: &FitOptions) -> Result<()> {
        self.randomise_tables(2.0, options.seed)?;
        counts.iter_mut().zip(self.entries()).for_each(|(count, share)| *count += share);
        self.set_tables_from_counts(&counts, 0.0)
    }

    fn maximise_expectation(&mut self, cases: &Cases, options: &FitOptions) -> Result<Fit> {
        let least_gain = options.tolerance * cases.data.total_weight();
        let (mut passes, mut objectives) = (Passes::new(cases, self), Vec::<f64>::new());
        loop {
            let (done, most) = (objectives.len() as f64, options.max_iterations as f64 + 1.0);
            let overall = |stage, share| options.progress.tell(stage, (done + share) / most);
            let tally = passes.tally(self, Progress(Some(&overall)))?;
            let prior = if options.smooth > 0.0 {
                options.smooth * self.entries().map(libm::log).sum::<f64>()
            } else {
                0.0
            };
            let objective = tally.log_likelihood + prior;
            let converged = objectives.last().is_some_and(|last| objective - last <= least_gain);
            objectives.push(objective);
            if converged || objectives.len() > options.max_iterations {
                return Ok(Fit {
                    score: Score::new(self, cases, tally.log_likelihood),
                    objectives,
                    converged,
                });
            }
            self.set_tables_from_counts(&tally.counts, options.smooth)?;
        }
    }
}

impl Score {
    fn new(network: &Network, cases: &Cases, log_likelihood: f64) -> Score {
        let free = |v: usize| network.table(v).len() / network.state_count(v) * (network.state_count(v) - 1);
        let parameters = (0..network.variable_count()).map(free).sum();
        let bic = log_likelihood - parameters as f64 / 2.0 * libm::log(cases.data.total_weight().max(1.0));
        Score { log_likelihood, bic, parameters, missing_cells: cases.missing_cells }
    }
}
