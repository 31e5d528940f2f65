//! From one start to its optimum: plain iterations, and then the squared extrapolation of Varadhan and Roland.

use super::Expectation;
use crate::cases::progress::Progress;
use crate::error::{Error, Result};
use crate::factor::reserve;
use crate::learn::fit::FitOptions;
use crate::learn::tally::Tally;
use crate::network::Network;

/// Easy fits end within these, and hard ones choose their optimum before they leap.
pub(super) const PLAIN_ITERATIONS: usize = 10;
/// The bound on a leap's length starts at this factor, and grows or shrinks by it.
const REACH_FACTOR: f64 = 4.0;
/// A leap leaves the root of an entry at least this share of its size: EM could never bring back a zero.
const LEAST_SHARE: f64 = 0.1;
/// Leaps gain unevenly, so this many in a row must gain next to nothing.
const QUIET_LEAPS: usize = 3;
/// A change of the objective by this share is rounding.
const ROUNDING: f64 = 1e-14;

/// Where a climb ended.
pub(in crate::learn) struct Summit {
    pub network: Network,
    pub log_likelihood: f64,
    /// At the start and after each iteration.
    pub objectives: Vec<f64>,
    pub converged: bool,
    /// The expectation steps that it took.
    pub passes: usize,
}

impl Summit {
    pub fn objective(&self) -> f64 {
        self.objectives[self.objectives.len() - 1]
    }
}

/// Some tables, and what the data says of them.
struct Point {
    network: Network,
    tally: Tally,
    objective: f64,
}

struct Climber<'a> {
    expectation: &'a mut dyn Expectation,
    options: &'a FitOptions<'a>,
    objectives: Vec<f64>,
    passes: usize,
    /// The bound on a leap's length.
    reach: f64,
    /// The share of the work that was last reported.
    done: std::cell::Cell<f64>,
}

/// `may_stall` is false only for a start that the counts have already put near the optimum.
pub(super) fn climb(
    start: Network,
    expectation: &mut dyn Expectation,
    options: &FitOptions,
    may_stall: bool,
) -> Result<Summit> {
    let least_gain = options.tolerance * expectation.total_weight();
    let mut climber = Climber {
        expectation,
        options,
        objectives: Vec::new(),
        passes: 0,
        reach: REACH_FACTOR,
        done: 0.0.into(),
    };
    let mut point = climber.visit(start)?;
    climber.objectives.push(point.objective);
    let (mut converged, mut last_gain, mut quiet_leaps) = (false, f64::INFINITY, 0);
    while !converged && climber.objectives.len() <= options.max_iterations {
        let (before, reach) = (point.objective, climber.reach);
        let leaps = climber.objectives.len() > PLAIN_ITERATIONS;
        point = if leaps { climber.leap(point)? } else { climber.step(&point.tally, point.network)? };
        climber.objectives.push(point.objective);

        let gain = point.objective - before;
        let has_settled = if leaps {
            // A leap that its bound cut short is still crossing a plateau.
            quiet_leaps =
                if gain > least_gain { 0 } else { quiet_leaps + usize::from(climber.reach <= reach) };
            quiet_leaps == QUIET_LEAPS
        } else {
            // Small gains must also be shrinking, so fast that all those to come add up to little.
            // The first small gain may only be the step onto a plateau.
            (last_gain <= least_gain || !may_stall) && gain <= least_gain * (1.0 - gain / last_gain)
        };
        converged = has_settled || gain <= ROUNDING * point.objective.abs();
        last_gain = gain;
    }
    let Climber { objectives, passes, .. } = climber;
    Ok(Summit {
        network: point.network,
        log_likelihood: point.tally.log_likelihood,
        objectives,
        converged,
        passes,
    })
}

impl Climber<'_> {
    fn visit(&mut self, network: Network) -> Result<Point> {
        let FitOptions { smooth, max_iterations, progress, .. } = *self.options;
        let (iteration, done) = (self.objectives.len() as f64, &self.done);
        let overall = |stage, share: f64| {
            done.set(done.get().max((iteration + share) / (max_iterations as f64 + 1.0)));
            progress.tell(stage, done.get())
        };
        let tally = self.expectation.tally(&network, Progress(Some(&overall)))?;
        self.passes += 1;
        let logarithms =
            || network.entries().map(|entry| libm::log(entry.max(f64::MIN_POSITIVE))).sum::<f64>();
        let objective = tally.log_likelihood + if smooth > 0.0 { smooth * logarithms() } else { 0.0 };
        Ok(Point { network, tally, objective })
    }

    /// One plain iteration, which reuses `network`.
    fn step(&mut self, tally: &Tally, mut network: Network) -> Result<Point> {
        network.set_rows_in_proportion(&tally.counts, self.options.smooth)?;
        self.visit(network)
    }

    /// Follows the curve through two plain iterations as far as it promises to rise, and takes one more from
    /// there. If that is no gain, the plain iterations stand.
    fn leap(&mut self, from: Point) -> Result<Point> {
        let next = self.step(&from.tally, from.network.clone())?;
        let mut after = next.network.clone();
        after.set_rows_in_proportion(&next.tally.counts, self.options.smooth)?;

        // In the roots of the entries, distance weighted by each row's count is the Fisher metric.
        let curve = || {
            let entries = from.network.entries().zip(next.network.entries()).zip(after.entries());
            entries.map(|((a, b), c)| (a.sqrt(), b.sqrt() - a.sqrt(), a.sqrt() - 2.0 * b.sqrt() + c.sqrt()))
        };
        let (mut slopes, mut bends, mut counts) = (0.0, 0.0, &next.tally.counts[..]);
        let mut along = curve();
        for (variable, (_, table)) in after.factors().enumerate() {
            let own = counts.split_off(..table.len()).expect("each entry has a count");
            for row in own.chunks_exact(after.state_count(variable)) {
                let weight: f64 = row.iter().map(|count| count + self.options.smooth).sum();
                for (_, slope, bend) in along.by_ref().take(row.len()) {
                    slopes += weight * slope * slope;
                    bends += weight * bend * bend;
                }
            }
        }
        drop(along);
        let length = (slopes / bends).sqrt().min(self.reach);
        if length > 1.0 {
            let mut entries = reserve(after.tables_len())?;
            entries.extend(curve().map(|(root, slope, bend)| {
                let far = (root + length * (2.0 * slope + length * bend))
                    .max(LEAST_SHARE * (root + 2.0 * slope + bend));
                far * far
            }));
            let mut far = from.network;
            far.set_rows_in_proportion(&entries, 0.0)?;
            match self.visit(far).and_then(|far| self.step(&far.tally, far.network)) {
                Ok(landed) if landed.objective >= next.objective => {
                    self.reach *= if length == self.reach { REACH_FACTOR } else { 1.0 };
                    return Ok(landed);
                }
                // Underflow can make a case impossible out there.
                Ok(_) | Err(Error::InvalidNetwork(_)) => self.reach = (length / REACH_FACTOR).max(2.0),
                Err(error) => return Err(error),
            }
        }
        self.visit(after)
    }
}
