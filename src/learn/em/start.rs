//! Tables for EM to start from.
//!
//! Evidence fades along a path of hidden variables as the product of the links' strengths, and with it EM's steps.
//! So where the data leaves a table open, the child starts as a noisy copy of its parents.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::error::Result;
use crate::factor::reserve;
use crate::network::Network;

/// A parent with a value in less than this share of the rows counts as hidden.
const HIDDEN: f64 = 0.05;
/// The logarithm of the odds that an only child starts as a copy of its parent.
const COPY_ODDS: f64 = 2.5;
/// Two states are twins if no child's rows for them are further apart than this, in total variation.
const TWINS: f64 = 0.3;
/// How hard the rows of other states are shaken, as a share of a fresh start.
const NUDGE: f64 = 0.25;

/// What the data says of the tables before any inference.
pub(in crate::learn) struct Start {
    /// Each family's counts over the rows that hold all of it.
    counts: Vec<f64>,
    /// For each variable, whether those say too little of its table to settle which optimum EM reaches.
    open: Vec<bool>,
    hidden: Vec<bool>,
    /// The weight of one case.
    case: f64,
    /// (previous, current), in a model over time.
    pairs: Vec<(usize, usize)>,
}

impl Start {
    /// `coverage` is, for each variable, the share of the rows that have a value for it.
    pub fn new(network: &Network, counts: Vec<f64>, coverage: &[f64], mean_weight: f64) -> Start {
        let is_hidden =
            |variable: usize| coverage[variable] < HIDDEN && !network.children(variable).is_empty();
        let hidden = Vec::from_iter((0..coverage.len()).map(is_hidden));
        let mut rest = &counts[..];
        let is_open = |(family, table): (&[usize], &[f64])| {
            let own = rest.split_off(..table.len()).expect("each entry has a count");
            family.iter().any(|&member| hidden[member])
                || (family.len() > 1 && own.iter().all(|&count| count == 0.0))
        };
        let open = network.factors().map(is_open).collect();
        Start {
            counts,
            open,
            hidden,
            case: if mean_weight > 0.0 { mean_weight } else { 1.0 },
            pairs: Vec::new(),
        }
    }

    /// Most processes tend to stay as they are, so most starts make a current variable a noisy copy of its previous one.
    pub fn over_time(self, pairs: &[(usize, usize)]) -> Start {
        Start { pairs: pairs.into(), ..self }
    }

    /// The share of the tables that are open. Unless it is 0, different starts may well reach different optima.
    pub fn open_share(&self) -> f64 {
        self.open.iter().filter(|&&open| open).count() as f64 / self.open.len() as f64
    }

    /// Whether some hidden states are hardly told apart, as on a plateau.
    pub fn has_twins(&self, network: &Network) -> bool {
        (0..network.variable_count())
            .any(|parent| self.hidden[parent] && self.twins(network, parent).contains(&true))
    }

    /// The counts, with one random case added to each row, since EM could never leave a zero.
    pub fn draw(&self, network: &Network, attempt: usize, generator: &mut impl Rng) -> Result<Network> {
        let mut network = network.clone();
        let logits = self.draw_logits(&network, attempt, generator)?;
        network.set_rows_in_proportion(&Vec::from_iter(logits.into_iter().map(libm::exp)), 0.0)?;
        let mut counts = reserve(self.counts.len())?;
        counts.extend(
            self.counts.iter().zip(network.entries()).map(|(count, share)| count + self.case * share),
        );
        network.set_rows_in_proportion(&counts, 0.0)?;
        Ok(network)
    }

    /// Tables near the given ones that have none of their symmetry. Twin states are pushed far apart, while
    /// the others keep their meaning.
    pub fn shake(&self, network: &Network, attempt: usize, generator: &mut impl Rng) -> Result<Network> {
        let twins: Vec<_> = (0..network.variable_count()).map(|parent| self.twins(network, parent)).collect();
        let mut entries = self.draw_logits(network, attempt, generator)?;
        let mut rest = &mut entries[..];
        for variable in 0..network.variable_count() {
            for (number, row) in
                network.table(variable).chunks_exact(network.state_count(variable)).enumerate()
            {
                let is_twin =
                    parent_states(network, variable, number).any(|(parent, state)| twins[parent][state]);
                let force = match self.open[variable] {
                    true if is_twin => 1.0,
                    true => NUDGE,
                    false => 0.0,
                };
                let logits = rest.split_off_mut(..row.len()).expect("each entry has a logit");
                logits
                    .iter_mut()
                    .zip(row)
                    .for_each(|(logit, entry)| *logit = entry * libm::exp(force * *logit));
            }
        }
        let mut network = network.clone();
        network.set_rows_in_proportion(&entries, 0.0)?;
        Ok(network)
    }

    /// Logarithms of random tables, up to a constant for each row. In every other attempt an observed child is
    /// no copy, so that the data tells which states go together.
    fn draw_logits(&self, network: &Network, attempt: usize, generator: &mut impl Rng) -> Result<Vec<f64>> {
        let mut shuffled = |variable: usize| {
            let mut ranks = Vec::from_iter(0..network.state_count(variable));
            ranks.shuffle(generator);
            ranks
        };
        // A variable passes on to its first child the order of states that it got from its parents, so that a
        // whole path agrees on it. Each other child tells the states apart in a way of its own.
        let ranks = Vec::from_iter((0..network.variable_count()).map(&mut shuffled));
        let mut logits = reserve(network.tables_len())?;
        for (variable, own) in ranks.iter().enumerate() {
            let start = logits.len();
            logits.resize(start + network.table(variable).len(), 0.0);
            let (parents, mut stride) = (network.parents(variable), 1);
            let is_copy = self.open[variable] && (self.hidden[variable] || attempt % 2 == 1);
            for &parent in parents.iter().rev().filter(|_| is_copy) {
                let children = network.children(parent);
                let theirs = if attempt % 3 < 2 && self.pairs.contains(&(parent, variable)) {
                    own.clone()
                } else if children.iter().min() == Some(&variable) {
                    ranks[parent].clone()
                } else {
                    shuffled(parent)
                };
                let groups = own.len().min(theirs.len());
                let odds = COPY_ODDS + libm::log(groups.max(2) as f64 - 1.0);
                let strength = odds / ((children.len() * parents.len()) as f64).sqrt();
                for (number, row) in logits[start..].chunks_exact_mut(own.len()).enumerate() {
                    let group = theirs[number / stride % theirs.len()] * groups / theirs.len();
                    let copies =
                        row.iter_mut().zip(own).filter(|(_, rank)| **rank * groups / own.len() == group);
                    copies.for_each(|(logit, _)| *logit += strength);
                }
                stride *= theirs.len();
            }
        }
        logits.iter_mut().for_each(|logit| *logit += generator.random_range(-0.5..0.5));
        Ok(logits)
    }

    /// For each state of `parent`, whether its children hardly tell it from another.
    fn twins(&self, network: &Network, parent: usize) -> Vec<bool> {
        let (states, children) = (network.state_count(parent), network.children(parent));
        let are_alike = |first: usize, second: usize, child: usize| {
            let (parents, width) = (network.parents(child), network.state_count(child));
            let later = parents.iter().skip_while(|&&other| other != parent).skip(1);
            let slab = width * later.map(|&other| network.state_count(other)).product::<usize>();
            network.table(child).chunks_exact(states * slab).all(|slabs| {
                let rows = |state: usize| slabs[state * slab..][..slab].chunks_exact(width);
                let distance =
                    |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0;
                rows(first).zip(rows(second)).all(|pair| distance(pair) <= TWINS)
            })
        };
        let matters = children.iter().any(|&child| self.open[child]);
        let has_twin = |state: usize| {
            (0..states)
                .any(|other| other != state && children.iter().all(|&child| are_alike(state, other, child)))
        };
        (0..states).map(|state| matters && has_twin(state)).collect()
    }
}

/// Each parent with its state in this row of a variable's table.
fn parent_states(network: &Network, variable: usize, mut row: usize) -> impl Iterator<Item = (usize, usize)> {
    network.parents(variable).iter().rev().map(move |&parent| {
        let state = row % network.state_count(parent);
        row /= network.state_count(parent);
        (parent, state)
    })
}
