//! From a network to a [`Tree`]: moralise, search for the tree, plan the steps, lay out the arena.

pub(crate) mod circuit;
pub(crate) mod constants;
mod emit;
mod layout;
mod limits;
mod memory;
mod options;
pub(crate) mod plan;
mod problem;
pub(crate) mod regions;
mod relevance;
mod report;
pub(crate) mod search;
mod slots;
mod steps;
mod straight;

use std::sync::Arc;

use crate::{Error, Network, Result};
pub use options::CompileOptions;
use plan::{NONE, Plan, Span, Variable};
use problem::Problem;
pub use report::{Separator, Structure};
pub(crate) use steps::FlatLimits;

/// A network compiled into a static junction tree.
///
/// It is immutable, so any number of threads and [`Engine`](crate::Engine)s can share it, and a
/// clone is only another reference. Later edits to the network do not reach it.
#[derive(Clone)]
pub struct Tree {
    pub(crate) plan: Arc<Plan>,
}

impl Tree {
    /// Compiles with default options.
    pub fn compile(network: &Network) -> Result<Tree> {
        Self::compile_with(network, &CompileOptions::default())
    }

    /// Compiles, or refuses before any large allocation if the result would be over the memory limit.
    pub fn compile_with(network: &Network, options: &CompileOptions) -> Result<Tree> {
        Self::compile_within(network, options, FlatLimits::default())
    }

    pub(crate) fn compile_within(
        network: &Network,
        options: &CompileOptions,
        limits: FlatLimits,
    ) -> Result<Tree> {
        Error::check_room(network.factors().map(|(_, table)| 3.0 * size_of_val(table) as f64).sum())?;
        let problem = Problem::new(network, options)?;
        let mut shape = search::search(&problem.cards, &problem.outline(), options.effort)
            .map_err(|hopeless| memory::too_large(hopeless.bytes, options))?;
        memory::check_shape(&shape, options)?;

        let mut plan = Plan { network: network.clone(), options: options.clone(), ..Plan::default() };
        plan.changing = 2 * shape.move_last(|leaf| problem.leaves[leaf].is_constant());
        plan.options.adjustable.sort_unstable();
        plan.options.adjustable.dedup();
        add_variables(&mut plan, &problem);
        let depth = steps::connect(&mut plan, &shape);
        let flat_terms = steps::choose_work(&mut plan, &problem, &shape, limits);
        index_nodes(&mut plan);
        memory::add_ports(&mut plan, &problem, &shape);
        steps::walk_from_anchor(&mut plan);

        let layout = layout::Layout::choose(&plan);
        let fixed = memory::place(&mut plan, &layout, &shape, depth, flat_terms)?;
        memory::map_ports(&mut plan, &problem, &shape);
        if plan.regions.windows.len > 0 {
            relevance::analyse(&mut plan, &problem, &shape);
            limits::find(&mut plan, &problem);
        }
        let scales = constants::fill(&mut plan, &problem, &shape);
        plan.worth_sharing = report::operations(&plan) > 2e6;
        emit::emit(&mut plan, &layout, fixed);
        if plan.relevance.is_empty() {
            steps::fix_descent(&mut plan);
            plan.straight = straight::straighten(&mut plan, &scales, flat_terms);
        }
        plan.align_constants();

        let needed = (plan.bytes() + plan.regions.bytes) as f64;
        if needed > options.memory_limit as f64 {
            return Err(memory::too_large(needed, options));
        }
        Ok(Tree { plan: Arc::new(plan) })
    }

    /// A tree for the same network that relies on none of its tables' zeros.
    pub(crate) fn all_adjustable(&self) -> Result<&Tree> {
        if let Some(tree) = self.plan.all_adjustable.get() {
            return Ok(tree);
        }
        let CompileOptions { memory_limit, effort, .. } = *self.options();
        let adjustable = (0..self.network().variable_count()).collect();
        let options = CompileOptions { memory_limit, effort, adjustable, ..CompileOptions::default() };
        let tree = Tree::compile_with(self.network(), &options)?;
        Ok(self.plan.all_adjustable.get_or_init(|| tree))
    }

    /// The network as it was compiled, for its names and tables.
    pub fn network(&self) -> &Network {
        &self.plan.network
    }

    /// The options that it was compiled with.
    pub fn options(&self) -> &CompileOptions {
        &self.plan.options
    }

    /// The states of all variables together: how many numbers [`Engine::marginals`](crate::Engine::marginals) writes.
    pub fn marginals_len(&self) -> usize {
        self.plan.state_count
    }

    /// The entries of all tables together: how many expected counts, or derivatives, there are.
    pub fn tables_len(&self) -> usize {
        self.plan.table_entries
    }

    /// The bytes of the tree's steps and tables, which its engines share.
    pub fn bytes(&self) -> usize {
        self.plan.bytes()
    }

    /// The bytes of one engine's state.
    pub fn engine_bytes(&self) -> usize {
        self.plan.regions.bytes
    }
}

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tree").field("variables", &self.network().variable_count()).finish_non_exhaustive()
    }
}

fn add_variables(plan: &mut Plan, problem: &Problem) {
    for (variable, live) in problem.live_states.iter().enumerate() {
        let first_state = plan.live_numbers.len();
        let states =
            if variable < plan.network.variable_count() { plan.network.state_count(variable) } else { 1 };
        plan.live_numbers.resize(first_state + states, NONE);
        live.iter()
            .zip(0..)
            .for_each(|(&state, number)| plan.live_numbers[first_state + state as usize] = number);
        plan.variables.push(Variable {
            states: states as u32,
            message: NONE,
            readable: problem.readable[variable],
            observable: problem.observable[variable],
            live: Span::of(&mut plan.live_states, live.iter().copied()),
            first_state: first_state as u32,
            posterior: 0,
            pick: NONE,
            nodes: Span::default(),
            dense_nodes: Span::default(),
            narrows: Span::default(),
            narrowed_by: Span::default(),
        });
        plan.readable.extend(problem.readable[variable].then_some(variable as u32));
        plan.state_count = first_state;
    }
    if plan.options.adjustable.is_empty() {
        plan.log_priors = plan.live_numbers.iter().map(|_| f64::NEG_INFINITY.to_bits().into()).collect();
    }
    plan.whole = !problem.readable[..plan.network.variable_count()].contains(&false);
    plan.table_entries = plan.network.factors().map(|(_, table)| table.len()).sum();
}

/// Lists the nodes that hold each variable, the dense ones first.
fn index_nodes(plan: &mut Plan) {
    let mut members = Vec::with_capacity(plan.loops.len());
    for (node, index) in plan.nodes.iter().zip(0..) {
        let flat = !node.inbound.iter().any(|&m| plan.step(m ^ 1).is_dense());
        members.extend(plan.loops_of(index).iter().map(|of| (of.variable, u32::from(flat), index)));
    }
    members.sort_unstable();
    for group in members.chunk_by(|a, b| a.0 == b.0) {
        let nodes = Span::of(&mut plan.inner_nodes, group.iter().map(|member| member.2));
        let of = &mut plan.variables[group[0].0 as usize];
        (of.nodes, of.dense_nodes) =
            (nodes, Span { len: group.partition_point(|member| member.1 == 0) as u32, ..nodes });
    }
}
