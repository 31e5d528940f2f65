//! The variables as a tree has them: their states, and what may be done with each.

use std::ops::{Deref, Range};

use super::lists::{Span, bytes};

#[derive(Clone, Copy)]
pub(crate) struct Domain {
    pub states: u32,
    /// Where its states start among all variables' states.
    pub first_state: u32,
    pub readable: bool,
    pub observable: bool,
    live: Span,
}

impl Domain {
    /// Its states among all variables' states.
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        Span { start: self.first_state, len: self.states }.range()
    }
}

/// The network's variables, and then one of a single state, which gives P(e) a home when no other is read.
///
/// A *live* state is one that some assignment gives a non-zero probability. Messages have entries for no others.
#[derive(Clone, Default)]
pub(crate) struct Domains {
    domains: Vec<Domain>,
    live: Vec<u32>,
}

impl Domains {
    /// Adds a variable whose states are all live.
    pub fn push(&mut self, states: usize, readable: bool, observable: bool) {
        let live = Span::of(&mut self.live, 0..states as u32);
        self.domains.push(Domain { states: live.len, first_state: live.start, readable, observable, live });
    }

    /// Leaves a variable only the states that are marked.
    pub fn keep_live(&mut self, variable: usize, marks: &[bool]) {
        let span = &mut self.domains[variable].live;
        let kept = (0..).zip(marks).filter(|state| *state.1);
        span.len =
            self.live[span.range()].iter_mut().zip(kept).map(|(live, kept)| *live = kept.0).count() as u32;
    }

    /// Ascending.
    #[inline(always)]
    pub fn live(&self, variable: usize) -> &[u32] {
        &self.live[self.domains[variable].live.range()]
    }

    /// A state's number among the live ones.
    #[inline(always)]
    pub fn live_number(&self, variable: usize, state: usize) -> Option<usize> {
        let of = &self.domains[variable];
        if of.live.len == of.states {
            Some(state)
        } else {
            self.live(variable).binary_search(&(state as u32)).ok()
        }
    }

    /// The number of live states.
    #[inline(always)]
    pub fn card(&self, variable: usize) -> u32 {
        self.domains[variable].live.len
    }

    /// The states of the network's variables together.
    #[inline(always)]
    pub fn state_count(&self) -> usize {
        self.live.len() - 1
    }

    /// Where a table over all states of `scope`, last variable fastest, keeps its entries for live states.
    pub fn live_runs<'a>(&'a self, scope: &'a [usize]) -> impl Iterator<Item = Range<usize>> + 'a {
        // The variables after the last that has a dead state make runs of neighbours.
        let is_whole = |&&variable: &&usize| self.card(variable) == self[variable].states;
        let (outer, inner) = scope.split_at(scope.len() - scope.iter().rev().take_while(is_whole).count());
        let entries = |scope: &[usize]| scope.iter().map(|&v| self.card(v) as usize).product::<usize>();
        let (runs, run) = (entries(outer), entries(inner));
        (0..runs).map(move |mut rest| {
            let (mut start, mut stride) = (0, run);
            for &variable in outer.iter().rev() {
                let live = self.live(variable);
                start += live[rest % live.len()] as usize * stride;
                (rest, stride) = (rest / live.len(), stride * self[variable].states as usize);
            }
            start..start + run
        })
    }

    pub fn bytes(&self) -> usize {
        bytes(&self.domains) + bytes(&self.live)
    }
}

impl Deref for Domains {
    type Target = [Domain];

    #[inline(always)]
    fn deref(&self) -> &[Domain] {
        &self.domains
    }
}
