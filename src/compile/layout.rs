//! Lays out the tables that flat programs touch, so that most terms read whole vectors.
//!
//! Such a table has a *block*: a few of its variables, innermost and padded to whole vectors. An
//! operand with the output's block is read as a vector, and one with none of its variables as a
//! single number. Any other must be gathered lane by lane.

use smallvec::SmallVec;

use super::plan::{NO_SLOT, NONE, Plan, Work};
use crate::kernel::{LANES, flat::Form};

// Cycles, roughly: per product of vectors, more per gathered operand, per output, and more if that is four totals.
const TERM: f32 = 1.2;
const GATHER: f32 = 2.5;
const STORE: f32 = 4.0;
const TOTALS: f32 = 1.5;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Block {
    pub colours: u64,
    pub entries: u32,
}

impl Block {
    pub fn vectors(self) -> u32 {
        self.entries.div_ceil(LANES as u32)
    }
}

/// How a flat step reads its inputs.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub form: Form,
    /// The second input is the form's first operand.
    pub swapped: bool,
    /// In cycles, roughly.
    cost: f32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Access {
    Constant,
    Vector,
    Gather,
    Splat,
}

pub(super) struct Layout {
    pub blocks: Vec<Block>,
    /// Per message: the colours of its variables, and how many entries it has.
    scopes: Vec<Block>,
    /// Per node: how many entries its clique has.
    cliques: Vec<f32>,
}

/// The colour and number of live states of each of a message's variables.
pub(super) fn coloured_axes(plan: &Plan, message: u32) -> SmallVec<[Block; 16]> {
    let step = [message, message ^ 1].map(|m| plan.step(m)).into_iter().find(|step| step.node != NONE);
    let loops = step.into_iter().flat_map(|step| {
        plan.loops_of(step.node).iter().filter(|of| of.slots[usize::from(step.side)] != NO_SLOT)
    });
    loops.map(|of| Block { colours: 1 << of.colour, entries: plan.card(of.variable) }).collect()
}

fn union(axes: impl IntoIterator<Item = Block>) -> Block {
    let join = |all: Block, axis: Block| Block {
        colours: all.colours | axis.colours,
        entries: all.entries * axis.entries,
    };
    axes.into_iter().fold(Block { colours: 0, entries: 1 }, join)
}

/// Whether a message needs a fixed table in the arena.
pub(super) fn needs_table(plan: &Plan, message: u32) -> bool {
    let step = plan.step(message);
    let is_dense = |m: u32| matches!(plan.step(m).work, Work::Dense { .. } | Work::Unused);
    match step.work {
        Work::Unused | Work::Constant => false,
        Work::Dense { .. } => !step.users.iter().all(|&user| user != NONE && is_dense(user)),
        _ => true,
    }
}

impl Layout {
    /// Starts each table on the block that suits its own step, then lets its users have a say.
    pub fn choose(plan: &Plan) -> Layout {
        let scopes: Vec<Block> =
            (0..plan.steps.len() as u32).map(|m| union(coloured_axes(plan, m))).collect();
        let clique = |node| plan.loops_of(node).iter().map(|of| plan.card(of.variable) as f32).product();
        let mut layout = Layout {
            blocks: scopes.clone(),
            scopes,
            cliques: (0..plan.nodes.len() as u32).map(clique).collect(),
        };
        let free = |&&m: &&u32| needs_table(plan, m) && plan.step(m).axes.len > 1;
        let free: Vec<u32> = plan.order.iter().filter(free).copied().collect();
        free.iter().for_each(|&message| layout.improve(plan, message, false));
        free.iter().rev().chain(&free).for_each(|&message| layout.improve(plan, message, true));
        layout
    }

    fn improve(&mut self, plan: &Plan, message: u32, with_users: bool) {
        let (step, axes, scope) =
            (plan.step(message), coloured_axes(plan, message), self.scopes[message as usize]);
        let users = step.users.into_iter().filter(|&user| with_users && user != NONE);
        let mut candidates: SmallVec<[Block; 64]> =
            SmallVec::from_slice(&[self.blocks[message as usize], scope]);
        for (index, &axis) in axes.iter().enumerate() {
            candidates.push(axis);
            let pads = |block: &Block| !block.entries.is_multiple_of(LANES as u32);
            candidates.extend(
                axes[..index]
                    .iter()
                    .filter(|other| pads(other) && pads(&axis))
                    .map(|&other| union([axis, other])),
            );
        }
        let neighbours =
            users.clone().flat_map(|user| [user, plan.step(user).inputs[0], plan.step(user).inputs[1]]);
        for neighbour in neighbours.chain(step.inputs).filter(|&other| other != NONE) {
            let block = self.blocks[neighbour as usize];
            if block.colours != 0 && block.colours & !scope.colours == 0 {
                candidates.push(block);
            }
        }
        let mut best = (f32::INFINITY, scope);
        for block in candidates {
            self.blocks[message as usize] = block;
            let cost =
                self.cost(plan, message) + users.clone().map(|user| self.cost(plan, user)).sum::<f32>();
            best = if cost < best.0 { (cost, block) } else { best };
        }
        self.blocks[message as usize] = best.1;
    }

    pub fn vectors(&self, message: u32) -> usize {
        let block = self.blocks[message as usize];
        (self.scopes[message as usize].entries / block.entries) as usize * block.vectors() as usize
    }

    fn cost(&self, plan: &Plan, message: u32) -> f32 {
        let stores = STORE * self.vectors(message) as f32;
        stores
            + if matches!(plan.step(message).work, Work::Flat(_)) {
                self.reading(plan, message).cost
            } else {
                0.0
            }
    }

    pub fn reading(&self, plan: &Plan, message: u32) -> Reading {
        let (step, block, scope) =
            (plan.step(message), self.blocks[message as usize], self.scopes[message as usize]);
        let access = |input: u32| match plan.step(input).work {
            Work::Constant => Access::Constant,
            _ if self.blocks[input as usize].colours == block.colours => Access::Vector,
            _ if self.scopes[input as usize].colours & block.colours == 0 => Access::Splat,
            _ => Access::Gather,
        };
        let accesses = step.inputs.map(access);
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
            (self.vectors(message) as f32, self.cliques[step.node as usize] / scope.entries as f32);
        let along_output = Reading { form, swapped, cost: vectors * terms * per_term };

        let summed = self.blocks[step.inputs[second] as usize];
        let shared =
            accesses[first] == Access::Constant || self.blocks[step.inputs[first] as usize] == summed;
        if !shared || summed.colours == 0 || summed.colours & scope.colours != 0 {
            return along_output;
        }
        let (form, rows) = if block.entries <= 2 { (Form::Dot2, 2.0) } else { (Form::Dot4, 4.0) };
        let cost = vectors * (rows * terms / summed.entries as f32 * summed.vectors() as f32 * TERM + TOTALS);
        if cost < along_output.cost { Reading { form, swapped, cost } } else { along_output }
    }

    /// Sets a message's strides, its block innermost.
    pub fn set_strides(&self, plan: &mut Plan, message: u32) {
        let (block, colours) = (self.blocks[message as usize], coloured_axes(plan, message));
        let span = plan.step(message).axes;
        let (mut inside, mut outside) = (1, block.vectors() * LANES as u32);
        for (axis, coloured) in plan.axes[span.range()].iter_mut().zip(colours) {
            let next = if coloured.colours & block.colours != 0 { &mut inside } else { &mut outside };
            axis.stride = *next;
            *next *= coloured.entries;
        }
    }
}
