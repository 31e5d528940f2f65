//! Tracking a process over time.

use std::sync::Arc;

use pyo3::{prelude::*, types::PyDict};
use sepset::{CompileOptions, UNOBSERVED};

use crate::{
    Object,
    arrays::Array,
    beliefs::belief_methods,
    error::{Failure, Result},
    frame::{Frame, marginal_labels, marginals_frame},
    model::Model,
    network::Network,
    options::{compile_keywords, compile_limits, compile_options},
    pickle,
    progress::in_parts,
    shared::Shared,
};

/// Tracks a process that a two-slice network describes. Findings belong to the present step.
///
/// Each of `pairs` is (previous, current), or an item of a dict. The other arguments are as for a `Tree`.
#[pyclass(frozen, weakref, module = "sepset")]
pub struct Filter {
    inner: Shared<sepset::Filter>,
    model: Arc<Model>,
    marginals_len: usize,
    recipe: Arc<Recipe>,
}

/// What a pickle needs to compile the filter again.
struct Recipe {
    pairs: Vec<(usize, usize)>,
    options: CompileOptions,
}

belief_methods!(Filter, sepset::Filter);

impl Filter {
    fn wrap(filter: sepset::Filter, model: Arc<Model>, recipe: Arc<Recipe>) -> Filter {
        Filter { marginals_len: filter.marginals_len(), inner: Shared::new(filter, false), model, recipe }
    }
}

#[pymethods]
impl Filter {
    #[new]
    #[pyo3(signature = (
        network, pairs, *, reads = None, observes = None, sets = None, memory_limit = None, effort = None
    ))]
    fn new(
        py: Python,
        network: &Network,
        pairs: &Object,
        reads: Option<&Object>,
        observes: Option<&Object>,
        sets: Option<&Object>,
        memory_limit: Option<i64>,
        effort: Option<f64>,
    ) -> Result<Filter> {
        let model = network.model(py)?;
        let pairs = model.pairs(pairs)?;
        let options = compile_options(&model, reads, observes, sets, compile_limits(memory_limit, effort)?)?;
        let filter = py.detach(|| sepset::Filter::new_with(&model.network, &pairs, &options))?;
        Ok(Filter::wrap(filter, model, Arc::new(Recipe { pairs, options })))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let (Recipe { pairs, options }, state) = (&*self.recipe, self.inner.lock(py)?.save());
        pickle::reduce::<Filter>((self.network(), pairs), compile_keywords(py, options)?, state)
    }

    fn _restore(&self, py: Python, state: &[u8]) -> Result<()> {
        self.inner.ask(py, |filter| filter.restore(state))
    }

    fn __repr__(&self, py: Python) -> Result<String> {
        Ok(format!("<sepset.Filter: {} variables, step {}>", self.model.len(), self.step(py)?))
    }

    /// Another filter in the same state, which shares what was compiled.
    fn copy(&self, py: Python) -> Result<Filter> {
        let filter = self.inner.lock(py)?.try_clone()?;
        Ok(Filter::wrap(filter, self.model.clone(), self.recipe.clone()))
    }

    /// Takes on the state of a copy of this filter.
    fn copy_from(&self, py: Python, source: &Filter) -> Result<()> {
        self.inner.copy_from(py, &source.inner, sepset::Filter::copy_from)
    }

    /// How many times the filter has advanced.
    #[getter]
    fn step(&self, py: Python) -> Result<u64> {
        Ok(self.inner.lock(py)?.step())
    }

    /// Moves to the next step, which starts without findings. On impossible findings it stays where it is.
    fn advance(&self, py: Python) -> Result<()> {
        self.inner.ask(py, sepset::Filter::advance)
    }

    /// Goes back to step 0, without findings.
    fn reset(&self, py: Python) -> Result<()> {
        self.inner.lock(py)?.reset();
        Ok(())
    }

    /// The joint posterior of variables that share a clique, as the current ones do.
    #[pyo3(signature = (variables, out = None))]
    fn joint<'py>(
        &self,
        py: Python,
        variables: &Object<'py>,
        out: Option<&Object<'py>>,
    ) -> Result<Array<'py, f64>> {
        self.over(variables, out, |variables, out| self.inner.ask(py, |filter| filter.joint(variables, out)))
    }

    /// A variable's distribution some steps from now.
    #[pyo3(signature = (steps, variable, out = None))]
    fn predict<'py>(
        &self,
        steps: u64,
        variable: &Object<'py>,
        out: Option<&Object<'py>>,
    ) -> Result<Array<'py, f64>> {
        self.distribution(variable, out, |filter, variable, out| filter.predict(steps, variable, out))
    }

    /// Takes a step for each row of findings, and gives a frame of the targets' posteriors at those steps.
    ///
    /// At an impossible row the filter stops, with that row's findings entered.
    #[pyo3(signature = (log, targets, **cells))]
    fn posteriors<'py>(
        &self,
        py: Python<'py>,
        log: &Object<'py>,
        targets: &Object,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let targets = self.model.variables(targets)?;
        let findings = Frame::new(log)?.findings(py, &self.model.network, None, &[], false, cells)?;
        let (count, observed, cells) = (findings.rows, findings.variables, findings.cases);
        let sizes = self.model.shape(&targets);
        let width = sizes.iter().sum();
        let mut out = Array::empty(py, &[count, width])?;

        let (answers, mut impossible_row) = (&mut *out, None);
        let mut guard = self.inner.lock(py)?;
        let filter = &mut *guard;
        let mut take_step = |row: usize| {
            for (&variable, &state) in observed.iter().zip(&cells[row * observed.len()..]) {
                if state != UNOBSERVED {
                    filter.observe(variable, state as usize)?;
                }
            }
            let mut place = row * width;
            for (&target, size) in targets.iter().zip(&sizes) {
                filter.marginal(target, &mut answers[place..])?;
                place += size;
            }
            filter.advance()
        };
        let result = in_parts(py, count, 64, |mut rows| {
            rows.try_for_each(|row| {
                take_step(row).inspect_err(|error| {
                    impossible_row = matches!(error, sepset::Error::ImpossibleEvidence).then_some(row);
                })
            })
        });
        drop(guard);
        if let Some(row) = impossible_row {
            return Err(Failure::impossible(format!(
                "row {row} of the log is impossible, given those before it"
            )));
        }
        result?;
        marginals_frame(out, &marginal_labels(py, &self.model, &targets)?, log)
    }

    /// The natural logarithm of the probability of all findings so far.
    fn log_likelihood(&self, py: Python) -> Result<f64> {
        self.inner.ask(py, sepset::Filter::log_likelihood)
    }
}
