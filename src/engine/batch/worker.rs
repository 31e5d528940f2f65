//! One thread's part of a batch.

use super::{Job, Shape, UNOBSERVED};
use crate::{
    Engine, Result,
    engine::block::Block,
    image::{ALIGNMENT, FindingCode},
};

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
    fn counts_bytes(shape: &Shape) -> usize {
        if shape.with_counts {
            (shape.tree.tables_len() * size_of::<f64>()).next_multiple_of(ALIGNMENT)
        } else {
            0
        }
    }

    pub fn bytes(shape: &Shape) -> usize {
        Self::counts_bytes(shape)
            + shape.lanes.as_ref().map_or(shape.tree.engine_bytes(), |lanes| lanes.bytes)
    }

    pub fn new(shape: &Shape, block: Block) -> Worker {
        let (counts, block) = block.split(Self::counts_bytes(shape));
        let runner = match &shape.lanes {
            Some(lanes) => {
                lanes.prepare(&block);
                Runner::Lanes(block)
            }
            None => Runner::InTurn(Engine::start(&shape.tree, block)),
        };
        Worker { counts, runner }
    }

    /// Returns how many cases are impossible.
    pub fn run(&mut self, shape: &Shape, job: Job) -> usize {
        match &shape.tabulated {
            Some(tabulated) => tabulated.run(shape.outputs, job),
            None => self.runner.run(shape, job),
        }
    }

    pub fn count(&mut self, shape: &Shape, job: Job) -> usize {
        self.runner.run(shape, Job { counts: Some(self.counts.numbers()), ..job })
    }

    pub fn move_counts(&mut self, totals: &mut [f64]) {
        totals
            .iter_mut()
            .zip(self.counts.numbers())
            .for_each(|(total, count)| *total += std::mem::take(count));
    }
}

impl Runner {
    fn run(&mut self, shape: &Shape, mut job: Job) -> usize {
        let engine = match (self, &shape.lanes) {
            (Runner::Lanes(block), Some(lanes)) => return lanes.run(shape.processor, block, job),
            (Runner::InTurn(engine), _) => engine,
            (Runner::Lanes(_), None) => unreachable!("workers are made from the shape"),
        };
        engine.processor = shape.processor;
        let (mut counts, mut impossible) = (job.counts.take(), 0);
        while let Some(mut case) = job.split_off(1, shape) {
            // The arguments were checked, so only impossible findings fail.
            if answer(engine, shape, &mut case, counts.as_deref_mut()).is_err() {
                case.marginals.fill(0.0);
                case.log_evidence.fill(f64::NEG_INFINITY);
                impossible += 1;
            }
        }
        impossible
    }
}

fn answer(engine: &mut Engine, shape: &Shape, case: &mut Job, counts: Option<&mut [f64]>) -> Result<()> {
    for (&variable, &cell) in shape.columns.iter().zip(case.cases) {
        engine.note(
            variable,
            if cell == UNOBSERVED { FindingCode::NONE } else { FindingCode::state(cell as usize) },
        );
    }
    let mut marginals = &mut *case.marginals;
    if shape.reads_all && !marginals.is_empty() {
        engine.marginals(marginals)?;
    } else if !marginals.is_empty() {
        for &variable in &shape.reads {
            engine.marginal(variable, marginals)?;
            marginals = &mut marginals[shape.tree.image().graph.domains[variable].states as usize..];
        }
    }
    case.log_evidence.fill(engine.log_evidence()?);
    counts.map_or(Ok(()), |counts| {
        engine.add_expected_counts(case.weights.first().copied().unwrap_or(1.0), counts)
    })
}
