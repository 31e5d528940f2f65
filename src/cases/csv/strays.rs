//! Rows out of place: a case for a header, units or more names under it, and totals or a note under the data.

use crate::cases::data::{Column, Data, GAP};
use crate::cases::matching::number;

/// In fewer rows, a case may well share no value with any other.
const ENOUGH_ROWS: usize = 10;

/// Whether what was taken for the header is a case.
pub(super) fn lacks_header(data: &Data) -> bool {
    data.rows >= ENOUGH_ROWS
        && data.columns.len() > 1
        && data.columns.iter().all(|column| column.states.contains(&column.name))
}

/// Whether the first or last row holds text, shares no value with any other, and in that is unlike all between.
pub(super) fn is_stray(data: &Data, row: usize) -> bool {
    let is_text = |column: &Column, state: u8| number(&column.states[usize::from(state)]).is_none();
    let mut texts =
        data.columns.iter().filter(|column| column.cells[row] != GAP && is_text(column, column.cells[row]));
    let is_among_numbers = |column: &Column| {
        column.states.len() > 1
            && (0..column.states.len()).filter(|&state| is_text(column, state as u8)).count() == 1
    };
    let is_telling =
        |column| (data.rows >= ENOUGH_ROWS && data.columns.len() > 1) || is_among_numbers(column);
    texts.any(is_telling)
        && data.rows > 2
        && stands_alone(data, row)
        && !(1..data.rows - 1).any(|inner| stands_alone(data, inner))
}

fn stands_alone(data: &Data, row: usize) -> bool {
    let mut filled =
        data.columns.iter().map(|column| &column.cells).filter(|cells| cells[row] != GAP).peekable();
    filled.peek().is_some() && filled.all(|cells| memchr::memchr_iter(cells[row], cells).nth(1).is_none())
}
