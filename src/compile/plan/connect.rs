//! Turns the tree's shape into its graph of messages.

use crate::{
    compile::{problem::Problem, search::shape::Shape},
    image::{EdgeId, Graph, Leaf, Lists, Loop, Message, NodeId, Origin, PerMessage, Sender, Side},
};

pub fn connect(problem: &Problem, mut shape: Shape) -> Graph {
    let (domains, potentials) = (problem.domains(), problem.potentials());
    // Engines keep no scales for the edges of constant leaves.
    shape.move_last(|leaf| potentials[leaf].leaf.is_constant());
    let sent = |node: usize, edge: u32| {
        EdgeId(edge).messages()[usize::from(shape.edges[edge as usize].ends[0] != node as u32)]
    };
    let (edges, inner) = (shape.edges.len(), shape.leaves..shape.nodes.len());
    let mut graph = Graph {
        domains: domains.clone(),
        origins: PerMessage::new(edges, |_| Origin::Leaf(Leaf::Ones)),
        axes: Lists::new(2 * edges),
        inbound: inner.clone().map(|node| shape.nodes[node].map(|edge| sent(node, edge).reverse())).collect(),
        loops: Lists::new(inner.len()),
        leaves: (0..shape.leaves).map(|leaf| sent(leaf, shape.nodes[leaf][0])).collect(),
        findings: vec![None; domains.len()],
        colours: Vec::new(),
        order: Vec::new(),
        readable: (0..domains.len() as u32).filter(|&variable| domains[variable as usize].readable).collect(),
    };
    for (edge, id) in shape.edges.iter().zip((0..).map(EdgeId)) {
        id.messages()
            .into_iter()
            .for_each(|message| graph.axes.set(message.index(), edge.scope.iter().copied()));
    }
    for (&message, potential) in graph.leaves.iter().zip(potentials) {
        graph.origins[message] = Origin::Leaf(potential.leaf);
        if let Leaf::Finding(variable) = potential.leaf {
            graph.findings[variable as usize] = Some(message);
        }
    }
    for (inbound, node) in graph.inbound.iter().zip((0..).map(NodeId)) {
        for side in Side::ALL {
            let inputs = side.others().map(|other| inbound[other as usize]);
            graph.origins[inbound[side as usize].reverse()] = Origin::Node(Sender { inputs, node, side });
        }
    }

    let mut outward = vec![graph.leaves[0]];
    (0..edges).for_each(|next| outward.extend(graph.users(outward[next]).into_iter().flatten()));
    graph.order =
        outward.iter().rev().map(|message| message.reverse()).chain(outward.iter().copied()).collect();
    add_loops(&mut graph, &shape, &outward);
    graph
}

/// Walking outward, each variable gets the first colour that is free in the clique where it is met.
fn add_loops(graph: &mut Graph, shape: &Shape, outward: &[Message]) {
    let mut colours = vec![None; graph.domains.len()];
    for message in outward {
        let Some(Sender { node, .. }) = graph.sender(message.reverse()) else { continue };
        let clique = shape.clique(shape.leaves as u32 + node.0);
        let mut taken =
            clique.iter().filter_map(|&v| colours[v as usize]).fold(0u64, |all, own: u8| all | 1 << own);
        let axes = graph.inbound[node.index()].map(|message| &graph.axes[message.index()]);
        let loops = clique.into_iter().map(|variable| {
            let colour = *colours[variable as usize].get_or_insert(taken.trailing_ones() as u8);
            taken |= 1 << colour;
            Loop {
                variable,
                colour,
                slots: axes.map(|axes| axes.binary_search(&variable).ok().map(|at| at as u8)),
            }
        });
        graph.loops.set(node.index(), loops);
    }
    graph.colours = colours.into_iter().map(Option::unwrap_or_default).collect();
}
