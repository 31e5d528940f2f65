//! Packs the tables that flat programs touch, so that most terms read whole vectors.
//!
//! A few of such a table's variables are *in lanes*: innermost, and padded to whole vectors. An operand with the
//! output's variables in lanes is read as a vector, and one with none of them as a single number. Any other must
//! be gathered lane by lane.

use smallvec::SmallVec;

use super::{Schedule, StepKind};
use crate::{
    compile::search::cost::flat::{GATHER, STORE, TERM, TOTALS},
    image::{Graph, Message, PerMessage, Sender},
    kernel::{LANES, flat::Form},
};

/// Some variables of one clique, and the number of their configurations.
#[derive(Clone, Copy, PartialEq)]
pub struct AxisSet {
    pub colours: u64,
    pub entries: u32,
}

impl AxisSet {
    const EMPTY: AxisSet = AxisSet { colours: 0, entries: 1 };

    pub fn vectors(self) -> u32 {
        self.entries.div_ceil(LANES as u32)
    }

    fn and(self, other: AxisSet) -> AxisSet {
        AxisSet { colours: self.colours | other.colours, entries: self.entries * other.entries }
    }

    fn each_of(graph: &Graph, message: Message) -> impl Iterator<Item = AxisSet> + Clone {
        graph
            .axes(message)
            .iter()
            .map(|&v| AxisSet { colours: 1 << graph.colours[v as usize], entries: graph.card(v) })
    }
}

/// How a flat step reads its inputs.
#[derive(Clone, Copy)]
pub struct Reading {
    pub form: Form,
    /// The second input is the form's first operand.
    pub swapped: bool,
    /// The products of vectors, with those that are zero.
    pub products: f32,
    cycles: f32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Access {
    Constant,
    Vector,
    Gather,
    Splat,
}

pub struct LanePacking {
    in_lanes: PerMessage<AxisSet>,
    scopes: PerMessage<AxisSet>,
    /// Per node: how many entries its clique has.
    cliques: Vec<f32>,
}

impl LanePacking {
    /// Starts each table as suits its own step, then lets its users have a say.
    pub(super) fn new(schedule: &Schedule) -> LanePacking {
        let graph = schedule.graph();
        let scopes =
            graph.per_message(|message| AxisSet::each_of(graph, message).fold(AxisSet::EMPTY, AxisSet::and));
        let cliques = graph.nodes().map(|node| graph.clique_entries(node) as f32).collect();
        let mut packing = LanePacking { in_lanes: scopes.clone(), scopes, cliques };
        let free = graph.order().iter().filter(|&&m| schedule.needs_table(m) && graph.axes(m).len() > 1);
        let free: Vec<Message> = free.copied().collect();
        free.iter().for_each(|&message| packing.improve(schedule, message, &[]));
        for &message in free.iter().rev().chain(&free) {
            packing.improve(schedule, message, graph.users(message).as_slice().as_flattened());
        }
        packing
    }

    pub fn in_lanes(&self, message: Message) -> AxisSet {
        self.in_lanes[message]
    }

    fn improve(&mut self, schedule: &Schedule, message: Message, users: &[Message]) {
        let (graph, scope) = (schedule.graph(), self.scopes[message]);
        let axes: SmallVec<[AxisSet; 16]> = AxisSet::each_of(graph, message).collect();
        let mut candidates: SmallVec<[AxisSet; 64]> = SmallVec::from_slice(&[self.in_lanes[message], scope]);
        let mut consider = |set: AxisSet| {
            if !candidates.contains(&set) {
                candidates.push(set)
            }
        };
        let pads = |set: &AxisSet| !set.entries.is_multiple_of(LANES as u32);
        for (index, &axis) in axes.iter().enumerate() {
            consider(axis);
            axes[..index]
                .iter()
                .filter(|other| pads(other) && pads(&axis))
                .for_each(|&other| consider(axis.and(other)));
        }
        let inputs = |message| graph.sender(message).into_iter().flat_map(|sender| sender.inputs);
        let neighbours =
            users.iter().flat_map(|&user| [user].into_iter().chain(inputs(user))).chain(inputs(message));
        let sets = neighbours.map(|neighbour| self.in_lanes[neighbour]);
        sets.filter(|set| set.colours != 0 && set.colours & !scope.colours == 0).for_each(consider);
        let mut best = (f32::INFINITY, scope);
        for set in candidates {
            self.in_lanes[message] = set;
            let cycles = self.cycles(schedule, message)
                + users.iter().map(|&user| self.cycles(schedule, user)).sum::<f32>();
            best = if cycles < best.0 { (cycles, set) } else { best };
        }
        self.in_lanes[message] = best.1;
    }

    pub fn vectors(&self, message: Message) -> usize {
        let lanes = self.in_lanes[message];
        (self.scopes[message].entries / lanes.entries) as usize * lanes.vectors() as usize
    }

    fn cycles(&self, schedule: &Schedule, message: Message) -> f32 {
        let flat = schedule.graph().sender(message).filter(|_| schedule.kind(message) == StepKind::Flat);
        STORE * self.vectors(message) as f32
            + flat.map_or(0.0, |sender| self.reading(schedule, message, sender).cycles)
    }

    pub fn reading(
        &self,
        schedule: &Schedule,
        message: Message,
        Sender { inputs, node, .. }: Sender,
    ) -> Reading {
        let (lanes, scope) = (self.in_lanes[message], self.scopes[message]);
        let accesses = inputs.map(|input| match schedule.kind(input) {
            StepKind::Constant => Access::Constant,
            _ if self.in_lanes[input].colours == lanes.colours => Access::Vector,
            _ if self.scopes[input].colours & lanes.colours == 0 => Access::Splat,
            _ => Access::Gather,
        });
        let swapped = accesses[1] < accesses[0];
        let (first, second) = (usize::from(swapped), usize::from(!swapped));
        let (form, per_term) = match (accesses[first], accesses[second]) {
            (Access::Constant | Access::Vector, Access::Splat) => (Form::VectorSplat, TERM),
            (Access::Constant | Access::Vector, Access::Gather) => (Form::VectorGather, TERM + GATHER),
            (Access::Constant | Access::Vector, _) => (Form::VectorVector, TERM),
            (_, Access::Splat) => (Form::GatherSplat, TERM + GATHER),
            _ => (Form::GatherGather, TERM + 2.0 * GATHER),
        };
        let (vectors, terms) =
            (self.vectors(message) as f32, self.cliques[node.index()] / scope.entries as f32);
        let along_output =
            Reading { form, swapped, products: vectors * terms, cycles: vectors * terms * per_term };

        let summed = self.in_lanes[inputs[second]];
        let shared = accesses[first] == Access::Constant || self.in_lanes[inputs[first]] == summed;
        if !shared || summed.colours == 0 || summed.colours & scope.colours != 0 {
            return along_output;
        }
        let form = if lanes.entries <= 2 { Form::Dot2 } else { Form::Dot4 };
        let each = form.dots() as f32 * terms / summed.entries as f32 * summed.vectors() as f32;
        let dotted =
            Reading { form, swapped, products: vectors * each, cycles: vectors * (each * TERM + TOTALS) };
        if dotted.cycles < along_output.cycles { dotted } else { along_output }
    }

    /// Writes a message's strides, with its lanes innermost.
    pub(super) fn write_strides(&self, graph: &Graph, message: Message, strides: &mut [u32]) {
        let lanes = self.in_lanes[message];
        let (mut inside, mut outside) = (1, lanes.vectors() * LANES as u32);
        for (stride, axis) in strides.iter_mut().zip(AxisSet::each_of(graph, message)) {
            let next = if axis.colours & lanes.colours != 0 { &mut inside } else { &mut outside };
            *stride = std::mem::replace(next, *next * axis.entries);
        }
    }
}
