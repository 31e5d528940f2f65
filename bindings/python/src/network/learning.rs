//! A network and data: learning, fitting, scoring and predicting.

use std::{path::PathBuf, sync::Arc};

use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyDict};
use sepset::learn::{Fit, FitOptions, PredictOptions, Score};

use super::Network;
use crate::{
    Object,
    arrays::Array,
    cherry::{DEFAULT_ALPHA, Search},
    data::Data,
    error::{Failure, Result, warn},
    model::Model,
    options::{Keywords, compile_limits, positive},
    progress::watch,
    reading::{Reading, open},
};

pub fn score<'py>(py: Python<'py>, score: &Score) -> Result<Object<'py>> {
    let fields = (score.log_likelihood, score.bic, score.parameters, score.missing_cells);
    Ok(python!(py, "results", "Score").call1(fields)?)
}

fn fit<'py>(py: Python<'py>, fit: &Fit) -> Result<Object<'py>> {
    Ok(python!(py, "results", "Fit").call1((score(py, &fit.score)?, fit.iterations(), fit.converged))?)
}

pub fn file_reading(mut keywords: Keywords) -> Result<Reading> {
    let mut reading = Reading::of_file(&mut keywords)?;
    reading.weights = keywords.take("weights")?;
    keywords.finish()?;
    Ok(reading)
}

pub fn fit_options(
    smooth: Option<f64>,
    max_iterations: Option<i64>,
    tolerance: Option<f64>,
    warm_start: bool,
    seed: u64,
) -> Result<FitOptions<'static>> {
    let default = FitOptions::default();
    let (smooth, tolerance) = (smooth.unwrap_or(default.smooth), tolerance.unwrap_or(default.tolerance));
    let max_iterations = positive("max_iterations", max_iterations, default.max_iterations)?;
    Ok(FitOptions { smooth, max_iterations, tolerance, warm_start, seed, ..default })
}

impl Network {
    /// Has `work` fit a copy of `model`, since `progress` and other threads may look at this network meanwhile.
    pub(super) fn refit<'py>(
        &self,
        py: Python<'py>,
        model: &Arc<Model>,
        options: FitOptions,
        progress: Option<&Object>,
        work: impl FnOnce(&mut sepset::Network, &FitOptions) -> sepset::Result<Fit> + Send,
    ) -> Result<Object<'py>> {
        let mut network = model.network.clone();
        let fitted = watch(py, progress, |progress| work(&mut network, &FitOptions { progress, ..options }))?;
        let mut own = self.0.lock(py)?;
        if !Arc::ptr_eq(&own, model) {
            return Err(PyRuntimeError::new_err("the network was edited during the fit").into());
        }
        *own = Model::new(network).into();
        drop(own);
        fit(py, &fitted)
    }
}

#[pymethods]
impl Network {
    /// Learns a t-cherry tree, and returns it as a network with fitted tables, and the `Fit`.
    ///
    /// `raise_from` is a lower order to learn first, whose edges are kept. `thin` removes the edges that a test at the
    /// level `alpha`, 0.05 by default, finds needless. The arcs lead away from the column `root`, by default the first.
    /// The other keywords are those of `CherryTree` and `Data`.
    #[staticmethod]
    #[pyo3(signature = (data, *, raise_from = None, thin = false, alpha = None, root = None, progress = None, **options))]
    fn learn<'py>(
        py: Python<'py>,
        data: &Object,
        raise_from: Option<usize>,
        thin: bool,
        alpha: Option<f64>,
        root: Option<&Object>,
        progress: Option<&Object>,
        options: Option<&Bound<PyDict>>,
    ) -> Result<(Network, Object<'py>)> {
        if alpha.is_some() && !thin {
            return Err(Failure::invalid("alpha needs thin=True"));
        }
        let mut keywords = Keywords::new(options)?;
        let search = Search::new(&mut keywords)?;
        let data = Data::of(data, None, progress, keywords)?;
        let (root, data) = (root.map_or(Ok(0), |root| data.column(root))?, &*data.0);
        let (network, fitted) = watch(py, progress, |progress| {
            let (mut lower, Search { smooth, seed, .. }) = (search, search);
            lower.order = raise_from;
            let base = raise_from.map(|_| lower.run(data, None, progress)).transpose()?;
            let mut tree = search.run(data, base.as_ref(), progress)?;
            if thin {
                tree = tree.thin(data, alpha.unwrap_or(DEFAULT_ALPHA), smooth)?;
            }
            let mut network = tree.to_network(data, root)?;
            let fitted = network.fit(data, &FitOptions { smooth, seed, progress, ..Default::default() })?;
            Ok((network, fitted))
        })?;
        Ok((network.into(), fit(py, &fitted)?))
    }

    /// Replaces the tables by those that best explain the data: by counting, or by EM where cells are missing.
    ///
    /// By default `smooth`, 0.1, is added to every count, and EM stops after 500 iterations or when less than 1e-6 is to
    /// be gained for each row. With `warm_start`, EM starts from the present tables. Other keywords are those of `Data`.
    #[pyo3(signature = (
        data, *, smooth = None, max_iterations = None, tolerance = None, warm_start = false, seed = 0, progress = None,
        **reading
    ))]
    fn fit<'py>(
        &self,
        py: Python<'py>,
        data: &Object,
        smooth: Option<f64>,
        max_iterations: Option<i64>,
        tolerance: Option<f64>,
        warm_start: bool,
        seed: u64,
        progress: Option<&Object>,
        reading: Option<&Bound<PyDict>>,
    ) -> Result<Object<'py>> {
        let (model, options) =
            (self.model(py)?, fit_options(smooth, max_iterations, tolerance, warm_start, seed)?);
        let data = Data::of_network(data, &model.network, progress, reading)?;
        self.refit(py, &model, options, progress, |network, options| network.fit(&data, options))
    }

    /// The log-likelihood and BIC, with missing cells summed out. Keywords are those of `Data`.
    #[pyo3(signature = (data, **reading))]
    fn score<'py>(
        &self,
        py: Python<'py>,
        data: &Object,
        reading: Option<&Bound<PyDict>>,
    ) -> Result<Object<'py>> {
        let network = &self.model(py)?.network;
        let data = Data::of_network(data, network, None, reading)?;
        score(py, &py.detach(|| network.score(&data))?)
    }

    /// The E step of EM. `split_tables` names the counts, and `set_tables_from_counts` takes them.
    #[pyo3(signature = (data, counts = None, **reading))]
    fn add_expected_counts<'py>(
        &self,
        py: Python<'py>,
        data: &Object,
        counts: Option<&Object<'py>>,
        reading: Option<&Bound<PyDict>>,
    ) -> Result<Object<'py>> {
        let network = &self.model(py)?.network;
        let data = Data::of_network(data, network, None, reading)?;
        let mut counts = Array::counts(py, counts, network.tables_len())?;
        let values = &mut *counts;
        let log_likelihood = py.detach(|| network.add_expected_counts(&data, values))?;
        Ok(python!(py, "results", "Counts").call1((counts, log_likelihood))?)
    }

    /// Copies a CSV file in constant memory, adding to each row the posteriors of the targets and ln P(e).
    #[pyo3(signature = (
        source, destination, targets = None, *, threads = 1, memory_limit = None, effort = None, progress = None,
        **reading
    ))]
    fn predict<'py>(
        &self,
        py: Python<'py>,
        source: PathBuf,
        destination: PathBuf,
        targets: Option<&Object>,
        threads: usize,
        memory_limit: Option<i64>,
        effort: Option<f64>,
        progress: Option<&Object>,
        reading: Option<&Bound<PyDict>>,
    ) -> Result<Object<'py>> {
        let (model, compile) = (self.model(py)?, compile_limits(memory_limit, effort)?);
        let targets = &model.optional_variables(targets)?.unwrap_or_default();
        let met = file_reading(Keywords::new(reading)?)?.watch(py, None, progress, |mut csv| {
            let input = open(&source, &mut csv)?;
            let options = PredictOptions { targets, csv, compile, threads, ..Default::default() };
            model.network.predict_to_file(input, destination, &options)
        })?;
        if met.padding_rows > 0 {
            let message = format!(
                "the {} empty rows at the end are left out; put ? in those that are cases",
                met.padding_rows
            );
            warn(py, "DataWarning", message)?;
        }
        Ok(python!(py, "results", "Predictions").call1((
            met.rows,
            met.impossible_rows,
            met.unknown_columns.len(),
        ))?)
    }
}
