//! Mutual information of any number of columns: their total correlation, in bits.

use smallvec::SmallVec;

use super::counting::Counter;
use crate::cases::data::{Data, check_smooth};
use crate::error::{Error, Result};
use crate::factor::{cell_count, check_distinct};

/// The most cells in a table of counts.
const MAX_CELLS: f64 = (1 << 24) as f64;

impl Data {
    /// The sum of p(x) log2(p(x) / (p(x1) ... p(xk))) over the configurations of `columns`, from the rows
    /// that have all of them. The joint table and each column's own get `smooth` added to every cell.
    pub fn mutual_information(&self, columns: &[usize], smooth: f64) -> Result<f64> {
        check_smooth(smooth)?;
        columns.iter().try_for_each(|&column| Error::check_index("column", column, self.column_count()))?;
        check_distinct(columns)?;
        self.check_table_size(columns)?;
        if columns.len() < 2 {
            return Ok(0.0);
        }
        let state_counts: Vec<usize> = columns.iter().map(|&column| self.states(column).len()).collect();
        Ok(Information::new(smooth, 0).of(&Counter::new(self).table(columns), &state_counts))
    }

    pub(super) fn check_table_size(&self, columns: &[usize]) -> Result<()> {
        let cells = cell_count(columns.iter().map(|&column| self.states(column).len().max(1)));
        if cells > MAX_CELLS {
            let names: Vec<String> =
                columns.iter().map(|&column| format!("`{}`", self.column_name(column))).collect();
            return Err(Error::TooLarge(format!(
                "a table over {} would have {cells:.3e} cells, over the limit of {MAX_CELLS}",
                names.join(", ")
            )));
        }
        Ok(())
    }
}

/// Turns tables of counts into information.
pub(super) struct Information {
    smooth: f64,
    /// Of each small whole count, once smoothed.
    logarithms: Vec<f64>,
    margins: Vec<f64>,
}

impl Information {
    /// Lists the logarithms of the whole counts below `listed`, which pays when there are many tables.
    pub fn new(smooth: f64, listed: usize) -> Information {
        let mut information = Information { smooth, logarithms: Vec::new(), margins: Vec::new() };
        information.logarithms = (0..listed).map(|count| information.smoothed_log(count as f64)).collect();
        information
    }

    /// The logarithm of an empty cell is taken as 0, since it is always multiplied by 0.
    #[inline]
    fn smoothed_log(&self, count: f64) -> f64 {
        match self.logarithms.get(count as u32 as usize) {
            Some(&listed) if f64::from(count as u32) == count => listed,
            _ if count + self.smooth > 0.0 => libm::log2(count + self.smooth),
            _ => 0.0,
        }
    }

    pub fn of(&mut self, table: &[f64], state_counts: &[usize]) -> f64 {
        let (rows, smooth): (f64, f64) = (table.iter().sum(), self.smooth);
        if rows == 0.0 || state_counts.len() < 2 {
            return 0.0;
        }
        let total = rows + smooth * table.len() as f64;
        let mut sum: f64 = table.iter().map(|&count| (count + smooth) * self.smoothed_log(count)).sum();
        let mut constant = -libm::log2(total);

        // Peel off the slowest axis: its margin is the sum of each slab, and the slabs add up to the rest.
        let mut rest = std::mem::take(&mut self.margins);
        rest.clear();
        rest.extend_from_slice(table);
        for &states in state_counts {
            let slab = rest.len() / states;
            let margin: SmallVec<[f64; 16]> =
                rest.chunks_exact(slab).map(|cells| cells.iter().sum()).collect();
            let share = smooth * (table.len() / states) as f64;
            sum -= margin.iter().map(|&count| (count + share) * self.smoothed_log(count)).sum::<f64>();
            constant += libm::log2(rows + smooth * states as f64);
            let (first, others) = rest.split_at_mut(slab);
            for cells in others.chunks_exact(slab) {
                first.iter_mut().zip(cells).for_each(|(count, more)| *count += more);
            }
            rest.truncate(slab);
        }
        self.margins = rest;
        sum / total + constant
    }
}
