//! Joins a tree's flat programs into one, so that a propagation makes next to no decisions.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::plan::{Check, NONE, Pass, Plan, Span, Step, Straight, Work};
use crate::kernel::{LANES, flat::Class, posterior::Ends, range::Scale};

/// A finding picks its message from a square table, which must stay small.
const MOST_STATES: u32 = 128;

/// Steps that average more multiply-adds than this gain more by being skipped than by being joined.
const MOST_TERMS: f64 = 250.0;

/// Steps that average fewer cost less to run than to look for.
const EAGER_TERMS: f64 = 25.0;

/// For a tree without dense steps. `terms` is about how many multiply-adds it has.
pub(super) fn straighten(plan: &mut Plan, scales: &[Scale], terms: f64) -> Option<Straight> {
    let incoming: Vec<u32> = plan.readable.iter().map(|&v| plan.variables[v as usize].message ^ 1).collect();
    let spread = incoming.iter().map(|&message| scales[message as usize].spread()).max()?;
    let scale = Scale::new(scales[*incoming.last()? as usize].exponent(), spread);
    let large = terms > MOST_TERMS * plan.steps.len() as f64 && (!scale.is_narrow() || terms > 200_000.0);
    if large || plan.variables.iter().any(|of| of.states > MOST_STATES) {
        return None;
    }
    let needed = needed_for(plan, &incoming);

    let (mut ends, mut one_hot) = (Ends::default(), FxHashMap::default());
    for message in (0..plan.steps.len()).filter(|&m| needed[m] || needed[m ^ 1]) {
        let table = plan.steps[message].table;
        let (variable, rows) = match plan.steps[message].work {
            Work::Pick { variable, rows } if needed[message] => (variable, rows),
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

    let sums = join(plan, &needed, !scale.is_narrow());
    let towards_anchor = needed_for(plan, &incoming[incoming.len() - 1..]);
    let maxima = if plan.whole { join(plan, &towards_anchor, !scale.is_narrow()) } else { Pass::default() };
    let findings = plan.variables.iter().map(|of| of.message).filter(|&message| message != NONE).collect();
    // Joints and filters go on to use the messages of a lazy read.
    let eager = terms < EAGER_TERMS * plan.steps.len() as f64 && plan.options.sets.is_empty();
    let eager_from = if eager { (plan.variables.len() as u64 / 4).max(4) } else { u64::MAX };
    Some(Straight { ends, sums, maxima, scale, findings, eager_from })
}

/// One program for the needed messages; if `checked`, with a pause for their scales after each run.
fn join(plan: &mut Plan, needed: &[bool], checked: bool) -> Pass {
    let runs_of = |message: u32| match plan.step(message).work {
        Work::Flat(program) if needed[message as usize] => plan.programs.runs(program).collect(),
        _ => Vec::new(),
    };
    let runs: Vec<_> = (0..plan.steps.len() as u32).map(runs_of).collect();
    let (mut pass, mut joined) = (Pass::default(), Vec::new());
    schedule(plan, &runs, |finished, class, code| {
        let computed = |&&m: &&u32| {
            checked && needed[m as usize] && matches!(plan.step(m).work, Work::Flat(_) | Work::Pick { .. })
        };
        let check = |&message: &u32| {
            let Step { inputs, growth, .. } = *plan.step(message);
            let leaves = inputs.into_iter().filter(|&input| input as usize >= plan.changing);
            Check { message, inputs, growth: leaves.fold(growth, |all, leaf| all + plan.step(leaf).growth) }
        };
        let due = Span::of(&mut pass.checks, finished.iter().filter(computed).map(check)).len;
        pass.due.extend(checked.then_some(due));
        joined.extend(class.map(|class| (class, code.to_vec())));
    });
    for (class, code) in joined {
        plan.programs.push(class, &code);
        if checked {
            plan.programs.end_run();
        }
    }
    Pass { program: plan.programs.finish(), ..pass }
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

/// A finding's message for each of its numbers: ones for none, a single one per state, and ones again.
fn finding_rows(states: u32, live: &[u32]) -> impl Iterator<Item = f64> {
    let entry = move |row: u32, at: usize| {
        live.get(at).is_some_and(|&state| row == 0 || row > states || row == state + 1)
    };
    (0..states + 2)
        .flat_map(move |row| (0..live.len().next_multiple_of(LANES)).map(move |at| f64::from(entry(row, at))))
}

/// Orders every message's runs so that like ones join, starting always with the longest way still to go.
///
/// Each call of `emit` gives the messages finished since the last, and the next run; the last call has none.
pub(super) fn schedule<Code: AsRef<[u32]>>(
    plan: &Plan,
    runs: &[Vec<(Class, Code)>],
    mut emit: impl FnMut(&[u32], Option<Class>, &[u32]),
) {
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
    let (mut finished, mut passed_on, mut queue) = (Vec::new(), 0, BinaryHeap::new());
    // Per class: how often it has run, and the messages and code that wait for it.
    let mut ready = FxHashMap::<Class, (u32, Vec<u32>, Vec<u32>)>::default();
    loop {
        if let Some(message) = startable.pop() {
            for (class, code) in &runs[message as usize] {
                let (round, messages, all_code) = ready.entry(*class).or_default();
                messages.push(message);
                all_code.extend_from_slice(code.as_ref());
                queue.push((heights[message as usize], *class, *round));
            }
            finished.extend((runs_left[message as usize] == 0).then_some(message));
        } else if let Some(&message) = finished.get(passed_on) {
            passed_on += 1;
            for user in users(message) {
                inputs_left[user as usize] -= 1;
                startable.extend((inputs_left[user as usize] == 0).then_some(user));
            }
        } else if let Some((_, class, wanted)) = queue.pop() {
            let Some((round, messages, code)) = ready.get_mut(&class).filter(|ready| ready.0 == wanted)
            else {
                continue;
            };
            emit(&finished, Some(class), code);
            finished.clear();
            code.clear();
            (*round, passed_on) = (wanted + 1, 0);
            for message in messages.drain(..) {
                runs_left[message as usize] -= 1;
                finished.extend((runs_left[message as usize] == 0).then_some(message));
            }
        } else {
            return emit(&finished, None, &[]);
        }
    }
}
