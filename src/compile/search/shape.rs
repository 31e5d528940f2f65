//! The binary junction tree while it is searched for: leaves are factors, inner nodes have three edges.

use smallvec::SmallVec;

use super::buckets::Join;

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

impl Shape {
    /// The tree of `steps`, whose inputs are two or more of the `leaves` leaves: those in `inputs`, with `scopes`.
    pub(super) fn unrooted(
        cards: &[usize],
        leaves: usize,
        inputs: &[u32],
        scopes: &[Scope],
        steps: &[Join],
    ) -> Shape {
        let mut shape = Shape { leaves, nodes: Vec::with_capacity(2 * leaves), edges: Vec::new() };
        shape.nodes.resize(leaves, [NO_EDGE; 3]);
        shape.edges.reserve_exact(2 * leaves);
        // Per table, the node that sends it and its variables.
        let mut tables: Vec<(u32, &Scope)> = inputs.iter().copied().zip(scopes).collect();
        for step in steps {
            // A leaf sums out its own variables, without a node for that.
            let mut node = tables[step.first].0;
            if step.second.is_some() {
                node = shape.nodes.len() as u32;
                shape.nodes.push([NO_EDGE; 3]);
                for (sender, scope) in step.operands().map(|table| tables[table]) {
                    shape.connect(sender, node, scope.clone(), cards);
                }
            }
            tables.push((node, &step.kept));
        }
        shape.remove_root();
        shape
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
