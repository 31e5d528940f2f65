//! Forward sampling: independent cases from a network's prior.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::Network;
use crate::error::{Error, Result};

/// Cases drawn together, a variable at a time, so that each loop's shape repeats and its table stays cached.
const LANES: usize = 32;

/// A stream of independent cases from a Bayesian network.
///
/// The stream depends on the network and the seed alone, however it is cut into calls.
#[derive(Clone, Debug)]
pub struct Sampler {
    /// In topological order.
    draws: Vec<Draw>,
    generator: Xoshiro256PlusPlus,
    /// Each variable's state in the cases drawn ahead.
    ahead: Vec<[u32; LANES]>,
    next_lane: usize,
}

#[derive(Clone, Debug)]
struct Draw {
    variable: usize,
    /// Each parent with its state count.
    parents: Vec<(usize, u32)>,
    /// For each row, the cumulative probability of every state but the last.
    thresholds: Vec<f64>,
    thresholds_per_row: usize,
}

impl Sampler {
    /// Starts the stream. The sampler keeps its own copy of the tables.
    pub fn new(network: &Network, seed: u64) -> Result<Sampler> {
        network.require_dag("forward sampling")?;
        let bytes = |(scope, table): (&[usize], &[f64])| {
            size_of::<(Draw, [u32; LANES])>() + 2 * size_of_val(scope) + size_of_val(table)
        };
        Error::check_room(network.factors().map(bytes).sum::<usize>() as f64)?;
        Ok(Sampler {
            draws: network.topological_order().into_iter().map(|v| Draw::new(network, v)).collect(),
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
            ahead: vec![[0; LANES]; network.variable_count()],
            next_lane: LANES,
        })
    }

    /// Writes the next `count` cases one after another, each as the state of every variable.
    pub fn sample(&mut self, count: usize, out: &mut [u32]) -> Result<()> {
        let width = self.ahead.len();
        let out = Error::check_buffer(out, count.saturating_mul(width))?;
        for case in out.chunks_exact_mut(width.max(1)) {
            if self.next_lane == LANES {
                self.draw_ahead();
            }
            let lane = self.next_lane % LANES;
            case.iter_mut().zip(&self.ahead).for_each(|(state, lanes)| *state = lanes[lane]);
            self.next_lane += 1;
        }
        Ok(())
    }

    fn draw_ahead(&mut self) {
        for draw in &self.draws {
            let mut rows = [0u32; LANES];
            for &(parent, count) in &draw.parents {
                rows.iter_mut().zip(self.ahead[parent]).for_each(|(row, state)| *row = *row * count + state);
            }
            let (generator, states) = (&mut self.generator, &mut self.ahead[draw.variable]);
            // A length that the compiler knows unrolls the comparisons.
            match draw.thresholds_per_row {
                1 => pick(&draw.thresholds, 1, &rows, generator, states),
                2 => pick(&draw.thresholds, 2, &rows, generator, states),
                3 => pick(&draw.thresholds, 3, &rows, generator, states),
                width => pick(&draw.thresholds, width, &rows, generator, states),
            }
        }
        self.next_lane = 0;
    }
}

#[inline(always)]
fn pick(thresholds: &[f64], width: usize, rows: &[u32], generator: &mut impl RngCore, states: &mut [u32]) {
    for (state, &row) in states.iter_mut().zip(rows) {
        let uniform = (generator.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        let row = &thresholds[row as usize * width..][..width];
        *state = match width {
            ..8 => row.iter().filter(|&&threshold| threshold <= uniform).count(),
            _ => row.partition_point(|&threshold| threshold <= uniform),
        } as u32;
    }
}

impl Draw {
    fn new(network: &Network, variable: usize) -> Draw {
        let count = network.state_count(variable);
        let mut thresholds = Vec::with_capacity(network.table(variable).len());
        for row in network.table(variable).chunks_exact(count) {
            // Dividing by the same sum makes the threshold before trailing zeros exactly 1.
            let (total, mut below) = (row.iter().sum::<f64>(), 0.0);
            thresholds.extend(row[..count - 1].iter().map(|probability| {
                below += probability;
                below / total
            }));
        }
        let parents = network.parents(variable).iter().map(|&p| (p, network.state_count(p) as u32)).collect();
        Draw { variable, parents, thresholds, thresholds_per_row: count - 1 }
    }
}
