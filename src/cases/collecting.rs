//! A data set in the making: each column finds its states as its cells come in.

use rustc_hash::FxHashMap;

use super::data::{Column, Data, GAP, is_count};
use super::header::Header;
use super::options::{CsvOptions, LetterCase};
use super::states::StateMatcher;
use super::text::{clean, fold, is_gap_word, is_missing, listed, number, thousands};
use crate::error::{Error, Result};

/// A column with more distinct values is taken for an identifier or a measurement.
const MAX_FOUND_STATES: usize = 199;

pub(super) struct Collector<'a> {
    pub columns: Vec<GrowingColumn<'a>>,
    pub weight_column: Option<usize>,
    pub weights: Vec<f64>,
}

impl<'a> Collector<'a> {
    pub fn new(header: &Header, options: &CsvOptions<'a>) -> Result<Self> {
        let weight_column = options.weights.map(|name| header.find(name)).transpose()?;
        let ignore: Vec<&str> = options.ignore.iter().copied().chain(options.weights).collect();
        let column = |source, name: &str, matcher| GrowingColumn {
            source,
            name: name.into(),
            matcher,
            missing: options.missing,
            letter_case: options.letter_case,
            ..GrowingColumn::default()
        };
        let columns = match options.network {
            Some(network) => (header.roles(network, &ignore, &[])?.evidence.into_iter())
                .map(|(at, v)| column(at, network.variable_name(v), Some(StateMatcher::new(network, v))))
                .collect(),
            None => header
                .data_columns(&ignore)?
                .into_iter()
                .map(|at| column(at, &header.names[at], None))
                .collect(),
        };
        Ok(Collector { columns, weight_column, weights: Vec::new() })
    }

    /// Settles what only a whole column can tell. `blame` makes an error of a place, a column and a message.
    pub fn settle(&mut self, blame: impl Fn(usize, usize, String) -> Error) -> Result<()> {
        let overfull = self.columns.iter().filter(|column| column.is_overfull);
        let names: Vec<&str> = overfull.map(|column| column.name.as_str()).collect();
        if !names.is_empty() {
            let (subject, them) =
                if names.len() == 1 { ("column", "it") } else { ("each of the columns", "them") };
            let message = format!(
                "{subject} {} has over {MAX_FOUND_STATES} distinct values, like an identifier or a measurement; \
                 ignore {them}, or group the values",
                listed(names.into_iter(), 100)
            );
            return Err(Error::Parse { line: 0, column: 0, message });
        }
        for column in self.columns.iter_mut().filter(|column| column.finds_own_states()) {
            column.mark_gap_words();
            column.check_spellings().map_err(|(place, message)| blame(place, column.source, message))?;
        }
        Ok(())
    }

    pub fn finish(self, rows: usize) -> Data {
        let columns = self.columns.into_iter().filter(|column| !column.name.is_empty());
        let weights = self.weight_column.map(|_| self.weights);
        Data { columns: columns.map(GrowingColumn::finish).collect(), weights, rows }
    }
}

/// The weight in a cell, or a message for the user.
pub(super) fn weight(cell: &str) -> Result<f64, String> {
    let text = clean(cell);
    if thousands(text).is_some_and(|other| Some(other) != number(text)) {
        return Err(format!(
            "the comma in the weight `{text}` may set off decimals or thousands; write a point or none"
        ));
    }
    let weight = number(text).filter(|&weight| is_count(weight));
    weight.ok_or_else(|| format!("the weight `{text}` is not a number such as 2 or 0.5"))
}

#[derive(Default)]
pub(super) struct GrowingColumn<'a> {
    /// Its number in the input.
    pub source: usize,
    pub name: String,
    pub cells: Vec<u8>,
    /// Whether the input has listed the states, which then keep their order.
    pub is_declared: bool,
    /// Whether it has too many values. The rest is read only to find the other such columns.
    pub is_overfull: bool,
    matcher: Option<StateMatcher<'a>>,
    missing: &'a [&'a str],
    letter_case: LetterCase,
    /// In order of appearance.
    values: Vec<Value>,
    bytes: FxHashMap<String, u8>,
    gap_words: usize,
}

struct Value {
    text: String,
    /// The line or row where it first stands.
    place: usize,
    is_gap: bool,
}

impl GrowingColumn<'_> {
    /// The byte that stands for a cell, or a message for the user.
    pub fn byte(&mut self, cell: &str, place: usize) -> Result<u8, String> {
        let text = match &self.matcher {
            None if self.is_overfull => return Ok(GAP),
            Some(matcher) => match matcher.read(cell, self.missing)? {
                Some(state) => matcher.network.state_name(matcher.variable, state),
                None => return Ok(GAP),
            },
            None if is_missing(clean(cell), self.missing)? => return Ok(GAP),
            None if self.name.is_empty() => return Err("this column has no name in the header".into()),
            None => clean(cell),
        };
        let merges = self.matcher.is_none() && self.letter_case == LetterCase::Merge;
        let key = if merges { fold(text) } else { text.into() };
        if let Some(&byte) = self.bytes.get(&key) {
            return Ok(byte);
        }
        self.gap_words += usize::from(is_gap_word(text));
        let is_full = self.values.len() == usize::from(GAP);
        if self.matcher.is_none() && !self.is_declared {
            if is_full || self.values.len() >= MAX_FOUND_STATES + self.gap_words {
                self.is_overfull = true;
                return Ok(GAP);
            }
        } else if is_full {
            return Err(format!("column `{}` uses over {GAP} states; ignore it, or group them", self.name));
        }
        let byte = self.values.len() as u8;
        self.bytes.insert(key, byte);
        self.values.push(Value { text: text.into(), place, is_gap: false });
        Ok(byte)
    }

    pub fn finds_own_states(&self) -> bool {
        self.matcher.is_none()
    }

    pub fn reserve(&mut self, more: usize) -> Result<()> {
        self.cells.try_reserve_exact(more).map_err(|_| Error::OutOfMemory { bytes: self.cells.len() + more })
    }

    #[inline]
    pub fn push(&mut self, byte: u8) -> Result<()> {
        if self.cells.len() == self.cells.capacity() {
            // Doubling could reserve twice the data.
            self.reserve((self.cells.len() / 4).max(64))?;
        }
        self.cells.push(byte);
        Ok(())
    }

    /// The values met so far.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|value| value.text.as_str())
    }

    /// Among numbers, a word such as `NaN` is a gap. Among other words it is one of them.
    fn mark_gap_words(&mut self) {
        let numbers = self.texts().filter(|text| number(text).is_some()).count();
        if !self.is_declared && numbers > 0 && numbers + self.gap_words == self.values.len() {
            self.values.iter_mut().for_each(|value| value.is_gap = is_gap_word(&value.text));
        }
    }

    fn check_spellings(&self) -> Result<(), (usize, String)> {
        let mut firsts = FxHashMap::default();
        for value in self.values.iter().filter(|value| self.letter_case == LetterCase::Ask && !value.is_gap) {
            if let Some(first) = firsts.insert(fold(&value.text), &value.text) {
                let message = format!(
                    "column `{}` holds both `{first}` and `{}`; if they are one state set the letter-case option \
                     to merge, and if not to keep",
                    self.name, value.text
                );
                return Err((value.place, message));
            }
        }
        Ok(())
    }

    /// Sorts the states, so that the order of the rows does not matter.
    fn finish(mut self) -> Column {
        // `1,200` is the larger number unless another value shows that commas set off decimals.
        let has_decimal_commas = self.texts().any(|text| text.contains(',') && thousands(text).is_none());
        let size = |text: &str| thousands(text).filter(|_| !has_decimal_commas).or(number(text));
        let values = self.values.into_iter().zip(0usize..).filter(|(value, _)| !value.is_gap);
        let mut states: Vec<_> = values.map(|(value, byte)| (size(&value.text), value.text, byte)).collect();
        if !self.is_declared {
            if states.iter().any(|state| state.0.is_none()) {
                states.iter_mut().for_each(|state| state.0 = None);
            }
            states.sort_by(|a, b| a.partial_cmp(b).expect("the numbers are finite"));
        }
        let mut renumbered = [GAP; 256];
        states.iter().enumerate().for_each(|(number, state)| renumbered[state.2] = number as u8);
        self.cells.iter_mut().for_each(|cell| *cell = renumbered[usize::from(*cell)]);
        self.cells.shrink_to_fit();
        Column::new(self.name, states.into_iter().map(|state| state.1).collect(), self.cells)
    }
}
