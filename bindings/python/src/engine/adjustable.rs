//! Tables that an engine learns or overrides.

use pyo3::{prelude::*, types::PyString};

use super::Engine;
use crate::{Object, arrays::Array, error::Result};

#[pymethods]
impl Engine {
    /// Forces an adjustable variable into a state, whatever its parents, until `lift_intervention`.
    fn intervene(&self, py: Python, variable: &Object, state: &Object) -> Result<()> {
        let (variable, state) = self.model.locate(variable, state)?;
        Ok(self.inner.lock(py)?.intervene(variable, state)?)
    }

    /// Lets an adjustable variable follow its table again.
    fn lift_intervention(&self, py: Python, variable: &Object) -> Result<()> {
        let variable = self.model.variable(variable)?;
        Ok(self.inner.lock(py)?.lift_intervention(variable)?)
    }

    /// The state that an adjustable variable is forced into, if any.
    fn intervention<'py>(&self, variable: &Object<'py>) -> Result<Option<Bound<'py, PyString>>> {
        self.state_name(variable, sepset::Engine::intervention)
    }

    /// How many cases each row of an adjustable variable's table rests on, with an axis for each parent.
    fn experience<'py>(&self, py: Python<'py>, variable: &Object) -> Result<Array<'py, f64>> {
        let variable = self.model.variable(variable)?;
        let mut out = Array::table(py, &self.model, self.model.network.parents(variable), None)?;
        self.inner.lock(py)?.experience(variable, &mut out)?;
        Ok(out)
    }

    /// One number for each row, or one for all. It starts at 10, and infinity keeps a row from adapting.
    fn set_experience(&self, py: Python, variable: &Object, cases: &Object) -> Result<()> {
        let variable = self.model.variable(variable)?;
        let parents = if cases.len().is_ok() { self.model.network.parents(variable) } else { &[] };
        let cases = Array::over(&self.model, parents, cases)?;
        Ok(self.inner.lock(py)?.set_experience(variable, &cases)?)
    }

    /// Learns the adjustable tables from the findings as one case. A row remembers about 1 / (1 - fading) cases.
    #[pyo3(signature = (fading = 1.0))]
    fn adapt(&self, py: Python, fading: f64) -> Result<()> {
        self.inner.ask(py, |engine| engine.adapt(fading))
    }
}
