//! How the cells of a row were written, which the parser leaves out.

use csv::ByteRecord;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Bare,
    Quoted,
    /// It starts with a quote, but does not end with one.
    Open,
}

/// Each cell of a row with its quoting, given the text that the row was parsed from.
pub(super) fn quoting<'a>(
    row: &'a ByteRecord,
    written: &'a [u8],
) -> impl Iterator<Item = (&'a [u8], Quoting)> {
    let mut at = empty_lines(written);
    row.iter().map(move |cell| {
        let (mut length, mut quoting) = (cell.len(), Quoting::Bare);
        if written.get(at) == Some(&b'"') {
            length += 2 + memchr::memchr_iter(b'"', cell).count();
            let is_closed =
                written.get(at..at + length).is_some_and(|text| text.trim_ascii_end().ends_with(b"\""));
            quoting = if is_closed { Quoting::Quoted } else { Quoting::Open };
        }
        at += length + 1;
        (cell, quoting)
    })
}

/// The empty lines that the parser has passed over on its way to a row.
pub(super) fn empty_lines(written: &[u8]) -> usize {
    written.iter().take_while(|&&byte| byte == b'\n').count()
}
