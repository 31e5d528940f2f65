//! Fills the tree's constant tables: the factors, their products, and the rows that findings pick.

use super::{
    plan::{NO_SLOT, NONE, Plan, Span, Step, Work, input_sides},
    problem::{Content, Problem},
    search::shape::Shape,
    steps::leaf_message,
};
use crate::kernel::{
    Reduce, Source, cells,
    nest::{Axes, Axis, places, visit},
    posterior::mix_rows,
    range::{Scale, settle},
    wide::Product,
};

/// A step's loops over the fixed tables of its inputs and its own: those kept, and those summed.
pub(crate) fn fixed_nest(plan: &Plan, message: u32) -> [Axes<3>; 2] {
    let step = plan.step(message);
    let ([x, y], side) = (input_sides(step.side), usize::from(step.side));
    let mut nest = [Axes::new(), Axes::new()];
    for of in plan.loops_of(step.node) {
        let strides = [
            plan.stride(step.inputs[0], x, of),
            plan.stride(step.inputs[1], y, of),
            plan.stride(message, side, of),
        ];
        nest[usize::from(of.slots[side] == NO_SLOT)].push(Axis { len: plan.card(of.variable), strides });
    }
    nest
}

/// Returns every message's scale when engines hold nothing but hard findings, if nothing is rescaled.
pub(super) fn fill(plan: &mut Plan, problem: &Problem, shape: &Shape) -> Vec<Scale> {
    let mut scales = vec![Scale::default(); plan.steps.len()];
    plan.constants.push(1.0);
    for (index, leaf) in problem.leaves.iter().enumerate() {
        let Content::Constant(values) = &leaf.content else { continue };
        let message = leaf_message(shape, index);
        pack_strides(plan, message, &leaf.scope);
        let table = Span::of(&mut plan.constants, values.iter().copied());
        scales[message as usize] = keep(plan, message, table, 0);
    }
    for index in 0..plan.order.len() {
        let message = plan.order[index];
        let step = *plan.step(message);
        if step.node == NONE {
            continue;
        }
        let inputs = step.inputs.map(|input| scales[input as usize]);
        let product = inputs[0] + inputs[1] + step.growth;
        scales[message as usize] = match step.work {
            Work::Constant => fold(plan, message, inputs),
            _ if product.is_narrow() => product,
            _ => Scale::TOO_WIDE,
        };
        if let Work::Pick { variable, .. } = step.work {
            let rows = pick_rows(plan, message, variable as usize);
            plan.steps[message as usize].work = Work::Pick { variable, rows };
            plan.variables[variable as usize].pick = message;
        }
    }
    scales
}

/// Gives a message the strides of a plain table over `scope`, last variable fastest.
fn pack_strides(plan: &mut Plan, message: u32, scope: &[u32]) {
    let (span, mut stride) = (plan.step(message).axes, 1);
    for &variable in scope.iter().rev() {
        plan.axes[span.range()]
            .iter_mut()
            .filter(|axis| axis.variable == variable)
            .for_each(|axis| axis.stride = stride);
        stride *= plan.card(variable);
    }
}

fn keep(plan: &mut Plan, message: u32, table: Span, exponent: i64) -> Scale {
    let scale = settle(cells(&mut plan.constants[table.range()]), exponent);
    plan.steps[message as usize] = Step { table, growth: scale, ..*plan.step(message) };
    plan.constant_scales.push((message, scale));
    scale
}

fn fold(plan: &mut Plan, message: u32, scales: [Scale; 2]) -> Scale {
    let scope: Vec<u32> = plan.axes_of(message).iter().map(|axis| axis.variable).collect();
    pack_strides(plan, message, &scope);
    let [kept, summed] = fixed_nest(plan, message);
    let input = |i: usize| {
        (Source::from(&plan.constants[plan.step(plan.step(message).inputs[i]).table.range()]), scales[i])
    };
    let (product, mut values) = (Product::new([input(0), input(1)]), vec![0.0; places(&kept)]);
    product.contract(Reduce::Sum, &kept, &summed, cells(&mut values));
    let exponent = product.exponent();
    let table = Span::of(&mut plan.constants, values);
    keep(plan, message, table, exponent)
}

/// Appends the rows that a finding's number picks: their sum for none, one per state, and their maximum.
fn pick_rows(plan: &mut Plan, message: u32, variable: usize) -> u32 {
    let (step, of) = (*plan.step(message), plan.variables[variable]);
    let constant = usize::from(!matches!(plan.step(step.inputs[0]).work, Work::Constant));
    let values = &plan.constants[plan.step(step.inputs[constant]).table.range()];
    let [kept, summed] = fixed_nest(plan, message);
    let (len, per_state) =
        (step.table.len as usize, summed.first().map_or(0, |axis| axis.strides[constant] as usize));

    let mut rows = vec![0.0; (of.states as usize + 2) * len];
    let (sum, rest) = rows.split_at_mut(len);
    let (by_state, maximum) = rest.split_at_mut(of.states as usize * len);
    for (live, &state) in plan.live_states[of.live.range()].iter().enumerate() {
        visit(&kept, [0; 3], &mut |at| {
            by_state[state as usize * len + at[2]] = values[at[constant] + live * per_state]
        });
    }
    mix_rows(Reduce::Sum, std::iter::repeat(1.0), by_state, cells(sum));
    mix_rows(Reduce::Max, std::iter::repeat(1.0), by_state, cells(maximum));
    Span::of(&mut plan.constants, rows).start
}
