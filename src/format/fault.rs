//! Errors that carry a byte offset, which becomes a line and column only when one is reported.

use crate::error::Error;

pub(super) type Parsed<T> = Result<T, Box<Fault>>;

#[derive(Debug)]
pub(super) struct Fault {
    pub offset: usize,
    error: Error,
}

/// The offset of a fault that belongs to the whole file.
pub(super) const NOWHERE: usize = usize::MAX;

#[cold]
pub(super) fn wrong<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Error::Parse { line: 0, column: 0, message: message.into() }).at(offset)
}

#[cold]
pub(super) fn unsupported<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Error::Unsupported { line: 0, column: 0, message: message.into() }).at(offset)
}

pub(super) trait At<T> {
    /// Blames the text at this offset.
    fn at(self, offset: usize) -> Parsed<T>;
}

impl<T> At<T> for Result<T, Error> {
    fn at(self, offset: usize) -> Parsed<T> {
        self.map_err(|error| Box::new(Fault { offset, error }))
    }
}

impl Fault {
    pub(super) fn locate(self, text: &str) -> Error {
        let (line, column) = text.as_bytes().get(..self.offset).map_or((0, 0), position_after);
        match self.error {
            Error::Parse { message, .. } | Error::InvalidNetwork(message) | Error::UnknownName(message) => {
                Error::Parse { line, column, message }
            }
            Error::Unsupported { message, .. } => Error::Unsupported { line, column, message },
            error @ Error::OutOfRange { .. } => Error::Parse { line, column, message: error.to_string() },
            Error::TooLarge(message) if line > 0 => Error::TooLarge(format!("line {line}: {message}")),
            other => other,
        }
    }
}

/// Lines end in LF, CRLF or CR. Columns count characters.
fn position_after(text: &[u8]) -> (u32, u32) {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
    let (count, start) = breaks.fold((0, 0), |(count, _), at| (count + 1, at + 1));
    let characters = text[start..].iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    let from_one = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
    (from_one(count), from_one(characters))
}

/// The start of some text from a file, short and printable enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    let mut characters = text.chars();
    let mut start = String::new();
    for character in characters.by_ref().take(40) {
        if character.is_control() || (character.is_whitespace() && character != ' ') {
            start.push_str(&format!("<U+{:04X}>", u32::from(character)));
        } else {
            start.push(character);
        }
    }
    start + if characters.next().is_some() { "..." } else { "" }
}
