//! The joint posterior of variables that need not share a clique.

use crate::{engine::Engine, error::Result};

impl Engine {
    /// The joint posterior of any variables, in their order, the last fastest.
    ///
    /// Where they share no clique, it takes one update per possible configuration of those outside one.
    pub fn joint_of_any(&mut self, variables: &[usize]) -> Result<Vec<f64>> {
        let len = self.table_len(variables.iter().copied())?;
        self.tree().check_memory(8.0 * variables.iter().map(|&v| self.states(v) as f64).product::<f64>())?;
        let mut joint = crate::factor::zeros(len)?;
        let apart = (0..variables.len()).find(|&at| self.share_a_clique(&variables[at..])).unwrap_or(0);
        if apart > 0 {
            self.require_no_counts()?;
        }
        self.condition(variables, apart, &mut joint)?;
        Ok(joint)
    }

    /// The chain rule over the first `apart` variables; the rest share a clique.
    fn condition(&mut self, variables: &[usize], apart: usize, out: &mut [f64]) -> Result<()> {
        // Variables with one state change nothing, and skipping them bounds the depth.
        let Some(at) = variables[..apart].iter().position(|&variable| self.states(variable) > 1) else {
            return self.joint(&variables[apart..], out);
        };
        let len = out.len() / self.states(variables[at]);
        self.supposing_each(variables[at], |engine, state, share| {
            let part = &mut out[state * len..][..len];
            engine.condition(&variables[at + 1..], apart - at - 1, part)?;
            part.iter_mut().for_each(|probability| *probability *= share);
            Ok(())
        })
    }
}
