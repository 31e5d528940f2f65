//! How a file separates its cells, judged from its first rows.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder, Terminator};

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
    pub line_end: u8,
    /// The commonest number of cells in a row.
    pub width: usize,
    /// Whether any row has text beyond its first cell.
    pub has_several_columns: bool,
}

impl Dialect {
    /// Takes the separator that cuts most rows into equally many cells.
    pub fn detect(sample: &[u8], separator: Option<u8>) -> Dialect {
        let line_end = if sample.contains(&b'\r') && !sample.contains(&b'\n') { b'\r' } else { b'\n' };
        let judge = |separator| {
            let mut dialect = Dialect { separator, line_end, width: 1, has_several_columns: false };
            let rows = dialect.reader(sample).into_byte_records().map_while(Result::ok);
            let rows: Vec<ByteRecord> = rows.filter(|row| filled_width(row) > 0).take(50).collect();
            let sharing = |width| rows.iter().filter(|row| row.len() == width).count();
            dialect.width =
                rows.iter().map(ByteRecord::len).max_by_key(|&width| (sharing(width), width)).unwrap_or(1);
            dialect.has_several_columns = dialect.width > 1 && rows.iter().any(|row| filled_width(row) > 1);
            (dialect, (dialect.width > 1, sharing(dialect.width), dialect.width))
        };
        // The last of equals wins.
        let candidates = separator.as_ref().map_or(b"\t;,".as_slice(), std::slice::from_ref);
        candidates.iter().copied().map(judge).max_by_key(|judged| judged.1).expect("there is a candidate").0
    }

    /// Whether two lines are a header that has a `known` name and a row of its width, which leaves nothing to judge.
    pub fn is_plain(lines: &[u8], separator: Option<u8>, known: &dyn Fn(&str) -> bool) -> bool {
        let rows: Vec<_> =
            Self::detect(lines, separator).reader(lines).into_records().map_while(Result::ok).collect();
        matches!(&rows[..], [header, row] if header.len() == row.len() && header.iter().any(|name| known(name.trim())))
    }

    pub fn reader<R: Read>(&self, input: R) -> csv::Reader<R> {
        ReaderBuilder::new()
            .delimiter(self.separator)
            .terminator(Terminator::Any(self.line_end))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(input)
    }

    /// Whether a row above the header is a title or a comment.
    pub fn is_preamble(&self, row: &ByteRecord) -> bool {
        let is_comment = row.as_slice().starts_with(b"#") && row.len() != self.width;
        is_comment || (self.has_several_columns && filled_width(row) == 1)
    }
}

/// The number of cells up to the last one with text.
pub(super) fn filled_width(row: &ByteRecord) -> usize {
    (0..row.len()).rfind(|&cell| !row[cell].trim_ascii().is_empty()).map_or(0, |last| last + 1)
}
