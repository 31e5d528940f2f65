//! Which of a network's variables and states the names in a data set stand for.

use unicode_normalization::UnicodeNormalization;

use super::data::Data;
use crate::network::suggestion;
use crate::{Error, Network, Result};

/// Text without what typing and spreadsheets vary: letter case, Unicode form, spacing, and a final `.` or `.0`.
pub(crate) fn fold(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    let bare = match lower.rsplit_once('.') {
        Some((start, "")) if !start.is_empty() => start,
        Some((whole, zeros)) if zeros.bytes().all(|byte| byte == b'0') && whole.parse::<i64>().is_ok() => {
            whole
        }
        _ => &lower,
    };
    bare.split_whitespace().collect::<Vec<_>>().join(" ").replace('\u{2212}', "-").replace('\u{2019}', "'")
}

pub(crate) fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The one name that differs from `name` only in what [`fold`] takes away.
pub(crate) fn find_folded<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<usize> {
    let name = fold(name);
    find_only(names, |other| fold(other) == name)
}

fn find_only<'a>(names: impl Iterator<Item = &'a str>, is_match: impl Fn(&str) -> bool) -> Option<usize> {
    let mut matches = names.enumerate().filter(|(_, name)| is_match(name));
    matches.next().filter(|_| matches.next().is_none()).map(|(at, _)| at)
}

/// The state that a cell names, or a message for the user.
pub(crate) fn match_state(
    network: &Network,
    variable: usize,
    text: &str,
) -> std::result::Result<usize, String> {
    let states = network.state_names(variable);
    let by_value =
        || number(text).and_then(|value| find_only(states.clone(), |state| number(state) == Some(value)));
    let found =
        network.find_state(variable, text).or_else(|| find_folded(text, states.clone())).or_else(by_value);
    found.ok_or_else(|| {
        format!("`{}` has no state `{text}`{}", network.variable_name(variable), suggestion(text, states))
    })
}

/// The variable of each column. A column that names none is left out, unless it looks like a slip for a
/// variable that has no column: that variable would pass for unobserved.
pub(crate) fn match_columns(network: &Network, columns: &[&str]) -> Result<Vec<Option<usize>>> {
    let names = (0..network.variable_count()).map(|variable| network.variable_name(variable));
    let mut variables: Vec<Option<usize>> = columns.iter().map(|name| network.find_variable(name)).collect();
    let mut taken = vec![false; network.variable_count()];
    variables.iter().flatten().for_each(|&variable| taken[variable] = true);
    for (variable, name) in variables.iter_mut().zip(columns).filter(|(variable, _)| variable.is_none()) {
        *variable = find_folded(name, names.clone()).filter(|&v| !std::mem::replace(&mut taken[v], true));
    }

    for (_, name) in variables.iter().zip(columns).filter(|(variable, _)| variable.is_none()) {
        let mut without_column = names.clone().zip(&taken).filter(|(_, taken)| !**taken);
        if let Some((similar, _)) = without_column.find(|(other, _)| is_similar(name, other)) {
            return Err(Error::UnknownName(format!(
                "the network has no variable `{name}`; rename the column if it is `{similar}`, or else ignore it"
            )));
        }
    }
    if !taken.contains(&true) {
        let listed: Vec<String> = columns.iter().take(5).map(|name| format!("`{name}`")).collect();
        return Err(Error::UnknownName(format!(
            "no column names a variable of the network: the header starts with {}",
            listed.join(", ")
        )));
    }
    Ok(variables)
}

fn is_similar(first: &str, second: &str) -> bool {
    let letters =
        |name: &str| name.chars().filter(|c| c.is_alphanumeric()).take(64).collect::<String>().to_lowercase();
    let (first, second) = (letters(first), letters(second));
    let shorter = first.len().min(second.len());
    let abbreviates = shorter >= 3 && (first.starts_with(&second) || second.starts_with(&first));
    abbreviates || strsim::osa_distance(&first, &second) <= (shorter / 3).min(2)
}

/// A data set seen as cases of a network.
pub(crate) struct Cases<'a> {
    pub data: &'a Data,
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
        let names: Vec<&str> = data.columns.iter().map(|column| column.name.as_str()).collect();
        let mut columns: Vec<_> = (0..network.variable_count()).map(|_| None).collect();
        let mut missing_cells = data.rows * columns.len();
        for (number, variable) in match_columns(network, &names)?.into_iter().enumerate() {
            let (Some(variable), column) = (variable, &data.columns[number]) else { continue };
            let mut states = vec![0; column.states.len()];
            for (byte, text) in column.states.iter().enumerate() {
                match match_state(network, variable, text) {
                    Ok(state) => states[byte] = state,
                    Err(message) => {
                        if let Some(row) = column.cells.iter().position(|&cell| usize::from(cell) == byte) {
                            return Err(Error::UnknownName(format!("row {}: {message}", row + 1)));
                        }
                    }
                }
            }
            missing_cells -= data.rows - column.missing;
            columns[variable] = Some(MatchedColumn { number, states });
        }
        Ok(Cases { data, columns, missing_cells })
    }
}
