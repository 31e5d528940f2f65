//! What the writers share.

use crate::error::{Error, Result};

pub(super) fn push_all(out: &mut String, pieces: &[&str]) {
    pieces.iter().for_each(|piece| out.push_str(piece));
}

/// Writes each number with the fewest digits that read back as the same bits.
pub(super) fn push_numbers(out: &mut String, values: &[f64], separator: &str) {
    let mut buffer = zmij::Buffer::new();
    for (index, &value) in values.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { separator });
        out.push_str(buffer.format_finite(value));
    }
}

/// A string as BIF and NET quote it.
pub(super) fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            _ => out.push(character),
        }
    }
    out + "\""
}

/// Steps to the next row's parent states, and returns how many of them wrapped around to 0.
pub(super) fn advance(states: &mut [usize], counts: &[usize]) -> usize {
    let wraps = |(state, count): &mut (&mut usize, &usize)| {
        **state = (**state + 1) % **count;
        **state == 0
    };
    states.iter_mut().zip(counts).rev().map_while(|mut axis| wraps(&mut axis).then_some(())).count()
}

pub(super) fn cannot_hold<T>(format: &str, name: &str, reason: &str) -> Result<T> {
    let message = format!("{format} cannot hold the name `{name}`: {reason}; BIF holds any name");
    Err(Error::Unsupported { line: 0, column: 0, message })
}
