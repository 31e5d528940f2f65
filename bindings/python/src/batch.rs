//! Many cases in one call.

use std::sync::Arc;

use pyo3::{
    prelude::*,
    sync::PyOnceLock,
    types::{PyDict, PyList},
};
use sepset::BatchOptions;

use crate::{
    Object,
    arrays::Array,
    error::{Failure, Result},
    frame::{Frame, marginal_labels, marginals_frame},
    model::Model,
    options::{Keywords, simd_level},
    pickle,
    progress::in_parts,
    shared::{Memory, Shared},
    tree::{Compiled, Tree},
};

/// For each thread, the cases that fill its widest lanes.
const RUN_AT_ONCE: usize = 64;
/// For each thread, the cases whose counts the library sums first. Cutting only between those keeps the bits.
const COUNTED_AT_ONCE: usize = 512;

/// Answers tables of cases, many times faster than one by one. Threads that share it take turns.
///
/// `columns` are the variables of each case and `reads` those answered: by default all that the tree allows. A frame's
/// column for a variable named in `reads` is no evidence unless `columns` names it too. `memory` is a buffer of
/// `Batch.bytes` to work in, which nothing else may then touch.
#[pyclass(frozen, weakref, module = "sepset")]
pub struct Batch {
    inner: Shared<sepset::Batch>,
    model: Arc<Model>,
    tree: Py<Tree>,
    options: BatchOptions,
    columns: Vec<usize>,
    reads: Vec<usize>,
    /// The variables to predict, whose columns in a frame hold the right answers.
    held_out: Vec<usize>,
    labels: PyOnceLock<Py<PyAny>>,
    /// After `inner`, so that it is dropped after it.
    _memory: Option<Memory>,
}

fn batch_options(
    model: &Model,
    columns: Option<&Object>,
    reads: Option<&Object>,
    threads: usize,
    expected_counts: bool,
) -> Result<BatchOptions> {
    let mut options = BatchOptions::default();
    (options.columns, options.reads) = (model.optional_variables(columns)?, model.optional_variables(reads)?);
    (options.threads, options.expected_counts) = (threads, expected_counts);
    Ok(options)
}

fn held_out(tree: &sepset::CompileOptions, batch: &BatchOptions) -> Vec<usize> {
    match (&batch.columns, &batch.reads, &tree.reads) {
        (None, Some(reads), _) => reads.clone(),
        (None, None, Some(reads)) => {
            let observes = tree.observes.as_deref().unwrap_or_default();
            reads.iter().copied().filter(|variable| !observes.contains(variable)).collect()
        }
        _ => Vec::new(),
    }
}

impl Batch {
    fn encode_frame<'py>(
        &self,
        py: Python<'py>,
        frame: &Frame,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Array<'py, u32>> {
        let (network, selects) = (&self.model.network, self.options.columns.is_some());
        let findings = frame.findings(py, network, Some(&self.columns), &self.held_out, selects, cells)?;
        if let Some(&lost) = findings.unread_variables.first().filter(|_| !selects) {
            let name = network.variable_name(lost);
            return Err(Failure::not_compiled(format!("`{name}` is not among the tree's `observes`")));
        }
        if !self.held_out.is_empty() && !frame.has_been_read() {
            return Err(Failure::invalid(
                "every column is among `reads`, and so is no evidence; name the evidence in `columns`",
            ));
        }
        Array::owning(py, findings.cases, [findings.rows, self.columns.len()])
    }

    fn width(&self) -> usize {
        self.reads.iter().map(|&variable| self.model.network.state_count(variable)).sum()
    }

    /// Writes each output that is not empty, and returns how many cases are impossible.
    fn answer(
        &self,
        py: Python,
        cases: &Array<u32>,
        marginals: &mut [f64],
        logs: &mut [f64],
    ) -> Result<usize> {
        let (count, cells, mut impossible) = (cases.shape()[0], &**cases, 0);
        let batch = &mut *self.inner.lock(py)?;
        in_parts(py, count, RUN_AT_ONCE * self.options.threads.max(1), |rows| {
            let part = |len: usize| {
                len.checked_div(count).map_or(0..0, |width| rows.start * width..rows.end * width)
            };
            let (marginals_part, logs_part) = (part(marginals.len()), part(logs.len()));
            let cells = &cells[part(cells.len())];
            impossible +=
                batch.run(cells, rows.len(), &mut marginals[marginals_part], &mut logs[logs_part])?;
            Ok(())
        })?;
        Ok(impossible)
    }
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (model, *, columns = None, reads = None, threads = 1, expected_counts = false, memory = None))]
    fn new(
        py: Python,
        model: &Object,
        columns: Option<&Object>,
        reads: Option<&Object>,
        threads: usize,
        expected_counts: bool,
        memory: Option<&Object>,
    ) -> Result<Batch> {
        let (shared_tree, memory) = (Tree::of(model)?, memory.map(Memory::new).transpose()?);
        let Compiled { tree, model } = shared_tree.get().compiled()?.clone();
        let options = batch_options(&model, columns, reads, threads, expected_counts)?;
        let batch = py.detach(|| match &memory {
            // SAFETY: the buffer is held until the batch is dropped, and the caller promises to leave it alone.
            Some(memory) => unsafe { sepset::Batch::new_in(&tree, &options, memory.bytes()) },
            None => sepset::Batch::new(&tree, &options),
        })?;
        Ok(Batch {
            columns: batch.columns().into(),
            reads: batch.reads().into(),
            held_out: held_out(tree.options(), &options),
            inner: Shared::new(batch, false),
            model,
            tree: shared_tree,
            options,
            labels: PyOnceLock::new(),
            _memory: memory,
        })
    }

    /// The memory that such a batch works in.
    #[staticmethod]
    #[pyo3(signature = (tree, *, columns = None, reads = None, threads = 1, expected_counts = false))]
    fn bytes(
        tree: &Tree,
        columns: Option<&Object>,
        reads: Option<&Object>,
        threads: usize,
        expected_counts: bool,
    ) -> Result<usize> {
        let Compiled { tree, model } = tree.compiled()?;
        Ok(sepset::Batch::bytes(tree, &batch_options(model, columns, reads, threads, expected_counts)?)?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let keywords = PyDict::new(py);
        keywords.set_item("columns", &self.options.columns)?;
        keywords.set_item("reads", &self.options.reads)?;
        keywords.set_item("threads", self.options.threads)?;
        keywords.set_item("expected_counts", self.options.expected_counts)?;
        pickle::reduce::<Batch>((&self.tree,), keywords, py.None())
    }

    fn __repr__(&self) -> String {
        format!("<sepset.Batch: {} columns, {} reads>", self.columns.len(), self.reads.len())
    }

    /// The variable of each column of an array of cases.
    #[getter]
    fn columns<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyList>> {
        self.model.name_list(py, &self.columns)
    }

    /// The variables that are answered.
    #[getter]
    fn reads<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyList>> {
        self.model.name_list(py, &self.reads)
    }

    /// The cases as the array that the library reads. To run one frame many times, encode it once.
    ///
    /// Here and in the other methods, `missing`, `question_mark_is_state` and `ignore` are as for `Data`.
    #[pyo3(signature = (cases, **cells))]
    fn encode<'py>(
        &self,
        cases: &Object<'py>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Array<'py, u32>> {
        match Frame::open(cases)? {
            Some(frame) => self.encode_frame(cases.py(), &frame, cells),
            None => {
                Keywords::new(cells)?.finish()?;
                Array::cases(cases, self.columns.len())
            }
        }
    }

    /// A row for each case, with the posteriors of `reads` one after the other, and each case's ln P(e).
    #[pyo3(signature = (cases, out = None, **cells))]
    fn run<'py>(
        &self,
        cases: &Object<'py>,
        out: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (py, cases) = (cases.py(), self.encode(cases, cells)?);
        let mut marginals = Array::output(py, out, &[cases.shape()[0], self.width()])?;
        let mut log_evidence = Array::empty(py, &cases.shape()[..1])?;
        self.answer(py, &cases, &mut marginals, &mut log_evidence)?;
        Ok(python!(py, "results", "Answers").call1((marginals, log_evidence))?)
    }

    /// A frame with the cases' index and a column for each (variable, state). An impossible case is all NaN.
    #[pyo3(signature = (cases, **cells))]
    fn posteriors<'py>(
        &self,
        cases: &Object<'py>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (py, encoded, width) = (cases.py(), self.encode(cases, cells)?, self.width());
        let mut marginals = Array::empty(py, &[encoded.shape()[0], width])?;
        if self.answer(py, &encoded, &mut marginals, &mut [])? > 0 {
            let impossible =
                marginals.chunks_mut(width.max(1)).filter(|row| row.iter().all(|&share| share == 0.0));
            impossible.for_each(|row| row.fill(f64::NAN));
        }
        let labels = self
            .labels
            .get_or_try_init(py, || marginal_labels(py, &self.model, &self.reads).map(Bound::unbind))?;
        marginals_frame(marginals, labels.bind(py), cases)
    }

    /// ln P(e) of each case: minus infinity for an impossible one.
    #[pyo3(signature = (cases, **cells))]
    fn log_evidence<'py>(
        &self,
        cases: &Object<'py>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Array<'py, f64>> {
        let (py, cases) = (cases.py(), self.encode(cases, cells)?);
        let mut log_evidence = Array::empty(py, &cases.shape()[..1])?;
        self.answer(py, &cases, &mut [], &mut log_evidence)?;
        Ok(log_evidence)
    }

    /// The E step of EM. An impossible case adds no count, and makes the log-likelihood minus infinity.
    #[pyo3(signature = (cases, weights = None, counts = None, **cells))]
    fn add_expected_counts<'py>(
        &self,
        cases: &Object<'py>,
        weights: Option<&Object<'py>>,
        counts: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        if !self.options.expected_counts {
            return Err(Failure::not_compiled("make the batch with expected_counts=True"));
        }
        let (py, encoded) = (cases.py(), self.encode(cases, cells)?);
        let (count, columns, cells) = (encoded.shape()[0], self.columns.len(), &*encoded);
        let weights = weights.map(|weights| Array::weights(weights, cases, count)).transpose()?;
        let weights = weights.as_deref();
        let mut counts = Array::counts(py, counts, self.model.network.tables_len())?;
        // The caller's counts change only if every part succeeds.
        let (mut sums, mut logs) = (counts.to_vec(), vec![0.0; count]);
        {
            let batch = &mut *self.inner.lock(py)?;
            in_parts(py, count, COUNTED_AT_ONCE * self.options.threads.max(1), |rows| {
                let cells = &cells[rows.start * columns..rows.end * columns];
                let weights = weights.map_or(&[][..], |weights| &weights[rows.clone()]);
                batch.add_expected_counts(cells, rows.len(), weights, &mut sums, &mut logs[rows]).map(drop)
            })?;
        }
        counts.copy_from_slice(&sums);
        let weighted =
            logs.iter().enumerate().map(|(row, log)| (weights.map_or(1.0, |weights| weights[row]), log));
        let log_likelihood: f64 =
            weighted.filter(|(weight, _)| *weight > 0.0).map(|(weight, log)| weight * log).sum();
        Ok(python!(py, "results", "Counts").call1((counts, log_likelihood))?)
    }

    /// Uses this instruction set in place of the best one. All give the same bits.
    fn set_simd_level(&self, py: Python, level: &str) -> Result<()> {
        let level = simd_level(level)?;
        Ok(self.inner.lock(py)?.set_simd_level(level)?)
    }
}
