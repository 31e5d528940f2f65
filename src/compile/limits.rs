//! Finds the states of a parent that an observed child rules out, so that dense steps can skip them.

use super::{
    plan::{Plan, Span},
    problem::{Content, Problem},
};
use crate::kernel::range::is_zero;

pub(super) fn find(plan: &mut Plan, problem: &Problem) {
    // (parent, child, where the child's limits on it start)
    let mut links = Vec::new();
    for leaf in &problem.leaves {
        let (Some(child), Content::Constant(values)) = (leaf.child, &leaf.content) else { continue };
        let of = plan.variables[child];
        if !of.observable || of.live.len == 1 {
            continue;
        }
        let (first_link, mut inside) = (links.len(), values.len());
        for &parent in &leaf.scope[..leaf.scope.len() - 1] {
            let card = plan.card(parent);
            inside /= card as usize;
            if plan.variables[parent as usize].dense_nodes.len == 0 {
                continue;
            }
            let (mut limits, live) =
                (vec![[card, 0]; of.states as usize], &plan.live_states[of.live.range()]);
            for (rows, state) in values.chunks(inside).zip((0..card).cycle()) {
                for (_, &own) in rows.iter().zip(live.iter().cycle()).filter(|(entry, _)| !is_zero(**entry)) {
                    let [first, end] = &mut limits[own as usize];
                    (*first, *end) = (state.min(*first), (state + 1).max(*end));
                }
            }
            if live.iter().any(|&state| limits[state as usize] != [0, card]) {
                links.push((parent, child as u32, Span::of(&mut plan.limits, limits).start));
            }
        }
        plan.variables[child].narrows =
            Span::of(&mut plan.narrowed, links[first_link..].iter().map(|link| link.0));
    }
    links.sort_unstable();
    for group in links.chunk_by(|a, b| a.0 == b.0) {
        let children = group.iter().map(|&(_, child, limits)| (child, limits));
        plan.variables[group[0].0 as usize].narrowed_by = Span::of(&mut plan.narrowed_by, children);
    }
}
