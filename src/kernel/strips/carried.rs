//! Distributions that one run of a tape hands to the next, exactly, however far apart their entries drift.

use super::{Extended, NARROW_BITS, prefetch_row};
use crate::kernel::{Table, range::power_of_two};

/// With an entry below 2 to this power, plain doubles are not worth trying.
const TINY: i64 = 100 - NARROW_BITS;

/// Some [packed](Extended::pack) words, a flag, and the remainders of as many of the words as there is room for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Carried<'a> {
    words: &'a Table,
    /// The flag, and then the remainders.
    rest: &'a Table,
}

impl<'a> Carried<'a> {
    /// The numbers that `len` entries take with this many remainders.
    pub const fn room(len: usize, remainders: usize) -> usize {
        len + 1 + remainders
    }

    #[inline(always)]
    pub fn new(row: &'a Table, len: usize) -> Self {
        let (words, rest) = row.split_at(len);
        Carried { words, rest }
    }

    #[inline(always)]
    pub fn words(self) -> &'a Table {
        self.words
    }

    #[inline(always)]
    pub fn prefetch(self) {
        prefetch_row(self.words);
        prefetch_row(&self.rest[..1]);
    }

    /// Some entry is tiny, and only then can a word be negative.
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.rest.first().is_some_and(|flag| flag.get() != 0.0)
    }

    /// Says that no word is negative.
    #[inline(always)]
    pub fn set_narrow(self) {
        self.rest[0].set(0.0);
    }

    /// Which arithmetic the next run starts in is part of the state, if it is to resume bit for bit.
    pub fn set_flag(self, flag: f64) {
        self.rest[0].set(self.rest[0].get().max(flag));
    }

    #[inline(always)]
    pub fn get(self, entry: usize) -> Extended {
        let remainder = self.rest[1..].get(entry).map_or(0.0, |kept| kept.get());
        Extended::unpack(self.words()[entry].get(), remainder)
    }

    /// To replace all entries, start with [`set_narrow`](Self::set_narrow).
    #[inline(always)]
    pub fn set(self, entry: usize, value: Extended) {
        let (word, remainder) = value.pack();
        self.words()[entry].set(word);
        self.rest[1..].get(entry).inspect(|kept| kept.set(remainder));
        if word != 0.0 && word < power_of_two(TINY) {
            self.rest[0].set(1.0);
        }
    }

    /// The outlook after the last step.
    pub fn fill_with_ones(self) {
        self.words().iter().for_each(|word| word.set(1.0));
        self.set_narrow();
    }

    /// Takes on a row with at least as many remainders.
    #[inline]
    pub fn copy_from(self, other: Carried) {
        let rest = if other.is_wide() { self.rest.len() } else { 1 };
        for (to, from) in [(self.words, other.words), (&self.rest[..rest], other.rest)] {
            to.iter().zip(from).for_each(|(to, from)| to.set(from.get()));
        }
    }

    /// The same for a row that is kept as plain numbers, with all of its remainders.
    pub fn load(self, row: &[f64]) {
        self.words.iter().chain(self.rest).zip(row).for_each(|(to, &from)| to.set(from));
    }
}
