//! The names by which a column tells a log's sequences apart.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::options::LetterCase;
use super::text::{clean, fold};

/// Numbers the sequences as they first appear.
pub(crate) struct SequenceNames {
    pub names: Vec<String>,
    /// By their names, which are folded unless the letter case is kept.
    numbers: FxHashMap<String, u32>,
    letter_case: LetterCase,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl SequenceNames {
    pub fn new(letter_case: LetterCase) -> Self {
        SequenceNames { names: Vec::new(), numbers: FxHashMap::default(), letter_case, bytes: 0 }
    }

    /// The number of the sequence that a cell names, or a message for the user.
    pub fn number(&mut self, cell: &str) -> Result<u32, String> {
        let name = clean(cell);
        if name.is_empty() {
            return Err("this row names no sequence; each row needs the name of its own".into());
        }
        let key = if self.letter_case == LetterCase::Keep { name.nfc().collect() } else { fold(name) };
        let next = self.names.len() as u32;
        let number = *self.numbers.entry(key).or_insert(next);
        if number == next {
            self.names.push(name.into());
            self.bytes += 4 * size_of::<String>() + 2 * name.len();
        }
        let first = &self.names[number as usize];
        if self.letter_case == LetterCase::Ask && first != name && !first.nfc().eq(name.nfc()) {
            return Err(format!(
                "there are sequences named both `{first}` and `{name}`; if they are one set the letter-case option to \
                 merge, and if not to keep"
            ));
        }
        Ok(number)
    }
}
