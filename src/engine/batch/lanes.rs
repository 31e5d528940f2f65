//! Runs a small tree's cases side by side, one per SIMD lane.

use fearless_simd::Simd;

use super::{Job, UNOBSERVED};
use crate::{
    compile::circuit::{Circuit, ONES},
    engine::block::Block,
    image::{Cursor, Region, Tree},
    kernel::{
        Processor, Table,
        cases::{Totals, enter, leave},
        flat::CASES,
        vectorised,
    },
};

/// A variable that is read: how many states it has, and where its column's numbers and finding are.
struct Read {
    states: usize,
    kept: usize,
    finding: usize,
}

/// What all of a batch's workers share.
pub(super) struct Lanes {
    circuit: Circuit,
    /// Per column, its number of states.
    columns: Vec<usize>,
    reads: Vec<Read>,
    arena: Region<f64>,
    /// Each column's numbers, and then those of a column that is never observed.
    kept: Region<f64>,
    posteriors: Region<f64>,
    sums: Region<f64>,
    pub bytes: usize,
}

impl Lanes {
    pub fn new(tree: &Tree, columns: &[usize], reads: &[usize], with_counts: bool) -> Option<Lanes> {
        let circuit = Circuit::new(tree, columns, reads, with_counts)?;
        let states = |&variable: &usize| tree.image().graph.domains[variable].states as usize;
        let mut column_of = vec![columns.len(); tree.image().graph.domains.len()];
        columns.iter().enumerate().for_each(|(column, &variable)| column_of[variable] = column);
        let read = |variable: &usize| {
            let column = column_of[*variable];
            // A variable without a column is never observed, so any finite numbers serve as its finding.
            Read {
                states: states(variable),
                kept: column * CASES,
                finding: circuit.findings.get(column).map_or(0, |&at| at as usize),
            }
        };
        let reads: Vec<Read> = reads.iter().map(read).collect();
        let mut cursor = Cursor(0);
        Some(Lanes {
            columns: columns.iter().map(states).collect(),
            arena: cursor
                .take(circuit.arena + reads.iter().map(|read| read.states).max().unwrap_or(0) * CASES),
            kept: cursor.take((columns.len() + 1) * CASES),
            posteriors: cursor.take(circuit.incoming.len() * CASES),
            sums: cursor.take(circuit.tallies.len() * CASES),
            bytes: cursor.0,
            reads,
            circuit,
        })
    }

    pub fn code_bytes(&self) -> usize {
        self.circuit.programs.bytes()
    }

    /// Writes the lanes that never change.
    pub fn prepare(&self, block: &Block) {
        let fill = |table: &Table, value: f64| table[..CASES].iter().for_each(|lane| lane.set(value));
        for &(at, value) in self.circuit.fills.iter().chain(&[(ONES, 1.0)]) {
            fill(&block.get(self.arena)[at as usize..], value);
        }
        fill(&block.get(self.kept)[self.columns.len() * CASES..], -1.0);
    }

    /// Returns how many cases are impossible.
    pub fn run(&self, processor: Processor, block: &Block, job: Job) -> usize {
        vectorised!(processor, simd => self.run_with(simd, block, job))
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, block: &Block, job: Job) -> usize {
        let Job { count, cases, weights, marginals, log_evidence, mut counts } = job;
        let (circuit, width, outputs) = (&self.circuit, self.columns.len(), self.circuit.incoming.len());
        let (arena, kept) = (block.get(self.arena), block.get(self.kept));
        let (posteriors, sums) = (block.get(self.posteriors), block.get(self.sums));
        let mut impossible = 0;
        for first in (0..count).step_by(CASES) {
            let rows = CASES.min(count - first);
            let cases = &cases[first * width..][..rows * width];
            for (column, (&states, &at)) in self.columns.iter().zip(&circuit.findings).enumerate() {
                let mut cells = [UNOBSERVED; CASES];
                for (row, cell) in cells.iter_mut().enumerate() {
                    *cell = cases.get(row * width + column).copied().unwrap_or(UNOBSERVED);
                }
                enter(simd, cells, &arena[at as usize..][..states * CASES], &kept[column * CASES..]);
            }
            circuit.programs.run_cases(simd, circuit.program, &circuit.constants, arena);

            let totals = Totals::new(simd, arena, circuit.total as usize);
            impossible += totals.impossible(rows);
            if !log_evidence.is_empty() {
                let logs = totals.logs(simd, circuit.exponent);
                log_evidence[first..].iter_mut().zip(logs).for_each(|(out, log)| *out = log);
            }
            if !marginals.is_empty() {
                let mut done = 0;
                for read in &self.reads {
                    let (incoming, column) = (
                        &circuit.incoming[done..][..read.states],
                        [&kept[read.kept..], &arena[read.finding..]],
                    );
                    totals.posteriors(simd, arena, incoming, column, &posteriors[done * CASES..]);
                    done += read.states;
                }
                leave(simd, posteriors, &mut marginals[first * outputs..][..rows * outputs]);
            }
            if counts.is_some() {
                let weight = |row: usize| {
                    if row < rows { weights.get(first + row).copied().unwrap_or(1.0) } else { 0.0 }
                };
                totals.tally(
                    simd,
                    std::array::from_fn(weight),
                    arena,
                    circuit.tallies.iter().map(|tally| tally.lanes),
                    sums,
                );
            }
        }
        if let Some(counts) = &mut counts {
            for (tally, sums) in circuit.tallies.iter().zip(sums.chunks_exact(CASES)) {
                counts[tally.entry as usize] +=
                    tally.factor * sums.iter().map(|sum| sum.replace(0.0)).sum::<f64>();
            }
        }
        impossible
    }
}
