//! Rows that are kept to be written later, most cells in a byte.

use super::rows::Rows;
use super::spellings::Spellings;
use crate::error::{Error, Result};

/// In place of a column's number for a spelling: the cell follows, up to a NUL.
const SPELLED_OUT: u8 = u8::MAX;

pub(crate) struct KeptRows {
    columns: Vec<Column>,
    tape: Vec<u8>,
    /// Where the next row to be written starts.
    next: usize,
    cell: Vec<u8>,
}

#[derive(Clone, Default)]
struct Column {
    numbers: Spellings<u8>,
    plain: Spellings<()>,
    /// The first spellings as they are written.
    written: Vec<Box<[u8]>>,
}

impl KeptRows {
    pub fn new(rows: &Rows) -> Self {
        KeptRows {
            columns: vec![Column::default(); rows.header.names.len()],
            tape: Vec::new(),
            next: 0,
            cell: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.tape.len()
    }

    /// Keeps the current row.
    pub fn push(&mut self, rows: &Rows) -> Result<()> {
        let Self { columns, tape, cell: text, .. } = self;
        let width = columns.len();
        let reserve = |tape: &mut Vec<u8>, more| {
            tape.try_reserve(more + width).map_err(|_| Error::OutOfMemory { bytes: 2 * tape.len() })
        };
        reserve(tape, 0)?;
        for (cell, column) in columns.iter_mut().enumerate() {
            if let Some(number) = column.numbers.get(&rows.row, cell) {
                tape.push(number);
                continue;
            }
            text.clear();
            rows.copy(cell, &mut column.plain, text)?;
            let number = column.written.len() as u8;
            if number < SPELLED_OUT && column.numbers.remember(&rows.row, cell, number) {
                column.written.push(text.as_slice().into());
                tape.push(number);
            } else {
                reserve(tape, text.len() + 1)?;
                tape.push(SPELLED_OUT);
                tape.extend_from_slice(text);
                tape.push(0);
            }
        }
        Ok(())
    }

    /// Appends the cells of the next row, each with its comma.
    pub fn copy_next(&mut self, out: &mut Vec<u8>) {
        for column in &self.columns {
            let (number, rest) = (self.tape[self.next], &self.tape[self.next + 1..]);
            self.next += 1;
            if number == SPELLED_OUT {
                let length = memchr::memchr(0, rest).expect("a NUL ends the cell");
                out.extend_from_slice(&rest[..length]);
                self.next += length + 1;
            } else {
                out.extend_from_slice(&column.written[usize::from(number)]);
            }
        }
    }
}
