//! Lists of names, which dialects quote or not, and separate by commas, bars or white space.

use std::borrow::Cow;

use crate::format::{
    budget::Budget,
    fault::Parsed,
    scanner::{ByteSet, Scanner},
};

static WORD_BREAKS: ByteSet = ByteSet::space_and(b",|;{}()[]/");

pub(super) struct Name<'a> {
    pub text: Cow<'a, str>,
    pub at: usize,
    /// Only white space, or a comma in brackets, parts this bare word from the one before.
    continues: bool,
    after_bar: bool,
}

impl AsRef<str> for Name<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// Reads the words of a list and its closing bracket.
pub(super) fn read_list<'a>(
    scanner: &mut Scanner<'a>,
    close: u8,
    names: &mut Vec<Name<'a>>,
    budget: &Budget,
) -> Parsed<()> {
    names.clear();
    let (mut depth, mut continues, mut after_bar) = (0, false, false);
    loop {
        let next = scanner.peek();
        let at = scanner.offset;
        budget.check_list(names, at)?;
        match next {
            Some(byte) if byte == close && (depth == 0 || close == b'}') => {
                scanner.offset += 1;
                return Ok(());
            }
            Some(byte @ (b',' | b'|')) => {
                scanner.offset += 1;
                continues &= depth > 0;
                after_bar |= byte == b'|';
            }
            Some(b'"') => {
                names.push(Name { text: scanner.string()?, at, continues: false, after_bar });
                continues = false;
            }
            None | Some(b';' | b'{' | b'}') => return scanner.expected(&format!("`{}`", close as char)),
            Some(_) => {
                names.push(Name {
                    text: bare_word(scanner, close, &mut depth).into(),
                    at,
                    continues,
                    after_bar,
                });
                continues = true;
            }
        }
    }
}

/// Brackets may be part of a name, as in `f(x)` or `(0-5]`, so their depth is tracked.
fn bare_word<'a>(scanner: &mut Scanner<'a>, close: u8, depth: &mut usize) -> &'a str {
    let start = scanner.offset;
    loop {
        scanner.until(&WORD_BREAKS);
        match scanner.byte() {
            Some(b'(' | b'[') => *depth += 1,
            Some(b')') if *depth == 0 && close == b')' => break,
            Some(b')' | b']') => *depth = depth.saturating_sub(1),
            Some(b'/') if !scanner.at_comment() => {}
            _ => break,
        }
        scanner.offset += 1;
    }
    &scanner.text[start..scanner.offset]
}

/// The same list, read as names that may hold spaces.
pub(super) fn join_words<'a>(words: &[Name<'a>], text: &'a str) -> Vec<Name<'a>> {
    let join = |run: &[Name<'a>]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let text = if run.len() == 1 {
            first.text.clone()
        } else {
            text[first.at..last.at + last.text.len()].into()
        };
        Name { text, continues: false, ..*first }
    };
    words.chunk_by(|_, next| next.continues).map(join).collect()
}

/// Makes a list hold `count` names if either reading does. Otherwise returns how many it seems to hold.
pub(super) fn fit_count<'a>(names: &mut Vec<Name<'a>>, count: usize, text: &'a str) -> Result<(), usize> {
    if names.len() == count {
        return Ok(());
    }
    let joined = join_words(names, text);
    if joined.len() != count {
        return Err(if joined.len() > 1 { joined.len() } else { names.len() });
    }
    *names = joined;
    Ok(())
}

/// How many names stand before the bar, if one parts the list.
pub(super) fn count_before_bar(names: &[Name]) -> Option<usize> {
    names.iter().position(|name| name.after_bar)
}
