//! One question at a time, without a tree.

use std::sync::Arc;

use pyo3::prelude::*;
use sepset::{Finding, Method, QueryOptions};

use super::Network;
use crate::{
    Object,
    arrays::Array,
    error::Result,
    keys::{Assignment, for_each_item},
    model::Model,
    options::{choice, positive},
};

fn evidence(
    model: &Arc<Model>,
    findings: Option<&Object>,
    likelihoods: Option<&Object>,
) -> Result<Vec<Finding>> {
    let mut states = Assignment::new();
    if let Some(findings) = findings {
        model.findings(findings, &mut states)?;
    }
    let mut evidence: Vec<_> =
        states.into_iter().map(|(variable, state)| Finding::State(variable, state)).collect();
    if let Some(likelihoods) = likelihoods {
        for_each_item(likelihoods, |variable, weights| {
            let variable = model.variable(&variable)?;
            evidence.push(Finding::Likelihood(variable, Array::over(model, &[variable], &weights)?.to_vec()));
            Ok(())
        })?;
    }
    Ok(evidence)
}

fn query_options(method: &str, memory_limit: Option<i64>) -> Result<QueryOptions> {
    let mut options = QueryOptions::default();
    options.memory_limit = positive("memory_limit", memory_limit, options.memory_limit)?;
    options.method =
        choice(method, &[("elimination", Method::Elimination), ("enumeration", Method::Enumeration)])?;
    Ok(options)
}

#[pymethods]
impl Network {
    /// The joint posterior, with an axis for each target. It needs no tree; for many questions use an `Engine`.
    #[pyo3(signature = (targets, findings = None, *, likelihoods = None, method = "elimination", memory_limit = None))]
    fn posterior<'py>(
        &self,
        py: Python<'py>,
        targets: &Object,
        findings: Option<&Object>,
        likelihoods: Option<&Object>,
        method: &str,
        memory_limit: Option<i64>,
    ) -> Result<Array<'py, f64>> {
        let (model, options) = (self.model(py)?, query_options(method, memory_limit)?);
        let (targets, evidence) = (model.variables(targets)?, evidence(&model, findings, likelihoods)?);
        let joint = py.detach(|| model.network.posterior(&targets, &evidence, &options))?;
        Ok(Array::table(py, &model, &targets, None)?.filled(joint.values()))
    }

    /// ln P(findings), without a tree.
    #[pyo3(signature = (findings = None, *, likelihoods = None, method = "elimination", memory_limit = None))]
    fn log_evidence(
        &self,
        py: Python,
        findings: Option<&Object>,
        likelihoods: Option<&Object>,
        method: &str,
        memory_limit: Option<i64>,
    ) -> Result<f64> {
        let (model, options) = (self.model(py)?, query_options(method, memory_limit)?);
        let evidence = evidence(&model, findings, likelihoods)?;
        Ok(py.detach(|| model.network.log_evidence(&evidence, &options))?)
    }
}
