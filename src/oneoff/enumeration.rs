//! Complete enumeration: the definition of the answer, written out.

use super::{Answer, Question};
use crate::{
    error::{Error, Result},
    factor::{cell_count, reserve},
};

/// The most table entries that one job may look up: some tens of seconds of work.
const MAX_LOOKUPS: f64 = 4e9;

pub(super) fn answer(question: &Question, memory_limit: u64) -> Result<Answer> {
    let Question { network, targets, factors, observed } = question;
    let mut unknown: Vec<usize> = factors.iter().flat_map(|f| f.0).chain(*targets).copied().collect();
    unknown.retain(|&v| observed[v].is_none());
    unknown.sort_unstable();
    unknown.dedup();

    let cells = cell_count(targets.iter().map(|&v| network.state_count(v)));
    let entries: usize = factors.iter().map(|factor| factor.1.len()).sum();
    question.check_memory(cells + entries as f64, memory_limit)?;
    if cell_count(unknown.iter().map(|&v| network.state_count(v))) * factors.len() as f64 > MAX_LOOKUPS {
        let digits: f64 = unknown.iter().map(|&v| libm::log10(network.state_count(v) as f64)).sum();
        return Err(Error::TooLarge(format!(
            "enumeration would visit about 10^{digits:.0} assignments of {} variables, too many to finish; \
             use elimination",
            unknown.len()
        )));
    }

    let logarithms = |values: &[f64]| values.iter().map(|&value| libm::log(value)).collect::<Vec<f64>>();
    let factors: Vec<_> = factors.iter().map(|&(scope, values)| (scope, logarithms(values))).collect();
    let cells = cells as usize;
    let mut values = reserve(cells)?;
    values.resize(cells, 0.0);
    let mut log_scale = f64::NEG_INFINITY;
    let mut states: Vec<usize> = observed.iter().map(|state| state.unwrap_or(0)).collect();
    loop {
        let term: f64 = factors.iter().map(|(scope, logs)| logs[network.cell(scope, &states)]).sum();
        // The sums are kept relative to a large term, so that they neither underflow nor overflow.
        if term > log_scale + 100.0 {
            let shrink = libm::exp(log_scale - term);
            values.iter_mut().for_each(|value| *value *= shrink);
            log_scale = term;
        }
        if term > f64::NEG_INFINITY {
            values[network.cell(targets, &states)] += libm::exp(term - log_scale);
        }

        let Some(at) = unknown.iter().position(|&v| states[v] + 1 < network.state_count(v)) else {
            return Ok(Answer { values, log_scale, best: Vec::new() });
        };
        states[unknown[at]] += 1;
        unknown[..at].iter().for_each(|&v| states[v] = 0);
    }
}
