//! Turns the tree's shape into steps: who reads whom, and which kernel each one gets.

use super::{
    plan::{Descent, Loop, NO_SLOT, NONE, Node, Plan, Span, Step, TableAxis, Turn, Work, input_sides},
    problem::{Content, Problem},
    search::shape::{Shape, table_size},
};
use crate::kernel::{
    flat::Program,
    nest::{Axes, Axis, visit},
    range::Scale,
};

/// The message that `node` sends along `edge`.
pub(super) fn sent(shape: &Shape, node: u32, edge: u32) -> u32 {
    2 * edge + u32::from(shape.edges[edge as usize].ends[0] != node)
}

/// The message that a leaf sends.
pub(super) fn leaf_message(shape: &Shape, leaf: usize) -> u32 {
    sent(shape, leaf as u32, shape.nodes[leaf][0])
}

/// Fills in the plan's nodes, loops, steps and order. Returns the longest chain of steps.
pub(super) fn connect(plan: &mut Plan, shape: &Shape) -> usize {
    for edge in &shape.edges {
        for _ in 0..2 {
            let axes = Span::of(
                &mut plan.axes,
                edge.scope.iter().map(|&variable| TableAxis { variable, stride: 0 }),
            );
            let (work, growth, table) = (Work::Unused, Scale::default(), Span::default());
            plan.steps.push(Step {
                work,
                inputs: [NONE; 2],
                users: [NONE; 2],
                growth,
                table,
                axes,
                node: NONE,
                side: 0,
            });
        }
    }
    for node in shape.leaves as u32..shape.nodes.len() as u32 {
        let edges = shape.nodes[node as usize];
        let slot = |edge: u32, variable| {
            shape.edges[edge as usize].scope.binary_search(variable).map_or(NO_SLOT, |at| at as u8)
        };
        let clique = shape.clique(node);
        let loops =
            clique.iter().map(|v| Loop { variable: *v, colour: 0, slots: edges.map(|edge| slot(edge, v)) });
        let (inbound, loops) =
            (edges.map(|edge| sent(shape, node, edge) ^ 1), Span::of(&mut plan.loops, loops));
        for side in 0..3 {
            let inputs = input_sides(side).map(|side| inbound[side]);
            let summed = plan.loops[loops.range()].iter().filter(|of| of.slots[usize::from(side)] == NO_SLOT);
            let growth = Scale::of_sum(summed.map(|of| plan.card(of.variable) as usize).product());
            plan.steps[inbound[usize::from(side)] as usize].users = inputs.map(|input| input ^ 1);
            let step = &mut plan.steps[inbound[usize::from(side)] as usize ^ 1];
            *step = Step { inputs, growth, node: plan.nodes.len() as u32, side, ..*step };
        }
        plan.nodes.push(Node { inbound, loops });
    }

    let mut outward = vec![leaf_message(shape, 0)];
    for next in 0..shape.edges.len() {
        outward.extend(plan.step(outward[next]).users.into_iter().filter(|&user| user != NONE));
    }
    plan.order = outward.iter().rev().map(|message| message ^ 1).chain(outward.iter().copied()).collect();
    colour(plan, &outward);

    let mut depths = vec![0; plan.steps.len()];
    for &message in &plan.order {
        let below = plan.step(message).inputs.map(|input| depths.get(input as usize).copied().unwrap_or(0));
        depths[message as usize] = below[0].max(below[1]) + 1;
    }
    depths.into_iter().max().unwrap_or(0)
}

/// Notes the order in which a depth-first walk from the anchor meets steps and findings.
pub(super) fn walk_from_anchor(plan: &mut Plan) {
    let mut waiting = vec![plan.variables[plan.anchor()].message ^ 1];
    plan.tour.push(plan.anchor() as u32);
    while let Some(message) = waiting.pop() {
        let step = *plan.step(message);
        if let Work::Finding { variable } = step.work {
            plan.tour.extend(plan.variables[variable as usize].readable.then_some(variable));
        } else if step.node != NONE {
            waiting.extend(step.inputs);
            let sums = plan.loops_of(step.node).len() > step.axes.len as usize;
            plan.descent.extend(sums.then_some(Descent { message, ..Descent::default() }));
        }
    }
}

/// Lays out the loops of the descent, once all tables have their strides for good.
pub(super) fn fix_descent(plan: &mut Plan) {
    for index in 0..plan.descent.len() {
        let step = *plan.step(plan.descent[index].message);
        let [known, open] = [false, true].map(|summed| {
            let loops = plan
                .loops_of(step.node)
                .iter()
                .filter(|of| (of.slots[usize::from(step.side)] == NO_SLOT) == summed);
            let strides = |of| [0, 1].map(|i| plan.stride(step.inputs[i], input_sides(step.side)[i], of));
            let turn = |of| Turn {
                axis: Axis { strides: strides(of), len: plan.card(of.variable) },
                variable: of.variable,
                first: 0,
            };
            let turns: Vec<Turn> = loops.map(turn).collect();
            Span::of(&mut plan.turns, turns)
        });
        let (axes, first): (Axes<2>, _) =
            (plan.turns[open.range()].iter().map(|turn| turn.axis).collect(), plan.open_places.len());
        visit(&axes, [0; 2], &mut |at| plan.open_places.push(at.map(|at| at as u32)));
        let places = Span::new(first, plan.open_places.len() - first);
        let inputs = step
            .inputs
            .map(|input| plan.step(input))
            .map(|input| (matches!(input.work, Work::Constant), input.table.start));
        plan.descent[index] = Descent { inputs, known, open, places, ..plan.descent[index] };
    }
}

fn colour(plan: &mut Plan, outward: &[u32]) {
    let mut colours = vec![None; plan.variables.len()];
    for &message in outward {
        let Some(node) = plan.nodes.get(plan.step(message ^ 1).node as usize) else { continue };
        let loops = &mut plan.loops[node.loops.range()];
        let mut taken =
            loops.iter().filter_map(|of| colours[of.variable as usize]).fold(0u64, |all, c: u8| all | 1 << c);
        for of in loops {
            of.colour = *colours[of.variable as usize].get_or_insert(taken.trailing_ones() as u8);
            taken |= 1 << of.colour;
        }
    }
}

/// Up to how many multiply-adds a step gets a flat program. Tests lower these to reach the dense kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlatLimits {
    /// For a whole tree, whose steps then all do.
    pub tree: f64,
    pub step: f64,
    /// More for each entry of a constant that the step reads.
    pub per_constant: f64,
}

impl Default for FlatLimits {
    fn default() -> Self {
        FlatLimits { tree: 40_000.0, step: 1500.0, per_constant: 1.5 }
    }
}

/// Chooses each step's kind of work. Returns an upper estimate of the flat programs' multiply-adds.
pub(super) fn choose_work(plan: &mut Plan, problem: &Problem, shape: &Shape, limits: FlatLimits) -> f64 {
    // Per message: whether a port lies behind it, and if none does, the share of its entries that are non-zero.
    let (mut ported, mut density) = (vec![false; plan.steps.len()], vec![1.0; plan.steps.len()]);
    for (index, leaf) in problem.leaves.iter().enumerate() {
        let message = leaf_message(shape, index) as usize;
        (ported[message], density[message]) = (!leaf.is_constant(), leaf.density);
        plan.steps[message].work = match leaf.content {
            Content::Constant(_) => Work::Constant,
            Content::Finding(variable) => Work::Finding { variable: variable as u32 },
            Content::Set(_) | Content::Adjustable(_) => Work::Held,
        };
    }
    for &message in plan.order.iter().filter(|&&message| plan.step(message).node != NONE) {
        let [x, y] = plan.step(message).inputs.map(|input| input as usize);
        ported[message as usize] = ported[x] || ported[y];
        if !ported[message as usize] {
            density[message as usize] = density[x] * density[y];
        }
    }

    let size = |message: u32| shape.edges[message as usize / 2].size;
    let terms: Vec<f64> = (plan.nodes.iter().zip(shape.leaves as u32..))
        .map(|(node, id)| {
            node.inbound
                .iter()
                .fold(table_size(&shape.clique(id), &problem.cards), |n, &m| n * density[m as usize])
        })
        .collect();
    // Where the constants are most of the work, the zeros that they put in the messages are too.
    let constants: f64 =
        (0..shape.leaves).map(|leaf| leaf_message(shape, leaf)).map(|m| size(m) * density[m as usize]).sum();
    let all_flat = terms.iter().sum::<f64>() <= limits.tree + 3.0 * limits.per_constant * constants;
    let is_flat = |(node, &terms): (&Node, &f64)| {
        // A flat program lays a constant out as it likes and skips its zeros; the dense kernel reads it all.
        let constant =
            node.inbound.iter().filter(|&&m| !ported[m as usize]).map(|&m| size(m)).fold(0.0, f64::max);
        let with_zeros = terms / node.inbound.iter().map(|&m| density[m as usize]).product::<f64>();
        with_zeros < 1e7 && (all_flat || terms <= limits.step + limits.per_constant * constant)
    };
    let flat: Vec<bool> = plan.nodes.iter().zip(&terms).map(is_flat).collect();

    let mut flat_terms = 0.0;
    for index in 0..plan.order.len() {
        let message = plan.order[index];
        let step = *plan.step(message);
        if step.node == NONE || !ported[message as usize ^ 1] {
            continue;
        }
        plan.steps[message as usize].work = if flat[step.node as usize] {
            flat_terms += terms[step.node as usize] + size(message);
            flat_work(plan, message)
        } else {
            Work::Dense { room: Span::default() }
        };
    }
    flat_terms
}

fn flat_work(plan: &Plan, message: u32) -> Work {
    let sums_out = |variable| plan.axes_of(message).iter().all(|axis| axis.variable != variable);
    match plan.step(message).inputs.map(|input| plan.step(input).work) {
        [Work::Constant, Work::Constant] => Work::Constant,
        [Work::Constant, Work::Finding { variable }] | [Work::Finding { variable }, Work::Constant]
            if sums_out(variable) =>
        {
            Work::Pick { variable, rows: 0 }
        }
        _ => Work::Flat(Program::default()),
    }
}
