//! Works out which variables each message varies with.
//!
//! A descendant without findings sums to one, so a message is flat along a variable that only such
//! descendants tie it to. Dense steps leave those axes out, which shrinks their loops.

use smallvec::SmallVec;

use super::{
    layout::coloured_axes,
    plan::{FINDINGS_BEHIND, NONE, Plan, Relevance, Span},
    problem::{Content, Problem},
    search::shape::Shape,
    steps::leaf_message,
};

/// For each variable of a message whose own table lies behind it: its colour, and those of its ancestors there.
type Lineage = SmallVec<[(u64, u64); 8]>;

pub(super) fn analyse(plan: &mut Plan, problem: &Problem, shape: &Shape) {
    let scope = |message| coloured_axes(plan, message).iter().fold(0, |all, axis| all | axis.colours);
    let scopes = (0..plan.steps.len() as u32).map(scope);
    let mut relevance: Vec<Relevance> =
        scopes.map(|scope| Relevance { scope, ..Relevance::default() }).collect();
    let mut lineages = vec![Lineage::new(); plan.steps.len()];

    for (index, leaf) in problem.leaves.iter().enumerate() {
        let message = leaf_message(shape, index);
        let of = &mut relevance[message as usize];
        let axis = plan.axes_of(message).iter().position(|axis| Some(axis.variable as usize) == leaf.child);
        if let Some(axis) = axis {
            lineages[message as usize].push((coloured_axes(plan, message)[axis].colours, of.scope));
            of.always = of.scope;
        } else if leaf.child.is_none() && matches!(leaf.content, Content::Constant(_)) {
            of.always = of.scope | FINDINGS_BEHIND;
        }
    }
    for &message in &plan.order {
        let step = &plan.steps[message as usize];
        if step.node == NONE {
            continue;
        }
        let mut lineage: Lineage =
            step.inputs.iter().flat_map(|&input| lineages[input as usize].iter().copied()).collect();
        for via in 0..lineage.len() {
            let (colour, ancestors) = lineage[via];
            lineage.iter_mut().filter(|of| of.1 & colour != 0).for_each(|of| of.1 |= ancestors);
        }
        let plain_factors = step.inputs.map(|input| relevance[input as usize].always);
        let of = &mut relevance[message as usize];
        let scope = of.scope;
        of.ancestors = Span::of(&mut plan.ancestors, lineage.iter().filter(|of| of.0 & scope == 0).copied());
        lineage.retain(|of| of.0 & scope != 0);
        lineage.iter_mut().for_each(|of| of.1 &= scope);
        of.always = lineage.iter().fold(0, |all, of| all | of.1);
        if plan.network.is_markov() {
            of.always = (plain_factors[0] | plain_factors[1]) & (scope | FINDINGS_BEHIND);
        }
        lineages[message as usize] = lineage;
    }
    plan.relevance = relevance;
}
