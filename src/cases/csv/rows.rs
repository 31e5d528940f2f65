//! A CSV file as a header and a stream of rows.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use rustc_hash::FxHashMap;

use super::dialect::{Dialect, filled_width};
use super::{CsvOptions, Spellings, csv_cell, unescape};
use crate::cases::matching::{find_folded, match_columns, match_state};
use crate::cases::progress::{Progress, Stage};
use crate::network::suggestion;
use crate::{Error, Network, Result, UNOBSERVED};

const SAMPLE_BYTES: u64 = 1 << 18;
const MAX_ROW_BYTES: u64 = 1 << 26;
const ROWS_PER_REPORT: u64 = 4096;

/// Bytes to read, with what messages and progress need to know of them.
pub(crate) struct Source<'a> {
    input: Box<dyn Read + 'a>,
    path: PathBuf,
    length: Option<u64>,
    /// Where rows arrive over time, and so must not be waited for: the network whose variables the header names.
    live: Option<&'a Network>,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Source<'a>> {
        let file = std::fs::File::open(path).map_err(Error::io(path))?;
        let length = file.metadata().ok().map(|metadata| metadata.len());
        Ok(Source { input: Box::new(file), path: path.into(), length, live: None })
    }

    pub fn stream(input: impl Read + 'a) -> Source<'a> {
        Source { input: Box::new(input), path: "the input".into(), length: None, live: None }
    }

    pub fn live(input: impl Read + 'a, network: &'a Network) -> Source<'a> {
        Source { live: Some(network), ..Self::stream(input) }
    }
}

pub(crate) struct Rows<'a> {
    /// The name of each cell of a row. Empty for row names and trailing separators.
    pub names: Vec<String>,
    /// How many rows of empty cells have been passed over. Blank lines are no rows.
    pub empty_rows: u64,
    reader: csv::Reader<io::Take<Box<dyn Read + 'a>>>,
    row: ByteRecord,
    header: ByteRecord,
    header_line: u32,
    dialect: Dialect,
    missing: &'a [&'a str],
    progress: (Progress<'a>, Stage),
    path: PathBuf,
    length: u64,
    bytes_read: Rc<Cell<u64>>,
    /// How much text the CSV reader has taken in.
    buffered: u64,
}

impl<'a> Rows<'a> {
    /// Reads up to the header.
    pub fn new(source: Source<'a>, options: &CsvOptions<'a>, stage: Stage) -> Result<Rows<'a>> {
        if options.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
            return Err(Error::InvalidArgument(
                "the separator must be an ASCII character, but no quote or line end",
            ));
        }
        let Source { input, path, length, live } = source;
        let length = length.unwrap_or(options.length);
        let bytes_read = Rc::new(Cell::new(0));
        let mut rest = decode(Counted { input, bytes_read: bytes_read.clone() }).map_err(Error::io(&path))?;
        let sample = sample(&mut rest, options.separator, live).map_err(Error::io(&path))?;
        let dialect = Dialect::detect(&sample, options.separator);
        // With a line end after the last row, the reader is always one line past the row that it gave.
        let text: Box<dyn Read> =
            Box::new(Cursor::new(sample).chain(rest).chain(Cursor::new([dialect.line_end])));
        let mut rows = Rows {
            names: Vec::new(),
            empty_rows: 0,
            reader: dialect.reader(text.take(0)),
            row: ByteRecord::new(),
            header: ByteRecord::new(),
            header_line: 0,
            dialect,
            missing: options.missing,
            progress: (options.progress, stage),
            path,
            length,
            bytes_read,
            buffered: 0,
        };
        rows.read_header()?;
        Ok(rows)
    }

    fn read_header(&mut self) -> Result<()> {
        loop {
            if !self.read_filled_row()? {
                let message = "the file is empty: it needs a row of column names".into();
                return Err(Error::Parse { line: 0, column: 0, message });
            }
            if !self.dialect.is_preamble(&self.row) {
                break;
            }
        }
        (self.header, self.header_line) = (self.row.clone(), self.line());
        let names = (0..filled_width(&self.row)).map(|cell| self.text(cell).map(str::to_owned));
        self.names = names.collect::<Result<_>>()?;
        let mut seen = FxHashMap::default();
        for (cell, name) in self.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if let Some(first) = seen.insert(name, cell + 1) {
                let message =
                    format!("column {first} is also named `{name}`; the first row must name each column");
                return Err(self.error(cell, message));
            }
        }
        Ok(())
    }

    /// Moves to the next row of data, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            if !self.read_filled_row()? {
                return Ok(false);
            }
            // Files joined end to end repeat their header.
            if !(self.names.len() > 1 && self.row.as_slice() == self.header.as_slice()) {
                break;
            }
        }
        let (found, named) = (self.row.len(), self.names.len());
        if found < named
            || found > self.header.len().max(self.dialect.width)
            || filled_width(&self.row) > named
        {
            let line = self.header_line;
            let message =
                format!("the header on line {line} names {named} columns, but this row has {found}");
            return Err(Error::Parse { line: self.line(), column: 0, message });
        }
        Ok(true)
    }

    fn read_filled_row(&mut self) -> Result<bool> {
        loop {
            if self.reader.position().record().is_multiple_of(ROWS_PER_REPORT) {
                let done =
                    if self.length == 0 { 0.0 } else { self.bytes_read.get() as f64 / self.length as f64 };
                self.progress.0.report(self.progress.1, done)?;
            }
            self.reader.get_mut().set_limit(MAX_ROW_BYTES);
            let line = self.reader.position().line();
            let found = (self.reader.read_byte_record(&mut self.row))
                .map_err(|cause| Error::Io { path: self.path.clone(), cause: cause.into() })?;
            self.buffered += MAX_ROW_BYTES - self.reader.get_ref().limit();
            if self.reader.get_ref().limit() == 0 {
                return Err(Error::TooLarge(format!(
                    "line {line}: a row runs past 64 MiB; is a quote left open?"
                )));
            }
            if !found || filled_width(&self.row) > 0 {
                return Ok(found);
            }
            self.empty_rows += u64::from(self.row.len() > 1);
        }
    }

    /// Whether the next row has yet to be read from the input, which may take any time.
    pub fn is_drained(&self) -> bool {
        self.reader.position().byte() == self.buffered
    }

    /// The cells that hold data: all but the ignored ones, and a first one that holds row names.
    pub fn data_cells(&self, ignore: &[&str]) -> Result<Vec<usize>> {
        let ignored = ignore.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        let cells = (0..self.names.len()).filter(|&cell| !ignored.contains(&cell));
        Ok(cells.filter(|&cell| cell > 0 || !self.names[cell].is_empty()).collect())
    }

    /// Each of these cells whose column names a variable, with that variable.
    pub fn match_cells(&self, network: &Network, mut cells: Vec<usize>) -> Result<Vec<(usize, usize)>> {
        cells.retain(|&cell| !self.names[cell].is_empty());
        let names: Vec<&str> = cells.iter().map(|&cell| self.names[cell].as_str()).collect();
        let variables = match_columns(network, &names)?;
        Ok(cells.into_iter().zip(variables).filter_map(|(cell, variable)| Some((cell, variable?))).collect())
    }

    /// The cells that are evidence, each with its variable, and the names of the columns that name none.
    pub fn split_evidence(&self, network: &Network, ignore: &[&str]) -> Result<(Vec<Evidence>, Vec<String>)> {
        let cells = self.data_cells(ignore)?;
        let matched = self.match_cells(network, cells.clone())?;
        let others =
            cells.into_iter().filter(|&cell| matched.binary_search_by_key(&cell, |pair| pair.0).is_err());
        let unknown = others.map(|cell| self.names[cell].clone()).filter(|name| !name.is_empty()).collect();
        let evidence = |(cell, variable)| Evidence { cell, variable, known: Spellings::default() };
        Ok((matched.into_iter().map(evidence).collect(), unknown))
    }

    /// The cell of the column with this name.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = self.names.iter().map(String::as_str);
        let found = names.clone().position(|own| own == name).or_else(|| find_folded(name, names.clone()));
        found.ok_or_else(|| {
            Error::UnknownName(format!("there is no column `{name}`{}", suggestion(name, names)))
        })
    }

    /// A cell of the current row, without padding, quotes or spreadsheet escape.
    pub fn text(&self, cell: usize) -> Result<&str> {
        let text = std::str::from_utf8(&self.row[cell]).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| {
            self.error(cell, "the text is not UTF-8, or holds a NUL; save the file as UTF-8".into())
        })?;
        if text.contains(char::from(self.dialect.line_end))
            && text.contains(char::from(self.dialect.separator))
            && text.ends_with(char::from(self.dialect.line_end))
        {
            let line = self.row.position().map_or(0, |position| position.line() as u32);
            return Err(Error::Parse {
                line,
                column: cell as u32 + 1,
                message: "a quote is left open".into(),
            });
        }
        // The CSV parser sees a quote only at the very start of a cell.
        let padded = text.trim_start().strip_prefix('"').filter(|_| !text.starts_with('"'));
        Ok(unescape(padded.and_then(|rest| rest.trim_end().strip_suffix('"')).unwrap_or(text).trim()))
    }

    /// What `interpret` makes of a cell, or `missing`. Each spelling is interpreted once, and kept in `known`.
    #[inline]
    pub fn code<T: Copy>(
        &self,
        cell: usize,
        known: &mut Spellings<T>,
        missing: T,
        interpret: impl FnOnce(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        match known.get(&self.row, cell) {
            Some(code) => Ok(code),
            None => self.first_code(cell, known, missing, interpret),
        }
    }

    #[cold]
    fn first_code<T: Copy>(
        &self,
        cell: usize,
        known: &mut Spellings<T>,
        missing: T,
        interpret: impl FnOnce(&str) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let code = match self.text(cell)? {
            text if self.missing.contains(&text) => missing,
            "" => {
                return Err(
                    self.error(cell, "the cell is empty, and empty cells are not set as missing".into())
                );
            }
            text => interpret(text).map_err(|message| self.error(cell, message))?,
        };
        known.remember(&self.row, cell, code);
        Ok(code)
    }

    /// Appends a cell and a comma, as we write them. Spellings that need no change are kept in `plain`.
    #[inline(always)]
    pub fn copy(&self, cell: usize, plain: &mut Spellings<()>, out: &mut Vec<u8>) -> Result<()> {
        let raw = &self.row[cell];
        if plain.get(&self.row, cell).is_some() {
            out.extend_from_slice(raw);
        } else {
            let written = csv_cell(self.text(cell)?);
            out.extend_from_slice(written.as_bytes());
            if written.as_bytes() == raw {
                plain.remember(&self.row, cell, ());
            }
        }
        out.push(b',');
        Ok(())
    }

    pub fn error(&self, cell: usize, message: String) -> Error {
        Error::Parse { line: self.line(), column: cell as u32 + 1, message }
    }

    pub fn header_line(&self) -> u32 {
        self.header_line
    }

    pub fn line(&self) -> u32 {
        let position = self.reader.position();
        u32::try_from((position.line() - 1).max(position.record())).unwrap_or(0)
    }
}

/// A column that holds the findings on a variable.
pub(crate) struct Evidence {
    cell: usize,
    pub variable: usize,
    known: Spellings<u32>,
}

impl Evidence {
    /// The state in the current row, or `UNOBSERVED`.
    #[inline(always)]
    pub fn state(&mut self, rows: &Rows, network: &Network) -> Result<u32> {
        let state = |text: &str| match_state(network, self.variable, text).map(|state| state as u32);
        rows.code(self.cell, &mut self.known, UNOBSERVED, state)
    }
}

/// Undoes gzip and a byte-order mark.
fn decode<'a>(input: impl Read + 'a) -> io::Result<impl BufRead + 'a> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let is_gzip = input.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    let plain: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
    Ok(BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)))
}

/// The start of the text, to judge its dialect by.
fn sample(text: impl BufRead, separator: Option<u8>, live: Option<&Network>) -> io::Result<Vec<u8>> {
    let (mut text, mut sample) = (text.take(SAMPLE_BYTES), Vec::new());
    if let Some(network) = live {
        (0..2).try_for_each(|_| text.read_until(b'\n', &mut sample).map(drop))?;
        let known = |name: &str| match_columns(network, &[name]).is_ok_and(|found| found[0].is_some());
        if Dialect::is_plain(&sample, separator, &known) {
            return Ok(sample);
        }
    }
    text.read_to_end(&mut sample).map(|_| sample)
}

struct Counted<R> {
    input: R,
    bytes_read: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.bytes_read.set(self.bytes_read.get() + count as u64);
        Ok(count)
    }
}
