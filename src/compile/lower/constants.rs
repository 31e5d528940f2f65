//! Fills the tree's constant tables: the factors, their products, and the rows that findings pick.

use crate::{
    compile::{
        plan::{Layout, Schedule, StepKind},
        problem::Problem,
    },
    image::{Graph, Leaf, Message, PerMessage, Sender},
    kernel::{
        Reduce, Source, cells,
        nest::visit,
        posterior::mix_rows,
        range::{Scale, settle},
        wide::Product,
    },
};

/// What the sum of a message's step adds to its scale.
pub(super) fn growth(graph: &Graph, message: Message) -> Scale {
    graph.sender(message).map_or(Scale::default(), |Sender { node, side, .. }| {
        let summed = graph.loops(node).iter().filter(|of| of.is_summed(side));
        Scale::of_sum(summed.map(|of| graph.card(of.variable) as usize).product())
    })
}

/// Writes over `constants`, which start as ones, and returns every message's scale.
pub(super) fn fill(
    problem: &Problem,
    schedule: &Schedule,
    layout: &Layout,
    constants: &mut [f64],
) -> PerMessage<Scale> {
    let graph = schedule.graph();
    let mut scales = graph.per_message(|_| Scale::default());
    for (message, leaf) in graph.leaves().filter(|leaf| leaf.1.is_constant()) {
        let table = &mut constants[layout.table(message).range()];
        if let Leaf::Table(factor) = leaf {
            problem.live_entries(factor).fold(0, |at, run| {
                table[at..][..run.len()].copy_from_slice(run);
                at + run.len()
            });
        }
        scales[message] = settle(cells(table), 0);
    }
    for (message, sender) in graph.steps() {
        let product = scales[sender.inputs[0]] + scales[sender.inputs[1]] + growth(graph, message);
        scales[message] = if product.is_narrow() { product } else { Scale::TOO_WIDE };
        if schedule.kind(message) == StepKind::Constant {
            let ([kept, summed], constants) = (graph.nest(sender, layout.strides()), cells(constants));
            let table = |message| &constants[layout.table(message).range()];
            let product =
                Product::new(sender.inputs.map(|input| (Source::from(table(input)), scales[input])));
            product.contract(Reduce::Sum, &kept, &summed, table(message));
            scales[message] = settle(table(message), product.exponent());
        } else if let StepKind::Pick(variable) = schedule.kind(message) {
            write_rows(schedule, layout, (message, sender), variable as usize, constants);
        }
    }
    scales
}

/// The rows that a finding's code picks: their sum for none, one per state, and their maximum.
fn write_rows(
    schedule: &Schedule,
    layout: &Layout,
    (message, sender): (Message, Sender),
    variable: usize,
    constants: &mut [f64],
) {
    let (graph, constant) =
        (schedule.graph(), usize::from(schedule.kind(sender.inputs[0]) != StepKind::Constant));
    let (earlier, rows) =
        constants[..layout.extra(message).range().end].split_at_mut(layout.extra(message).start as usize);
    let values = &earlier[layout.table(sender.inputs[constant]).range()];
    let ([kept, summed], len) = (graph.nest(sender, layout.strides()), layout.table(message).len as usize);
    let per_state = summed.first().map_or(0, |axis| axis.strides[constant] as usize);

    rows.fill(0.0);
    let (sum, rest) = rows.split_at_mut(len);
    let (by_state, maximum) = rest.split_at_mut(rest.len() - len);
    for (live, &state) in graph.domains.live(variable).iter().enumerate() {
        let row = &mut by_state[state as usize * len..];
        visit(&kept, [0; 3], &mut |at| row[at[2]] = values[at[constant] + live * per_state]);
    }
    for (reduce, out) in [(Reduce::Sum, sum), (Reduce::Max, maximum)] {
        mix_rows(reduce, by_state.chunks_exact(len).map(|row| (1.0, row)), cells(out));
    }
}
