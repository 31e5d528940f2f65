//! Gives every message, posterior and port its place in the engine's arena.

use super::{
    CompileOptions,
    layout::{Layout, needs_table},
    plan::{Plan, Port, PortEntry, Span, Work},
    problem::{Content, Problem},
    regions::{Counts, Regions},
    search::shape::Shape,
    steps::leaf_message,
};
use crate::{
    Error, Result,
    kernel::{
        LANES,
        nest::{Axes, Axis, MAX_AXES, visit},
    },
};

/// Offsets are 32 bits wide.
const MAX_ENTRIES: f64 = u32::MAX as f64;

/// Refuses a shape whose separators alone are too large, before sizes are counted in integers.
pub(super) fn check_shape(shape: &Shape, options: &CompileOptions) -> Result<()> {
    let entries: f64 = shape.edges.iter().map(|edge| edge.size).sum();
    if entries > MAX_ENTRIES / 4.0 || shape.widest_clique() > MAX_AXES {
        Err(too_large(16.0 * entries, options))
    } else {
        Ok(())
    }
}

/// Places everything, and returns how much of the arena the fixed tables take.
pub(super) fn place(
    plan: &mut Plan,
    layout: &Layout,
    shape: &Shape,
    depth: usize,
    flat_terms: f64,
) -> Result<usize> {
    let mut arena = LANES;
    let mut take = |len: usize| {
        arena += len.next_multiple_of(LANES);
        Span::new(arena - len.next_multiple_of(LANES), len)
    };
    for index in 0..plan.order.len() {
        let message = plan.order[index];
        if needs_table(plan, message) {
            plan.steps[message as usize].table = take(layout.vectors(message) * LANES);
            layout.set_strides(plan, message);
        }
    }
    let fixed = take(0).start as usize;

    let live_states = plan.readable.iter().map(|&v| plan.card(v) as usize).sum::<usize>();
    let posteriors = take(live_states + LANES - 1);
    let mut next = posteriors.start;
    for &variable in &plan.readable {
        let of = &mut plan.variables[variable as usize];
        (of.posterior, next) = (next, next + of.live.len);
    }
    let whole = plan.whole && live_states == plan.state_count;
    plan.all_posteriors = whole.then_some(Span { len: live_states as u32, ..posteriors });
    plan.scratch =
        take(plan.variables.iter().map(|of| of.live.len as usize).max().unwrap_or(1).next_multiple_of(LANES));

    let (mut any_dense, mut constants) = (false, 0.0);
    for (step, edge) in plan.steps.iter_mut().zip(shape.edges.iter().flat_map(|edge| [edge, edge])) {
        match &mut step.work {
            Work::Dense { room } => (*room, any_dense) = (take(edge.size as usize), true),
            Work::Constant => constants += edge.size,
            _ => {}
        }
    }
    let ports = plan.sets.iter().chain(&plan.adjustable);
    let given = ports.map(|port| port.given.len as usize + port.notes.len as usize).sum::<usize>();
    let (variables, messages, axes) = (plan.variables.len(), plan.steps.len(), plan.axes.len());
    let states = plan.live_numbers.len();
    let given = given + states;
    plan.regions = Regions::new(&Counts {
        arena,
        given,
        variables,
        priors: states - plan.log_priors.len(),
        changing: plan.changing,
        messages,
        depth: depth + 2,
        axes,
        any_dense,
    });

    // Flat programs take about this much for code and constants; the tree's true size is checked once it is known.
    let needed = (plan.regions.bytes + plan.bytes()) as f64 + 8.0 * constants + 4.0 * flat_terms;
    if needed > plan.options.memory_limit as f64
        || (arena + given) as f64 + constants + 4.0 * flat_terms > MAX_ENTRIES
    {
        return Err(too_large(needed, &plan.options));
    }
    // Growing lists and their scratch take a few times what is kept.
    Error::check_room(3.0 * (8.0 * constants + 4.0 * flat_terms + 12.0 * given as f64))?;
    Ok(fixed)
}

/// The variables of a declared set or of an adjustable variable's table, slowest first.
fn port_scope(plan: &Plan, content: &Content) -> Option<Vec<usize>> {
    match *content {
        Content::Set(index) => Some(plan.options.sets.get(index).cloned().unwrap_or_default()),
        Content::Adjustable(variable) => Some([plan.network.parents(variable), &[variable]].concat()),
        _ => None,
    }
}

/// Notes each leaf that engines own. Adjustable ones end up in the order of their variables.
pub(super) fn add_ports(plan: &mut Plan, problem: &Problem, shape: &Shape) {
    let mut given = plan.live_numbers.len();
    for (index, leaf) in problem.leaves.iter().enumerate() {
        let message = leaf_message(shape, index);
        if let Content::Finding(variable) = leaf.content {
            plan.variables[variable].message = message;
        } else if let Some(scope) = port_scope(plan, &leaf.content) {
            let len = scope.iter().map(|&v| plan.network.state_count(v)).product();
            let (ports, notes) = match leaf.content {
                Content::Adjustable(v) => (&mut plan.adjustable, 1 + len / plan.network.state_count(v)),
                _ => (&mut plan.sets, 0),
            };
            let notes = Span::new(given + len, notes);
            ports.push(Port { message, entries: Span::default(), given: Span::new(given, len), notes });
            given = notes.range().end;
        }
    }
    if plan.whole {
        plan.factor_messages =
            (0..plan.network.factors().count()).map(|leaf| leaf_message(shape, leaf)).collect();
    }
}

/// Lists where each port's entries lie, once its messages have their strides.
pub(super) fn map_ports(plan: &mut Plan, problem: &Problem, shape: &Shape) {
    let mut adjustable = 0..;
    for (index, leaf) in problem.leaves.iter().enumerate() {
        let Some(scope) = port_scope(plan, &leaf.content) else { continue };
        let message = leaf_message(shape, index);
        let stride = |m: u32, v: u32| {
            plan.axes_of(m).iter().find(|axis| axis.variable == v).map_or(0, |axis| axis.stride)
        };
        let axis =
            |&v: &u32| Axis { len: plan.card(v), strides: [stride(message, v), stride(message ^ 1, v)] };
        let axes: Axes<2> = leaf.scope.iter().rev().map(axis).collect();
        let (mut given, start) =
            (problem.live_offsets(&plan.network, &scope).into_iter(), plan.port_entries.len());
        visit(&axes, [0; 2], &mut |at| {
            let entry =
                |given| PortEntry { given: given as u32, outgoing: at[0] as u32, incoming: at[1] as u32 };
            plan.port_entries.extend(given.next().map(entry));
        });
        let entries = Span::new(start, plan.port_entries.len() - start);
        match leaf.content {
            Content::Set(index) => plan.sets[index].entries = entries,
            _ => plan.adjustable[adjustable.next().unwrap_or(0)].entries = entries,
        }
    }
}

/// The refusal of a tree that is over the memory limit, or over what its indices can count.
pub(super) fn too_large(needed: f64, options: &CompileOptions) -> Error {
    if needed > options.memory_limit as f64 {
        return Error::MemoryLimit { needed, limit: options.memory_limit };
    }
    Error::TooLarge(format!(
        "the junction tree needs {}, and a tree holds at most 32 GiB",
        crate::error::Bytes(needed)
    ))
}
