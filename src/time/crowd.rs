//! Many agents on one model, stepped in one call with an agent in each lane.

use std::{marker::PhantomData, mem::MaybeUninit, ops::Range, ptr::NonNull, sync::Arc};

use super::{
    belief::{Arrangement, Record, TRAILER},
    model::{FilterModel, Process},
    saved::{Saved, Saving},
    step::{StepRequest, TimeStep},
    tapes::{Tables, Tapes, bytes_of, first_belief},
};
use crate::{
    batch::optional,
    circuit::evidence::Columns,
    engine::Block,
    error::{Error, Result},
    kernel::{
        Processor, SimdLevel, Source, Table, cells,
        strips::{Carried, Cases, Extended, GROUP},
    },
    options::Extensible,
};

/// As many as leave an agent with its belief and one cache line.
const REMAINDERS: usize = 4;

/// What a [`Crowd`] takes and gives. Start from [`Default`].
#[derive(Clone, Debug, Default)]
pub struct CrowdOptions {
    /// How many agents it starts with.
    pub agents: usize,
    /// How many it has room for, if that is more.
    pub capacity: usize,
    /// The variable of each column of a step's states. `None` means those that the model's hint `observes` names, or
    /// else the unpaired ones, in order and without those that have likelihoods.
    pub columns: Option<Vec<usize>>,
    /// The variables for which each agent has a likelihood. One that also has a column gets both findings.
    pub likelihoods: Vec<usize>,
    /// The variables whose posteriors a step writes. `None` means the current variables, in the order of the pairs.
    pub reads: Option<Vec<usize>>,
    /// How many [parts](Crowd::split) may be stepped at the same time.
    pub jobs: usize,
    #[doc(hidden)]
    pub extensible: Extensible,
}

/// The findings of one step, and where its answers go: one row for each agent. An empty slice is left out.
#[derive(Debug, Default)]
pub struct CrowdStep<'a> {
    /// A state or [`UNOBSERVED`](crate::UNOBSERVED) for each column.
    pub states: &'a [u32],
    /// A weight for each state of each variable with a likelihood.
    pub likelihoods: &'a [f64],
    /// Not zero for an agent that is left out of this step. Neither it nor its marginals change.
    pub skipped: &'a [u8],
    /// Gets the posteriors of the reads at this step, or zeros where the findings are impossible.
    pub marginals: &'a mut [f64],
    /// Gets 1 where the findings are impossible, and otherwise 0. Such an agent stays as it was.
    pub impossible: &'a mut [u8],
    #[doc(hidden)]
    pub extensible: Extensible,
}

/// Many agents that each track a process of one [`FilterModel`].
///
/// An agent is a number, which it keeps until it is removed. Its bits depend on its own findings alone. Only making,
/// cloning and growing a crowd allocate, lock or call the system.
///
/// ```
/// use sepset::{Crowd, CrowdOptions, CrowdStep, FilterModel, Network};
///
/// let network = Network::load("networks/umbrella.bif")?;
/// let pairs = [(network.variable("rain_before")?, network.variable("rain")?)];
/// let model = FilterModel::new(&network, &pairs, &Default::default())?;
/// let mut crowd = Crowd::new(&model, &CrowdOptions { agents: 2, ..Default::default() })?;
/// let mut rain = [0.0; 4];
/// crowd.step(CrowdStep { states: &[0, 1], marginals: &mut rain, ..Default::default() })?;
/// assert!(rain[0] > 0.5 && rain[2] < 0.5);
/// # Ok::<(), sepset::Error>(())
/// ```
pub struct Crowd {
    setup: Arc<CrowdSetup>,
    tables: Tables,
    scratch: Block,
    records: Block,
    capacity: usize,
    /// No agent has this number or a higher one.
    len: usize,
    /// Every number below this one is taken.
    taken: usize,
}

/// What a crowd and its clones share.
struct CrowdSetup {
    model: FilterModel,
    tapes: Arc<Tapes>,
    arrangement: Arrangement,
    first: Vec<f64>,
    columns: Columns,
    reads: Vec<usize>,
    marginals_len: usize,
    jobs: usize,
    /// The numbers in one record, and in one job's scratch.
    stride: usize,
    scratch_len: usize,
}

impl CrowdSetup {
    fn new(model: &FilterModel, options: &CrowdOptions) -> Result<Arc<CrowdSetup>> {
        let process = &*model.0;
        process.require_fixed_start()?;
        let (columns, reads) = (
            process.columns(options.columns.as_deref(), &options.likelihoods)?,
            process.reads(options.reads.as_deref())?,
        );
        let request = StepRequest {
            groups: &process.groups,
            columns: &columns,
            unpaired_only: false,
            reads: &reads,
            lanes: true,
            arrangement: None,
        };
        let mut step = TimeStep::new(process, request)?;
        if let Some(in_lanes) = step.spilling_cycles(&reads) {
            let mut in_turn = TimeStep::new(process, StepRequest { lanes: false, ..request })?;
            if in_turn.cycles(&reads) < in_lanes {
                step = in_turn;
            }
        }
        let (arrangement, jobs) = (step.arrangement.clone(), options.jobs.max(1));
        let mut opening = TimeStep::opening(process, &arrangement)?;
        let (filtering, first) = (step.filtering(&reads), opening.onward(crate::kernel::Reduce::Sum));
        let (drafts, opening) = ([step.draft(filtering)], [opening.draft(first)]);
        let stride = Carried::room(arrangement.len(), REMAINDERS) + TRAILER;
        let records = (options.agents.max(options.capacity) as f64 + 2.0) * bytes_of(stride) as f64;
        Tapes::charge(process, Tapes::charge(process, process.allowance(), &opening, 1), &drafts, jobs)
            .with(records)
            .check()?;
        let (first, tapes) = (first_belief(&opening[0], &arrangement)?, Tapes::new(process, &drafts)?);
        let (model, marginals_len, scratch_len) =
            (model.clone(), process.states_of(&reads), tapes.scratch_len());
        Ok(Arc::new(CrowdSetup {
            model,
            tapes,
            arrangement,
            first,
            columns,
            reads,
            marginals_len,
            jobs,
            stride,
            scratch_len,
        }))
    }

    fn scratch_bytes(&self) -> usize {
        bytes_of(self.jobs.saturating_mul(self.scratch_len))
    }

    fn bytes(&self, capacity: usize) -> usize {
        bytes_of(capacity.saturating_mul(self.stride))
            .saturating_add(self.tapes.own_bytes() + self.scratch_bytes())
    }

    #[inline(always)]
    fn record<'a>(&self, records: &'a Table, number: usize) -> Record<'a> {
        Record::new(&records[number * self.stride..][..self.stride], self.arrangement.len())
    }
}

impl Crowd {
    /// A crowd whose agents are all before their first step. All of its memory is allocated and touched here.
    pub fn new(model: &FilterModel, options: &CrowdOptions) -> Result<Crowd> {
        Self::start(CrowdSetup::new(model, options)?, options.agents, options.capacity, Block::new)
    }

    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(model: &FilterModel, options: &CrowdOptions) -> Result<usize> {
        Ok(CrowdSetup::new(model, options)?.bytes(options.agents.max(options.capacity)))
    }

    /// A crowd that lives in the caller's memory, aligned to [`Engine::ALIGNMENT`](crate::Engine::ALIGNMENT).
    ///
    /// Its read-only program is still allocated here.
    ///
    /// # Safety
    /// The memory must stay valid, and otherwise unused, until the crowd is dropped.
    pub unsafe fn new_in(
        model: &FilterModel,
        options: &CrowdOptions,
        memory: NonNull<[MaybeUninit<u8>]>,
    ) -> Result<Crowd> {
        // SAFETY: the caller's promise.
        Self::start(CrowdSetup::new(model, options)?, options.agents, options.capacity, |bytes| unsafe {
            Block::within(memory, 0, bytes)
        })
    }

    fn start(
        setup: Arc<CrowdSetup>,
        agents: usize,
        capacity: usize,
        block: impl FnOnce(usize) -> Result<Block>,
    ) -> Result<Crowd> {
        let capacity = capacity.max(agents);
        let (tables, rest) = block(setup.bytes(capacity))?.split(setup.tapes.own_bytes());
        let ((scratch, records), tables) =
            (rest.split(setup.scratch_bytes()), Tables::new(&setup.model.0, &setup.tapes, tables));
        let mut crowd = Crowd { setup, tables, scratch, records, capacity, len: 0, taken: 0 };
        (0..agents).try_for_each(|_| crowd.add().map(drop))?;
        Ok(crowd)
    }

    /// Another crowd in the same state. They share what was compiled.
    pub fn try_clone(&self) -> Result<Crowd> {
        let mut clone = Self::start(self.setup.clone(), 0, self.capacity, Block::new)?;
        clone.copy_from(self)?;
        Ok(clone)
    }

    /// Takes on the agents and tables of another crowd. The two must come from one, by [`try_clone`](Self::try_clone).
    pub fn copy_from(&mut self, other: &Crowd) -> Result<()> {
        if !self.tables.shares_tapes(&other.tables) {
            return Err(Error::InvalidArgument("the two crowds must be clones of one"));
        }
        self.resize(other.len)?;
        Source::from(other.records.cells())
            .copy_to(&mut self.records.numbers()[..other.len * self.setup.stride]);
        self.tables.copy_from(&other.tables);
        self.taken = other.taken;
        Ok(())
    }

    fn resize(&mut self, len: usize) -> Result<()> {
        if len > self.capacity {
            return Err(Error::InvalidArgument("the crowd has no room for that many agents"));
        }
        (self.len, self.taken) = (len, self.taken.min(len));
        Ok(())
    }

    /// Makes room for this many agents, in memory of the crowd's own.
    pub fn grow(&mut self, capacity: usize) -> Result<()> {
        if capacity > self.capacity {
            let bytes = bytes_of(capacity.saturating_mul(self.setup.stride));
            self.process().allowance().with(bytes as f64 + self.setup.bytes(self.capacity) as f64).check()?;
            let mut records = Block::new(bytes)?;
            Source::from(self.records.cells())
                .copy_to(&mut records.numbers()[..self.len * self.setup.stride]);
            (self.records, self.capacity) = (records, capacity);
        }
        Ok(())
    }

    fn process(&self) -> &Process {
        &self.setup.model.0
    }

    /// The model that it runs.
    pub fn model(&self) -> &FilterModel {
        &self.setup.model
    }

    /// The variable of each column of a step's states.
    pub fn columns(&self) -> &[usize] {
        &self.setup.columns.states
    }

    /// The variables for which each agent has a likelihood.
    pub fn likelihoods(&self) -> &[usize] {
        &self.setup.columns.likelihoods
    }

    /// The variables whose posteriors a step writes.
    pub fn reads(&self) -> &[usize] {
        &self.setup.reads
    }

    /// How many weights an agent's likelihoods take.
    pub fn likelihoods_len(&self) -> usize {
        self.setup.columns.weights_len
    }

    /// How many numbers an agent's posteriors take.
    pub fn marginals_len(&self) -> usize {
        self.setup.marginals_len
    }

    /// The rows of a step: one more than the highest number that an agent has had.
    pub fn rows(&self) -> usize {
        self.len
    }

    /// How many agents it has room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many parts may be stepped at the same time.
    pub fn jobs(&self) -> usize {
        self.setup.jobs
    }

    /// Uses this instruction set in place of the best one. The answers stay the same.
    pub fn set_simd_level(&mut self, level: SimdLevel) -> Result<()> {
        self.tables.processor = Processor::at(level)?;
        Ok(())
    }

    fn record(&self, number: usize) -> Record<'_> {
        self.setup.record(self.records.cells(), number)
    }

    /// Whether an agent has this number.
    pub fn contains(&self, agent: usize) -> bool {
        agent < self.len && !self.record(agent).is_vacant()
    }

    fn agent(&self, agent: usize) -> Result<Record<'_>> {
        Error::check_index("agent", agent, self.len)?;
        let record = self.record(agent);
        if record.is_vacant() {
            Err(Error::InvalidArgument("that agent has been removed"))
        } else {
            Ok(record)
        }
    }

    /// Adds an agent before its first step, and returns its number: the lowest that is free.
    pub fn add(&mut self) -> Result<usize> {
        let agent = (self.taken..self.len).find(|&agent| self.record(agent).is_vacant()).unwrap_or(self.len);
        self.resize(self.len.max(agent + 1))?;
        self.taken = agent + 1;
        self.restart(self.record(agent));
        Ok(agent)
    }

    fn restart(&self, record: Record) {
        record.belief.load(&self.setup.first);
        record.set(Extended::ONE, 0);
    }

    /// Removes an agent. The others keep their numbers, and steps pass over its row.
    pub fn remove(&mut self, agent: usize) -> Result<()> {
        self.agent(agent)?.set(Extended::ZERO, 0);
        self.taken = self.taken.min(agent);
        Ok(())
    }

    /// Takes an agent back to before its first step.
    pub fn reset(&mut self, agent: usize) -> Result<()> {
        self.restart(self.agent(agent)?);
        Ok(())
    }

    /// Makes `agent` a copy of `source`.
    pub fn copy_agent(&mut self, agent: usize, source: usize) -> Result<()> {
        self.agent(agent)?.copy_from(self.agent(source)?);
        Ok(())
    }

    /// How many steps an agent has taken.
    pub fn steps(&self, agent: usize) -> Result<u64> {
        Ok(self.agent(agent)?.step())
    }

    /// The natural logarithm of the probability of all of an agent's findings.
    pub fn log_likelihood(&self, agent: usize) -> Result<f64> {
        Ok(self.agent(agent)?.likelihood().ln())
    }

    /// Writes an agent's posterior of a current variable, as of its latest step.
    pub fn marginal(&self, agent: usize, variable: usize, out: &mut [f64]) -> Result<()> {
        self.process().network.check_variable(variable)?;
        let out = Error::check_buffer(out, self.process().cards[variable])?;
        let Some(pair) = self.process().pair_of[variable] else {
            return Err(Error::InvalidArgument(
                "an agent keeps only the current variables; a step can read the others",
            ));
        };
        self.setup.arrangement.marginal(self.agent(agent)?.belief, pair, cells(out));
        Ok(())
    }

    /// Writes an agent's belief: [`FilterModel::belief_len`] numbers.
    pub fn belief(&self, agent: usize, out: &mut [f64]) -> Result<()> {
        self.setup.arrangement.read(self.process(), self.agent(agent)?.belief, out)
    }

    /// Replaces an agent's belief. Each group's numbers are divided by their total.
    pub fn set_belief(&mut self, agent: usize, belief: &[f64]) -> Result<()> {
        self.setup.arrangement.write(self.process(), self.agent(agent)?.belief, belief)
    }

    /// Replaces an adjustable variable's table for all agents, as [`Engine::set_table`](crate::Engine::set_table) does.
    pub fn set_table(&mut self, variable: usize, table: &[f64]) -> Result<()> {
        self.tables.set(variable, Some(table))
    }

    /// Writes an adjustable variable's table.
    pub fn table(&self, variable: usize, out: &mut [f64]) -> Result<()> {
        self.tables.read(variable, out)
    }

    /// Gives an adjustable variable the network's table again.
    pub fn restore_table(&mut self, variable: usize) -> Result<()> {
        self.tables.set(variable, None)
    }

    /// Takes every agent through one step, and returns how many had impossible findings.
    ///
    /// An agent enters its findings, has its posteriors written, and advances. A refused call changes nothing.
    pub fn step(&mut self, step: CrowdStep) -> Result<usize> {
        // SAFETY: the crowd is borrowed exclusively.
        unsafe { self.part(0, 0..self.len) }?.step(step)
    }

    /// Cuts the rows into at most [`jobs`](Self::jobs) parts, which different threads can step.
    pub fn split(&mut self) -> impl Iterator<Item = CrowdPart<'_>> {
        let (crowd, rows) = (&*self, self.len.div_ceil(self.setup.jobs).next_multiple_of(GROUP).max(GROUP));
        // SAFETY: the crowd is borrowed exclusively, and each part has its own job and rows.
        let part = move |(job, first): (usize, usize)| {
            unsafe { crowd.part(job, first..crowd.len.min(first + rows)) }.ok()
        };
        (0..crowd.len).step_by(rows).enumerate().filter_map(part)
    }

    /// Some rows, with the scratch of one job.
    ///
    /// # Safety
    /// While the part lives, nothing may use the crowd but parts with other jobs and other rows.
    pub unsafe fn part(&self, job: usize, rows: Range<usize>) -> Result<CrowdPart<'_>> {
        Error::check_index("job", job, self.setup.jobs)?;
        if rows.start > rows.end || rows.end > self.len {
            return Err(Error::OutOfRange {
                what: "agent",
                index: rows.start.max(rows.end - 1),
                count: self.len,
            });
        }
        Ok(CrowdPart { crowd: self, job, rows, exclusive: PhantomData })
    }

    fn saving(&self, rows: Range<usize>, whole: bool) -> Saving<'_> {
        let (CrowdSetup { arrangement, stride, .. }, tables) = (&*self.setup, whole.then_some(&self.tables));
        let records = [&self.records.cells()[rows.start * stride..rows.end * stride], &[]];
        Saving { process: self.process(), arrangement, stride: *stride, records, tables, findings: None }
    }

    /// The bytes that [`save_into`](Self::save_into) writes. They grow with [`rows`](Self::rows).
    pub fn saved_len(&self) -> usize {
        self.saving(0..self.len, true).len()
    }

    /// Writes all agents and adjustable tables as bytes, and returns how many.
    pub fn save_into(&self, out: &mut [u8]) -> Result<usize> {
        self.saving(0..self.len, true).write(out)
    }

    /// As [`save_into`](Self::save_into), in a new vector.
    pub fn save(&self) -> Vec<u8> {
        self.saving(0..self.len, true).to_vec()
    }

    /// Takes on what a crowd saved. Its model may have had other tables, but must have had the same groups of current
    /// variables, by name. Refused bytes change nothing.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let process = self.setup.model.0.clone();
        let saved = Saved::open(bytes, &process, &self.setup.arrangement)?;
        saved.check_tables()?;
        if saved.has_findings() {
            return Err(Error::InvalidArgument("these bytes hold a filter, which can only become one agent"));
        }
        self.resize(saved.records())?;
        self.taken = 0;
        (0..self.len).for_each(|agent| saved.load(agent, &self.setup.arrangement, self.record(agent)));
        saved.load_tables(&mut self.tables);
        Ok(())
    }

    /// The bytes that [`save_agent_into`](Self::save_agent_into) writes.
    pub fn saved_agent_len(&self) -> usize {
        self.saving(0..0, false).len() + self.setup.stride * size_of::<f64>()
    }

    /// Writes one agent as bytes, and returns how many. Any agent or filter with the same groups can take them on.
    pub fn save_agent_into(&self, agent: usize, out: &mut [u8]) -> Result<usize> {
        self.agent(agent)?;
        self.saving(agent..agent + 1, false).write(out)
    }

    /// Makes an agent what another was, or a filter that had no findings at its step.
    pub fn restore_agent(&mut self, agent: usize, bytes: &[u8]) -> Result<()> {
        let (record, saved) =
            (self.agent(agent)?, Saved::open(bytes, self.process(), &self.setup.arrangement)?);
        let latest = saved.latest()?;
        if saved.findings(latest).next().is_some() {
            return Err(Error::InvalidArgument(
                "this filter was saved with findings, which an agent cannot hold",
            ));
        }
        saved.load(latest, &self.setup.arrangement, record);
        Ok(())
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crowd").field("rows", &self.len).finish_non_exhaustive()
    }
}

/// Some rows of a [`Crowd`], which one thread can step while others step the rest.
#[derive(Debug)]
pub struct CrowdPart<'a> {
    crowd: &'a Crowd,
    job: usize,
    rows: Range<usize>,
    exclusive: PhantomData<&'a mut Crowd>,
}

// SAFETY: a part writes only its own records and scratch, and nothing changes the rest of the crowd while it lives.
unsafe impl Send for CrowdPart<'_> {}

impl CrowdPart<'_> {
    /// The numbers of its agents.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// As [`Crowd::step`]. The step's first row is this part's first.
    pub fn step(&mut self, step: CrowdStep) -> Result<usize> {
        let (setup, count) = (&*self.crowd.setup, self.rows.len());
        setup.columns.check(step.states, step.likelihoods, count)?;
        if !step.skipped.is_empty() && step.skipped.len() != count {
            return Err(Error::InvalidArgument(
                "there must be one flag per agent for those that are skipped, or none",
            ));
        }
        let marginals = cells(optional(step.marginals, count.saturating_mul(setup.marginals_len))?);
        let flags = optional(step.impossible, count)?;
        flags.fill(0);

        let records =
            &self.crowd.records.cells()[self.rows.start * setup.stride..self.rows.end * setup.stride];
        let machine = self
            .crowd
            .tables
            .machine(0, &self.crowd.scratch.cells()[self.job * setup.scratch_len..][..setup.scratch_len]);

        let entries = setup.arrangement.len();
        let cases = Cases::new(count, step.states, step.likelihoods, marginals).carrying(
            records,
            entries,
            Carried::room(entries, REMAINDERS),
        );
        let (mut rows, mut evidence, mut next, mut impossible) = ([0; GROUP], [Extended::ZERO; GROUP], 0, 0);
        while next < count {
            let mut filled = 0;
            while filled < GROUP && next < count {
                let is_skipped = step.skipped.get(next).is_some_and(|&skipped| skipped != 0);
                rows[filled] = next;
                filled += usize::from(!(setup.record(records, next).is_vacant() | is_skipped));
                next += 1;
            }
            machine.run(&cases, &rows[..filled], &mut evidence, &mut []);
            for (&row, &evidence) in rows[..filled].iter().zip(&evidence) {
                let record = setup.record(records, row);
                if evidence.is_zero() {
                    cases.case(row).reads.iter().for_each(|entry| entry.set(0.0));
                    if let Some(flag) = flags.get_mut(row) {
                        *flag = 1;
                    }
                    impossible += 1;
                } else {
                    record.set(record.likelihood() * evidence, record.step() + 1);
                }
            }
        }
        Ok(impossible)
    }
}
