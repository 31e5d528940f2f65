//! Removing the edges that a test of conditional independence finds needless.

use rustc_hash::{FxHashMap, FxHashSet};
use statrs::function::gamma::checked_gamma_ur;

use super::CherryTree;
use crate::cases::data::check_smooth;
use crate::learn::Data;
use crate::learn::counting::Counter;
use crate::{Error, Result};

impl CherryTree {
    /// The junction tree that is left when each edge that lies in one clique is tested, given the rest of
    /// that clique, and removed if the G-test's p-value is at least `alpha`.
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

        let mut at = 0;
        while at < cliques.len() {
            let without = |gone: &[usize]| {
                cliques[at].iter().copied().filter(|v| !gone.contains(v)).collect::<Vec<_>>()
            };
            let needless = edges(&cliques[at]).find(|&[a, b]| {
                holders[&[a, b]] == 1 && tested.insert([a, b]) && {
                    let table = counter.table(&[without(&[a, b]), vec![a, b]].concat());
                    p_value(&table, data.states(a).len(), data.states(b).len(), smooth) >= alpha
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

        let information = |sets: &[Vec<usize>]| {
            sets.iter().map(|set| data.mutual_information(set, smooth)).sum::<Result<f64>>()
        };
        let weight = information(&cliques)? - information(&separators)?;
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

/// Of the G-test that a table's last two axes are independent given the others. Each margin is smoothed apart.
fn p_value(table: &[f64], height: usize, width: usize, smooth: f64) -> f64 {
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
    let freedom = (height - 1) * (width - 1) * slices;
    // No freedom, or a statistic that smoothing has pushed below zero, is no sign of dependence.
    checked_gamma_ur(freedom as f64 / 2.0, half_g).unwrap_or(1.0)
}
