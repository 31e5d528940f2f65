//! Exact filtering over time, in constant memory.

mod belief;

use std::sync::Arc;

use super::{Engine, Variables};
use crate::{CompileOptions, Error, Network, Result, SimdLevel, kernel::range};
use belief::Model;

/// Tracks a process that a two-slice network describes, one step at a time.
///
/// Each pair (previous, current) says that `previous` is what `current` was one step ago. The tables of
/// the previous variables give the belief before the first step. After that, the joint posterior of the
/// current variables takes their place, so the answers are those of the [unrolled](Network::unroll) network.
/// Variables keep the network's numbers. Only making a filter allocates, locks or calls the system.
///
/// ```
/// let network = sepset::Network::load("networks/umbrella.bif")?;
/// let [before, rain, umbrella] = ["rain_before", "rain", "umbrella"].map(|name| network.variable(name).unwrap());
/// let mut filter = sepset::Filter::new(&network, &[(before, rain)])?;
/// filter.observe(umbrella, 0)?;
/// filter.advance()?;
/// filter.observe(umbrella, 0)?;
/// let mut posterior = [0.0; 2];
/// filter.marginal(rain, &mut posterior)?;
/// assert!(posterior[0] > 0.8);
/// # Ok::<(), sepset::Error>(())
/// ```
pub struct Filter {
    model: Arc<Model>,
    now: Engine,
    /// The probability of all findings so far is the engine's P(e) times 2 to this power.
    exponent: i128,
    step: u64,
    /// For predictions. It is `lead` steps ahead, or out of date if that is zero.
    ahead: Engine,
    lead: u64,
}

impl Filter {
    /// A filter at step 0, without findings. A variable that never changes is paired with itself.
    pub fn new(network: &Network, pairs: &[(usize, usize)]) -> Result<Filter> {
        Self::new_with(network, pairs, &CompileOptions::default())
    }

    /// As [`new`](Self::new), with options for compiling a step. No variable can be adjustable.
    pub fn new_with(network: &Network, pairs: &[(usize, usize)], options: &CompileOptions) -> Result<Filter> {
        Self::start(Arc::new(Model::new(network, pairs, options)?))
    }

    fn start(model: Arc<Model>) -> Result<Filter> {
        let (now, ahead) = (Engine::new(&model.tree)?, Engine::new(&model.tree)?);
        Ok(Filter { exponent: model.start(&now).into(), model, now, step: 0, ahead, lead: 0 })
    }

    /// Another filter in the same state. They share what was compiled, and may serve different threads.
    pub fn try_clone(&self) -> Result<Filter> {
        let mut clone = Self::start(self.model.clone())?;
        clone.copy_from(self)?;
        Ok(clone)
    }

    /// Takes on the state of another filter. The two must come from one, by [`try_clone`](Self::try_clone).
    pub fn copy_from(&mut self, other: &Filter) -> Result<()> {
        if !Arc::ptr_eq(&self.model, &other.model) {
            return Err(Error::InvalidArgument("the two filters must be clones of one"));
        }
        (self.exponent, self.step) = (other.exponent, other.step);
        self.changed().copy_from(&other.now)
    }

    /// Goes back to step 0, without findings.
    pub fn reset(&mut self) {
        self.ahead.forget_messages();
        self.now.forget_messages();
        self.retract_all();
        (self.exponent, self.step) = (self.model.start(&self.now).into(), 0);
    }

    /// The two-slice network, for its names.
    pub fn network(&self) -> &Network {
        &self.model.network
    }

    /// How many numbers [`marginals`](Self::marginals) writes.
    pub fn marginals_len(&self) -> usize {
        self.model.tree.marginals_len()
    }

    /// How many times it has advanced.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// As [`Engine::set_simd_level`].
    pub fn set_simd_level(&mut self, level: SimdLevel) -> Result<()> {
        self.now.set_simd_level(level)?;
        self.ahead.set_simd_level(level)
    }

    /// Finds a variable in a state at this step, replacing any finding that it had.
    #[inline]
    pub fn observe(&mut self, variable: usize, state: usize) -> Result<()> {
        self.changed().observe(variable, state)
    }

    /// Rules out one state at this step, on top of the variable's finding.
    pub fn rule_out(&mut self, variable: usize, state: usize) -> Result<()> {
        self.changed().rule_out(variable, state)
    }

    /// As [`Engine::set_likelihood`], at this step.
    pub fn set_likelihood(&mut self, variable: usize, weights: &[f64]) -> Result<()> {
        self.changed().set_likelihood(variable, weights)
    }

    /// Removes a variable's finding at this step, if it has one.
    pub fn retract(&mut self, variable: usize) -> Result<()> {
        self.changed().retract(variable)
    }

    /// Removes every finding of this step.
    pub fn retract_all(&mut self) {
        self.changed().retract_all();
    }

    /// Moves to the next step, which starts without findings. With impossible findings it stays where it is.
    pub fn advance(&mut self) -> Result<()> {
        self.exponent += i128::from(self.model.carry(&self.now, &self.now)?);
        self.step += 1;
        self.retract_all();
        Ok(())
    }

    /// Writes a variable's posterior at this step, given all findings so far.
    pub fn marginal(&mut self, variable: usize, out: &mut [f64]) -> Result<()> {
        self.now.marginal(variable, out)
    }

    /// Writes every variable's posterior at this step, one after the other.
    pub fn marginals(&mut self, out: &mut [f64]) -> Result<()> {
        self.now.marginals(out)
    }

    /// As [`Engine::joint`]. The current variables always share a clique, and so do the previous ones.
    pub fn joint(&mut self, variables: &[usize], out: &mut [f64]) -> Result<()> {
        self.joint_of(variables.iter().copied(), out)
    }

    pub(crate) fn joint_of(&mut self, variables: impl Variables, out: &mut [f64]) -> Result<()> {
        self.now.joint_of(variables, true, out)
    }

    /// Writes a variable's posterior given all findings so far but its own at this step.
    pub fn marginal_given_others(&mut self, variable: usize, out: &mut [f64]) -> Result<()> {
        self.now.marginal_given_others(variable, out)
    }

    /// Writes a variable's distribution `steps` steps from now, given all findings so far.
    ///
    /// It costs that many steps. Until something changes, a prediction as far or further goes on from the last.
    pub fn predict(&mut self, steps: u64, variable: usize, out: &mut [f64]) -> Result<()> {
        if steps == 0 {
            return self.marginal(variable, out);
        }
        let out = Error::check_buffer(out, self.now.readable(variable)?.states as usize)?;
        if self.lead == 0 || self.lead > steps {
            self.model.carry(&self.now, &self.ahead)?;
            self.lead = 1;
        }
        while self.lead < steps {
            self.model.carry(&self.ahead, &self.ahead)?;
            self.lead += 1;
        }
        self.ahead.marginal(variable, out)
    }

    /// The natural logarithm of the probability of all findings so far, this step's included.
    pub fn log_likelihood(&mut self) -> Result<f64> {
        let (total, exponent) = self.now.evidence()?;
        let exponent = self.exponent + i128::from(exponent);
        let near = exponent.clamp(-1 << 60, 1 << 60);
        Ok(range::ln(total, near as i64) + (exponent - near) as f64 * std::f64::consts::LN_2)
    }

    /// The engine, for a change that outdates any prediction.
    #[inline]
    fn changed(&mut self) -> &mut Engine {
        self.lead = 0;
        &mut self.now
    }
}

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Filter").field("step", &self.step).finish_non_exhaustive()
    }
}
