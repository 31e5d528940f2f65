//! Variable elimination. It reads the network's tables in place, through strides that skip what is observed.

use std::{borrow::Cow, mem::take};

use super::{
    Answer, Question, Wanted, check_memory,
    plan::Plan,
    table::{Layout, Table},
};
use crate::{
    Error, Result,
    factor::check_cell_count,
    kernel::{Processor, Reduce, range},
    network::separation::Pieces,
};

pub(super) fn answer(question: &Question, wanted: Wanted, memory_limit: u64) -> Result<Answer> {
    let Question { network, targets, factors, observed } = question;
    let fixed_state = |v: usize| observed[v].or((network.state_count(v) == 1).then_some(0));
    let mut pieces = Pieces::new(network.variable_count());
    if wanted == Wanted::Proportions {
        for (scope, _) in factors {
            pieces.join(scope.iter().copied().filter(|&v| fixed_state(v).is_none()));
        }
        pieces.join(targets.iter().copied());
    }

    // A piece that the findings cut off from the targets matters only if it could make them impossible.
    let mut matters = vec![wanted != Wanted::Proportions; network.variable_count()];
    targets.iter().for_each(|&v| matters[pieces.find(v)] = true);
    let mut log_scale = 0.0;
    let mut slices = Vec::with_capacity(factors.len());
    for &(scope, values) in factors {
        let (mut layout, mut first, mut last, mut stride) = (Layout::default(), 0, 0, values.len());
        for &variable in scope {
            let count = network.state_count(variable);
            stride /= count;
            if let Some(state) = fixed_state(variable) {
                first += state * stride;
            } else {
                layout.push((variable, stride as u32));
                last += (count - 1) * stride;
            }
        }
        let values = &values[first..=first + last];
        if let Some(&(variable, _)) = layout.first() {
            let piece = pieces.find(variable);
            matters[piece] = matters[piece] || values.contains(&0.0);
            slices.push((piece, layout, values));
        } else if values[0] == 0.0 {
            return Err(Error::ImpossibleEvidence);
        } else if wanted != Wanted::Proportions {
            log_scale += range::ln(values[0], 0);
        }
    }

    // Number the remaining variables afresh, targets first.
    let mut state_counts = Vec::with_capacity(targets.len() + slices.len());
    state_counts.extend(targets.iter().map(|&v| network.state_count(v)));
    let mut renumbered = vec![usize::MAX; network.variable_count()];
    targets.iter().enumerate().for_each(|(at, &v)| renumbered[v] = at);
    let (processor, mut tables) = (Processor::best(), Vec::with_capacity(3 * (slices.len() + targets.len())));
    for (_, mut layout, values) in slices.into_iter().filter(|slice| matters[slice.0]) {
        for (variable, _) in &mut layout {
            if renumbered[*variable] == usize::MAX {
                renumbered[*variable] = state_counts.len();
                state_counts.push(network.state_count(*variable));
            }
            *variable = renumbered[*variable];
        }
        tables.push(Table::new(processor, layout, Cow::Borrowed(values)));
    }
    // An observed target, or a Markov network's, may be in no table so far.
    for (at, &target) in targets.iter().enumerate() {
        if fixed_state(target).is_some() || network.is_markov() {
            let allowed = |state| f64::from(fixed_state(target).is_none_or(|fixed| fixed == state));
            let values = (0..state_counts[at]).map(allowed).collect();
            tables.push(Table::new(processor, Layout::from_slice(&[(at, 1)]), values));
        }
    }

    let scopes: Vec<_> =
        tables.iter().map(|table| table.layout.iter().map(|axis| axis.0).collect()).collect();
    let plan = Plan::search(&state_counts, &scopes, targets.len(), wanted == Wanted::Best);
    check_memory(plan.peak_entries, memory_limit)?;
    check_cell_count(plan.sizes.iter().copied().fold(0.0, f64::max))?;
    let mut maxima = Vec::new();
    for step in &plan.steps {
        let operands = [
            step.left.map_or_else(Table::default, |left| take(&mut tables[left])),
            take(&mut tables[step.right]),
        ];
        let table = step.run(processor, &state_counts, &operands)?;
        if step.kept.is_empty() {
            log_scale += table.logarithm().ok_or(Error::ImpossibleEvidence)?;
        }
        tables.push(table);
        maxima.extend((step.reduce == Reduce::Max).then_some((step, operands)));
    }

    let mut answer = Answer { values: vec![1.0], log_scale, best: Vec::new() };
    if wanted == Wanted::Best {
        answer.best.resize(targets.len(), 0);
        maxima
            .iter()
            .rev()
            .for_each(|(step, operands)| step.trace_back(&state_counts, operands, &mut answer.best));
    } else if let (Some(table), false) = (tables.last(), targets.is_empty()) {
        answer.values = table.shares(&state_counts[..targets.len()])?;
    }
    Ok(answer)
}
