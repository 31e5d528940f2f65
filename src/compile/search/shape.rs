//! The binary junction tree while it is searched for: leaves are factors, inner nodes have three edges.

use std::{cmp::Reverse, collections::BinaryHeap};

use smallvec::SmallVec;

/// Variables, ascending.
pub(crate) type Scope = SmallVec<[u32; 12]>;

pub(crate) const NO_EDGE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    /// The separator: the variables that leaves on both sides mention.
    pub scope: Scope,
    /// Entries in a table over the scope.
    pub size: f64,
}

impl Edge {
    pub fn other_end(&self, node: u32) -> u32 {
        self.ends[0] ^ self.ends[1] ^ node
    }
}

/// Nodes `0..leaves` are the leaves, in the problem's order; each uses only its first edge.
#[derive(Clone)]
pub(crate) struct Shape {
    pub leaves: usize,
    pub nodes: Vec<[u32; 3]>,
    pub edges: Vec<Edge>,
}

pub(crate) fn table_size(scope: &[u32], cards: &[usize]) -> f64 {
    scope.iter().map(|&v| cards[v as usize] as f64).product()
}

/// A subtree that waits for a sibling: its top node, and how many of its leaves mention each open variable.
struct Part {
    node: u32,
    mentions: SmallVec<[(u32, u32); 8]>,
}

impl Shape {
    /// Joins the leaves that have a scope by bucket elimination. At least two must have one.
    pub fn from_order(scopes: &[Option<Scope>], cards: &[usize], order: &[usize]) -> Shape {
        let leaves = scopes.len();
        let mut shape = Shape { leaves, nodes: vec![[NO_EDGE; 3]; leaves], edges: Vec::new() };
        let (mut rank, mut total) = (vec![0; cards.len()], vec![0; cards.len()]);
        order.iter().enumerate().for_each(|(position, &v)| rank[v] = position);
        scopes.iter().flatten().flat_map(|scope| scope.iter()).for_each(|&v| total[v as usize] += 1);
        let bucket_of = |part: &Part| part.mentions.iter().map(|&(v, _)| rank[v as usize]).min();

        // The last bucket joins the components.
        let mut buckets: Vec<Vec<Part>> = (0..=order.len()).map(|_| Vec::new()).collect();
        for (leaf, scope) in scopes.iter().enumerate() {
            let Some(scope) = scope else { continue };
            let mentions = scope.iter().filter(|&&v| total[v as usize] > 1).map(|&v| (v, 1)).collect();
            let part = Part { node: leaf as u32, mentions };
            buckets[bucket_of(&part).unwrap_or(order.len())].push(part);
        }
        for bucket in 0..=order.len() {
            let parts = std::mem::take(&mut buckets[bucket]);
            if let Some(part) = shape.join_all(parts, cards, &total) {
                buckets[bucket_of(&part).unwrap_or(order.len())].push(part);
            }
        }
        shape.remove_root();
        shape
    }

    /// Smallest tables first and oldest first among equals, which balances a large family.
    fn join_all(&mut self, mut parts: Vec<Part>, cards: &[usize], total: &[u32]) -> Option<Part> {
        let key = |part: &Part, index: usize| {
            let size: f64 = part.mentions.iter().map(|&(v, _)| cards[v as usize] as f64).product();
            Reverse((size.to_bits(), index))
        };
        let mut queue: BinaryHeap<_> = parts.iter().enumerate().map(|(i, part)| key(part, i)).collect();
        loop {
            let Reverse((_, first)) = queue.pop()?;
            let Some(Reverse((_, second))) = queue.pop() else { return Some(parts.swap_remove(first)) };
            let node = self.nodes.len() as u32;
            self.nodes.push([NO_EDGE; 3]);
            let mut mentions = SmallVec::<[(u32, u32); 8]>::new();
            for part in [&parts[first], &parts[second]] {
                self.connect(part.node, node, part.mentions.iter().map(|&(v, _)| v).collect(), cards);
                mentions.extend_from_slice(&part.mentions);
            }
            mentions.sort_unstable();
            mentions.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                next.0 == kept.0
            });
            mentions.retain(|&mut (v, count)| count < total[v as usize]);
            let joined = Part { node, mentions };
            queue.push(key(&joined, parts.len()));
            parts.push(joined);
        }
    }

    fn connect(&mut self, a: u32, b: u32, scope: Scope, cards: &[usize]) {
        let edge = self.edges.len() as u32;
        self.edges.push(Edge { ends: [a, b], size: table_size(&scope, cards), scope });
        self.replace(a, NO_EDGE, edge);
        self.replace(b, NO_EDGE, edge);
    }

    /// The newest node has only two edges, with equal scopes: make them one.
    fn remove_root(&mut self) {
        let (Some([kept, dropped, _]), Some(edge)) = (self.nodes.pop(), self.edges.pop()) else { return };
        self.edges[kept as usize].ends[1] = edge.ends[0];
        self.replace(edge.ends[0], dropped, kept);
    }

    pub fn replace(&mut self, node: u32, old: u32, new: u32) {
        if let Some(slot) = self.nodes[node as usize].iter_mut().find(|edge| **edge == old) {
            *slot = new;
        }
    }

    pub fn is_leaf(&self, node: u32) -> bool {
        (node as usize) < self.leaves
    }

    /// The variables of an inner node's three edges.
    pub fn clique(&self, node: u32) -> Scope {
        let [a, b, _] = self.nodes[node as usize].map(|edge| &self.edges[edge as usize].scope);
        let mut clique: Scope = a.iter().chain(b).copied().collect();
        clique.sort_unstable();
        clique.dedup();
        clique
    }

    pub fn widest_clique(&self) -> usize {
        (self.leaves..self.nodes.len()).map(|node| self.clique(node as u32).len()).max().unwrap_or(0)
    }

    /// Renumbers the edges so that those of the chosen leaves come last, and returns how many others there are.
    pub fn move_last(&mut self, chosen: impl Fn(usize) -> bool) -> usize {
        let is_last = |edge: &Edge| edge.ends.iter().any(|&end| self.is_leaf(end) && chosen(end as usize));
        let (last, mut order): (Vec<usize>, Vec<usize>) =
            (0..self.edges.len()).partition(|&edge| is_last(&self.edges[edge]));
        let (others, mut numbers) = (order.len(), vec![NO_EDGE; self.edges.len()]);
        order.extend(last);
        order.iter().zip(0..).for_each(|(&old, new)| numbers[old] = new);
        self.edges = order.into_iter().map(|old| self.edges[old].clone()).collect();
        self.nodes
            .iter_mut()
            .flatten()
            .for_each(|edge| *edge = numbers.get(*edge as usize).copied().unwrap_or(NO_EDGE));
        others
    }

    /// Splits `edge` to hang `leaf` from it. The part that touches node `near` gains the variable.
    fn attach(&mut self, leaf: usize, variable: u32, edge: u32, near: u32, cards: &[usize]) {
        let node = self.nodes.len() as u32;
        self.nodes.push([edge, NO_EDGE, NO_EDGE]);
        let old = &mut self.edges[edge as usize];
        old.ends = [node, old.other_end(near)];
        let mut scope = old.scope.clone();
        if let Err(position) = scope.binary_search(&variable) {
            scope.insert(position, variable);
        }
        self.replace(near, edge, NO_EDGE);
        self.connect(near, node, scope, cards);
        self.connect(leaf as u32, node, Scope::from_slice(&[variable]), cards);
    }

    /// Hangs each `(leaf, variable)` from the smallest table that holds the variable.
    ///
    /// `owner` gives a leaf that mentions a variable, for those that no separator holds.
    pub fn attach_all(&mut self, leaves: &[(usize, u32)], owner: &[u32], cards: &[usize]) {
        let mut best = vec![(f64::INFINITY, NO_EDGE); cards.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            // A constant table can take any layout and skip its zeros, which a product with findings cannot.
            let size =
                if edge.ends.iter().any(|&end| self.is_leaf(end)) { edge.size * 1.5 } else { edge.size };
            for &v in &edge.scope {
                if size < best[v as usize].0 {
                    best[v as usize] = (size, index as u32);
                }
            }
        }
        let (shared, private): (Vec<_>, Vec<_>) =
            leaves.iter().partition(|&&(_, v)| best[v as usize].1 != NO_EDGE);
        for (leaf, variable) in shared {
            let edge = best[variable as usize].1;
            self.attach(leaf, variable, edge, self.edges[edge as usize].ends[0], cards);
        }
        for (leaf, variable) in private {
            let near = owner[variable as usize];
            self.attach(leaf, variable, self.nodes[near as usize][0], near, cards);
        }
    }
}
