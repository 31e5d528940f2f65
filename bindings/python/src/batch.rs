//! Many cases in one call.

use std::sync::Arc;

use pyo3::{prelude::*, types::PyDict};
use sepset::{BatchOptions, UNOBSERVED};

use crate::{
    Object,
    arrays::Array,
    error::{Failure, Result},
    frame::Frame,
    layout::{Layout, Weights, layout_methods, rows_of, span},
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
///
/// `likelihoods` are the variables that have a weight for each state in each case. The methods take those as an array
/// with a row for each case, or as a dict with such an array or a frame for each variable.
#[pyclass(frozen, weakref, module = "sepset")]
pub struct Batch {
    inner: Shared<sepset::Batch>,
    model: Arc<Model>,
    tree: Py<Tree>,
    options: BatchOptions,
    layout: Layout,
    /// The variables to predict, whose columns in a frame hold the right answers.
    held_out: Vec<usize>,
    /// After `inner`, so that it is dropped after it.
    _memory: Option<Memory>,
}

layout_methods!(Batch);

fn batch_options(
    model: &Model,
    columns: Option<&Object>,
    likelihoods: Option<&Object>,
    reads: Option<&Object>,
    threads: usize,
    expected_counts: bool,
) -> Result<BatchOptions> {
    let mut options = BatchOptions::default();
    (options.columns, options.reads) = (model.optional_variables(columns)?, model.optional_variables(reads)?);
    options.likelihoods = model.optional_variables(likelihoods)?.unwrap_or_default();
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

/// The `Counts` of `count` cases or sequences. `add` adds to the counts, and writes the log-likelihood of each.
pub fn counted<'py>(
    py: Python<'py>,
    counts: Option<&Object<'py>>,
    len: usize,
    weights: Option<&[f64]>,
    count: usize,
    add: impl FnOnce(&mut [f64], &mut [f64]) -> Result<()>,
) -> Result<Object<'py>> {
    let mut counts = Array::counts(py, counts, len)?;
    // The caller's counts change only if every part succeeds.
    let (mut sums, mut logs) = (counts.to_vec(), vec![0.0; count]);
    add(&mut sums, &mut logs)?;
    counts.copy_from_slice(&sums);
    let weighted =
        logs.iter().enumerate().map(|(row, log)| (weights.map_or(1.0, |weights| weights[row]), log));
    let log_likelihood: f64 =
        weighted.filter(|(weight, _)| *weight > 0.0).map(|(weight, log)| weight * log).sum();
    Ok(python!(py, "results", "Counts").call1((counts, log_likelihood))?)
}

impl Batch {
    fn encode_frame<'py>(
        &self,
        py: Python<'py>,
        frame: &Frame,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Array<'py, u32>> {
        let (network, selects) = (&self.model.network, self.options.columns.is_some());
        let findings =
            frame.findings(py, network, Some(&self.layout.columns), &self.held_out, selects, cells)?;
        if let Some(&lost) = findings.unread_variables.first().filter(|_| !selects) {
            let name = network.variable_name(lost);
            return Err(Failure::not_compiled(format!("`{name}` is not among the tree's `observes`")));
        }
        if !self.held_out.is_empty() && self.layout.likelihoods.is_empty() && !frame.has_been_read() {
            return Err(Failure::invalid(
                "every column is among `reads`, and so is no evidence; name the evidence in `columns`",
            ));
        }
        Array::owning(py, findings.cases, [findings.rows, self.layout.columns.len()])
    }

    /// The states and the likelihoods of some cases, of which one may be absent.
    fn evidence<'py>(
        &self,
        py: Python<'py>,
        cases: Option<&Object<'py>>,
        likelihoods: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<(Array<'py, u32>, Weights<'py>)> {
        let weights = self.layout.weights(likelihoods, cases)?;
        let Some(cases) = cases else {
            Keywords::new(cells)?.finish()?;
            return Ok((
                Array::full(py, &[weights.rows()?, self.layout.columns.len()], UNOBSERVED)?,
                weights,
            ));
        };
        Ok((self.encode(cases, cells)?, weights))
    }

    /// Writes each output that is not empty, and returns how many cases are impossible.
    fn answer(
        &self,
        py: Python,
        (cases, weights): &(Array<u32>, Weights),
        marginals: &mut [f64],
        logs: &mut [f64],
    ) -> Result<usize> {
        let (count, cells, mut impossible) = (cases.shape()[0], &**cases, 0);
        let weights = weights.of(count, marginals)?;
        let batch = &mut *self.inner.lock(py)?;
        in_parts(py, count, RUN_AT_ONCE * self.options.threads.max(1), |rows| {
            let (cells, weights) = (rows_of(cells, count, &rows), rows_of(weights, count, &rows));
            let (marginals_part, logs_part) =
                (span(marginals.len(), count, &rows), span(logs.len(), count, &rows));
            impossible += batch.run_with_likelihoods(
                cells,
                weights,
                rows.len(),
                &mut marginals[marginals_part],
                &mut logs[logs_part],
            )?;
            Ok(())
        })?;
        Ok(impossible)
    }
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (
        model, *, columns = None, likelihoods = None, reads = None, threads = 1, expected_counts = false, memory = None
    ))]
    fn new(
        py: Python,
        model: &Object,
        columns: Option<&Object>,
        likelihoods: Option<&Object>,
        reads: Option<&Object>,
        threads: usize,
        expected_counts: bool,
        memory: Option<&Object>,
    ) -> Result<Batch> {
        let (shared_tree, memory) = (Tree::of(model)?, memory.map(Memory::new).transpose()?);
        let Compiled { tree, model } = shared_tree.get().compiled()?.clone();
        let options = batch_options(&model, columns, likelihoods, reads, threads, expected_counts)?;
        let batch = py.detach(|| match &memory {
            // SAFETY: the buffer is held until the batch is dropped, and the caller promises to leave it alone.
            Some(memory) => unsafe { sepset::Batch::new_in(&tree, &options, memory.bytes()) },
            None => sepset::Batch::new(&tree, &options),
        })?;
        Ok(Batch {
            layout: Layout::new(&model, batch.columns(), batch.likelihoods(), batch.reads()),
            held_out: held_out(tree.options(), &options),
            inner: Shared::new(batch, false),
            model,
            tree: shared_tree,
            options,
            _memory: memory,
        })
    }

    /// The memory that such a batch works in.
    #[staticmethod]
    #[pyo3(signature = (tree, *, columns = None, likelihoods = None, reads = None, threads = 1, expected_counts = false))]
    fn bytes(
        tree: &Tree,
        columns: Option<&Object>,
        likelihoods: Option<&Object>,
        reads: Option<&Object>,
        threads: usize,
        expected_counts: bool,
    ) -> Result<usize> {
        let Compiled { tree, model } = tree.compiled()?;
        Ok(sepset::Batch::bytes(
            tree,
            &batch_options(model, columns, likelihoods, reads, threads, expected_counts)?,
        )?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let keywords = PyDict::new(py);
        keywords.set_item("columns", &self.options.columns)?;
        keywords.set_item("likelihoods", &self.options.likelihoods)?;
        keywords.set_item("reads", &self.options.reads)?;
        keywords.set_item("threads", self.options.threads)?;
        keywords.set_item("expected_counts", self.options.expected_counts)?;
        pickle::reduce::<Batch>((&self.tree,), keywords, py.None())
    }

    fn __repr__(&self) -> String {
        format!("<sepset.Batch: {} columns, {} reads>", self.layout.columns.len(), self.layout.reads.len())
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
                Array::cases(cases, self.layout.columns.len())
            }
        }
    }

    /// A row for each case, with the posteriors of `reads` one after the other, and each case's ln P(e).
    #[pyo3(signature = (cases = None, out = None, *, likelihoods = None, **cells))]
    fn run<'py>(
        &self,
        py: Python<'py>,
        cases: Option<&Object<'py>>,
        out: Option<&Object<'py>>,
        likelihoods: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let evidence = self.evidence(py, cases, likelihoods, cells)?;
        let count = evidence.0.shape()[0];
        let mut marginals = Array::output(py, out, &[count, self.layout.marginals_len])?;
        let mut log_evidence = Array::empty(py, &[count])?;
        self.answer(py, &evidence, &mut marginals, &mut log_evidence)?;
        Ok(python!(py, "results", "Answers").call1((marginals, log_evidence))?)
    }

    /// A frame with the cases' index and a column for each (variable, state). An impossible case is all NaN.
    #[pyo3(signature = (cases = None, *, likelihoods = None, **cells))]
    fn posteriors<'py>(
        &self,
        py: Python<'py>,
        cases: Option<&Object<'py>>,
        likelihoods: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (evidence, width) = (self.evidence(py, cases, likelihoods, cells)?, self.layout.marginals_len);
        let mut marginals = Array::empty(py, &[evidence.0.shape()[0], width])?;
        if self.answer(py, &evidence, &mut marginals, &mut [])? > 0 {
            let impossible =
                marginals.chunks_mut(width.max(1)).filter(|row| row.iter().all(|&share| share == 0.0));
            impossible.for_each(|row| row.fill(f64::NAN));
        }
        self.layout.frame(py, marginals, cases.or(likelihoods))
    }

    /// ln P(e) of each case: minus infinity for an impossible one.
    #[pyo3(signature = (cases = None, *, likelihoods = None, **cells))]
    fn log_evidence<'py>(
        &self,
        py: Python<'py>,
        cases: Option<&Object<'py>>,
        likelihoods: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Array<'py, f64>> {
        let evidence = self.evidence(py, cases, likelihoods, cells)?;
        let mut log_evidence = Array::empty(py, &evidence.0.shape()[..1])?;
        self.answer(py, &evidence, &mut [], &mut log_evidence)?;
        Ok(log_evidence)
    }

    /// The E step of EM. An impossible case adds no count, and makes the log-likelihood minus infinity.
    #[pyo3(signature = (cases = None, weights = None, counts = None, *, likelihoods = None, **cells))]
    fn add_expected_counts<'py>(
        &self,
        py: Python<'py>,
        cases: Option<&Object<'py>>,
        weights: Option<&Object<'py>>,
        counts: Option<&Object<'py>>,
        likelihoods: Option<&Object<'py>>,
        cells: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        if !self.options.expected_counts {
            return Err(Failure::not_compiled("make the batch with expected_counts=True"));
        }
        let (encoded, soft) = self.evidence(py, cases, likelihoods, cells)?;
        let (count, cells) = (encoded.shape()[0], &*encoded);
        let weights =
            weights.zip(cases.or(likelihoods)).map(|(weights, rows)| Array::weights(weights, rows, count));
        let (weights, soft) = (weights.transpose()?, soft.of(count, &[])?);
        let weights = weights.as_deref();
        counted(py, counts, self.model.network.tables_len(), weights, count, |sums, logs| {
            let batch = &mut *self.inner.lock(py)?;
            in_parts(py, count, COUNTED_AT_ONCE * self.options.threads.max(1), |rows| {
                let (cells, soft) = (rows_of(cells, count, &rows), rows_of(soft, count, &rows));
                let (weights, logs) = (rows_of(weights.unwrap_or_default(), count, &rows), &mut logs[rows]);
                batch
                    .add_expected_counts_with_likelihoods(cells, soft, logs.len(), weights, sums, logs)
                    .map(drop)
            })
        })
    }

    /// Uses this instruction set in place of the best one. All give the same bits.
    fn set_simd_level(&self, py: Python, level: &str) -> Result<()> {
        let level = simd_level(level)?;
        Ok(self.inner.lock(py)?.set_simd_level(level)?)
    }
}
