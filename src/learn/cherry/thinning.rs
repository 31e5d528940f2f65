//! Removing the edges that a test of conditional independence finds needless.

use std::f64::consts::LN_2;

use rustc_hash::{FxHashMap, FxHashSet};
use statrs::function::gamma::checked_gamma_ur;

use super::CherryTree;
use crate::cases::data::{Data, check_smooth};
use crate::error::{Error, Result};
use crate::learn::counting::Counter;
use crate::learn::scores::Scores;

impl CherryTree {
    /// The junction tree that is left when each edge that lies in one clique is tested, given the rest of
    /// that clique, and removed if the G-test's p-value is at least `alpha`. Where gaps in the rest hide rows
    /// from that test, the weight that the edge carries must pass the same test.
    pub fn thin(&self, data: &Data, alpha: f64, smooth: f64) -> Result<CherryTree> {
        self.check_data(data)?;
        check_smooth(smooth)?;
        check_alpha(alpha)?;
        let by_name = |sets: &[Vec<usize>]| {
            let mut sets = sets.to_vec();
            sets.iter_mut().for_each(|set| set.sort_by_key(|&variable| data.column_name(variable)));
            sets
        };
        let (mut cliques, mut separators) = (by_name(&self.cliques), by_name(&self.separators));
        let mut holders = FxHashMap::<_, usize>::default();
        cliques
            .iter()
            .flat_map(|clique| edges(clique))
            .for_each(|edge| *holders.entry(edge).or_default() += 1);
        let (mut tested, mut counter) = (FxHashSet::default(), Counter::new(data));
        let mut scores = Scores::new(data, smooth);

        let mut at = 0;
        while at < cliques.len() {
            let without = |gone: &[usize]| {
                cliques[at].iter().copied().filter(|v| !gone.contains(v)).collect::<Vec<_>>()
            };
            let needless = edges(&cliques[at]).find(|&[a, b]| {
                holders[&[a, b]] == 1 && tested.insert([a, b]) && {
                    let (rest, height, width) =
                        (without(&[a, b]), data.states(a).len(), data.states(b).len());
                    let table = counter.table(&[&rest[..], &[a, b]].concat());
                    let freedom = (height - 1) * (width - 1) * (table.len() / (height * width));
                    let passes = |half_g| p_value(half_g, freedom) >= alpha;
                    passes(half_g(&table, height, width, smooth))
                        && (!scores.has_gaps(&rest) || {
                            let kept =
                                scores.of(&without(&[a])) + scores.of(&without(&[b])) - scores.of(&rest);
                            passes((scores.of(&cliques[at]) - kept) * LN_2 * scores.cases())
                        })
                }
            });
            let Some([a, b]) = needless else {
                at += 1;
                continue;
            };
            let (pieces, shared) = ([without(&[b]), without(&[a])], without(&[a, b]));
            edges(&cliques.remove(at)).for_each(|edge| *holders.entry(edge).or_default() -= 1);
            separators.push(shared);
            for piece in pieces {
                if let Some(copy) = separators.iter().position(|separator| *separator == piece) {
                    separators.remove(copy);
                } else {
                    edges(&piece).for_each(|edge| *holders.entry(edge).or_default() += 1);
                    cliques.push(piece);
                }
            }
            at = 0;
        }

        let mut information = |sets: &[Vec<usize>]| sets.iter().map(|set| scores.of(set)).sum::<f64>();
        let weight = information(&cliques) - information(&separators);
        Ok(CherryTree { cliques, separators, weight, ..*self })
    }
}

fn check_alpha(alpha: f64) -> Result<()> {
    let valid = alpha > 0.0 && alpha < 1.0;
    if valid {
        Ok(())
    } else {
        Err(Error::InvalidArgument("the significance level must lie between 0 and 1"))
    }
}

fn edges(clique: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..clique.len()).flat_map(move |at| clique[at + 1..].iter().map(move |&second| [clique[at], second]))
}

/// Half of G, for the test that a table's last two axes are independent given the others.
/// Each margin is smoothed apart.
fn half_g(table: &[f64], height: usize, width: usize, smooth: f64) -> f64 {
    let (rows, slices): (f64, usize) = (table.iter().sum(), table.len() / (height * width));
    let log_share =
        |count: f64, cells: usize| libm::log((count + smooth) / (rows + smooth * (slices * cells) as f64));
    let term = |count: f64, cells: usize| if count > 0.0 { count * log_share(count, cells) } else { 0.0 };
    let mut half_g = 0.0;
    for slice in table.chunks_exact(height * width) {
        half_g += slice.iter().map(|&count| term(count, height * width)).sum::<f64>();
        half_g += term(slice.iter().sum(), 1);
        half_g -= slice.chunks_exact(width).map(|line| term(line.iter().sum(), height)).sum::<f64>();
        half_g -= (0..width).map(|at| term(slice[at..].iter().step_by(width).sum(), width)).sum::<f64>();
    }
    half_g
}

fn p_value(half_g: f64, freedom: usize) -> f64 {
    // No freedom, or a statistic that smoothing has pushed below zero, is no sign of dependence.
    checked_gamma_ur(freedom as f64 / 2.0, half_g).unwrap_or(1.0)
}
