//! From a file to its text: reading, decompression and decoding, all within the size limit.

use std::{
    borrow::Cow,
    fs::File,
    io::{ErrorKind, Read},
    path::Path,
};

#[cfg(feature = "encodings")]
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use super::LoadOptions;
use crate::error::{Bytes, Error, Result};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

pub(super) fn read_file(path: &Path, options: &LoadOptions) -> Result<Vec<u8>> {
    let io_error = Error::io(path);
    let file = File::open(path).map_err(io_error)?;
    let length = file.metadata().map_err(io_error)?.len();
    let limit = options.limit_for(length);
    check_length(length, limit)?;
    read_within(file, length, limit, io_error)
}

/// Decompresses gzip, and passes anything else through.
pub(super) fn unpack(bytes: &[u8], limit: u64) -> Result<Cow<'_, [u8]>> {
    check_length(bytes.len() as u64, limit)?;
    if !bytes.starts_with(GZIP_MAGIC) {
        return Ok(Cow::Borrowed(bytes));
    }
    // The trailer claims the unpacked length. It is only a hint, and deflate packs at most 1032 to 1.
    let claimed = bytes.last_chunk().map_or(0, |&trailer| u32::from_le_bytes(trailer));
    let expected = u64::from(claimed).min(bytes.len() as u64 * 1032).min(limit);
    let damaged = |cause| Error::Parse { line: 0, column: 0, message: format!("damaged gzip data: {cause}") };
    read_within(MultiGzDecoder::new(bytes), expected, limit, damaged).map(Cow::Owned)
}

fn read_within(
    source: impl Read,
    expected: u64,
    limit: u64,
    on_error: impl FnOnce(std::io::Error) -> Error,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let room = usize::try_from(expected + 1).unwrap_or(usize::MAX);
    bytes.try_reserve_exact(room).map_err(|_| Error::OutOfMemory { bytes: room })?;
    source.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(|cause| match cause.kind() {
        ErrorKind::OutOfMemory => Error::OutOfMemory { bytes: bytes.len().saturating_mul(2) },
        _ => on_error(cause),
    })?;
    check_length(bytes.len() as u64, limit)?;
    Ok(bytes)
}

fn check_length(length: u64, limit: u64) -> Result<()> {
    if length > limit {
        return Err(Error::TooLarge(format!("the file is larger than the limit of {}", Bytes(limit as f64))));
    }
    Ok(())
}

pub(super) struct Text<'a> {
    pub content: Cow<'a, str>,
    /// The encoding's name, if some bytes were not valid in it and became U+FFFD.
    pub broken_encoding: Option<&'static str>,
}

impl<'a> Text<'a> {
    /// A byte-order mark decides the encoding, then an XML declaration. Otherwise it is UTF-8.
    #[cfg(feature = "encodings")]
    pub(super) fn decode(bytes: &'a [u8]) -> Self {
        let (content, encoding, broken) = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes);
        Self { content, broken_encoding: broken.then(|| encoding.name()) }
    }

    /// The tables of other encodings would take a fifth of the small library.
    #[cfg(not(feature = "encodings"))]
    pub(super) fn decode(bytes: &'a [u8]) -> Self {
        let content = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        Self { broken_encoding: matches!(content, Cow::Owned(_)).then_some("UTF-8"), content }
    }
}

#[cfg(feature = "encodings")]
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?")?;
    let declaration = declaration[..memchr::memchr(b'>', declaration)?].to_ascii_lowercase();
    let key = declaration.windows(8).position(|window| window == b"encoding")?;
    let label = declaration[key..].split(|byte| b"\"'".contains(byte)).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label).map(Encoding::output_encoding)
}
