//! Puts each node in a row.

use super::{Edge, Node, Role};
use crate::network::Network;

/// Every arc points down, and few are long.
pub(super) fn along_arcs(network: &Network) -> Vec<usize> {
    let order = network.topological_order();
    let mut layers = vec![0; order.len()];
    for &variable in &order {
        layers[variable] =
            network.parents(variable).iter().map(|&parent| layers[parent] + 1).max().unwrap_or(0);
    }
    // Sinking a variable shortens the arcs to its children and lengthens those from its parents.
    for &variable in order.iter().rev() {
        let children = network.children(variable);
        if children.len() >= network.parents(variable).len() {
            let lowest = children.iter().map(|&child| layers[child] - 1).min();
            layers[variable] = lowest.unwrap_or(layers[variable]);
        }
    }
    layers
}

/// Each node's distance from the middle of its component, which is never a separator.
pub(super) fn from_centre(nodes: &[Node], edges: &[Edge]) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); nodes.len()];
    for &Edge { ends: [a, b], .. } in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut distances = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        if distances[start].is_some() {
            continue;
        }
        let mut reached = vec![start];
        for _ in 0..2 {
            reached = spread(&neighbours, reached[reached.len() - 1], &reached, &mut distances);
        }
        let mut centre = reached[reached.len() - 1];
        let half = distances[centre].map(|length| length / 2);
        while distances[centre] > half || nodes[centre].role == Role::Separator {
            let closer = neighbours[centre].iter().min_by_key(|&&next| distances[next]);
            centre = *closer.expect("a separator, or a node away from the start, has neighbours");
        }
        spread(&neighbours, centre, &reached, &mut distances);
    }
    distances.into_iter().flatten().collect()
}

/// Measures the distances from `start` in place of those of the `stale` nodes, and lists its component, nearest first.
fn spread(
    neighbours: &[Vec<usize>],
    start: usize,
    stale: &[usize],
    distances: &mut [Option<usize>],
) -> Vec<usize> {
    stale.iter().for_each(|&node| distances[node] = None);
    distances[start] = Some(0);
    let (mut reached, mut done) = (vec![start], 0);
    while let Some(&node) = reached.get(done) {
        for &next in &neighbours[node] {
            if distances[next].is_none() {
                distances[next] = distances[node].map(|distance| distance + 1);
                reached.push(next);
            }
        }
        done += 1;
    }
    reached
}
