//! Many cases in one call.

mod lanes;
mod tabulated;
mod worker;

use std::{mem::MaybeUninit, ptr::NonNull};

use super::{block::Block, pool::Pool};
use crate::weights::check_weights;
use crate::{Error, Result, SimdLevel, Tree, image::ALIGNMENT, kernel::Processor};
use lanes::Lanes;
use tabulated::Tabulated;
use worker::Worker;

/// In a table of cases: the variable has no finding.
pub const UNOBSERVED: u32 = u32::MAX;

/// What a [`Batch`] takes and gives. Start from [`Default`].
#[derive(Clone, Debug, Default)]
pub struct BatchOptions {
    /// The variable of each column of the cases. `None` means every variable that can be observed, in order.
    pub columns: Option<Vec<usize>>,
    /// The variables whose marginals are written. `None` means every variable that can be read, in order.
    pub reads: Option<Vec<usize>>,
    /// Prepares for [`Batch::add_expected_counts`] too.
    pub expected_counts: bool,
    /// How many threads share each call, the caller's included.
    pub threads: usize,
}

/// Answers a table of cases, each row a set of hard findings, with the network's own tables.
///
/// A small tree runs one case per SIMD lane, and a large one runs them in turn. Calls do not allocate, and
/// the answers' bits do not depend on the SIMD level, the thread count or the other cases.
///
/// ```
/// use sepset::{Batch, BatchOptions, Tree, UNOBSERVED};
/// # let mut network = sepset::Network::new();
/// # let rain = network.add_variable("rain", &["yes", "no"])?;
/// # let grass = network.add_variable("grass", &["wet", "dry"])?;
/// # network.set_table(rain, &[], &[0.25, 0.75])?;
/// # network.set_table(grass, &[rain], &[1.0, 0.0, 0.5, 0.5])?;
///
/// let options = BatchOptions { columns: Some(vec![grass]), reads: Some(vec![rain]), ..Default::default() };
/// let mut batch = Batch::new(&Tree::compile(&network)?, &options)?;
/// let (mut marginals, mut log_evidence) = ([0.0; 4], [0.0; 2]);
/// batch.run(&[1, UNOBSERVED], 2, &mut marginals, &mut log_evidence)?;
/// assert_eq!(marginals, [0.0, 1.0, 0.25, 0.75]);
/// # Ok::<(), sepset::Error>(())
/// ```
pub struct Batch {
    shape: Shape,
    workers: Vec<Worker>,
    pool: Pool,
}

/// What the workers share.
struct Shape {
    tree: Tree,
    columns: Vec<usize>,
    reads: Vec<usize>,
    /// The reads are every variable, in order.
    reads_all: bool,
    /// Each column's number of states, repeated for enough rows to check many cells in one go.
    limits: Vec<u32>,
    outputs: usize,
    with_counts: bool,
    lanes: Option<Lanes>,
    tabulated: Option<Tabulated>,
    processor: Processor,
}

/// Some cases, and where their answers go. An empty slice is not wanted.
struct Job<'a> {
    count: usize,
    cases: &'a [u32],
    weights: &'a [f64],
    marginals: &'a mut [f64],
    log_evidence: &'a mut [f64],
    counts: Option<&'a mut [f64]>,
}

/// Expected counts are summed over runs of this many cases, and the runs in order, whoever computes them.
const COUNTED_AT_ONCE: usize = 512;

impl Shape {
    fn new(tree: &Tree, options: &BatchOptions) -> Result<Shape> {
        let (plan, count) = (&tree.image().graph, tree.network().variable_count());
        let list = |chosen: &Option<Vec<usize>>, allowed: &dyn Fn(usize) -> bool| {
            let list = chosen.clone().unwrap_or_else(|| (0..count).filter(|&v| allowed(v)).collect());
            list.iter().try_for_each(|&variable| Error::check_index("variable", variable, count))?;
            if !list.iter().all(|&variable| allowed(variable)) {
                return Err(Error::NotCompiled("the tree's hints leave out one of the batch's variables"));
            }
            Ok(list)
        };
        let columns = list(&options.columns, &|v| plan.domains[v].observable)?;
        let reads = list(&options.reads, &|v| plan.domains[v].readable)?;
        crate::factor::check_distinct(&columns)?;
        if options.expected_counts && !plan.is_whole() {
            return Err(Error::NotCompiled(
                "expected counts need a tree on which every variable can be read",
            ));
        }
        let states = |&variable: &usize| plan.domains[variable].states;
        Ok(Shape {
            tree: tree.clone(),
            limits: columns
                .iter()
                .map(states)
                .cycle()
                .take(256usize.next_multiple_of(columns.len().max(1)))
                .collect(),
            outputs: reads.iter().map(|variable| states(variable) as usize).sum(),
            reads_all: reads.iter().copied().eq(0..count),
            with_counts: options.expected_counts,
            lanes: Lanes::new(tree, &columns, &reads, options.expected_counts),
            tabulated: None,
            processor: Processor::best(),
            columns,
            reads,
        })
    }

    fn worker_bytes(&self) -> usize {
        Worker::bytes(self).next_multiple_of(ALIGNMENT)
    }

    fn check_cases<'a>(&self, cases: &'a [u32], count: usize) -> Result<&'a [u32]> {
        if Some(cases.len()) != count.checked_mul(self.columns.len()) {
            return Err(Error::InvalidArgument("the cases must have one cell per column in each row"));
        }
        // Adding one wraps `UNOBSERVED` round to zero.
        let is_bad = |(cell, limit): (&u32, &u32)| cell.wrapping_add(1) > *limit;
        let mut parts = cases.chunks(self.limits.len().max(1)).map(|cells| cells.iter().zip(&self.limits));
        let bad = parts.find(|part| part.clone().fold(false, |bad, pair| bad | is_bad(pair)));
        match bad.and_then(|mut part| part.find(|&pair| is_bad(pair))) {
            Some((&cell, &limit)) => {
                Err(Error::OutOfRange { what: "state", index: cell as usize, count: limit as usize })
            }
            None => Ok(cases),
        }
    }
}

/// The part of an optional output that `needed` values fill.
fn optional(out: &mut [f64], needed: usize) -> Result<&mut [f64]> {
    if out.is_empty() { Ok(out) } else { Error::check_buffer(out, needed) }
}

impl Batch {
    /// All of the batch's memory is allocated and touched here, and its threads are started.
    pub fn new(tree: &Tree, options: &BatchOptions) -> Result<Batch> {
        let shape = Shape::new(tree, options)?;
        let bytes = shape.worker_bytes();
        Self::start(shape, options.threads, |_| Block::new(bytes))
    }

    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(tree: &Tree, options: &BatchOptions) -> Result<usize> {
        Ok(Shape::new(tree, options)?.worker_bytes().saturating_mul(options.threads.max(1)))
    }

    /// A batch whose working memory is the caller's, aligned to [`Engine::ALIGNMENT`](crate::Engine::ALIGNMENT).
    ///
    /// Its read-only program is still allocated here.
    ///
    /// # Safety
    /// The memory must stay valid, and otherwise unused, until the batch is dropped.
    pub unsafe fn new_in(
        tree: &Tree,
        options: &BatchOptions,
        memory: NonNull<[MaybeUninit<u8>]>,
    ) -> Result<Batch> {
        let shape = Shape::new(tree, options)?;
        let bytes = shape.worker_bytes();
        // SAFETY: the caller's promise; each worker gets a part of its own.
        Self::start(shape, options.threads, |worker| unsafe { Block::within(memory, worker * bytes, bytes) })
    }

    fn start(mut shape: Shape, threads: usize, block: impl Fn(usize) -> Result<Block>) -> Result<Batch> {
        if let (Some(lanes), false) = (&shape.lanes, shape.with_counts) {
            shape.tabulated = Tabulated::new(&shape, lanes)?;
        }
        let pool = Pool::new(threads)?;
        let workers = (0..threads.max(1))
            .map(|worker| Ok(Worker::new(&shape, block(worker)?)))
            .collect::<Result<_>>()?;
        Ok(Batch { shape, workers, pool })
    }

    /// The variable of each column.
    pub fn columns(&self) -> &[usize] {
        &self.shape.columns
    }

    /// The variables whose marginals are written.
    pub fn reads(&self) -> &[usize] {
        &self.shape.reads
    }

    /// How many numbers a case's marginals take: the states of the variables that are read.
    pub fn marginals_len(&self) -> usize {
        self.shape.outputs
    }

    /// Uses this instruction set in place of the best one. The answers stay the same.
    pub fn set_simd_level(&mut self, level: SimdLevel) -> Result<()> {
        self.shape.processor = Processor::at(level)?;
        Ok(())
    }

    /// Answers `count` cases, each a row with a state or [`UNOBSERVED`] per column, and returns how many are impossible.
    ///
    /// Each gets a row of `marginals` and an entry of `log_evidence`; pass an empty slice for one that is not
    /// wanted. An impossible case gets zeros and minus infinity, and does not disturb the others.
    pub fn run(
        &mut self,
        cases: &[u32],
        count: usize,
        marginals: &mut [f64],
        log_evidence: &mut [f64],
    ) -> Result<usize> {
        let (shape, cases) = (&self.shape, self.shape.check_cases(cases, count)?);
        let (marginals, log_evidence) =
            (optional(marginals, count.saturating_mul(shape.outputs))?, optional(log_evidence, count)?);
        let mut job = Job { count, cases, weights: &[], marginals, log_evidence, counts: None };
        // Small shares even out cases that differ in cost.
        let shares = if self.workers.len() == 1 { 1 } else { 16 * self.workers.len() };
        let share = count.div_ceil(shares).next_multiple_of(if shape.lanes.is_some() { 64 } else { 1 });
        Ok(self.pool.share(
            &mut self.workers,
            || job.split_off(share, shape),
            |worker, job| worker.run(shape, job),
        ))
    }

    /// Adds the cases' expected counts to `counts`, as [`Engine::add_expected_counts`](crate::Engine::add_expected_counts)
    /// does, and returns how many are impossible. Those add nothing.
    ///
    /// The batch must have been made with [`BatchOptions::expected_counts`]. Empty `weights` are all 1.
    pub fn add_expected_counts(
        &mut self,
        cases: &[u32],
        count: usize,
        weights: &[f64],
        counts: &mut [f64],
        log_evidence: &mut [f64],
    ) -> Result<usize> {
        let (shape, cases) = (&self.shape, self.shape.check_cases(cases, count)?);
        if !shape.with_counts {
            return Err(Error::NotCompiled("the batch was made without expected counts"));
        }
        if !weights.is_empty() && weights.len() != count {
            return Err(Error::InvalidArgument("there must be one weight per case, or none"));
        }
        check_weights(weights, "a case's weight must be finite and not negative")?;
        let (counts, log_evidence) =
            (Error::check_buffer(counts, shape.tree.tables_len())?, optional(log_evidence, count)?);
        let (mut job, mut impossible) =
            (Job { count, cases, weights, marginals: &mut [], log_evidence, counts: None }, 0);
        while job.count > 0 {
            let runs =
                self.workers.iter_mut().zip(std::iter::from_fn(|| job.split_off(COUNTED_AT_ONCE, shape)));
            impossible += self.pool.sum_over(runs, |(worker, run)| worker.count(shape, run));
            self.workers.iter_mut().for_each(|worker| worker.move_counts(counts));
        }
        Ok(impossible)
    }
}

impl<'a> Job<'a> {
    /// Takes up to `count` cases from the front.
    fn split_off(&mut self, count: usize, shape: &Shape) -> Option<Job<'a>> {
        let count = count.min(self.count);
        self.count -= count;
        (count > 0).then(|| Job {
            count,
            cases: self.cases.split_off(..count * shape.columns.len()).unwrap_or_default(),
            weights: self.weights.split_off(..count).unwrap_or_default(),
            marginals: self.marginals.split_off_mut(..count * shape.outputs).unwrap_or_default(),
            log_evidence: self.log_evidence.split_off_mut(..count).unwrap_or_default(),
            counts: None,
        })
    }
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch")
            .field("columns", &self.columns())
            .field("reads", &self.reads())
            .finish_non_exhaustive()
    }
}
