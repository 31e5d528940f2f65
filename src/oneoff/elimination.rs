//! Variable elimination: a rooted tree is planned, so that its memory is known ahead, and then run.

use std::mem::take;

use super::{
    Answer, Question, Wanted,
    inputs::{self, Inputs},
    operand::Operand,
};
use crate::{
    compile::search::{
        buckets::{Fate, Join},
        rooted::{depth_first, rooted_tree},
        shape::{Scope, table_size},
    },
    error::{Error, Result},
    factor::check_cell_count,
    kernel::Reduce,
};

/// What each variable of each table takes besides the entries: arcs of the graph that is searched, and strides.
const AXIS_BYTES: f64 = 96.0;
/// Results with no more entries than this, on average, take less than their steps do, in whatever order.
const FEW_ENTRIES: f64 = 64.0;
/// Planning and starting a step takes about as long as this many multiply-adds.
const STEP_TERMS: f64 = 1000.0;
/// And passing over a variable of the network that the question does not use.
const VARIABLE_TERMS: f64 = 10.0;

pub(super) struct Elimination<'a> {
    wanted: Wanted,
    targets: usize,
    inputs: Inputs<'a>,
    steps: Vec<Join>,
    /// The entries of the largest step's result.
    largest: f64,
    /// The most entries that its tables hold at one time.
    entries: f64,
    /// The most bytes that planning or running it holds at one time.
    pub bytes: f64,
    /// The time that planning and running it take, in multiply-adds.
    pub work: f64,
}

impl<'a> Elimination<'a> {
    /// Refuses only what no memory holds.
    pub fn plan(question: &Question<'a>, wanted: Wanted, memory_limit: u64) -> Result<Self> {
        Error::check_room(question.bytes_with(0.0).min(memory_limit as f64))?;
        let inputs = inputs::gather(question, wanted)?;
        let (cards, targets) = (&inputs.algebra.state_counts, question.targets.len());
        let scopes: Vec<Scope> = inputs.tables.iter().map(|table| table.variables().collect()).collect();
        let mut fates = vec![Fate::Summed; cards.len()];
        fates[..targets].fill(match wanted {
            Wanted::Proportions => Fate::Kept,
            Wanted::Best => Fate::Maximised,
            Wanted::Magnitude | Wanted::Marginals => Fate::Summed,
        });
        // Each step has two more on the way back.
        let passes = if wanted == Wanted::Marginals { 3.0 } else { 1.0 };
        let mut steps = rooted_tree(cards, &scopes, &fates, passes)
            .map_err(|hopeless| Error::MemoryLimit { needed: hopeless.bytes, limit: memory_limit })?;

        let sizes_of =
            |steps: &[Join]| Vec::from_iter(steps.iter().map(|step| table_size(&step.kept, cards)));
        let mut sizes = sizes_of(&steps);
        if wanted != Wanted::Marginals && sizes.iter().sum::<f64>() > FEW_ENTRIES * steps.len() as f64 {
            depth_first(cards, scopes.len(), &mut steps);
            sizes = sizes_of(&steps);
        }
        let results = if wanted == Wanted::Marginals {
            // Every result stays, and gets a table on the way back. So does one input at a time.
            let input = scopes.iter().map(|scope| table_size(scope, cards)).fold(0.0, f64::max);
            2.0 * (sizes.iter().sum::<f64>() + cards[..targets].iter().sum::<usize>() as f64) + input
        } else {
            peak_entries(scopes.len(), &steps, &sizes)
        };
        let entries = results + inputs.tables.iter().map(Operand::own_entries).sum::<usize>() as f64;
        let axes: usize = scopes.iter().chain(steps.iter().map(|step| &step.kept)).map(Scope::len).sum();
        let terms = steps.iter().zip(&sizes).map(|(step, size)| size * table_size(&step.eliminated, cards));
        Ok(Elimination {
            wanted,
            targets,
            largest: sizes.iter().copied().fold(0.0, f64::max),
            entries,
            bytes: question.bytes_with(entries) + AXIS_BYTES * axes as f64,
            work: passes * (terms.sum::<f64>() + STEP_TERMS * question.factors.len() as f64)
                + VARIABLE_TERMS * question.observed.len() as f64,
            inputs,
            steps,
        })
    }

    pub fn run(self) -> Result<Answer> {
        let Elimination { wanted, targets, inputs: Inputs { algebra, mut tables, log_scale }, steps, .. } =
            self;
        check_cell_count(self.largest)?;
        // A job that the system has no room for fails before the work, not near its end.
        Error::check_room(self.entries * size_of::<f64>() as f64)?;
        tables.iter_mut().try_for_each(Operand::settle)?;
        let (one, input_count) = (Operand::default(), tables.len());
        tables.reserve_exact(steps.len());
        for step in &steps {
            let operands = operands(step, &tables, &one);
            let result = algebra.contract(step.reduce, operands, &step.kept, &step.eliminated)?;
            tables.push(result);
            if wanted != Wanted::Marginals && step.reduce == Reduce::Sum {
                step.operands().for_each(|table| drop(take(&mut tables[table])));
            }
        }

        let root = tables.last().unwrap_or(&one);
        let mut answer = Answer { log_scale, ..Answer::default() };
        if wanted == Wanted::Proportions {
            answer.values = algebra.shares(root, 0..targets as u32)?;
        } else {
            answer.log_scale += root.logarithm().ok_or(Error::ImpossibleEvidence)?;
        }
        if wanted == Wanted::Best {
            answer.best.resize(targets, 0);
            for step in steps.iter().rev().filter(|step| step.reduce == Reduce::Max) {
                algebra.trace_back(step, operands(step, &tables, &one), &mut answer.best);
            }
        }
        if wanted == Wanted::Marginals {
            answer.marginals.resize(targets, Vec::new());
            // Per step, the product of the tables that are not below it, summed onto its result's variables.
            let mut outsides: Vec<Operand> = steps.iter().map(|_| Operand::default()).collect();
            for (index, step) in steps.iter().enumerate().rev() {
                let (outside, [first, second]) = (take(&mut outsides[index]), operands(step, &tables, &one));
                let beside = |table: &Operand, other| {
                    let variables: Scope = table.variables().collect();
                    algebra.sum_onto([&outside, other], &variables)
                };
                // An eliminated variable is in both operands.
                let beside_first = beside(first, second)?;
                for &target in step.eliminated.iter().filter(|&&v| (v as usize) < targets) {
                    let marginal = algebra.sum_onto([first, &beside_first], &[target])?;
                    answer.marginals[target as usize] = algebra.shares(&marginal, target..target + 1)?;
                }
                if let Some(below) = step.first.checked_sub(input_count) {
                    outsides[below] = beside_first;
                }
                if let Some(below) = step.second.and_then(|table| table.checked_sub(input_count)) {
                    outsides[below] = beside(second, first)?;
                }
            }
        }
        Ok(answer)
    }
}

fn operands<'t, 'a>(step: &Join, tables: &'t [Operand<'a>], one: &'t Operand<'a>) -> [&'t Operand<'a>; 2] {
    [&tables[step.first], step.second.map_or(one, |second| &tables[second])]
}

/// The most entries that results hold at one time. `sizes` has those of each step's.
fn peak_entries(input_count: usize, steps: &[Join], sizes: &[f64]) -> f64 {
    let (mut held, mut peak) = (0.0, 0.0);
    for (step, size) in steps.iter().zip(sizes) {
        held += size;
        peak = f64::max(peak, held);
        // The operands of a maximum stay, to trace the best states back.
        if step.reduce == Reduce::Sum {
            let results = step.operands().filter_map(|table| table.checked_sub(input_count));
            held -= results.map(|result| sizes[result]).sum::<f64>();
        }
    }
    // The answer is a copy of the last result, in the targets' order.
    peak.max(held + sizes.last().unwrap_or(&1.0))
}
