//! From the codes of a column to what they mean, a block of rows at a time.

use super::cells::Cells;
use crate::batch::UNOBSERVED;
use crate::error::{Error, Result};

/// The meaning of a code that has not been met.
const UNREAD: u32 = UNOBSERVED - 1;

/// Gives the meaning of a text or a null, which first stands in this row, or a message for the user.
type Read<'a> = dyn FnMut(Option<&str>, usize) -> Result<u32, String> + 'a;

pub(super) struct Decoder<'a> {
    cells: Cells<'a>,
    name: String,
    /// That of a null, and then that of each code.
    meanings: Vec<u32>,
    rows_left: usize,
    row: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(cells: Cells<'a>, name: &str, rows: usize) -> Self {
        Decoder { cells, name: name.into(), meanings: vec![UNREAD], rows_left: rows, row: 0 }
    }

    /// Fills `block` with what `read` makes of the next cells. It is asked once for each distinct one.
    pub fn next(&mut self, block: &mut [u32], read: &mut Read) -> Result<()> {
        let source = &mut self.cells.source;
        self.rows_left -= block.len();
        if source.fill(block) < block.len() || (self.rows_left == 0 && source.fill(&mut [0]) > 0) {
            return Err(Error::InvalidArgument("a column needs one cell for each row"));
        }
        let texts = source.texts();
        self.meanings.resize(texts.len() + 1, UNREAD);
        let meanings = self.meanings.as_mut_slice();
        for (row, cell) in (self.row..).zip(block.iter_mut()) {
            let meaning = meanings.get_mut(cell.wrapping_add(1) as usize);
            let Some(meaning) = meaning else {
                return Err(blame(
                    row,
                    &self.name,
                    format!("code {cell} is not among {} values", texts.len()),
                ));
            };
            if *meaning == UNREAD {
                let text = texts.get(*cell as usize).and_then(Option::as_deref);
                *meaning = read_once(text, row, read).map_err(|message| blame(row, &self.name, message))?;
            }
            *cell = *meaning;
        }
        self.row += block.len();
        Ok(())
    }
}

#[cold]
pub(super) fn read_once(text: Option<&str>, row: usize, read: &mut Read) -> Result<u32, String> {
    if text.is_some_and(|text| text.contains('\0')) {
        Err("the text holds a NUL".into())
    } else {
        read(text, row)
    }
}

fn blame(row: usize, column: &str, message: String) -> Error {
    Error::UnknownName(format!("row {} of column `{column}`: {message}", row + 1))
}
