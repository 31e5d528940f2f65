//! Variable elimination. It reads the network's tables in place, through strides that skip what is observed.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use super::plan::{Layout, Plan, Step};
use super::{Answer, Question, Wanted, check_memory};
use crate::factor::cell_count;
use crate::factor::contract::{Arithmetic, Linear, contract};
use crate::network::separation::Pieces;
use crate::{Error, Result};

/// Entries stay between this and its reciprocal, or the work is redone in logarithms.
const TINY: f64 = 1e-290;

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
    let mut matters = vec![wanted == Wanted::Magnitude; network.variable_count()];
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
                layout.variables.push(variable);
                layout.strides.push(stride);
                last += (count - 1) * stride;
            }
        }
        let values = &values[first..=first + last];
        if let Some(&variable) = layout.variables.first() {
            let piece = pieces.find(variable);
            matters[piece] = matters[piece] || values.contains(&0.0);
            slices.push((piece, layout, values));
        } else if values[0] == 0.0 {
            return Err(Error::ImpossibleEvidence);
        } else if wanted == Wanted::Magnitude {
            log_scale += libm::log(values[0]);
        }
    }

    // Number the remaining variables afresh, targets first.
    let mut state_counts = Vec::with_capacity(targets.len() + slices.len());
    state_counts.extend(targets.iter().map(|&v| network.state_count(v)));
    let mut renumbered = vec![usize::MAX; network.variable_count()];
    targets.iter().enumerate().for_each(|(at, &v)| renumbered[v] = at);
    let mut layouts = Vec::with_capacity(slices.len() + targets.len());
    let mut inputs = Vec::with_capacity(slices.len() + targets.len());
    for (_, mut layout, values) in slices.into_iter().filter(|slice| matters[slice.0]) {
        for variable in &mut layout.variables {
            if renumbered[*variable] == usize::MAX {
                renumbered[*variable] = state_counts.len();
                state_counts.push(network.state_count(*variable));
            }
            *variable = renumbered[*variable];
        }
        layouts.push(layout);
        inputs.push(Cow::Borrowed(values));
    }
    // An observed target, or a Markov network's, may be in no table so far.
    for (at, &target) in targets.iter().enumerate() {
        if fixed_state(target).is_some() || network.is_markov() {
            let allowed = |state| f64::from(fixed_state(target).is_none_or(|fixed| fixed == state));
            layouts.push(Layout { variables: [at].as_slice().into(), strides: [1].as_slice().into() });
            inputs.push((0..state_counts[at]).map(allowed).collect());
        }
    }

    let plan = Plan::new(&state_counts, layouts, &(0..targets.len()).collect::<Vec<_>>());
    check_memory(plan.peak_entries, memory_limit)?;
    let mut answer = match run_scaled(&plan.steps, &inputs)? {
        Some(answer) => answer,
        None => run_in_logarithms(&plan.steps, &inputs)?,
    };
    answer.log_scale += log_scale;
    Ok(answer)
}

/// A table with bounds on its positive entries.
#[derive(Default)]
struct Bounded<'a> {
    values: Cow<'a, [f64]>,
    low: f64,
    high: f64,
}

impl<'a> Bounded<'a> {
    const ONE: Bounded<'static> = Bounded { values: Cow::Borrowed(&[1.0]), low: 1.0, high: 1.0 };

    fn new(values: Cow<'a, [f64]>) -> Bounded<'a> {
        // Four running bounds, in a form that compiles to vector instructions.
        let (mut low, mut high) = ([f64::MAX; 4], [0.0; 4]);
        let mut include = |lane: usize, value: f64| {
            let positive = if value > 0.0 { value } else { f64::MAX };
            low[lane] = if positive < low[lane] { positive } else { low[lane] };
            high[lane] = if value > high[lane] { value } else { high[lane] };
        };
        let (fours, rest) = values.as_chunks::<4>();
        fours.iter().for_each(|four| (0..4).for_each(|lane| include(lane, four[lane])));
        rest.iter().for_each(|&value| include(0, value));
        match (low.into_iter().fold(f64::MAX, f64::min), high.into_iter().fold(0.0, f64::max)) {
            (_, 0.0) => Bounded { values, low: 1.0, high: 1.0 },
            (low, high) => Bounded { values, low, high },
        }
    }

    fn tighten(&mut self) {
        *self = Bounded::new(std::mem::take(&mut self.values));
    }

    /// Brings the largest entry near 1. Returns the power of two taken out.
    fn rescale(&mut self) -> i32 {
        let exponent = libm::frexp(self.high).1.clamp(-1000, 1000);
        let scale = libm::scalbn(1.0, -exponent);
        self.values.to_mut().iter_mut().for_each(|value| *value *= scale);
        (self.low, self.high) = (self.low * scale, self.high * scale);
        exponent
    }
}

/// Runs the steps on plain numbers, rescaled by powers of two. Gives `None` if their range would not do.
fn run_scaled(steps: &[Step], inputs: &[Cow<[f64]>]) -> Result<Option<Answer>> {
    let mut tables = Vec::with_capacity(inputs.len() + steps.len());
    tables.extend(inputs.iter().map(|values| Bounded::new(Cow::Borrowed(values))));
    let (mut exponent, mut log_scale) = (0i64, 0.0);
    for step in steps {
        let mut left = step.left.map_or(Bounded::ONE, |left| std::mem::take(&mut tables[left]));
        let mut right = std::mem::take(&mut tables[step.right]);
        let fits = |a: &Bounded, b: &Bounded| a.low * b.low >= TINY && a.high * b.high <= 1.0 / TINY;
        if !fits(&left, &right) {
            left.tighten();
            right.tighten();
        }
        if !fits(&left, &right) {
            exponent += i64::from(left.rescale() + right.rescale());
            if !fits(&left, &right) {
                return Ok(None);
            }
        }
        let values = contract::<Linear>(&step.kept, &step.summed, &left.values, &right.values)?;
        if step.kept.is_empty() {
            if values[0] == 0.0 {
                return Err(Error::ImpossibleEvidence);
            }
            log_scale += libm::log(values[0]);
        }
        // Bounds that are only multiplied grow loose, and tightening them is cheap while tables are small.
        let (low, high) = (
            left.low * right.low,
            left.high * right.high * cell_count(step.summed.iter().map(|axis| axis.len)),
        );
        let is_cheap = values.len() <= 256 && low < 1e-20;
        tables.push(if is_cheap {
            Bounded::new(values.into())
        } else {
            Bounded { values: values.into(), low, high }
        });
    }
    let values = final_table(steps, tables.pop().map(|table| table.values)).unwrap_or_else(|| vec![1.0]);
    Ok(Some(Answer { values, log_scale: log_scale + exponent as f64 * LN_2 }))
}

/// Entries are natural logarithms: slow, but nothing underflows.
struct Logarithmic;

impl Arithmetic for Logarithmic {
    #[inline(always)]
    fn times(a: f64, b: f64) -> f64 {
        a + b
    }

    fn plus(a: f64, b: f64) -> f64 {
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        if low == f64::NEG_INFINITY { high } else { high + libm::log1p(libm::exp(low - high)) }
    }
}

fn run_in_logarithms(steps: &[Step], inputs: &[Cow<[f64]>]) -> Result<Answer> {
    let mut tables: Vec<Vec<f64>> =
        inputs.iter().map(|values| values.iter().map(|&value| libm::log(value)).collect()).collect();
    let mut log_scale = 0.0;
    for step in steps {
        let left = step.left.map_or_else(|| vec![0.0], |left| std::mem::take(&mut tables[left]));
        let right = std::mem::take(&mut tables[step.right]);
        let mut values = contract::<Logarithmic>(&step.kept, &step.summed, &left, &right)?;
        // Logarithms near zero keep more of their digits.
        let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if largest == f64::NEG_INFINITY {
            return Err(Error::ImpossibleEvidence);
        }
        values.iter_mut().for_each(|value| *value -= largest);
        log_scale += largest;
        tables.push(values);
    }
    let mut values = final_table(steps, tables.pop().map(Cow::Owned)).unwrap_or_else(|| vec![0.0]);
    values.iter_mut().for_each(|value| *value = libm::exp(*value));
    Ok(Answer { values, log_scale })
}

/// The last step's result, unless there are no targets and every number went into the scale.
fn final_table(steps: &[Step], last: Option<Cow<[f64]>>) -> Option<Vec<f64>> {
    last.filter(|_| steps.last().is_some_and(|step| !step.kept.is_empty())).map(Cow::into_owned)
}
