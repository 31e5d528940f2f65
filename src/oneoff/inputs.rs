//! What an elimination starts from: the network's tables in place, through strides that skip what is observed.

use std::borrow::Cow;

use super::{
    Question, Wanted,
    operand::{Algebra, Operand, Strides},
};
use crate::{
    error::{Error, Result},
    kernel::{Processor, range},
    network::separation::Pieces,
};

pub(super) struct Inputs<'a> {
    /// Its variables are numbered afresh, targets first. Each target is in some table.
    pub algebra: Algebra,
    pub tables: Vec<Operand<'a>>,
    /// The logarithm of the factors that are wholly observed.
    pub log_scale: f64,
}

pub(super) fn gather<'a>(question: &Question<'a>, wanted: Wanted) -> Result<Inputs<'a>> {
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
        let (mut strides, mut first, mut last, mut stride) = (Strides::default(), 0, 0, values.len());
        for &variable in scope {
            let count = network.state_count(variable);
            stride /= count;
            if let Some(state) = fixed_state(variable) {
                first += state * stride;
            } else {
                strides.push((variable as u32, stride as u32));
                last += (count - 1) * stride;
            }
        }
        let values = &values[first..=first + last];
        if let Some(&(variable, _)) = strides.first() {
            let piece = pieces.find(variable as usize);
            matters[piece] = matters[piece] || values.contains(&0.0);
            slices.push((piece, strides, values));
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
    for (_, mut strides, values) in slices.into_iter().filter(|slice| matters[slice.0]) {
        for (variable, _) in &mut strides {
            let old = *variable as usize;
            *variable = *renumbered[old].get_or_insert_with(|| {
                state_counts.push(network.state_count(old));
                state_counts.len() as u32 - 1
            });
        }
        tables.push(Operand::new(processor, strides, Cow::Borrowed(values)));
    }
    // An observed target, or a Markov network's, may be in no table so far.
    for (at, &target) in targets.iter().enumerate() {
        if fixed_state(target).is_some() || network.is_markov() {
            let allowed = |state| f64::from(fixed_state(target).is_none_or(|fixed| fixed == state));
            let values = (0..state_counts[at]).map(allowed).collect();
            tables.push(Operand::new(processor, Strides::from_slice(&[(at as u32, 1)]), values));
        }
    }

    Ok(Inputs { algebra: Algebra { processor, state_counts }, tables, log_scale })
}
