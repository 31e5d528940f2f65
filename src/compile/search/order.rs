//! Greedy elimination orders on the moral graph.

use std::{cmp::Reverse, collections::BinaryHeap};

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{RngCore, SeedableRng},
};
use rustc_hash::FxHashSet;

/// No table over more variables than this fits in any memory, so the search stops caring there.
const HOPELESS_DEGREE: usize = 56;
/// Nor does a plan with this many entries, however it is improved. The annealer's `f32` costs hold far more.
pub(crate) const HOPELESS_ENTRIES: f64 = 1e24;
/// Graphs up to this many vertices keep their edges in a bit matrix.
const MATRIX_VERTICES: usize = 2048;

/// An order in which to eliminate the variables. The first `late` of them come last. Each `attempt` gives another.
pub(crate) fn greedy_order(
    cards: &[usize],
    scopes: &[impl AsRef<[usize]>],
    late: usize,
    attempt: usize,
) -> Vec<usize> {
    let mut graph = Graph::moral(cards, scopes.iter().map(|scope| scope.as_ref().iter().copied()));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(attempt as u64);
    let mut order = Vec::with_capacity(cards.len());
    for group in [late..cards.len(), 0..late] {
        if group.len() > 1 {
            let wanted: Vec<bool> = (0..cards.len()).map(|v| group.contains(&v)).collect();
            order.extend(graph.try_order(attempt, &wanted, &mut random).variables);
        }
        order.extend(group.filter(|&v| !graph.gone[v]));
    }
    order
}

/// Variables in elimination order, and what eliminating them costs.
#[derive(Clone, Default)]
pub(super) struct Order {
    pub variables: Vec<usize>,
    /// The sum of the cliques' sizes.
    pub entries: f64,
    /// No memory holds its cliques. The search may have given up, and left `variables` incomplete.
    pub hopeless: bool,
}

/// Tries many noisy greedy orders on what is left once the simplicial variables are gone.
pub(super) struct OrderSearch {
    simplicial: Order,
    core: Graph,
    core_variables: Vec<usize>,
    attempts: usize,
}

impl OrderSearch {
    pub fn new(cards: &[usize], scopes: impl Iterator<Item = impl Iterator<Item = usize>>) -> Self {
        let mut graph = Graph::moral(cards, scopes);
        let simplicial = graph.eliminate(Rule::Fill, &vec![true; cards.len()], true, || 1.0);
        let core_variables: Vec<usize> = (0..cards.len()).filter(|&v| !graph.gone[v]).collect();
        OrderSearch { simplicial, core: graph.induced(&core_variables), core_variables, attempts: 0 }
    }

    /// How many variables each attempt has to place.
    pub fn core_size(&self) -> usize {
        self.core_variables.len()
    }

    pub fn next(&mut self, random: &mut Xoshiro256PlusPlus) -> Order {
        let core = self.core.clone().try_order(self.attempts, &vec![true; self.core_size()], random);
        self.attempts += 1;
        let mut order = self.simplicial.clone();
        order.variables.extend(core.variables.iter().map(|&v| self.core_variables[v]));
        order.entries += core.entries;
        order.hopeless = core.hopeless || order.entries > HOPELESS_ENTRIES;
        order
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Fill,
    WeightedFill,
    Weight,
}

#[derive(Clone)]
enum Edges {
    Matrix { words: usize, bits: Vec<u64> },
    Set(FxHashSet<(u32, u32)>),
}

#[derive(Clone)]
struct Graph {
    cards: Vec<f64>,
    /// May still list vertices that are gone, so that removing one next to a hub costs nothing.
    near: Vec<Vec<u32>>,
    degree: Vec<usize>,
    gone: Vec<bool>,
    edges: Edges,
}

impl Graph {
    fn empty(cards: Vec<f64>) -> Self {
        let count = cards.len();
        let words = count.div_ceil(64);
        let edges = if count <= MATRIX_VERTICES {
            Edges::Matrix { words, bits: vec![0; words * count] }
        } else {
            Edges::Set(FxHashSet::default())
        };
        Graph {
            cards,
            near: vec![Vec::new(); count],
            degree: vec![0; count],
            gone: vec![false; count],
            edges,
        }
    }

    fn moral(cards: &[usize], scopes: impl Iterator<Item = impl Iterator<Item = usize>>) -> Self {
        let mut graph = Graph::empty(cards.iter().map(|&card| card as f64).collect());
        let mut members = Vec::new();
        for scope in scopes {
            members.clear();
            for a in scope.filter(|&v| cards[v] > 1) {
                for &b in &members {
                    graph.join(a, b);
                }
                members.push(a);
            }
        }
        graph
    }

    fn induced(&self, vertices: &[usize]) -> Self {
        let mut graph = Graph::empty(vertices.iter().map(|&v| self.cards[v]).collect());
        for (a, &vertex) in vertices.iter().enumerate() {
            for b in self.near[vertex].iter().filter_map(|&b| vertices.binary_search(&(b as usize)).ok()) {
                graph.join(a, b);
            }
        }
        graph
    }

    #[inline]
    fn adjacent(&self, a: usize, b: usize) -> bool {
        match &self.edges {
            Edges::Matrix { words, bits } => bits[a * words + b / 64] >> (b % 64) & 1 == 1,
            Edges::Set(set) => set.contains(&(a.min(b) as u32, a.max(b) as u32)),
        }
    }

    /// Adds the edge, and says whether it is new.
    fn join(&mut self, a: usize, b: usize) -> bool {
        if self.adjacent(a, b) {
            return false;
        }
        for (from, to) in [(a, b), (b, a)] {
            self.near[from].push(to as u32);
            self.degree[from] += 1;
            match &mut self.edges {
                Edges::Matrix { words, bits } => bits[from * *words + to / 64] |= 1 << (to % 64),
                Edges::Set(set) => _ = set.insert((a.min(b) as u32, a.max(b) as u32)),
            }
        }
        true
    }

    fn tidy(&mut self, vertex: usize) {
        if self.near[vertex].len() > self.degree[vertex] {
            self.near[vertex].retain(|&other| !self.gone[other as usize]);
        }
    }

    fn edge_weight(&self, rule: Rule, a: usize, b: usize) -> f64 {
        if rule == Rule::WeightedFill { self.cards[a] * self.cards[b] } else { 1.0 }
    }

    fn clique_size(&self, vertex: usize) -> f64 {
        self.near[vertex].iter().fold(self.cards[vertex], |size, &other| size * self.cards[other as usize])
    }

    /// The weight of the edges that eliminating `vertex` would add, and the size of its clique.
    fn measure(&mut self, rule: Rule, vertex: usize) -> (f64, f64) {
        if self.degree[vertex] > HOPELESS_DEGREE {
            return (f64::INFINITY, f64::INFINITY);
        }
        self.tidy(vertex);
        let (near, mut fill) = (&self.near[vertex], 0.0);
        for (i, &a) in near.iter().enumerate() {
            for &b in &near[..i] {
                let (a, b) = (a as usize, b as usize);
                fill += f64::from(u8::from(!self.adjacent(a, b))) * self.edge_weight(rule, a, b);
            }
        }
        (fill, self.clique_size(vertex))
    }

    /// Eliminates the `wanted` vertices. Attempts take the rules in turn, and the first three are free of noise.
    fn try_order(&mut self, attempt: usize, wanted: &[bool], random: &mut Xoshiro256PlusPlus) -> Order {
        let rule = [Rule::WeightedFill, Rule::Fill, Rule::Weight][attempt % 3];
        let noise = if attempt < 3 { 0.0 } else { [0.05, 0.3, 0.8, 1.5][attempt / 3 % 4] };
        self.eliminate(rule, wanted, false, || {
            1.0 + noise * f64::from(random.next_u32()) / f64::from(u32::MAX)
        })
    }

    /// Eliminates the `wanted` vertices, best first; if `only_simplicial`, stops before adding an edge.
    fn eliminate(
        &mut self,
        rule: Rule,
        wanted: &[bool],
        only_simplicial: bool,
        mut jitter: impl FnMut() -> f64,
    ) -> Order {
        let count = self.cards.len();
        let mut measures: Vec<(f64, f64)> = (0..count).map(|v| self.measure(rule, v)).collect();
        let (mut keys, mut queue) = (vec![0; count], BinaryHeap::new());
        let (mut stale, mut clique): (Vec<u32>, Vec<u32>) = ((0..count as u32).collect(), Vec::new());
        let mut order = Order::default();
        loop {
            stale.sort_unstable();
            stale.dedup();
            for vertex in stale.drain(..).map(|v| v as usize).filter(|&v| wanted[v] && !self.gone[v]) {
                let (fill, size) = measures[vertex];
                let score = if rule == Rule::Weight && fill > 0.0 { size } else { fill } * jitter();
                // Positive floats sort as their bits do; the clique's size breaks ties.
                keys[vertex] = u64::from((score as f32).to_bits()) << 32 | u64::from((size as f32).to_bits());
                queue.push(Reverse((keys[vertex], vertex as u32)));
            }
            let Some(Reverse((key, vertex))) = queue.pop() else { return order };
            let vertex = vertex as usize;
            if self.gone[vertex] || key != keys[vertex] {
                continue;
            }
            if only_simplicial && measures[vertex].0 > 0.0 {
                return order;
            }
            self.tidy(vertex);
            order.entries += self.clique_size(vertex);
            if self.degree[vertex] > HOPELESS_DEGREE {
                return Order { hopeless: true, ..order };
            }
            order.variables.push(vertex);
            self.gone[vertex] = true;
            clique.clone_from(&self.near[vertex]);
            for (i, &a) in clique.iter().enumerate() {
                self.degree[a as usize] -= 1;
                for &b in &clique[..i] {
                    let (a, b) = (a as usize, b as usize);
                    if self.join(a, b) {
                        // Whoever sees both ends now has one edge less to add.
                        let (few, many) = if self.degree[a] < self.degree[b] { (a, b) } else { (b, a) };
                        for &other in self.near[few].iter().filter(|&&w| self.adjacent(w as usize, many)) {
                            measures[other as usize].0 -= self.edge_weight(rule, a, b);
                            stale.push(other);
                        }
                    }
                }
            }
            for &other in &clique {
                measures[other as usize] = self.measure(rule, other as usize);
            }
            stale.extend(&clique);
        }
    }
}
