//! What has been made of a column's cells, so that each spelling is interpreted once.

use csv::ByteRecord;
use rustc_hash::FxHashMap;

/// Bounds what is remembered of a column.
const MAX_SPELLINGS: usize = 512;
const MAX_SPELLING_BYTES: usize = 128;

#[derive(Clone, Default)]
pub(crate) struct Spellings<T> {
    /// Most cells fit in a number, which is hashed and compared without a call.
    short: FxHashMap<u64, T>,
    long: FxHashMap<Box<[u8]>, T>,
    /// Each of these may add a spelling beyond the usual bound.
    states: usize,
}

impl<T: Copy + Default> Spellings<T> {
    pub(super) fn for_states(states: usize) -> Self {
        Spellings { states, ..Self::default() }
    }
}

impl<T: Copy> Spellings<T> {
    #[inline(always)]
    pub(super) fn get(&self, row: &ByteRecord, cell: usize) -> Option<T> {
        match packed(row, cell) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(&row[cell]).copied(),
        }
    }

    /// Returns whether there was room.
    pub(super) fn remember(&mut self, row: &ByteRecord, cell: usize, meaning: T) -> bool {
        let has_room = self.short.len() + self.long.len() < MAX_SPELLINGS + self.states
            && row[cell].len() <= MAX_SPELLING_BYTES;
        if has_room {
            match packed(row, cell) {
                Some(key) => self.short.insert(key, meaning),
                None => self.long.insert(row[cell].into(), meaning),
            };
        }
        has_room
    }
}

/// A cell of up to seven bytes, under a set bit that marks its length.
#[inline(always)]
fn packed(row: &ByteRecord, cell: usize) -> Option<u64> {
    let range = row.range(cell).filter(|range| range.len() < size_of::<u64>())?;
    let (mark, rest) = (1u64 << (8 * range.len()), &row.as_slice()[range.start..]);
    let word = match rest.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    Some(word & (mark - 1) | mark)
}
