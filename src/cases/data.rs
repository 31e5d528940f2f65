//! A data set: named columns of states, one byte a cell.

use rustc_hash::FxHashSet;

use super::text::is_gap_word;
use crate::batch::UNOBSERVED;
use crate::error::{Error, Result};
use crate::network::{Network, suggestion};

/// The byte of a missing cell. Every smaller one can be a state.
pub(crate) const GAP: u8 = u8::MAX;

/// Rows of discrete observations, with optional weights.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub(crate) columns: Vec<Column>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) rows: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub states: Vec<String>,
    pub cells: Vec<u8>,
    pub missing: usize,
}

impl Column {
    pub fn new(name: String, states: Vec<String>, cells: Vec<u8>) -> Column {
        Column { name, states, missing: cells.iter().filter(|&&cell| cell == GAP).count(), cells }
    }

    /// Makes gaps of the cells that hold some of the states.
    pub(super) fn blank(&mut self, is_gap: impl Fn(usize) -> bool) {
        for cell in self.cells.iter_mut().filter(|cell| **cell != GAP && is_gap(usize::from(**cell))) {
            (*cell, self.missing) = (GAP, self.missing + 1);
        }
    }
}

impl Data {
    /// A data set of `rows` rows with no columns yet.
    pub fn new(rows: usize) -> Data {
        Data { rows, ..Data::default() }
    }

    /// Cases of a network, one after another, each holding the state of every variable or [`UNOBSERVED`].
    pub fn from_cases(network: &Network, cases: &[u32]) -> Result<Data> {
        let width = network.variable_count();
        if width == 0 || !cases.len().is_multiple_of(width) {
            return Err(Error::InvalidArgument("each case needs one cell for each variable"));
        }
        let mut data = Data::new(cases.len() / width);
        for variable in 0..width {
            let states: Vec<&str> = network.state_names(variable).collect();
            data.push_column(
                network.variable_name(variable),
                &states,
                cases.iter().skip(variable).step_by(width).copied(),
            )?;
        }
        Ok(data)
    }

    /// Adds a column and returns its number. Each cell is an index into `states`, or [`UNOBSERVED`].
    pub fn add_column(
        &mut self,
        name: &str,
        states: &[impl AsRef<str>],
        cells: impl IntoIterator<Item = u32>,
    ) -> Result<usize> {
        if name.is_empty() || self.columns.iter().any(|column| column.name == name) {
            return Err(Error::InvalidArgument("each column needs a name of its own"));
        }
        self.push_column(name, states, cells)
    }

    fn push_column(
        &mut self,
        name: &str,
        states: &[impl AsRef<str>],
        cells: impl IntoIterator<Item = u32>,
    ) -> Result<usize> {
        if states.len() > usize::from(GAP) {
            let count = states.len();
            return Err(Error::TooLarge(format!(
                "column `{name}` has {count} states, over the limit of {GAP}; leave it out, or group its values"
            )));
        }
        let mut seen = FxHashSet::default();
        if !states.iter().map(AsRef::as_ref).all(|state| !state.is_empty() && seen.insert(state)) {
            return Err(Error::InvalidArgument("each state of a column needs a name of its own"));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.rows).map_err(|_| Error::OutOfMemory { bytes: self.rows })?;
        for cell in cells.into_iter().take(self.rows + 1) {
            if cell != UNOBSERVED && cell as usize >= states.len() {
                let (row, count) = (bytes.len() + 1, states.len());
                return Err(Error::UnknownName(format!(
                    "row {row} of column `{name}` holds state {cell}, but there are {count} states"
                )));
            }
            bytes.push(cell as u8);
        }
        if bytes.len() != self.rows {
            return Err(Error::InvalidArgument("a column needs one cell for each row"));
        }
        let states = states.iter().map(|state| state.as_ref().to_owned()).collect();
        self.columns.push(Column::new(name.to_owned(), states, bytes));
        Ok(self.columns.len() - 1)
    }

    /// Makes each row count as many times as its weight says.
    pub fn set_weights(&mut self, weights: Vec<f64>) -> Result<()> {
        if weights.len() != self.rows || !weights.iter().all(|&weight| is_count(weight)) {
            return Err(Error::InvalidArgument("each row needs a weight from 0 to 1e100"));
        }
        self.weights = Some(weights);
        Ok(())
    }

    /// Each row's weight, if there are weights.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The states that other programs write for a gap, such as `NA` among words, each with its column. They are
    /// worth a warning where no network has vouched for them.
    pub fn gap_like_states(&self) -> impl Iterator<Item = (usize, &str)> {
        let states =
            (0..self.columns.len()).flat_map(|at| self.states(at).iter().map(move |it| (at, it.as_str())));
        states.filter(|(_, state)| is_gap_word(state))
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The number of missing cells.
    pub fn missing_count(&self) -> usize {
        self.columns.iter().map(|column| column.missing).sum()
    }

    /// The sum of the weights, which without weights is the number of rows.
    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows as f64, |weights| weights.iter().sum())
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The name of a column.
    pub fn column_name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    /// The states of a column.
    pub fn states(&self, column: usize) -> &[String] {
        &self.columns[column].states
    }

    /// The column with this name.
    pub fn column(&self, name: &str) -> Result<usize> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        names.clone().position(|own| own == name).ok_or_else(|| {
            Error::UnknownName(format!("there is no column `{name}`{}", suggestion(name, names)))
        })
    }

    /// The state in a cell, unless it is missing.
    pub fn cell(&self, row: usize, column: usize) -> Option<usize> {
        Some(self.columns[column].cells[row]).filter(|&cell| cell != GAP).map(usize::from)
    }
}

/// Whether a weight or pseudo-count is not negative, and small enough that no sum of them overflows.
pub(crate) fn is_count(value: f64) -> bool {
    (0.0..=1e100).contains(&value)
}

pub(crate) fn check_smooth(smooth: f64) -> Result<()> {
    if is_count(smooth) {
        Ok(())
    } else {
        Err(Error::InvalidArgument("a pseudo-count must be from 0 to 1e100"))
    }
}
