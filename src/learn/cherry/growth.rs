//! The skeleton of every search: a partial tree, and the ways to start it and to attach one more variable.

use std::ops::Range;

use super::CherryTree;
use crate::cases::progress::{Progress, Stage};
use crate::error::Result;
use crate::learn::scores::{Scores, Set};

/// Weights closer than this are tied, and the one found first wins.
pub(super) const TIE: f64 = 1e-12;

/// Each variable's neighbours, sorted.
pub(super) struct Graph(pub Vec<Vec<usize>>);

impl Graph {
    pub fn new(variable_count: usize, cliques: &[Vec<usize>]) -> Graph {
        let mut neighbours = vec![Vec::new(); variable_count];
        for clique in cliques {
            for &variable in clique {
                neighbours[variable].extend(clique.iter().filter(|&&other| other != variable));
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Graph(neighbours)
    }

    /// How many of `others` are not neighbours of `variable`.
    fn strangers(&self, variable: usize, others: &[usize]) -> usize {
        others.iter().filter(|other| self.0[variable].binary_search(other).is_err()).count()
    }
}

/// The clique of a separator and one new variable.
#[derive(Clone)]
pub(super) struct Cherry {
    pub separator: Set,
    pub variable: usize,
    /// What it adds to the weight. For the first clique, all of its information.
    pub gain: f64,
}

impl Cherry {
    pub fn clique(&self) -> impl Iterator<Item = usize> + Clone {
        self.separator.iter().copied().chain([self.variable])
    }
}

pub(super) fn weight(cherries: &[Cherry]) -> f64 {
    cherries.iter().map(|cherry| cherry.gain).sum()
}

pub(super) struct Growth<'a> {
    pub scores: Scores<'a>,
    pub order: usize,
    /// The tree of the next lower order, if each clique must add exactly one edge to one.
    pub base: Option<&'a Graph>,
    pub progress: Progress<'a>,
    pub cherries: Vec<Cherry>,
    /// Every set that a variable can attach to, oldest first.
    pub separators: Vec<Set>,
    pub used: Vec<bool>,
}

impl Growth<'_> {
    pub fn variable_count(&self) -> usize {
        self.used.len()
    }

    /// The cliques of a finished tree.
    pub fn clique_count(&self) -> usize {
        self.variable_count() + 1 - self.order
    }

    pub fn unused(&self) -> Vec<usize> {
        (0..self.variable_count()).filter(|&variable| !self.used[variable]).collect()
    }

    pub fn push(&mut self, cherry: Cherry) {
        if self.cherries.is_empty() {
            cherry.separator.iter().for_each(|&variable| self.used[variable] = true);
            self.separators.push(cherry.separator.clone());
        }
        self.used[cherry.variable] = true;
        for dropped in (0..cherry.separator.len()).rev() {
            let mut separator = Set::from_slice(&cherry.separator);
            separator[dropped] = cherry.variable;
            separator[dropped..].rotate_left(1);
            self.separators.push(separator);
        }
        self.cherries.push(cherry);
    }

    /// Takes back all but the first `kept` cliques.
    pub fn truncate(&mut self, kept: usize) {
        self.cherries.drain(kept..).for_each(|cherry| self.used[cherry.variable] = false);
        if kept == 0 {
            self.used.fill(false);
            self.separators.clear();
        }
        self.separators.truncate(1 + kept * (self.order - 1));
    }

    pub fn allows(&self, separator: &[usize], variable: usize) -> bool {
        self.base.is_none_or(|base| base.strangers(variable, separator) == 1)
    }

    /// Visits every clique that the tree can start from, in lexicographic order.
    pub fn for_each_start(&mut self, mut visit: impl FnMut(&mut Self, Cherry) -> Result<()>) -> Result<()> {
        let (count, order) = (self.variable_count(), self.order);
        if let Some(base) = self.base {
            let starts = starts_with_one_new_edge(base, order);
            for (done, mut separator) in starts.iter().cloned().enumerate() {
                self.progress.report(Stage::Starting, done as f64 / starts.len() as f64)?;
                let gain = self.scores.of(&separator);
                let variable = separator.pop().expect("a clique is not empty");
                visit(self, Cherry { separator, variable, gain })?;
            }
            return Ok(());
        }
        let (mut prefix, mut gains): (Set, _) = ((0..order - 1).collect(), vec![0.0; count]);
        let (mut done, total) = (0.0, binomial(count, order));
        loop {
            self.progress.report(Stage::Starting, done / total)?;
            let candidates = Vec::from_iter(prefix.last().map_or(0, |last| last + 1)..count);
            self.scores.extend(&prefix, &candidates, |variable, gain| gains[variable] = gain);
            done += candidates.len() as f64;
            for variable in candidates {
                visit(self, Cherry { separator: prefix.clone(), variable, gain: gains[variable] })?;
            }
            let Some(at) = (0..order - 1).rfind(|&at| prefix[at] < count - order + at) else { return Ok(()) };
            let first = prefix[at] + 1;
            prefix[at..].iter_mut().zip(first..).for_each(|(variable, next)| *variable = next);
        }
    }

    /// Visits each way to attach one of `variables` to one of these separators, with its gain. A variable
    /// is given by its place in the list.
    pub fn for_each_attachment(
        &mut self,
        separators: Range<usize>,
        variables: &[usize],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        for at in separators {
            let separator = &self.separators[at];
            if self.base.is_none() {
                let gains = self.scores.gains(separator, variables);
                variables.iter().enumerate().for_each(|(place, &variable)| visit(at, place, gains[variable]));
            } else {
                let listed = variables.iter().copied().enumerate();
                let (places, allowed): (Vec<_>, Vec<_>) =
                    listed.filter(|&(_, v)| self.allows(separator, v)).unzip();
                let gains = self.scores.gains(separator, &allowed);
                places
                    .into_iter()
                    .zip(allowed)
                    .for_each(|(place, variable)| visit(at, place, gains[variable]));
            }
        }
    }

    pub fn to_tree(&self, trees_compared: u64) -> CherryTree {
        CherryTree {
            variable_count: self.variable_count(),
            cliques: self.cherries.iter().map(|cherry| cherry.clique().collect()).collect(),
            separators: self.cherries[1..].iter().map(|cherry| cherry.separator.to_vec()).collect(),
            weight: weight(&self.cherries),
            trees_compared,
        }
    }
}

/// The sets of `order` variables that lack one edge in `base`: two strangers and their common neighbours.
fn starts_with_one_new_edge(base: &Graph, order: usize) -> Vec<Set> {
    let mut starts = Vec::new();
    for (first, neighbours) in base.0.iter().enumerate() {
        let mut seconds: Vec<usize> =
            neighbours.iter().flat_map(|&between| &base.0[between]).copied().collect();
        seconds.retain(|&second| second > first && base.strangers(first, &[second]) == 1);
        seconds.sort_unstable();
        seconds.dedup();
        for second in seconds {
            let mut start: Set =
                neighbours.iter().copied().filter(|&v| base.strangers(second, &[v]) == 0).collect();
            start.extend([first, second]);
            start.sort_unstable();
            starts.extend((start.len() == order).then_some(start));
        }
    }
    starts.sort_unstable();
    starts
}

pub(super) fn binomial(from: usize, chosen: usize) -> f64 {
    (0..chosen.min(from - chosen)).fold(1.0, |ways, step| ways * (from - step) as f64 / (step + 1) as f64)
}
