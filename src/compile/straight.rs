//! Joins a small tree's flat programs into one, so that a propagation makes no decisions.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::plan::{NONE, Plan, Span, Straight, Work};
use crate::kernel::{
    LANES,
    flat::{Class, Programs},
    posterior::Ends,
    range::Scale,
};

/// A finding picks its message from a square table, which must stay small.
const MOST_STATES: u32 = 128;

/// `None` if a step is dense, or if some findings could take a message out of the narrow range.
pub(super) fn straighten(plan: &mut Plan, scales: &[Scale]) -> Option<Straight> {
    let incoming: Vec<u32> = plan.readable.iter().map(|&v| plan.variables[v as usize].message ^ 1).collect();
    let spread = incoming.iter().map(|&message| scales[message as usize].spread()).max()?;
    let scale = Scale::new(scales[*incoming.last()? as usize].exponent(), spread);
    if !scale.is_narrow()
        || !plan.relevance.is_empty()
        || plan.variables.iter().any(|of| of.states > MOST_STATES)
    {
        return None;
    }
    let needed = needed_for(plan, &incoming);

    let (mut ends, mut one_hot) = (Ends::default(), FxHashMap::default());
    for message in (0..plan.steps.len()).filter(|&m| needed[m] || incoming.contains(&(m as u32 ^ 1))) {
        let table = plan.steps[message].table;
        let (variable, rows) = match plan.steps[message].work {
            Work::Pick { variable, rows } => (variable, rows),
            Work::Finding { variable } => {
                let of = plan.variables[variable as usize];
                let live = plan.live_states[of.live.range()].to_vec();
                let rows = || Span::of(&mut plan.constants, finding_rows(of.states, &live)).start;
                (variable, *one_hot.entry((of.states, live.clone())).or_insert_with(rows))
            }
            _ => continue,
        };
        let count = plan.variables[variable as usize].states as usize + 2;
        ends.add_pick(variable as usize, count, rows as usize, table.len as usize, table.start as usize);
    }
    for of in plan.readable.iter().map(|&v| plan.variables[v as usize]) {
        let [own, incoming] = [of.message, of.message ^ 1].map(|message| plan.step(message).table);
        ends.add_posterior(
            own.start as usize,
            incoming.start as usize,
            of.posterior as usize,
            own.len as usize,
        );
    }

    let runs_of = |message: u32| match plan.step(message).work {
        Work::Flat(program) if needed[message as usize] => {
            plan.programs.runs(program).map(|(class, code)| (class, code.to_vec())).collect()
        }
        _ => Vec::new(),
    };
    let runs = (0..plan.steps.len() as u32).map(runs_of).collect();
    let mut programs = std::mem::take(&mut plan.programs);
    schedule(plan, runs, &mut programs);
    let program = programs.finish();
    plan.programs = programs;
    Some(Straight { ends, program, scale })
}

/// Marks these messages and all that they are made from.
pub(super) fn needed_for(plan: &Plan, messages: &[u32]) -> Vec<bool> {
    let mut needed = vec![false; plan.steps.len()];
    messages.iter().for_each(|&message| needed[message as usize] = true);
    for &message in plan.order.iter().rev() {
        if needed[message as usize] && plan.step(message).node != NONE {
            plan.step(message).inputs.into_iter().for_each(|input| needed[input as usize] = true);
        }
    }
    needed
}

/// A finding's message for each of its numbers: ones for none, then a single one per state.
fn finding_rows(states: u32, live: &[u32]) -> impl Iterator<Item = f64> {
    let entry = move |row: u32, at: usize| live.get(at).is_some_and(|&state| row == 0 || row == state + 1);
    (0..states + 2)
        .flat_map(move |row| (0..live.len().next_multiple_of(LANES)).map(move |at| f64::from(entry(row, at))))
}

/// Orders every message's runs so that like ones join, starting always with the longest way still to go.
pub(super) fn schedule(plan: &Plan, runs: Vec<Vec<(Class, Vec<u32>)>>, programs: &mut Programs) {
    let users = |message: u32| plan.step(message).users.into_iter().filter(|&user| user != NONE);
    let mut heights = vec![0; runs.len()];
    for &message in plan.order.iter().rev() {
        let above = users(message).map(|user| heights[user as usize]).max().unwrap_or(0);
        heights[message as usize] = above + usize::from(!runs[message as usize].is_empty());
    }
    let mut inputs_left: Vec<u8> =
        plan.steps.iter().map(|step| if step.node == NONE { 0 } else { 2 }).collect();
    let mut runs_left: Vec<usize> = runs.iter().map(Vec::len).collect();
    let mut startable: Vec<u32> = (0..runs.len() as u32).filter(|&m| inputs_left[m as usize] == 0).collect();
    let (mut done, mut queue) = (Vec::new(), BinaryHeap::new());
    let mut ready: BTreeMap<Class, Vec<(u32, &[u32])>> = BTreeMap::new();
    loop {
        if let Some(message) = startable.pop() {
            for (class, code) in &runs[message as usize] {
                ready.entry(*class).or_default().push((message, code));
                queue.push((heights[message as usize], *class, message));
            }
            done.extend((runs_left[message as usize] == 0).then_some(message));
        } else if let Some(message) = done.pop() {
            for user in users(message) {
                inputs_left[user as usize] -= 1;
                startable.extend((inputs_left[user as usize] == 0).then_some(user));
            }
        } else if let Some((_, class, urgent)) = queue.pop() {
            let Some(waiting) =
                ready.get_mut(&class).filter(|waiting| waiting.iter().any(|run| run.0 == urgent))
            else {
                continue;
            };
            waiting.sort_by_key(|run| std::cmp::Reverse(heights[run.0 as usize]));
            for (message, code) in waiting.drain(..) {
                programs.push(class, code);
                runs_left[message as usize] -= 1;
                done.extend((runs_left[message as usize] == 0).then_some(message));
            }
        } else {
            return;
        }
    }
}
