//! Which state of a variable a cell names.

use std::cell::OnceCell;

use super::matching::Unique;
use super::text::{clean, fold, is_gap_word, is_missing, number, thousands, unescape};
use crate::error::{Error, Result};
use crate::network::{Network, suggestion};

/// Beyond this, different whole numbers have one value.
const EXACT_INTEGERS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Finds states in a time that does not grow with their number. The indices are built when first needed.
pub(super) struct StateMatcher<'a> {
    pub network: &'a Network,
    pub variable: usize,
    by_folded: OnceCell<Unique<String>>,
    by_value: OnceCell<Unique<u64>>,
}

impl<'a> StateMatcher<'a> {
    pub fn new(network: &'a Network, variable: usize) -> Self {
        StateMatcher { network, variable, by_folded: OnceCell::new(), by_value: OnceCell::new() }
    }

    /// The state in a cell, `None` for a gap, or a message for the user.
    pub fn read(&self, cell: &str, missing: &[&str]) -> Result<Option<usize>, String> {
        let text = clean(cell);
        // These two are markers unasked, so they yield to a state of that name.
        let is_own_state = matches!(text, "" | "?") && self.exact(cell).is_some();
        if !is_own_state && is_missing(text, missing)? {
            return Ok(None);
        }
        if !is_gap_word(text) || self.exact(cell).is_some() {
            return self.state(cell).map(Some);
        }
        self.folded(text).map_or(Ok(None), |state| {
            let (name, state) =
                (self.network.variable_name(self.variable), self.network.state_name(self.variable, state));
            Err(format!(
                "`{text}` may be a gap or the state `{state}` of `{name}`; spell it as the state, or add it to the \
                 missing option"
            ))
        })
    }

    /// The state that a cell names, or a message for the user.
    pub fn state(&self, cell: &str) -> Result<usize, String> {
        let (text, name) = (clean(cell), self.network.variable_name(self.variable));
        if let Some(state) = self.exact(cell).or_else(|| self.folded(text)) {
            return Ok(state);
        }
        match [number(text), thousands(text)].map(|value| self.valued(text, value?)) {
            [Some(state), None] | [None, Some(state)] => Ok(state),
            [Some(state), Some(other)] if state == other => Ok(state),
            [Some(_), Some(_)] => Err(format!(
                "`{text}` fits two states of `{name}`, as its comma may set off decimals or thousands"
            )),
            [None, None] => Err(format!("`{name}` has no state `{text}`{}", suggestion(text, self.names()))),
        }
    }

    /// Whether the text could be a cell of this variable.
    pub fn fits(&self, text: &str) -> bool {
        self.exact(text).is_some() || self.folded(text).is_some()
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.network.state_names(self.variable)
    }

    fn exact(&self, cell: &str) -> Option<usize> {
        [unescape(cell), clean(cell), cell]
            .into_iter()
            .find_map(|name| self.network.find_state(self.variable, name))
    }

    fn folded(&self, text: &str) -> Option<usize> {
        self.by_folded.get_or_init(|| Unique::new(self.names().map(|name| Some(fold(name))))).get(&fold(text))
    }

    fn valued(&self, text: &str, value: f64) -> Option<usize> {
        if value.abs() >= EXACT_INTEGERS && !text.contains(['e', 'E']) {
            return None;
        }
        // Adding zero takes the sign off -0.
        let key = |value: f64| (value + 0.0).to_bits();
        let index = || Unique::new(self.names().map(|name| number(name).map(key)));
        self.by_value.get_or_init(index).get(&key(value))
    }
}

impl Network {
    /// The state that a cell of a table would name: as [`Network::state`], or else the only one that differs in
    /// padding, letter case or the like, or has the same value as a number.
    pub fn match_state(&self, variable: usize, text: &str) -> Result<usize> {
        self.check_variables(&[variable])?;
        StateMatcher::new(self, variable).state(text).map_err(Error::UnknownName)
    }
}
