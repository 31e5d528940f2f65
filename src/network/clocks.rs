//! How a two-slice network gives a variable other tables in its first steps: a clock is one more of its parents.
//!
//! A clock is a pair that counts the steps, up to its last state. Until the first step is over, the previous variables
//! of clocked ones stand for nothing: they are placeholders, certain of their first state.

use super::Network;

/// How the name of a clock starts.
pub(crate) const CLOCK_NAME: &str = "sepset_clock";

/// The entries of the table that takes a clock one state on.
pub(crate) fn ticks(states: usize) -> impl Iterator<Item = f64> {
    (0..states).flat_map(move |now| (0..states).map(move |next| f64::from(next == (now + 1).min(states - 1))))
}

impl Network {
    fn starts_in_first_state(&self, variable: usize) -> bool {
        self.parents(variable).is_empty() && self.table(variable)[1..].iter().all(|&entry| entry == 0.0)
    }

    pub(crate) fn is_clock(&self, (previous, current): (usize, usize)) -> bool {
        self.variable_name(previous).starts_with(CLOCK_NAME)
            && self.starts_in_first_state(previous)
            && self.parents(current) == [previous]
            && self.children(current).is_empty()
            && self.table(current).iter().copied().eq(ticks(self.state_count(current)))
    }

    /// For each variable, whether it is part of a clock or a placeholder. The pairs have been checked.
    pub(crate) fn scaffolding(&self, pairs: &[(usize, usize)]) -> Vec<bool> {
        let (mut flags, mut is_clocked) =
            (vec![false; self.variable_count()], vec![false; self.variable_count()]);
        for &(previous, current) in pairs.iter().filter(|&&pair| self.is_clock(pair)) {
            (flags[previous], flags[current]) = (true, true);
            self.children(previous).iter().for_each(|&child| is_clocked[child] = true);
        }
        if flags.contains(&true) {
            for &(previous, _) in pairs.iter().filter(|pair| pair.0 != pair.1) {
                flags[previous] |= self.starts_in_first_state(previous)
                    && self.children(previous).iter().all(|&child| is_clocked[child]);
            }
        }
        flags
    }

    /// The current variables of checked pairs, without clocks and placeholders.
    pub(crate) fn tracked(&self, pairs: &[(usize, usize)]) -> Vec<usize> {
        let scaffolding = self.scaffolding(pairs);
        pairs.iter().map(|pair| pair.1).filter(|&current| !scaffolding[current]).collect()
    }
}
