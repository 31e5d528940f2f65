//! The pairs of a two-slice network, as the value of a property that other programs skip.
//!
//! The value is a version, then `PREVIOUS=CURRENT` for each pair, with spaces between. Other readers end a property at
//! all kinds of punctuation, so each byte of a name but letters, digits, `_`, `-` and `.` is `%` and two hex digits.

use super::fault::{At, Parsed, excerpt, unsupported, wrong};
use crate::network::Network;

/// The name of the property.
pub(super) const KEY: &str = "sepset_pairs";
const VERSION: &str = "v1";

/// The value for a network, if it has pairs.
#[cfg(feature = "formats")]
pub(super) fn value(network: &Network) -> Option<String> {
    let spell = |byte: u8| match byte {
        b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'-' | b'.' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let name = |variable| network.variable_name(variable).bytes().map(spell).collect::<String>();
    let pairs: String = network
        .pairs()
        .iter()
        .map(|&(previous, current)| format!(" {}={}", name(previous), name(current)))
        .collect();
    (!pairs.is_empty()).then(|| format!("{VERSION}{pairs}"))
}

/// The value in a property's text, `KEY = VALUE` with or without quotes and the sign, if it is this property.
pub(super) fn value_in(property: &str) -> Option<&str> {
    let is_padding = |character: char| character.is_ascii_whitespace() || matches!(character, '"' | '=');
    let rest = property.trim_matches(is_padding).strip_prefix(KEY)?;
    rest.starts_with(is_padding).then(|| rest.trim_start_matches(is_padding))
}

/// Gives a network the pairs of a value that stands at an offset.
pub(super) fn read(value: &str, at: usize, network: &mut Network) -> Parsed<()> {
    let mut words = value.split_ascii_whitespace();
    let version = words.next().unwrap_or_default();
    if version != VERSION {
        return unsupported(
            at,
            format!("`{KEY}` must start with the version `{VERSION}`, not `{}`", excerpt(version)),
        );
    }
    let pair = |word: &str| match word.split_once('=').and_then(|(a, b)| unescaped(a).zip(unescaped(b))) {
        Some((previous, current)) => {
            Ok((network.variable(&previous).at(at)?, network.variable(&current).at(at)?))
        }
        None => wrong(at, format!("`{}` in `{KEY}` is not of the form PREVIOUS=CURRENT", excerpt(word))),
    };
    let pairs = words.take(network.variable_count() + 1).map(pair).collect::<Parsed<_>>()?;
    network.restore_pairs(pairs).at(at)
}

fn unescaped(name: &str) -> Option<String> {
    let mut pieces = name.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
