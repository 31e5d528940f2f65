//! Each family's counts in a data set, and the tables that follow from them.

use super::counting::Counter;
use super::em::Expectation;
use super::expectation::Passes;
use crate::cases::data::{Data, check_smooth};
use crate::cases::matching::Cases;
use crate::cases::progress::{Progress, Stage};
use crate::error::{Error, Result};
use crate::factor::{reserve, zeros};
use crate::network::Network;

/// Far above any sum of legal weights, and far below any sum that overflows.
const MAX_COUNT: f64 = 1e200;
/// The rows whose places in a table are worked out together.
const ROWS_AT_ONCE: usize = 4096;

impl Network {
    /// Adds the counts of each variable's family in `data` to `counts`, and returns the data's log-likelihood.
    /// Where cells are missing they are expected counts under the present tables.
    ///
    /// Counts from separate parts of a data set add up to those of the whole.
    pub fn add_expected_counts(&self, data: &Data, counts: &mut [f64]) -> Result<f64> {
        let counts = Error::check_buffer(counts, self.tables_len())?;
        let tally = Cases::new(self, data)?.tally(self, Progress::default())?;
        counts.iter_mut().zip(tally.counts).for_each(|(count, more)| *count += more);
        Ok(tally.log_likelihood)
    }

    /// Makes each row of each table proportional to its counts plus `smooth`, or uniform if that leaves nothing.
    pub fn set_tables_from_counts(&mut self, counts: &[f64], smooth: f64) -> Result<()> {
        self.require_dag("learning")?;
        check_smooth(smooth)?;
        if counts.len() != self.tables_len() || !counts.iter().all(|count| (0.0..=MAX_COUNT).contains(count))
        {
            return Err(Error::InvalidArgument("each table entry needs a count from 0 to 1e200"));
        }
        self.set_rows_in_proportion(counts, smooth)
    }

    /// [`Self::set_tables_from_counts`] for arguments that are known to be good.
    pub(super) fn set_rows_in_proportion(&mut self, counts: &[f64], smooth: f64) -> Result<()> {
        let mut rest = counts.iter();
        for variable in 0..self.variable_count() {
            let mut table = reserve(self.table(variable).len())?;
            table.extend(rest.by_ref().take(self.table(variable).len()).map(|count| count + smooth));
            for row in table.chunks_exact_mut(self.state_count(variable)) {
                let (total, uniform) = (row.iter().sum::<f64>(), 1.0 / row.len() as f64);
                row.iter_mut().for_each(|entry| *entry = if total > 0.0 { *entry / total } else { uniform });
            }
            let parents = self.parents(variable).to_vec();
            self.set_table(variable, &parents, &table)?;
        }
        Ok(())
    }

    /// Every table's entries, in the order of a buffer of counts.
    pub(super) fn entries(&self) -> impl Iterator<Item = f64> {
        self.factors().flat_map(|(_, table)| table).copied()
    }

    /// The log-likelihood of complete cases with these counts.
    pub(super) fn log_likelihood_of(&self, counts: &[f64]) -> f64 {
        let seen = counts.iter().zip(self.entries()).filter(|(count, _)| **count > 0.0);
        seen.map(|(count, probability)| count * libm::log(probability)).sum()
    }
}

pub(crate) struct Tally {
    pub counts: Vec<f64>,
    pub log_likelihood: f64,
}

impl Cases<'_> {
    pub fn tally(&self, network: &Network, progress: Progress) -> Result<Tally> {
        if self.missing_cells > 0 {
            return Passes::new(self, network)?.tally(network, progress);
        }
        let counts = self.count_whole_families(network, progress)?;
        Ok(Tally { log_likelihood: network.log_likelihood_of(&counts), counts })
    }

    /// Each family's counts over some rows that miss nothing.
    pub fn count_rows(&self, network: &Network, mut rows: impl Iterator<Item = usize>) -> Result<Vec<f64>> {
        let mut counts = zeros(network.tables_len())?;
        loop {
            let (rows, mut start) = (Vec::from_iter(rows.by_ref().take(ROWS_AT_ONCE)), 0);
            if rows.is_empty() {
                return Ok(counts);
            }
            for (family, table) in network.factors() {
                let mut entries = vec![0; rows.len()];
                for &member in family {
                    let Some(column) = &self.columns[member] else { continue };
                    let (width, cells) =
                        (network.state_count(member), &self.data.columns[column.number].cells);
                    for (entry, &row) in entries.iter_mut().zip(&rows) {
                        *entry = *entry * width + column.states[usize::from(cells[row])];
                    }
                }
                entries
                    .iter()
                    .zip(&rows)
                    .for_each(|(entry, &row)| counts[start + entry] += self.data.weight(row));
                start += table.len();
            }
        }
    }

    /// Each family's counts over the rows that have all of its cells.
    pub fn count_whole_families(&self, network: &Network, progress: Progress) -> Result<Vec<f64>> {
        let mut counter = Counter::new(&self.data);
        let mut counts = reserve(network.tables_len())?;
        for (variable, (family, table)) in network.factors().enumerate() {
            progress.report(Stage::Fitting, variable as f64 / network.variable_count() as f64)?;
            let start = counts.len();
            counts.resize(start + table.len(), 0.0);
            let matched: Option<Vec<_>> =
                family.iter().map(|&member| self.columns[member].as_ref()).collect();
            let Some(matched) = matched else { continue };
            let columns: Vec<usize> = matched.iter().map(|column| column.number).collect();
            self.data.check_table_size(&columns)?;

            // Where each cell of the data's table lies in the network's.
            let mut entries = vec![0];
            for (&member, column) in family.iter().zip(matched) {
                let (width, states) = (network.state_count(member), &column.states);
                entries = entries
                    .iter()
                    .flat_map(|at| states.iter().map(move |state| at * width + state))
                    .collect();
            }
            entries.iter().zip(counter.table(&columns)).for_each(|(at, count)| counts[start + at] += count);
        }
        Ok(counts)
    }
}
