//! Data sets from CSV, and text for CSV.

mod dialect;
mod rows;
mod spellings;
mod strays;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

pub(crate) use self::rows::{Rows, Source};
pub(crate) use self::spellings::Spellings;
use super::data::{Column, Data, GAP, is_count};
use super::matching::{fold, match_state, number};
use crate::cases::progress::{Progress, Stage};
use crate::{Error, Network, Result};

/// A column with more distinct values is taken for an identifier or a measurement.
const MAX_FOUND_STATES: usize = 199;

/// What to make of a column that holds values such as `Yes` and `yes`, `no` and `no.`, or `AA` and `Aa`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LetterCase {
    /// Refuse the file, since either reading may be meant.
    #[default]
    Ask,
    /// They are one state, spelled as it is first met.
    Merge,
    /// They are different states.
    Keep,
}

/// How to read a CSV file.
#[derive(Clone, Copy, Debug)]
pub struct CsvOptions<'a> {
    /// The cells that stand for a missing value. Default: the empty cell and `?`.
    pub missing: &'a [&'a str],
    /// Columns to leave out.
    pub ignore: &'a [&'a str],
    /// The column that holds each row's weight.
    pub weights: Option<&'a str>,
    /// By default, whichever of comma, semicolon and tab the first rows use.
    pub separator: Option<u8>,
    /// For values that differ only in letter case, Unicode form, spacing, or a final `.` or `.0`.
    /// A network settles this by its own states.
    pub letter_case: LetterCase,
    /// The network that the data is for. Only its variables' columns are read, and only its states accepted.
    pub network: Option<&'a Network>,
    /// Hears how much of the file has been read.
    pub progress: Progress<'a>,
    /// The bytes in a stream, where that is known, so that `progress` can be told a share.
    pub length: u64,
}

impl Default for CsvOptions<'_> {
    fn default() -> Self {
        let (letter_case, progress) = Default::default();
        CsvOptions {
            missing: &["", "?"],
            ignore: &[],
            weights: None,
            separator: None,
            letter_case,
            network: None,
            progress,
            length: 0,
        }
    }
}

impl Data {
    /// Reads a CSV file, which may be gzipped. A column's states are its distinct values, sorted: as numbers
    /// if they all are numbers.
    pub fn load(path: impl AsRef<Path>, options: &CsvOptions) -> Result<Data> {
        read(Source::open(path.as_ref())?, options)
    }

    /// As [`Data::load`], from memory or any other stream.
    pub fn read(input: impl Read, options: &CsvOptions) -> Result<Data> {
        read(Source::stream(input), options)
    }
}

fn read<'a>(source: Source<'a>, options: &CsvOptions<'a>) -> Result<Data> {
    let mut rows = Rows::new(source, options, Stage::Reading)?;
    let weight_cell = options.weights.map(|name| rows.find(name)).transpose()?;
    let mut cells = rows.data_cells(options.ignore)?;
    cells.retain(|&cell| Some(cell) != weight_cell);
    let mut columns: Vec<GrowingColumn> = match options.network {
        Some(network) => {
            let matched = rows.match_cells(network, cells)?.into_iter();
            matched
                .map(|(cell, v)| GrowingColumn::new(cell, network.variable_name(v), Some((network, v))))
                .collect()
        }
        None => cells.into_iter().map(|cell| GrowingColumn::new(cell, &rows.names[cell], None)).collect(),
    };

    let (mut row_count, mut weights, mut first_line, mut last_line) = (0, Vec::new(), None, 0);
    while rows.advance()? {
        last_line = rows.line();
        first_line.get_or_insert(last_line);
        for column in &mut columns {
            column.read_cell(&rows, options.letter_case)?;
        }
        if let Some(cell) = weight_cell {
            let text = rows.text(cell)?;
            let refuse = || rows.error(cell, format!("the weight `{text}` is not a number such as 2 or 0.5"));
            weights.push(text.parse().ok().filter(|&weight| is_count(weight)).ok_or_else(refuse)?);
        }
        row_count += 1;
    }
    let refuse = |line, message: &str| Err(Error::Parse { line, column: 0, message: message.into() });
    let Some(first_line) = first_line else {
        return refuse(rows.header_line(), "there are no rows below the header");
    };
    let columns = columns.into_iter().filter(|column| !column.name.is_empty()).map(GrowingColumn::finish);
    let data = Data { columns: columns.collect(), weights: weight_cell.map(|_| weights), rows: row_count };
    // A network's own states already tell a case from anything else.
    if options.network.is_some() {
        return Ok(data);
    }
    if strays::lacks_header(&data) {
        return refuse(
            rows.header_line(),
            "this row holds values of its columns; add a row of names above it",
        );
    }
    let mut ends = [(0, first_line), (row_count - 1, last_line)].into_iter();
    match ends.find(|&(row, _)| strays::is_stray(&data, row)) {
        Some((_, line)) => refuse(line, STRAY_ROW),
        None => Ok(data),
    }
}

const STRAY_ROW: &str = "this row shares no value with any other, like a row of units, names or totals; delete it, \
                         or if it is a case move it among the others";

struct GrowingColumn<'a> {
    cell: usize,
    name: String,
    variable: Option<(&'a Network, usize)>,
    /// In order of appearance.
    states: Vec<String>,
    known: Spellings<u8>,
    cells: Vec<u8>,
}

impl<'a> GrowingColumn<'a> {
    fn new(cell: usize, name: &str, variable: Option<(&'a Network, usize)>) -> Self {
        let known = Spellings::default();
        GrowingColumn { cell, name: name.into(), variable, states: Vec::new(), known, cells: Vec::new() }
    }

    #[inline]
    fn read_cell(&mut self, rows: &Rows, letter_case: LetterCase) -> Result<()> {
        let GrowingColumn { cell, name, variable, states, known, cells } = self;
        let byte = rows.code(*cell, known, GAP, |text| {
            if name.is_empty() {
                return Err(format!("this column has no name in the header on line {}", rows.header_line()));
            }
            match *variable {
                Some((network, v)) => {
                    let text = network.state_name(v, match_state(network, v, text)?);
                    find_or_add(states, name, text, LetterCase::Keep, usize::from(GAP))
                }
                None => find_or_add(states, name, text, letter_case, MAX_FOUND_STATES),
            }
        })?;
        if cells.len() == cells.capacity() {
            // Doubling could reserve twice the data.
            let more = (cells.len() / 4).max(1024);
            cells.try_reserve_exact(more).map_err(|_| Error::OutOfMemory { bytes: cells.len() + more })?;
        }
        cells.push(byte);
        Ok(())
    }

    /// Sorts the states, so that the order of the rows does not matter.
    fn finish(mut self) -> Column {
        let mut sorted = self.states.clone();
        sorted.sort_unstable();
        if sorted.iter().all(|state| number(state).is_some()) {
            sorted.sort_by(|a, b| number(a).partial_cmp(&number(b)).expect("the numbers are finite"));
        }
        let mut renumbered = [GAP; 256];
        for (byte, state) in renumbered.iter_mut().zip(&self.states) {
            *byte = sorted.iter().position(|other| other == state).expect("sorting keeps every state") as u8;
        }
        self.cells.iter_mut().for_each(|cell| *cell = renumbered[usize::from(*cell)]);
        self.cells.shrink_to_fit();
        Column::new(self.name, sorted, self.cells)
    }
}

/// The number of `text` among a column's states, or a message for the user.
fn find_or_add(
    states: &mut Vec<String>,
    column: &str,
    text: &str,
    letter_case: LetterCase,
    limit: usize,
) -> Result<u8, String> {
    if let Some(state) = states.iter().position(|state| state == text) {
        return Ok(state as u8);
    }
    let folded = (letter_case != LetterCase::Keep).then(|| fold(text));
    match folded.and_then(|folded| states.iter().position(|state| fold(state) == folded)) {
        Some(state) if letter_case == LetterCase::Merge => Ok(state as u8),
        Some(state) => Err(format!(
            "column `{column}` holds both `{}` and `{text}`; if they are one state set the letter-case option to \
             merge, and if not to keep",
            states[state]
        )),
        None if states.len() == limit => Err(format!(
            "column `{column}` has over {limit} distinct values, like an identifier or a measurement; ignore it, or \
             group its values"
        )),
        None => {
            states.push(text.into());
            Ok((states.len() - 1) as u8)
        }
    }
}

/// Text as one CSV cell: quoted if need be, and behind an apostrophe if a spreadsheet would run it as a
/// formula. Reading a data set takes that apostrophe off again.
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let text: Cow<str> = if is_formula(text) { format!("'{text}").into() } else { text.into() };
    if text.contains([',', ';', '\t', '"', '\n', '\r']) {
        return format!("\"{}\"", text.replace('"', "\"\"")).into();
    }
    text
}

fn unescape(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

/// Apostrophes in front are looked through, so that escaping can be undone exactly.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'').trim_start();
    let is_negative_number = || bare.starts_with('-') && bare.parse::<f64>().is_ok_and(f64::is_finite);
    bare.starts_with(['=', '+', '-', '@']) && !is_negative_number()
}
