//! Variable elimination. It reads the network's tables in place, through strides that skip what is observed.

use std::{borrow::Cow, mem::take};

use super::{
    Answer, Question, Wanted,
    table::{self, Layout, Table},
};
use crate::{
    compile::search::{
        buckets::{Fate, Join},
        rooted::rooted_tree,
        shape::{Scope, table_size},
    },
    error::{Error, Result},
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
                layout.push((variable as u32, stride as u32));
                last += (count - 1) * stride;
            }
        }
        let values = &values[first..=first + last];
        if let Some(&(variable, _)) = layout.first() {
            let piece = pieces.find(variable as usize);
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
    let mut renumbered = vec![None; network.variable_count()];
    targets.iter().enumerate().for_each(|(at, &v)| renumbered[v] = Some(at as u32));
    let (processor, mut tables) = (Processor::best(), Vec::with_capacity(2 * (slices.len() + targets.len())));
    for (_, mut layout, values) in slices.into_iter().filter(|slice| matters[slice.0]) {
        for (variable, _) in &mut layout {
            let old = *variable as usize;
            *variable = *renumbered[old].get_or_insert_with(|| {
                state_counts.push(network.state_count(old));
                state_counts.len() as u32 - 1
            });
        }
        tables.push(Table::new(processor, layout, Cow::Borrowed(values)));
    }
    // An observed target, or a Markov network's, may be in no table so far.
    for (at, &target) in targets.iter().enumerate() {
        if fixed_state(target).is_some() || network.is_markov() {
            let allowed = |state| f64::from(fixed_state(target).is_none_or(|fixed| fixed == state));
            let values = (0..state_counts[at]).map(allowed).collect();
            tables.push(Table::new(processor, Layout::from_slice(&[(at as u32, 1)]), values));
        }
    }

    let scopes: Vec<Scope> =
        tables.iter().map(|table| table.layout.iter().map(|axis| axis.0).collect()).collect();
    let mut fates = vec![Fate::Summed; state_counts.len()];
    fates[..targets.len()].fill(if wanted == Wanted::Best { Fate::Maximised } else { Fate::Kept });
    let steps = rooted_tree(&state_counts, &scopes, &fates, 1.0)
        .map_err(|hopeless| Error::MemoryLimit { needed: hopeless.bytes, limit: memory_limit })?;
    let sizes: Vec<f64> = steps.iter().map(|step| table_size(&step.kept, &state_counts)).collect();
    question.check_memory(peak_entries(&tables, &steps, &sizes), memory_limit)?;
    check_cell_count(sizes.into_iter().fold(0.0, f64::max))?;

    let mut maxima = Vec::new();
    for step in &steps {
        let mut operand = |table: usize| take(&mut tables[table]).settle();
        let operands = [operand(step.first)?, step.second.map_or(Ok(Table::default()), operand)?];
        tables.push(table::run(step, processor, &state_counts, &operands)?);
        maxima.extend((step.reduce == Reduce::Max).then_some((step, operands)));
    }

    let result = tables.pop().unwrap_or_default();
    let mut answer = Answer { values: vec![1.0], log_scale, best: Vec::new() };
    if wanted == Wanted::Proportions && !targets.is_empty() {
        answer.values = result.shares(&state_counts[..targets.len()])?;
    } else {
        answer.log_scale += result.logarithm().ok_or(Error::ImpossibleEvidence)?;
    }
    if wanted == Wanted::Best {
        answer.best.resize(targets.len(), 0);
        for (step, operands) in maxima.iter().rev() {
            table::trace_back(step, &state_counts, operands, &mut answer.best);
        }
    }
    Ok(answer)
}

/// The most entries that are held at one time. `sizes` are those of the steps' results.
fn peak_entries(inputs: &[Table], steps: &[Join], sizes: &[f64]) -> f64 {
    let mut held = inputs.iter().map(Table::own_entries).sum::<usize>() as f64;
    let mut peak = held;
    for (step, size) in steps.iter().zip(sizes) {
        held += size;
        peak = peak.max(held);
        // The operands of a maximum stay, to trace the best states back.
        if step.reduce == Reduce::Sum {
            let results = step.operands().filter_map(|table| table.checked_sub(inputs.len()));
            held -= results.map(|result| sizes[result]).sum::<f64>();
        }
    }
    // The answer is a copy of the last result, in the targets' order.
    peak.max(held + sizes.last().unwrap_or(&1.0))
}
