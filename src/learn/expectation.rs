//! Rows with missing cells, run through the batch engine.

use super::data::GAP;
use super::matching::Cases;
use super::{Progress, Stage};
use crate::{Batch, BatchOptions, CompileOptions, Network, Result, Tree, UNOBSERVED};

/// The rows that are widened for the engine at one time.
const ROWS_AT_ONCE: usize = 512;

/// What the rows say of a network.
pub(super) struct Expectation {
    pub log_likelihood: f64,
    /// The first row with a weight that the network rules out.
    pub impossible_row: Option<usize>,
}

impl Cases<'_> {
    /// Sums out what each row misses, and adds the rows' expected counts to `counts` if that is given.
    pub fn expect(
        &self,
        network: &Network,
        mut counts: Option<&mut [f64]>,
        progress: Progress,
    ) -> Result<Expectation> {
        let observed: Vec<usize> = (0..self.columns.len()).filter(|&v| self.columns[v].is_some()).collect();
        let reads = counts.is_none().then(Vec::new);
        let compile = CompileOptions { reads, observes: Some(observed), ..CompileOptions::default() };
        let options =
            BatchOptions { reads: Some(Vec::new()), expected_counts: counts.is_some(), ..Default::default() };
        let options = BatchOptions { columns: compile.observes.clone(), ..options };
        let mut batch = Batch::new(&Tree::compile_with(network, &compile)?, &options)?;

        let (data, width) = (self.data, batch.columns().len());
        let (mut cells, mut log_evidence) = (vec![0; ROWS_AT_ONCE * width], [0.0; ROWS_AT_ONCE]);
        let mut found = Expectation { log_likelihood: 0.0, impossible_row: None };
        for first in (0..data.rows).step_by(ROWS_AT_ONCE) {
            progress.report(Stage::Fitting, first as f64 / data.rows as f64)?;
            let rows = first..data.rows.min(first + ROWS_AT_ONCE);
            for (place, column) in self.columns.iter().flatten().enumerate() {
                let mut states = [UNOBSERVED; GAP as usize + 1];
                states.iter_mut().zip(&column.states).for_each(|(slot, &state)| *slot = state as u32);
                for (case, &byte) in
                    cells.chunks_exact_mut(width).zip(&data.columns[column.number].cells[rows.clone()])
                {
                    case[place] = states[usize::from(byte)];
                }
            }
            let cases = &cells[..rows.len() * width];
            let weights = data.weights.as_ref().map_or(&[][..], |weights| &weights[rows.clone()]);
            match &mut counts {
                Some(counts) => {
                    batch.add_expected_counts(cases, rows.len(), weights, counts, &mut log_evidence)?
                }
                None => batch.run(cases, rows.len(), &mut [], &mut log_evidence)?,
            };
            for (row, logarithm) in rows.zip(log_evidence) {
                let weight = weights.get(row - first).copied().unwrap_or(1.0);
                if weight > 0.0 {
                    found.log_likelihood += weight * logarithm;
                    found.impossible_row = found.impossible_row.or(logarithm.is_infinite().then_some(row));
                }
            }
        }
        Ok(found)
    }
}
