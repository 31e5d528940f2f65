//! Rows with missing cells, run through the batch engine.

use super::{Progress, Stage};
use crate::cases::data::GAP;
use crate::cases::matching::Cases;
use crate::{Batch, BatchOptions, CompileOptions, Network, Result, Tree, UNOBSERVED};

/// The rows that are widened for the engine at one time.
const ROWS_AT_ONCE: usize = 512;
/// The search for a tree grows with the root of its operations. From this many rows times that root, the full
/// search is a small part of a pass.
const FULL_SEARCH_PAYS: f64 = 1e6;

/// What the rows say of a network.
pub(super) struct Expectation {
    pub log_likelihood: f64,
    /// The first row with a weight that the network rules out.
    pub impossible_row: Option<usize>,
}

/// Passes over some cases, for tables that may change from one to the next.
pub(super) struct Passes<'a> {
    cases: &'a Cases<'a>,
    /// The rows that need inference, and the counts of the others, which no table changes.
    incomplete: Vec<usize>,
    complete_counts: Vec<f64>,
    /// Known after the first pass.
    effort: Option<f64>,
}

impl<'a> Passes<'a> {
    pub fn new(cases: &'a Cases, network: &Network) -> Passes<'a> {
        let data = cases.data;
        let mut has_gap = vec![cases.columns.iter().any(Option::is_none); data.rows];
        for column in cases.columns.iter().flatten() {
            let cells = has_gap.iter_mut().zip(&data.columns[column.number].cells);
            cells.for_each(|(has_gap, &cell)| *has_gap |= cell == GAP);
        }
        let (incomplete, complete): (Vec<usize>, Vec<usize>) = (0..data.rows).partition(|&row| has_gap[row]);
        Passes { cases, incomplete, complete_counts: cases.count_rows(network, &complete), effort: None }
    }

    /// Sums out what each row misses, and adds the rows' expected counts to `counts` if that is given.
    pub fn expect(
        &mut self,
        network: &Network,
        mut counts: Option<&mut [f64]>,
        progress: Progress,
    ) -> Result<Expectation> {
        let log_likelihood = network.log_likelihood_of(&self.complete_counts);
        if log_likelihood.is_infinite() {
            // Only the engine can tell which row is impossible.
            self.incomplete = (0..self.cases.data.rows).collect();
            self.complete_counts.fill(0.0);
            return self.expect(network, counts, progress);
        }
        if let Some(counts) = &mut counts {
            counts.iter_mut().zip(&self.complete_counts).for_each(|(count, more)| *count += more);
        }
        let mut batch = self.batch(network, counts.is_some())?;

        let (data, width) = (self.cases.data, batch.columns().len());
        let (mut cells, mut log_evidence) =
            (vec![0; ROWS_AT_ONCE.min(data.rows) * width], [0.0; ROWS_AT_ONCE]);
        let mut found = Expectation { log_likelihood, impossible_row: None };
        for (part, rows) in self.incomplete.chunks(ROWS_AT_ONCE).enumerate() {
            progress.report(Stage::Fitting, (part * ROWS_AT_ONCE) as f64 / self.incomplete.len() as f64)?;
            for (place, column) in self.cases.columns.iter().flatten().enumerate() {
                let mut states = [UNOBSERVED; GAP as usize + 1];
                states.iter_mut().zip(&column.states).for_each(|(slot, &state)| *slot = state as u32);
                let bytes = &data.columns[column.number].cells;
                for (case, &row) in cells.chunks_exact_mut(width).zip(rows) {
                    case[place] = states[usize::from(bytes[row])];
                }
            }
            let cases = &cells[..rows.len() * width];
            let weights: Vec<f64> = rows.iter().map(|&row| data.weight(row)).collect();
            match &mut counts {
                Some(counts) => {
                    batch.add_expected_counts(cases, rows.len(), &weights, counts, &mut log_evidence)?
                }
                None => batch.run(cases, rows.len(), &mut [], &mut log_evidence)?,
            };
            for ((&row, weight), logarithm) in rows.iter().zip(weights).zip(log_evidence) {
                if weight > 0.0 {
                    found.log_likelihood += weight * logarithm;
                    found.impossible_row = found.impossible_row.or(logarithm.is_infinite().then_some(row));
                }
            }
        }
        Ok(found)
    }

    /// A batch has the tables folded into its program, so each pass compiles its own.
    fn batch(&mut self, network: &Network, expected_counts: bool) -> Result<Batch> {
        let columns = &self.cases.columns;
        let observes = Some((0..columns.len()).filter(|&variable| columns[variable].is_some()).collect());
        let (reads, effort) = ((!expected_counts).then(Vec::new), self.effort.unwrap_or(1.0));
        let compile = CompileOptions { reads, observes, effort, ..CompileOptions::default() };
        let tree = Tree::compile_with(network, &compile)?;
        let work = || self.incomplete.len() as f64 * tree.structure().operations.sqrt();
        self.effort.get_or_insert_with(|| (work() / FULL_SEARCH_PAYS).clamp(0.05, 1.0));
        let (columns, reads) = (compile.observes, Some(Vec::new()));
        Batch::new(&tree, &BatchOptions { columns, reads, expected_counts, threads: 0 })
    }
}
