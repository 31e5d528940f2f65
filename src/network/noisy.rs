//! Tables for noisy-OR and noisy-MAX gates, from their parameters.

use super::rows::normalise_row;
use super::{Network, Rescale};
use crate::{
    error::{Error, Result},
    factor::cell_count,
};

/// The most entries that a gate's table may have.
const MAX_ENTRIES: f64 = (1u64 << 27) as f64;

impl Network {
    /// Makes `variable` the highest of the states that its parents and the leak cause independently.
    ///
    /// The variable's states run from absent (state 0) to most severe. `effects` holds one distribution over
    /// them for each state of each parent in turn: what that parent alone would cause. `leak` is what
    /// happens with no cause at all.
    pub fn set_noisy_max(
        &mut self,
        variable: usize,
        parents: &[usize],
        effects: &[f64],
        leak: &[f64],
    ) -> Result<()> {
        self.check_variable(variable)?;
        self.check_variables(parents)?;
        if leak.len() != self.state_count(variable) {
            return Err(Error::InvalidArgument("a noisy gate's leak needs one probability for each state"));
        }
        let parent_states: Vec<usize> = parents.iter().map(|&parent| self.state_count(parent)).collect();
        let table = noisy_max_table(&parent_states, effects, leak)?;
        self.set_table(variable, parents, &table)
    }

    /// Makes a two-state `variable` a noisy-OR of its parents.
    ///
    /// `present` is the variable's state that the causes bring about. Each cause is a parent, its active
    /// state, and the probability that it alone brings that about; `leak` is the probability with no cause.
    pub fn set_noisy_or(
        &mut self,
        variable: usize,
        present: usize,
        causes: &[(usize, usize, f64)],
        leak: f64,
    ) -> Result<()> {
        let parents: Vec<usize> = causes.iter().map(|cause| cause.0).collect();
        self.check_variable(variable)?;
        self.check_variables(&parents)?;
        if self.state_count(variable) != 2 {
            return Err(Error::InvalidArgument("a noisy-OR variable needs two states"));
        }
        Error::check_index("state", present, 2)?;
        let (mut parent_states, mut effects) = (Vec::new(), Vec::new());
        for &(parent, active, strength) in causes {
            let count = self.state_count(parent);
            Error::check_index("state", active, count)?;
            parent_states.push(count);
            effects.extend(
                (0..count).flat_map(|s| if s == active { [1.0 - strength, strength] } else { [1.0, 0.0] }),
            );
        }
        let mut table = noisy_max_table(&parent_states, &effects, &[1.0 - leak, leak])?;
        if present == 0 {
            table.chunks_exact_mut(2).for_each(<[f64]>::reverse);
        }
        self.set_table(variable, &parents, &table)
    }
}

/// The table of a noisy-MAX gate, with the arguments of [`Network::set_noisy_max`].
pub(crate) fn noisy_max_table(parent_states: &[usize], effects: &[f64], leak: &[f64]) -> Result<Vec<f64>> {
    let levels = leak.len();
    if levels == 0 || effects.len() != levels * parent_states.iter().sum::<usize>() {
        return Err(Error::InvalidArgument(
            "a noisy gate needs a distribution for each state of each parent",
        ));
    }
    let entries = cell_count(parent_states.iter().copied()) * levels as f64;
    if entries > MAX_ENTRIES {
        return Err(Error::TooLarge(format!(
            "the noisy gate's table would have {entries:.3e} entries, over the limit of {MAX_ENTRIES}"
        )));
    }
    // The last parent's step holds the table and the one before it, and setting it makes a copy.
    Error::check_room(2.0 * entries * size_of::<f64>() as f64)?;
    let mut table = distributions(leak, levels)?;
    let effects = distributions(effects, levels)?;
    let mut rest = effects.as_slice();
    for &count in parent_states {
        let (own, later) = rest.split_at(count * levels);
        rest = later;
        let mut grown = Vec::with_capacity(table.len() * count);
        for row in table.chunks_exact(levels) {
            for effect in own.chunks_exact(levels) {
                // Sums of products, since differences of cumulative products would lose a rare level.
                let (mut row_below, mut effect_below) = (0.0, 0.0);
                for (&r, &e) in row.iter().zip(effect) {
                    grown.push(r * e + r * effect_below + e * row_below);
                    row_below += r;
                    effect_below += e;
                }
            }
        }
        table = grown;
    }
    Ok(table)
}

/// Checked and rescaled copies of consecutive distributions.
fn distributions(values: &[f64], levels: usize) -> Result<Vec<f64>> {
    let mut scaled = values.to_vec();
    for row in scaled.chunks_exact_mut(levels) {
        normalise_row(row, Rescale::Rounded)
            .map_err(|fault| Error::InvalidNetwork(format!("a distribution of the noisy gate {fault}")))?;
    }
    Ok(scaled)
}
