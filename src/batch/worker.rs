//! One thread's part of a batch.

use super::{BatchSetup, UNOBSERVED};
use crate::{
    engine::{Block, Engine},
    error::{Error, Result},
    kernel::{cells, strips::Extended},
};

/// Some cases, and where their answers go. An empty slice is not wanted.
pub(super) struct BatchPart<'a> {
    pub count: usize,
    pub cases: &'a [u32],
    pub likelihoods: &'a [f64],
    pub weights: &'a [f64],
    pub marginals: &'a mut [f64],
    pub log_evidence: &'a mut [f64],
}

impl<'a> BatchPart<'a> {
    /// Takes up to `count` cases from the front.
    pub fn split_off(&mut self, count: usize, setup: &BatchSetup) -> Option<BatchPart<'a>> {
        let count = count.min(self.count);
        self.count -= count;
        (count > 0).then(|| BatchPart {
            count,
            cases: self.cases.split_off(..count * setup.columns.states.len()).unwrap_or_default(),
            likelihoods: self.likelihoods.split_off(..count * setup.columns.weights_len).unwrap_or_default(),
            weights: self.weights.split_off(..count).unwrap_or_default(),
            marginals: self.marginals.split_off_mut(..count * setup.marginals_len).unwrap_or_default(),
            log_evidence: self.log_evidence.split_off_mut(..count).unwrap_or_default(),
        })
    }
}

pub(super) struct Worker {
    /// The expected counts of the latest run of cases.
    counts: Block,
    runner: Runner,
}

enum Runner {
    Lanes(Block),
    InTurn(Engine),
}

impl Worker {
    pub fn counts_bytes(setup: &BatchSetup) -> usize {
        (usize::from(setup.with_counts) * setup.tree.tables_len() * size_of::<f64>())
            .next_multiple_of(Engine::ALIGNMENT)
    }

    pub fn bytes(setup: &BatchSetup) -> usize {
        Self::counts_bytes(setup)
            + setup.lanes.as_ref().map_or(setup.tree.engine_bytes(), |lanes| lanes.bytes())
    }

    pub fn new(setup: &BatchSetup, block: Block) -> Worker {
        let (counts, block) = block.split(Self::counts_bytes(setup));
        let runner = if setup.lanes.is_some() {
            Runner::Lanes(block)
        } else {
            Runner::InTurn(Engine::start(&setup.tree, block))
        };
        Worker { counts, runner }
    }

    /// Returns how many cases are impossible.
    pub fn run(&mut self, setup: &BatchSetup, mut job: BatchPart, counting: bool) -> usize {
        let mut counts = counting.then(|| self.counts.numbers());
        let engine = match (&mut self.runner, &setup.lanes) {
            (Runner::Lanes(scratch), Some(lanes)) => {
                return lanes.run(setup, cells(scratch.numbers()), job, counts);
            }
            (Runner::InTurn(engine), _) => engine,
            (Runner::Lanes(_), None) => unreachable!("workers are made from the setup"),
        };
        engine.set_processor(setup.processor);
        let mut impossible = 0;
        while let Some(mut case) = job.split_off(1, setup) {
            // The arguments were checked, so only impossible findings fail.
            if answer(engine, setup, &mut case, counts.as_deref_mut()).is_err() {
                case.marginals.fill(0.0);
                case.log_evidence.fill(f64::NEG_INFINITY);
                impossible += 1;
            }
        }
        impossible
    }

    pub fn move_counts(&mut self, totals: &mut [f64]) {
        totals
            .iter_mut()
            .zip(self.counts.numbers())
            .for_each(|(total, count)| *total += std::mem::take(count));
    }
}

/// Enters a case's findings. Returns the weight that its likelihoods give to the states that it also observes.
fn enter(engine: &mut Engine, setup: &BatchSetup, case: &BatchPart) -> Result<Extended> {
    let (columns, mut likelihoods, mut weight) = (&setup.columns, case.likelihoods, Extended::ONE);
    columns.likelihoods.iter().try_for_each(|&variable| engine.retract(variable))?;
    for (&variable, &cell) in columns.states.iter().zip(case.cases) {
        if cell == UNOBSERVED { engine.retract(variable) } else { engine.observe(variable, cell as usize) }?;
    }
    for &variable in &columns.likelihoods {
        let Some(weights) = likelihoods.split_off(..setup.tree.network().state_count(variable)) else {
            break;
        };
        match engine.observed(variable)? {
            Some(state) => weight = weight * Extended::new(weights[state], 0),
            None => engine.set_likelihood(variable, weights)?,
        }
    }
    if weight.is_zero() { Err(Error::ImpossibleEvidence) } else { Ok(weight) }
}

fn answer(
    engine: &mut Engine,
    setup: &BatchSetup,
    case: &mut BatchPart,
    counts: Option<&mut [f64]>,
) -> Result<()> {
    let weight = enter(engine, setup, case)?;
    let mut marginals = &mut *case.marginals;
    if setup.reads_all && !marginals.is_empty() {
        engine.marginals(marginals)?;
    } else if !marginals.is_empty() {
        for &variable in &setup.reads {
            engine.marginal(variable, marginals)?;
            marginals = &mut marginals[setup.tree.network().state_count(variable)..];
        }
    }
    case.log_evidence.fill(engine.log_evidence()? + weight.ln());
    counts.map_or(Ok(()), |counts| {
        engine.add_expected_counts(case.weights.first().copied().unwrap_or(1.0), counts)
    })
}
