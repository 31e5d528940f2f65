//! Takes cases through a tape: in plain doubles where that is provably exact, and otherwise in extended ones.

use std::{cell::Cell, marker::PhantomData};

use super::{Carried, Extended, GROUP, Tape, narrow, sums::Bases, wide};
use crate::kernel::{Processor, Source, Table, range::power_of_two, start_of};

/// In place of a state: the case's weights hold a likelihood.
pub(crate) const WEIGHTED: u32 = u32::MAX - 1;

/// Plain doubles take likelihoods within this many powers of two of 1.
const LIKELIHOOD_BITS: i64 = 440;
/// And counted cases whose weight is within this many.
const WEIGHT_BITS: i64 = 100;

/// A state per column, or `u32::MAX` for none. They may be the caller's, or lie in a handle's memory.
#[derive(Clone, Copy)]
pub(crate) struct States<'a> {
    start: *const u32,
    len: usize,
    borrow: PhantomData<&'a [Cell<u32>]>,
}

impl<'a> From<&'a [u32]> for States<'a> {
    #[inline(always)]
    fn from(states: &'a [u32]) -> Self {
        States { start: states.as_ptr(), len: states.len(), borrow: PhantomData }
    }
}

impl<'a> From<&'a [Cell<u32>]> for States<'a> {
    #[inline(always)]
    fn from(states: &'a [Cell<u32>]) -> Self {
        States { start: states.as_ptr().cast(), len: states.len(), borrow: PhantomData }
    }
}

impl States<'_> {
    /// Without any states, no column has a finding.
    #[inline(always)]
    pub fn get(self, column: usize) -> u32 {
        // SAFETY: the column is within the borrowed slice.
        if column < self.len { unsafe { self.start.add(column).read() } } else { u32::MAX }
    }
}

/// What a tape takes, and where its answers go. An impossible case writes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub states: States<'a>,
    pub weights: Source<'a>,
    pub carried: [Carried<'a>; 2],
    /// It may be one of the carried rows. This and the reads are left out if they are empty.
    pub next: Carried<'a>,
    pub reads: &'a Table,
    /// How many cases it counts as.
    pub weight: f64,
}

impl Default for Case<'_> {
    #[inline(always)]
    fn default() -> Self {
        let (states, weights): (&[u32], &[f64]) = (&[], &[]);
        let (states, weights, next) = (states.into(), weights.into(), Carried::default());
        Case { states, weights, carried: [next; 2], next, reads: &[], weight: 1.0 }
    }
}

/// A tape, with the memory that it runs in.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(super) tape: &'a Tape,
    pub(super) processor: Processor,
    pub(super) constants: Source<'a>,
    pub(super) pairs: &'a [[u32; 2]],
    pub(super) arena: &'a Table,
}

/// By bits, which order these numbers even where the processor takes subnormals for zero.
#[inline(always)]
fn is_moderate(value: f64, bits: i64) -> bool {
    let size = value.abs().to_bits();
    (size == 0) | (power_of_two(-bits).to_bits()..=power_of_two(bits).to_bits()).contains(&size)
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn new(tape: &'a Tape, processor: Processor, scratch: &'a Table) -> Self {
        let (constants, pairs) = (tape.constants().into(), &tape.parts.code.pairs);
        Machine { tape, processor, constants, pairs, arena: &scratch[..tape.scratch_len()] }
    }

    /// Runs with a copy's tables, if the tape has adjustable ones.
    ///
    /// # Safety
    /// This tape's [`adjust`](Tape::adjust) must have been the last to write the copy, and nothing may while this lives.
    #[inline(always)]
    pub unsafe fn adjusted(self, copy: &'a Table) -> Self {
        if copy.is_empty() {
            return self;
        }
        let (constants, pairs) = copy.split_at(self.constants.len);
        // SAFETY: a cell holds one pair, and the caller promises that it does not change.
        let pairs = unsafe {
            std::slice::from_raw_parts(start_of(&pairs[..self.pairs.len()]).cast(), self.pairs.len())
        };
        Machine { constants: constants.into(), pairs, ..self }
    }

    #[inline(always)]
    pub(super) fn bases(&self) -> Bases {
        Bases { constants: self.constants.start, arena: start_of(self.arena), pairs: self.pairs.as_ptr() }
    }

    /// Panics unless the case's rows are as long as the tape needs.
    #[inline(always)]
    fn starts_narrow(&self, case: &Case) -> bool {
        let (reach, is_absent_or) =
            (&self.tape.reach, |len: usize, needed: usize| len.wrapping_sub(1) >= needed.saturating_sub(1));
        assert!(
            (case.carried[0].words().len() >= reach.carried[0])
                & (case.carried[1].words().len() >= reach.carried[1])
                & is_absent_or(case.weights.len, reach.weights)
                & is_absent_or(case.next.words().len(), reach.exits[0])
                & is_absent_or(case.reads.len(), reach.exits[1])
        );
        let moderate = |(place, column): &(std::ops::Range<usize>, Option<usize>)| {
            column.is_some_and(|column| case.states.get(column) != WEIGHTED)
                || place
                    .clone()
                    .fold(true, |all, at| all & is_moderate(case.weights.get(at), LIKELIHOOD_BITS))
        };
        !(case.carried[0].is_wide() | case.carried[1].is_wide())
            && (self.tape.parts.counting.is_empty() || is_moderate(case.weight, WEIGHT_BITS))
            && (case.weights.len == 0 || self.tape.likelihoods.iter().all(moderate))
    }

    /// Runs one case on a tape without lanes, and returns its probability. `counts` is for
    /// [`finish_counts`](Self::finish_counts) too.
    #[inline(always)]
    pub fn run_one(&self, case: &Case, counts: &mut [f64]) -> Extended {
        let mut evidence = [Extended::ZERO];
        // SAFETY: `starts_narrow` has checked the case's rows.
        let answered =
            self.starts_narrow(case) && unsafe { narrow::run(self, &[case], 1, &mut evidence) } == 0;
        if answered { evidence[0] } else { wide::run(self, case, counts) }
    }

    /// Runs up to [`GROUP`] cases, and writes the probability of each. No case's bits depend on another's.
    ///
    /// Either all of them have weights, or none.
    pub fn run(&self, cases: &[Case], evidence: &mut [Extended; GROUP], counts: &mut [f64]) {
        if self.tape.lanes() == 1 {
            return cases.iter().zip(evidence).for_each(|(case, out)| *out = self.run_one(case, counts));
        }
        let (all, mut narrow) = ((1u32 << cases.len().min(GROUP)) - 1, 0);
        for (lane, case) in cases.iter().enumerate().take(GROUP) {
            assert_eq!(case.weights.len, cases[0].weights.len);
            narrow |= u32::from(self.starts_narrow(case)) << lane;
        }
        while narrow != 0 {
            // A lane without a case of its own repeats another, so that its numbers stay harmless.
            let spare = narrow.trailing_zeros() as usize;
            let lanes =
                std::array::from_fn(|lane| &cases[if narrow >> lane & 1 == 1 { lane } else { spare }]);
            // SAFETY: `starts_narrow` has checked each case's rows.
            match unsafe { narrow::run(self, &lanes, narrow, evidence) } {
                0 => break,
                failed => narrow &= !failed,
            }
        }
        if narrow != all {
            for lane in (0..cases.len()).filter(|lane| narrow >> lane & 1 == 0) {
                evidence[lane] = wide::run(self, &cases[lane], counts);
            }
        }
    }

    /// Must come before cases are counted, if the scratch has served another tape.
    pub fn start_counts(&self) {
        self.arena[..self.tape.parts.kept].iter().for_each(|sum| sum.set(0.0));
    }

    /// Adds what the cases since [`start_counts`](Self::start_counts) have left in the scratch.
    pub fn finish_counts(&self, counts: &mut [f64]) {
        for tally in &self.tape.parts.tallies {
            let sum: f64 = self.arena[tally.sum as usize..][..self.tape.lanes()].iter().map(Cell::get).sum();
            let entry = Extended::unpack(self.constants.get(tally.constant as usize), 0.0);
            counts[tally.count as usize] += (entry * Extended::new(sum, 0)).plain();
        }
    }
}
