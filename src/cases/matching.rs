//! Which of a network's variables the names of columns stand for.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::data::{Column, Data};
use super::slips::Slips;
use super::states::StateMatcher;
use super::text::{fold, listed};
use crate::error::{Error, Result};
use crate::network::Network;

/// The place of each key that occurs once in a list.
pub(super) struct Unique<K>(FxHashMap<K, Option<usize>>);

impl<K: Hash + Eq> Unique<K> {
    pub fn new(keys: impl Iterator<Item = Option<K>>) -> Self {
        let mut places = FxHashMap::default();
        for (place, key) in keys.enumerate().filter_map(|(place, key)| Some((place, key?))) {
            places.entry(key).and_modify(|first| *first = None).or_insert(Some(place));
        }
        Unique(places)
    }

    pub fn get(&self, key: &K) -> Option<usize> {
        *self.0.get(key)?
    }
}

/// Finds a variable by its name, or else the one whose name differs only in what [`fold`] takes away.
pub(super) fn variable_finder(network: &Network) -> impl Fn(&str) -> Option<usize> {
    let names = (0..network.variable_count()).map(|variable| Some(fold(network.variable_name(variable))));
    let folded = LazyCell::new(|| Unique::new(names));
    move |name| network.find_variable(name).or_else(|| folded.get(&fold(name)))
}

/// The variable of each column. A column that names none is left out, unless it looks like a slip for a
/// variable that has no column: that variable would pass for unobserved.
pub(super) fn match_columns(network: &Network, columns: &[&str]) -> Result<Vec<Option<usize>>> {
    let mut variables: Vec<Option<usize>> = columns.iter().map(|name| network.find_variable(name)).collect();
    let (mut taken, find) = (vec![false; network.variable_count()], variable_finder(network));
    variables.iter().flatten().for_each(|&variable| taken[variable] = true);
    for (variable, name) in variables.iter_mut().zip(columns).filter(|(variable, _)| variable.is_none()) {
        *variable = find(name).filter(|&v| !std::mem::replace(&mut taken[v], true));
    }

    let without_column = (0..taken.len()).filter(|&v| !taken[v]).map(|v| network.variable_name(v));
    let slips = LazyCell::new(|| Slips::new(without_column));
    for (_, name) in variables.iter().zip(columns).filter(|(v, name)| v.is_none() && !is_answer(name)) {
        if let Some(similar) = slips.find(name) {
            return Err(Error::UnknownName(format!(
                "the network has no variable `{name}`; rename the column if it is `{similar}`, or else ignore it"
            )));
        }
    }
    if !taken.contains(&true) {
        let listed = listed(columns.iter().copied(), 5);
        return Err(Error::UnknownName(format!(
            "no column names a variable of the network: the header has {listed}"
        )));
    }
    Ok(variables)
}

/// Whether predicting or filtering has added this column.
fn is_answer(name: &str) -> bool {
    ["P(", "best(", "ln P(e)"].iter().any(|start| name.starts_with(start))
}

/// A data set seen as cases of a network.
pub(crate) struct Cases<'a> {
    /// A copy only if some of its states, such as `NA`, are gaps to this network.
    pub data: Cow<'a, Data>,
    /// For each variable, its column if it has one.
    pub columns: Vec<Option<MatchedColumn>>,
    /// Among the network's variables, those without a column included.
    pub missing_cells: usize,
}

pub(crate) struct MatchedColumn {
    pub number: usize,
    /// The variable's state for each of the column's.
    pub states: Vec<usize>,
}

impl<'a> Cases<'a> {
    pub fn new(network: &Network, data: &'a Data) -> Result<Cases<'a>> {
        network.require_dag("learning")?;
        let mut columns: Vec<_> = (0..network.variable_count()).map(|_| None).collect();
        let (mut missing_cells, mut data) = (data.rows * columns.len(), Cow::Borrowed(data));
        for (number, variable) in data.variables(network)?.into_iter().enumerate() {
            let Some(variable) = variable else { continue };
            let states = match_states(&StateMatcher::new(network, variable), &data.columns[number])?;
            if states.contains(&None) {
                data.to_mut().columns[number].blank(|byte| states[byte].is_none());
            }
            missing_cells -= data.rows - data.columns[number].missing;
            let states = states.into_iter().map(Option::unwrap_or_default).collect();
            columns[variable] = Some(MatchedColumn { number, states });
        }
        Ok(Cases { data, columns, missing_cells })
    }
}

/// The variable's state for each of the column's, or `None` for a gap. One that no row has may be anything.
fn match_states(matcher: &StateMatcher, column: &Column) -> Result<Vec<Option<usize>>> {
    let state = |(byte, text): (usize, &String)| {
        let exact = matcher.network.find_state(matcher.variable, text);
        exact.map_or_else(|| matcher.read(text, &[]), |state| Ok(Some(state))).or_else(|message| {
            let row = memchr::memchr(byte as u8, &column.cells);
            row.map_or(Ok(Some(0)), |row| Err(Error::UnknownName(format!("row {}: {message}", row + 1))))
        })
    };
    column.states.iter().enumerate().map(state).collect()
}

impl Data {
    /// The variables that no column names, which fitting and scoring take as unobserved.
    pub fn variables_without_column(&self, network: &Network) -> Result<Vec<usize>> {
        let mut has_column = vec![false; network.variable_count()];
        self.variables(network)?.into_iter().flatten().for_each(|variable| has_column[variable] = true);
        Ok((0..has_column.len()).filter(|&variable| !has_column[variable]).collect())
    }

    fn variables(&self, network: &Network) -> Result<Vec<Option<usize>>> {
        match_columns(network, &Vec::from_iter(self.columns.iter().map(|column| column.name.as_str())))
    }
}
