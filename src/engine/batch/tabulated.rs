//! Where the columns allow only a few thousand different cases, each is answered once, when the batch is made.

use super::{Job, Shape, UNOBSERVED, lanes::Lanes};
use crate::{Result, engine::block::Block, factor::zeros};

const MOST_BYTES: f64 = (1 << 20) as f64;
/// Cases times bytes of code: about a millisecond.
const MOST_WORK: f64 = 5e7;

pub(super) struct Tabulated {
    /// Per column, how many rows apart its states are. Its first row is for no finding.
    strides: Vec<u32>,
    marginals: Vec<f64>,
    log_evidence: Vec<f64>,
}

impl Tabulated {
    pub fn new(shape: &Shape, lanes: &Lanes) -> Result<Option<Tabulated>> {
        let states = &shape.limits[..shape.columns.len()];
        let count: f64 = states.iter().map(|&states| f64::from(states + 1)).product();
        let bytes = count * ((shape.outputs + 1) * size_of::<f64>()) as f64;
        if states.is_empty() || bytes > MOST_BYTES || count * lanes.code_bytes() as f64 > MOST_WORK {
            return Ok(None);
        }
        let strides =
            states.iter().scan(1, |next, states| Some(std::mem::replace(next, *next * (states + 1))));
        let (count, mut case) = (count as usize, vec![UNOBSERVED; states.len()]);
        let mut cases = Vec::with_capacity(count * states.len());
        for _ in 0..count {
            cases.extend_from_slice(&case);
            for (cell, &states) in case.iter_mut().zip(states) {
                *cell = if cell.wrapping_add(1) == states { UNOBSERVED } else { cell.wrapping_add(1) };
                if *cell != UNOBSERVED {
                    break;
                }
            }
        }
        let (mut marginals, mut log_evidence) = (zeros(count * shape.outputs)?, zeros(count)?);
        let (block, cases) = (Block::new(lanes.bytes)?, &cases);
        lanes.prepare(&block);
        let job = Job {
            count,
            cases,
            weights: &[],
            marginals: &mut marginals,
            log_evidence: &mut log_evidence,
            counts: None,
        };
        lanes.run(shape.processor, &block, job);
        Ok(Some(Tabulated { strides: strides.collect(), marginals, log_evidence }))
    }

    /// Returns how many cases are impossible.
    pub fn run(&self, outputs: usize, mut job: Job) -> usize {
        let mut impossible = 0;
        for (at, case) in job.cases.chunks_exact(self.strides.len()).enumerate() {
            let row = case
                .iter()
                .zip(&self.strides)
                .map(|(cell, stride)| cell.wrapping_add(1) * stride)
                .sum::<u32>() as usize;
            if let Some(out) = job.marginals.split_off_mut(..outputs) {
                out.copy_from_slice(&self.marginals[row * outputs..][..outputs]);
            }
            if let Some(out) = job.log_evidence.get_mut(at) {
                *out = self.log_evidence[row];
            }
            impossible += usize::from(self.log_evidence[row] == f64::NEG_INFINITY);
        }
        impossible
    }
}
