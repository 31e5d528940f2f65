//! Simulated annealing on the binary tree. A move swaps two subtrees across one inner edge.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::RngCore};

use super::shape::{Scope, Shape};

/// What moving one table entry through memory costs, in multiply-adds.
const ENTRY_COST: f64 = 3.0;
const STAGES: usize = 24;

pub(super) struct Annealer<'a> {
    cards: &'a [usize],
    /// Per leaf, the share of its neighbour's multiply-adds that will really run.
    leaf_share: &'a [f64],
    /// Per variable, which of the four edges around the current one hold it.
    marks: Vec<u8>,
}

impl<'a> Annealer<'a> {
    pub fn new(cards: &'a [usize], leaf_share: &'a [f64]) -> Self {
        Annealer { cards, leaf_share, marks: vec![0; cards.len()] }
    }

    fn share(&self, shape: &Shape, edge: u32) -> f64 {
        let [a, b] = shape.edges[edge as usize].ends;
        self.leaf_share.get(a.min(b) as usize).copied().unwrap_or(1.0)
    }

    fn node_cost(&self, shape: &Shape, node: u32) -> f64 {
        let edges = shape.nodes[node as usize];
        let share: f64 = edges.iter().map(|&edge| self.share(shape, edge)).product();
        let entries: f64 = edges.iter().map(|&edge| shape.edges[edge as usize].size).sum();
        super::shape::table_size(&shape.clique(node), self.cards) * share + ENTRY_COST * entries
    }

    fn node_costs(&self, shape: &Shape) -> Vec<f64> {
        let cost = |node| if shape.is_leaf(node) { 0.0 } else { self.node_cost(shape, node) };
        (0..shape.nodes.len() as u32).map(cost).collect()
    }

    /// The estimated work of one propagation, in multiply-adds of its collect pass.
    pub fn cost(&self, shape: &Shape) -> f64 {
        self.node_costs(shape).iter().sum()
    }

    /// Spends about `moves` moves, cooling from `heat`, and leaves the best tree seen. Returns its cost.
    pub fn run(&mut self, shape: &mut Shape, moves: f64, heat: f64, random: &mut Xoshiro256PlusPlus) -> f64 {
        let inner: Vec<u32> = (0..shape.edges.len() as u32)
            .filter(|&edge| !shape.edges[edge as usize].ends.iter().any(|&end| shape.is_leaf(end)))
            .collect();
        let sweeps = moves / inner.len().max(1) as f64;
        let stages = (sweeps as usize / 4).clamp(1, STAGES);
        let mut costs = self.node_costs(shape);
        let mut best = (costs.iter().sum::<f64>(), shape.clone());
        let mut visits = Vec::new();
        for stage in 1..=stages {
            // Dear parts of the tree get more of the moves.
            let weight = |&edge: &u32| {
                shape.edges[edge as usize].ends.iter().map(|&n| costs[n as usize]).sum::<f64>().sqrt()
            };
            let mean = inner.iter().map(weight).sum::<f64>() / inner.len() as f64;
            visits.clear();
            for pass in 0..4 {
                let often = |edge: &&u32| pass == 0 || weight(edge) > mean * f64::from(pass) * 0.5;
                visits.extend(inner.iter().filter(often));
            }
            let rounds = (moves / stages as f64 / visits.len().max(1) as f64).ceil() as usize;
            for round in 0..rounds {
                let done = ((stage - 1) * rounds + round + 1) as f64 / (stages * rounds) as f64;
                let temperature = heat * (1.0 - done);
                for &edge in &visits {
                    self.try_move(shape, edge, temperature, random.next_u64());
                }
            }
            costs = self.node_costs(shape);
            let cost = costs.iter().sum();
            if cost < best.0 {
                best = (cost, shape.clone());
            }
        }
        *shape = best.1;
        best.0
    }

    fn try_move(&mut self, shape: &mut Shape, edge: u32, temperature: f64, random: u64) {
        let [left, right] = shape.edges[edge as usize].ends;
        let ([a, b], [mut c, mut d]) = (shape.other_edges(left, edge), shape.other_edges(right, edge));
        if random & 1 == 1 {
            (c, d) = (d, c);
        }
        let around = [a, b, c, d].map(|edge| &shape.edges[edge as usize]);
        // Every variable here is on at least two of the four edges, so on one of the first three.
        for (bit, outer) in around.iter().enumerate() {
            outer.scope.iter().for_each(|&v| self.marks[v as usize] |= 1 << bit);
        }
        let mut sizes = [1.0; 16];
        let mut scope = Scope::new();
        for &v in around[..3].iter().flat_map(|outer| &outer.scope) {
            let mark = std::mem::take(&mut self.marks[v as usize]);
            sizes[usize::from(mark & 15)] *= self.cards[v as usize] as f64;
            if mark & 0b0101 != 0 && mark & 0b1010 != 0 {
                scope.push(v);
            }
        }
        let [share_a, share_b, share_c, share_d] = [a, b, c, d].map(|edge| self.share(shape, edge));
        let everywhere = sizes[7] * sizes[11] * sizes[13] * sizes[14] * sizes[15] * sizes[6] * sizes[9];
        let (ab, cd, ac, bd) = (sizes[3], sizes[12], sizes[5], sizes[10]);
        let (old_size, new_size) = (everywhere * ac * bd, everywhere * ab * cd);
        let old = old_size * (ab * share_a * share_b + cd * share_c * share_d + 2.0 * ENTRY_COST);
        let new = new_size * (ac * share_a * share_c + bd * share_b * share_d + 2.0 * ENTRY_COST);
        if new > old * (1.0 + temperature * exponential(random)) {
            return;
        }
        scope.sort_unstable();
        let middle = &mut shape.edges[edge as usize];
        (middle.scope, middle.size) = (scope, new_size);
        for (moved, other, from, to) in [(b, c, left, right), (c, b, right, left)] {
            shape.replace(from, moved, other);
            let moved = &mut shape.edges[moved as usize];
            moved.ends = [moved.other_end(from), to];
        }
    }
}

/// Roughly `-log2` of a uniform number, from integer operations so that every platform finds the same tree.
fn exponential(random: u64) -> f64 {
    f64::from(random.leading_zeros()) + f64::from((random >> 1) as u8) / 256.0
}
