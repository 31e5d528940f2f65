//! The compiled tree as the engine sees it: steps, strides and constant tables.
//!
//! Each edge of the binary tree carries two messages, numbered `2 * edge` and `2 * edge + 1`. A
//! step computes one message from the two others that reach its node.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU64},
    },
};

use super::{
    CompileOptions, Structure, Tree,
    regions::{ALIGNMENT, Regions},
};
use crate::{
    Network,
    kernel::{
        flat::{Program, Programs},
        nest::Axis,
        posterior::Ends,
        range::Scale,
    },
};

/// Stands for no message, node or port.
pub(crate) const NONE: u32 = u32::MAX;
/// In a mask of colours: findings lie behind this message.
pub(crate) const FINDINGS_BEHIND: u64 = 1 << 63;
/// In [`Loop::slots`]: the edge lacks the variable.
pub(crate) const NO_SLOT: u8 = u8::MAX;

/// A range that can be copied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn new(start: usize, len: usize) -> Span {
        Span { start: start as u32, len: len as u32 }
    }

    /// Appends `items` to `list`, and returns where they are.
    pub fn of<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = list.len();
        list.extend(items);
        Span::new(start, list.len() - start)
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// How a message comes about.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Nothing needs it.
    Unused,
    /// It is among the tree's constants.
    Constant,
    /// It is a table that the engine holds: a declared set's, or an adjustable variable's.
    Held,
    /// It is a variable's finding.
    Finding {
        variable: u32,
    },
    /// A constant with `variable` summed out: the finding picks one of the rows at `rows`.
    Pick {
        variable: u32,
        rows: u32,
    },
    Flat(Program),
    /// The dense kernel writes it at `room`, in a layout that depends on the findings.
    Dense {
        room: Span,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub work: Work,
    pub inputs: [u32; 2],
    /// The steps that read this message.
    pub users: [u32; 2],
    /// What the step's sum adds to the scale; a constant's whole scale.
    pub growth: Scale,
    /// The message's fixed place: in the arena, or among the constants. Empty if only dense steps
    /// write and read it, for then it stays as the kernel left it.
    pub table: Span,
    /// Its variables, ascending, in [`Plan::axes`].
    pub axes: Span,
    /// The node that sends it, and which of that node's edges it is on.
    pub node: u32,
    pub side: u8,
}

impl Step {
    #[inline(always)]
    pub fn is_fixed(&self) -> bool {
        self.table.len > 0
    }

    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        matches!(self.work, Work::Dense { .. })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TableAxis {
    pub variable: u32,
    /// In the message's fixed table.
    pub stride: u32,
}

/// An inner node of the binary tree. Its clique is a loop nest, and is never stored.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// The message that arrives on each edge.
    pub inbound: [u32; 3],
    pub loops: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub variable: u32,
    /// Variables that share a clique differ in colour, so one word holds a set of them.
    pub colour: u8,
    /// The variable's place among the axes of each edge.
    pub slots: [u8; 3],
}

/// Which variables a message really varies with, once barren descendants are summed away.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relevance {
    pub scope: u64,
    /// Those that it varies with whatever the findings.
    pub always: u64,
    /// In [`Plan::ancestors`]: for variables that this step sums out, what findings below them add.
    pub ancestors: Span,
}

/// A leaf whose table each engine owns.
#[derive(Clone, Copy)]
pub(crate) struct Port {
    /// The message from the leaf. The one to it is `message ^ 1`.
    pub message: u32,
    /// In [`Plan::port_entries`].
    pub entries: Span,
    /// Where the engine keeps the caller's own numbers, over all states.
    pub given: Span,
    /// After those, for an adjustable variable: its intervention, and then each row's experience.
    pub notes: Span,
}

/// Where a table over all states, and a port's two messages, keep one entry over live states.
#[derive(Clone, Copy)]
pub(crate) struct PortEntry {
    pub given: u32,
    pub outgoing: u32,
    pub incoming: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub states: u32,
    /// The message that holds its finding, or [`NONE`].
    pub message: u32,
    pub readable: bool,
    pub observable: bool,
    /// Its live states, in [`Plan::live_states`].
    pub live: Span,
    /// Where its states start among all variables' states.
    pub first_state: u32,
    /// Where a propagation leaves its posterior over live states, in the arena.
    pub posterior: u32,
    /// The [`Work::Pick`] step that reads its finding, or [`NONE`].
    pub pick: u32,
    /// In [`Plan::inner_nodes`]: the nodes whose cliques hold it.
    pub nodes: Span,
    /// In [`Plan::inner_nodes`]: the dense ones among them.
    pub dense_nodes: Span,
    /// In [`Plan::narrowed`]: the parents whose states it can rule out by being observed.
    pub narrows: Span,
    /// In [`Plan::narrowed_by`]: the children that can do so to it.
    pub narrowed_by: Span,
}

/// Whole sweeps as single flat programs, for trees of small steps.
pub(crate) struct Straight {
    pub ends: Ends,
    /// Every message that a posterior needs.
    pub sums: Pass,
    /// The messages towards the anchor.
    pub maxima: Pass,
    /// The scale of the product on any edge, leaving out what engines hold. If it is narrow, no hard
    /// findings can take a message out of range, and the passes have no checks.
    pub scale: Scale,
    /// The messages that hold findings.
    pub findings: Vec<u32>,
    /// After this many changed findings, a whole propagation costs no more than a lazy read or two.
    pub eager_from: u64,
}

impl Straight {
    fn bytes(&self) -> usize {
        let bytes = |pass: &Pass| size_of_val(&*pass.checks) + size_of_val(&*pass.due);
        self.ends.bytes() + bytes(&self.sums) + bytes(&self.maxima) + size_of_val(&*self.findings)
    }
}

#[derive(Default)]
pub(crate) struct Pass {
    pub program: Program,
    pub checks: Vec<Check>,
    /// How many checks are due before the first run, and then after each.
    pub due: Vec<u32>,
}

/// A finished message, whose scale is to be worked out.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub message: u32,
    pub inputs: [u32; 2],
    /// With the scale of an input that is a constant leaf.
    pub growth: Scale,
}

/// A variable of a step that a walk back out of the tree meets.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub variable: u32,
    /// The live state at which the inputs' tables start.
    pub first: u32,
    pub axis: Axis<2>,
}

/// A step that sums variables out, on the way to the anchor. The rest is filled in if no step is dense.
#[derive(Clone, Copy, Default)]
pub(crate) struct Descent {
    pub message: u32,
    /// Whether each input is a constant, and where its table starts.
    pub inputs: [(bool, u32); 2],
    /// In [`Plan::turns`]: the variables that it keeps, and those that it sums out.
    pub known: Span,
    pub open: Span,
    /// In [`Plan::open_places`]: the inputs' offsets for each configuration of the latter.
    pub places: Span,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub network: Network,
    pub options: CompileOptions,
    /// The network's variables, and one more that stands in when none is readable.
    pub variables: Vec<Variable>,
    /// The readable variables. The last one's edge gives P(e).
    pub readable: Vec<u32>,
    /// The same in the order of a walk through the tree, which finds messages still in cache.
    pub tour: Vec<u32>,
    /// Every variable of the network is readable.
    pub whole: bool,
    pub live_states: Vec<u32>,
    /// Per state of every variable, its number among the live ones, or [`NONE`].
    pub live_numbers: Vec<u32>,
    pub state_count: usize,
    pub table_entries: usize,
    /// Where the posteriors are, if they are just what `marginals` returns.
    pub all_posteriors: Option<Span>,

    pub steps: Vec<Step>,
    /// The messages from here on are on the edges of constant leaves, so engines keep nothing for them.
    pub changing: usize,
    /// Every message, inputs before their users.
    pub order: Vec<u32>,
    /// Nearest the anchor first.
    pub descent: Vec<Descent>,
    pub turns: Vec<Turn>,
    pub open_places: Vec<[u32; 2]>,
    pub axes: Vec<TableAxis>,
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    pub inner_nodes: Vec<u32>,
    /// The message from each of the network's factors, if the tree is whole.
    pub factor_messages: Vec<u32>,
    pub sets: Vec<Port>,
    pub adjustable: Vec<Port>,
    pub port_entries: Vec<PortEntry>,

    /// Empty if no step is dense, since only those can use it.
    pub relevance: Vec<Relevance>,
    pub ancestors: Vec<(u64, u64)>,
    pub narrowed: Vec<u32>,
    /// A child, and where its states start in `limits`.
    pub narrowed_by: Vec<(u32, u32)>,
    /// The range of a parent's live states that one state of a child allows.
    pub limits: Vec<[u32; 2]>,

    /// The first is 1. Once the plan is complete, read them through [`Plan::constants`].
    pub constants: Vec<f64>,
    /// How far they have been moved along, so that no vector straddles two cache lines.
    pub constants_start: usize,
    pub constant_scales: Vec<(u32, Scale)>,
    pub programs: Programs,
    /// Per vector of the arena's fixed tables: whether a flat program writes it. Its others stay zero.
    pub written: Vec<bool>,
    pub straight: Option<Straight>,
    /// A propagation takes long enough to pay for waking threads.
    pub worth_sharing: bool,
    /// Scratch for one variable's states, in the arena.
    pub scratch: Span,
    pub regions: Regions,
    /// For the conflict measure, unless engines adjust their tables: the bits of ln P(state) for every state,
    /// and then of ln Z. The first engine to ask fills them in, and any other would write the same.
    pub log_priors: Vec<AtomicU64>,
    pub priors_known: AtomicBool,
    pub structure: OnceLock<Structure>,
    pub all_adjustable: OnceLock<Tree>,
}

impl Plan {
    #[inline(always)]
    pub fn step(&self, message: u32) -> &Step {
        &self.steps[message as usize]
    }

    #[inline(always)]
    pub fn constants(&self) -> &[f64] {
        &self.constants[self.constants_start..]
    }

    pub fn align_constants(&mut self) {
        let mut aligned = Vec::<f64>::with_capacity(self.constants.len() + ALIGNMENT / size_of::<f64>());
        self.constants_start = aligned.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f64>();
        aligned.resize(self.constants_start, 0.0);
        aligned.extend_from_slice(&self.constants);
        self.constants = aligned;
    }

    pub fn axes_of(&self, message: u32) -> &[TableAxis] {
        &self.axes[self.step(message).axes.range()]
    }

    pub fn loops_of(&self, node: u32) -> &[Loop] {
        &self.loops[self.nodes[node as usize].loops.range()]
    }

    /// The number of live states.
    #[inline(always)]
    pub fn card(&self, variable: u32) -> u32 {
        self.variables[variable as usize].live.len
    }

    /// A loop's stride in the fixed table of a message on edge `side` of its node.
    pub fn stride(&self, message: u32, side: usize, of: &Loop) -> u32 {
        self.axes_of(message).get(usize::from(of.slots[side])).map_or(0, |axis| axis.stride)
    }

    /// The variable whose edge gives P(e).
    #[inline(always)]
    pub fn anchor(&self) -> usize {
        self.readable[self.readable.len() - 1] as usize
    }

    pub fn bytes(&self) -> usize {
        let tables: usize =
            self.network.factors().map(|(scope, values)| size_of_val(scope) + size_of_val(values)).sum();
        let lists = [
            size_of_val(&*self.variables),
            size_of_val(&*self.readable) + size_of_val(&*self.tour),
            size_of_val(&*self.live_states),
            size_of_val(&*self.live_numbers) + size_of_val(&*self.log_priors),
            size_of_val(&*self.steps),
            size_of_val(&*self.order) + size_of_val(&*self.descent) + size_of_val(&*self.turns),
            size_of_val(&*self.axes) + size_of_val(&*self.open_places),
            size_of_val(&*self.nodes),
            size_of_val(&*self.loops),
            size_of_val(&*self.inner_nodes),
            size_of_val(&*self.port_entries),
            size_of_val(&*self.relevance),
            size_of_val(&*self.ancestors),
            size_of_val(&*self.narrowed) + size_of_val(&*self.narrowed_by) + size_of_val(&*self.limits),
            size_of_val(&*self.constants),
            size_of_val(&*self.constant_scales) + self.written.len(),
            self.straight.as_ref().map_or(0, Straight::bytes),
        ];
        size_of::<Plan>() + tables + self.programs.bytes() + lists.iter().sum::<usize>()
    }
}

/// The edges of a node that a step on edge `side` reads, in the order of [`Step::inputs`].
#[inline(always)]
pub(crate) fn input_sides(side: u8) -> [usize; 2] {
    [usize::from(side == 0), 2 - usize::from(side == 2)]
}
