//! Rows out of place: a case for a header, units or more names under it, and totals or a note under the data.

use super::dialect::is_numbering;
use crate::cases::data::{Column, Data, GAP};
use crate::cases::text::{is_gap_word, number};

/// In fewer rows, a case may well share no value with any other.
const ENOUGH_ROWS: usize = 10;

/// Whether what was taken for the header is a case.
pub(super) fn lacks_header(data: &Data) -> bool {
    data.rows >= ENOUGH_ROWS
        && data.columns.len() > 1
        && data.columns.iter().all(|column| column.states.contains(&column.name))
        && !is_numbering(data.columns.iter().map(|column| &column.name))
}

/// 0 if the first filled row is out of place, and 1 if the last is.
pub(super) fn find_stray(data: &Data) -> Option<usize> {
    let mut filled = (0..data.rows).filter(|&row| data.columns.iter().any(|column| column.cells[row] != GAP));
    let ends = [filled.next()?, filled.next_back()?];
    ends.iter().position(|&row| is_stray(data, row, ends))
}

/// Whether a row holds text, shares no value with any other, and in that is unlike all between the ends.
fn is_stray(data: &Data, row: usize, [first, last]: [usize; 2]) -> bool {
    let is_text = |column: &Column, state: u8| {
        let state = &column.states[usize::from(state)];
        number(state).is_none() && !is_gap_word(state)
    };
    let mut texts =
        data.columns.iter().filter(|column| column.cells[row] != GAP && is_text(column, column.cells[row]));
    let is_among_numbers = |column: &Column| {
        column.states.len() > 1
            && (0..column.states.len()).filter(|&state| is_text(column, state as u8)).count() == 1
    };
    let is_telling =
        |column| (data.rows >= ENOUGH_ROWS && data.columns.len() > 1) || is_among_numbers(column);
    texts.any(is_telling)
        && last - first > 1
        && stands_alone(data, row)
        && !(first + 1..last).any(|inner| stands_alone(data, inner))
}

fn stands_alone(data: &Data, row: usize) -> bool {
    let mut filled =
        data.columns.iter().map(|column| &column.cells).filter(|cells| cells[row] != GAP).peekable();
    filled.peek().is_some() && filled.all(|cells| memchr::memchr_iter(cells[row], cells).nth(1).is_none())
}
