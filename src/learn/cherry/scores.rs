//! The information of sets of variables, each counted once.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::learn::Data;
use crate::learn::counting::Counter;
use crate::learn::information::Information;

/// Some variables, in an order that matters to the caller alone.
pub(super) type Set = SmallVec<[usize; 4]>;

/// The exclusive or of a random number for each variable of a set, whatever their order. That two of the sets
/// that a search can meet share one has a chance below 1e-20.
type Key = u128;

/// Beyond these sizes the caches stop growing.
const MAX_SETS: usize = 900_000;
const MAX_GAINS: usize = 1 << 26;

pub(super) struct Scores<'a> {
    data: &'a Data,
    counter: Counter<'a>,
    information: Information,
    keys: Vec<Key>,
    by_set: FxHashMap<Key, f64>,
    /// A row for each separator: the gain of attaching each variable to it, or NaN until that is needed.
    gains: Vec<f64>,
    gain_rows: FxHashMap<Key, usize>,
    /// The measure of the work done so far.
    pub tables_counted: u64,
}

impl<'a> Scores<'a> {
    pub fn new(data: &'a Data, smooth: f64) -> Scores<'a> {
        Scores {
            data,
            counter: Counter::indexed(data),
            information: Information::new(smooth, (data.row_count() + 1).min(1 << 14)),
            keys: Xoshiro256PlusPlus::seed_from_u64(0).random_iter().take(data.column_count()).collect(),
            by_set: FxHashMap::default(),
            gains: Vec::new(),
            gain_rows: FxHashMap::default(),
            tables_counted: 0,
        }
    }

    fn key(&self, set: &[usize]) -> Key {
        set.iter().fold(0, |key, &variable| key ^ self.keys[variable])
    }

    pub fn of(&mut self, set: &[usize]) -> f64 {
        let mut found = 0.0;
        if let [prefix @ .., last] = set {
            self.extend(prefix, &[*last], |_, information| found = information);
        }
        found
    }

    /// Visits each candidate, in any order, with the information of `prefix` and that candidate.
    pub fn extend(&mut self, prefix: &[usize], candidates: &[usize], mut visit: impl FnMut(usize, f64)) {
        let prefix_key = self.key(prefix);
        let Scores { data, counter, information, keys, by_set, .. } = self;
        let key_with = |variable: usize| prefix_key ^ keys[variable];
        let mut unknown = Vec::new();
        for &variable in candidates {
            match by_set.get(&key_with(variable)) {
                Some(&known) => visit(variable, known),
                None => unknown.push(variable),
            }
        }
        if unknown.is_empty() {
            return;
        }
        self.tables_counted += unknown.len() as u64;
        let mut state_counts: Set = prefix.iter().map(|&variable| data.states(variable).len()).collect();
        counter.count(prefix, &unknown, |variable, table| {
            state_counts.push(data.states(variable).len());
            let found = information.of(table, &state_counts);
            state_counts.pop();
            if by_set.len() < MAX_SETS {
                by_set.insert(key_with(variable), found);
            }
            visit(variable, found);
        });
    }

    /// I(separator + v) - I(separator) at index v, for at least the candidates.
    pub fn gains(&mut self, separator: &[usize], candidates: &[usize]) -> &[f64] {
        let (key, width) = (self.key(separator), self.data.column_count());
        let row = match self.gain_rows.get(&key) {
            Some(&row) => row,
            None => {
                if self.gains.len() > (8 * width * width).clamp(1 << 20, MAX_GAINS) {
                    self.gains.clear();
                    self.gain_rows.clear();
                }
                self.gain_rows.insert(key, self.gains.len());
                self.gains.resize(self.gains.len() + width, f64::NAN);
                self.gains.len() - width
            }
        };
        if candidates.iter().any(|&variable| self.gains[row + variable].is_nan()) {
            let mut gains = std::mem::take(&mut self.gains);
            let unknown: Vec<usize> =
                candidates.iter().copied().filter(|&v| gains[row + v].is_nan()).collect();
            let own = self.of(separator);
            self.extend(separator, &unknown, |variable, joint| gains[row + variable] = joint - own);
            self.gains = gains;
        }
        &self.gains[row..][..width]
    }
}
