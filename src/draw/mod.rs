//! Pictures of networks and trees, as SVG and as DOT.

mod dot;
mod layers;
mod layout;
mod ordering;
mod svg;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::{
    compile::Tree,
    engine::Engine,
    error::{Error, Result},
    network::Network,
};

const INK: &str = "#1f2933";
const LINE: &str = "#7b8794";
const TRACK: &str = "#eef1f4";

/// A clique's names are wrapped at about this many characters.
const LINE_LENGTH: usize = 24;
/// A larger set gets one box that stands for the lines between its variables. Only one-state variables make one.
const MOST_PAIRED: usize = 32;

/// A picture of a network or a junction tree.
///
/// ```
/// let network = sepset::Network::load("networks/asia.bif")?;
/// let mut engine = sepset::Engine::new(&sepset::Tree::compile(&network)?)?;
/// engine.observe(network.variable("smoke")?, 0)?;
/// let svg = sepset::Drawing::posteriors(&mut engine)?.to_svg();
/// assert!(svg.contains(">smoke<"));
/// # Ok::<(), sepset::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Drawing {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Each node's row, from the top.
    layers: Vec<usize>,
}

/// A box. Its text is free of control characters, but not yet escaped.
#[derive(Clone, Debug)]
struct Node {
    role: Role,
    title: Vec<String>,
    /// A small line under the title.
    note: Option<String>,
    bars: Vec<(String, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Plain,
    Observed,
    Uncertain,
    Separator,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    ends: [usize; 2],
    stroke: Stroke,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stroke {
    Arrow,
    Solid,
    Dashed,
}

impl Drawing {
    /// The variables and arcs, with no inference. A Markov network's variables are joined where they share a factor.
    pub fn network(network: &Network) -> Drawing {
        let mut nodes = (0..network.variable_count())
            .map(|variable| Node::named(network.variable_name(variable)))
            .collect();
        if network.is_markov() {
            let scopes = network.factors().map(|(scope, _)| scope);
            let mut edges = edges(pairs(scopes.clone()), Stroke::Solid);
            for scope in scopes.filter(|scope| scope.len() > MOST_PAIRED) {
                edges.extend(add_hub(&mut nodes, scope, Stroke::Solid));
            }
            return Drawing::from_centre(nodes, edges);
        }
        let arcs = (0..network.variable_count())
            .flat_map(|child| network.parents(child).iter().map(move |&parent| [parent, child]));
        Drawing { nodes, edges: edges(arcs, Stroke::Arrow), layers: layers::along_arcs(network) }
    }

    /// The network with a bar chart of the posterior in each node, and the findings marked.
    ///
    /// Variables that the tree was not compiled to read have no chart.
    pub fn posteriors(engine: &mut Engine) -> Result<Drawing> {
        let tree = engine.tree().clone();
        let network = tree.network();
        let mut drawing = Drawing::network(network);
        engine.propagate()?;
        for (variable, node) in drawing.nodes[..network.variable_count()].iter_mut().enumerate() {
            let mut numbers = vec![0.0; network.state_count(variable)];
            engine.finding(variable, &mut numbers)?;
            if engine.observed(variable)?.is_some() {
                (node.role, node.note) = (Role::Observed, Some("observed".into()));
            } else if numbers.iter().any(|&weight| weight != 1.0) {
                (node.role, node.note) = (Role::Uncertain, Some("with a finding".into()));
            }
            match engine.marginal(variable, &mut numbers) {
                Err(Error::NotCompiled(_)) => continue,
                outcome => outcome?,
            }
            node.bars = network.state_names(variable).map(visible).zip(numbers).collect();
        }
        Ok(drawing)
    }

    /// The arcs without their directions, and a dashed line between parents that no arc joins.
    pub fn moral_graph(network: &Network) -> Drawing {
        let mut drawing = Drawing::network(network);
        if !network.is_markov() {
            let mut marriages = pairs((0..network.variable_count()).map(|child| network.parents(child)));
            for Edge { ends: [parent, child], stroke } in &mut drawing.edges {
                marriages.remove(&[*parent.min(child), *parent.max(child)]);
                *stroke = Stroke::Solid;
            }
            drawing.edges.extend(edges(marriages, Stroke::Dashed));
            for child in
                (0..network.variable_count()).filter(|&child| network.parents(child).len() > MOST_PAIRED)
            {
                drawing.edges.extend(add_hub(&mut drawing.nodes, network.parents(child), Stroke::Dashed));
                drawing.layers.push(drawing.layers[child]);
            }
        }
        drawing
    }

    /// The cliques and the separators between them, each with the number of entries in its table.
    pub fn junction_tree(tree: &Tree) -> Drawing {
        let (network, structure) = (tree.network(), tree.structure());
        let mut nodes: Vec<Node> =
            structure.cliques.iter().map(|clique| Node::of_set(network, clique, Role::Plain)).collect();
        let mut links = Vec::new();
        for separator in structure.separators.iter().filter(|separator| !separator.variables.is_empty()) {
            links.extend(separator.cliques.map(|clique| [clique, nodes.len()]));
            nodes.push(Node::of_set(network, &separator.variables, Role::Separator));
        }
        Drawing::from_centre(nodes, edges(links, Stroke::Solid))
    }

    fn from_centre(nodes: Vec<Node>, edges: Vec<Edge>) -> Drawing {
        let layers = layers::from_centre(&nodes, &edges);
        Drawing { nodes, edges, layers }
    }

    /// A whole SVG image. It has no scripts, styles or identifiers, so it can also be put inside a web page.
    pub fn to_svg(&self) -> String {
        svg::Svg(self).to_string()
    }

    /// The picture in Graphviz's language.
    pub fn to_dot(&self) -> String {
        dot::Dot(self).to_string()
    }
}

impl Node {
    fn named(name: &str) -> Node {
        Node { role: Role::Plain, title: vec![visible(name)], note: None, bars: Vec::new() }
    }

    fn of_set(network: &Network, variables: &[usize], role: Role) -> Node {
        let mut title: Vec<String> = Vec::new();
        for name in variables.iter().map(|&variable| visible(network.variable_name(variable))) {
            match title.last_mut() {
                Some(line) if line.chars().count() + name.chars().count() < LINE_LENGTH => {
                    *line += &format!(", {name}");
                }
                Some(line) => {
                    line.push(',');
                    title.push(name);
                }
                None => title.push(name),
            }
        }
        let entries: f64 = variables.iter().map(|&variable| network.state_count(variable) as f64).product();
        let note = if entries == 1.0 { "1 entry".into() } else { format!("{entries} entries") };
        Node { role, title, note: Some(note), bars: Vec::new() }
    }
}

impl Role {
    /// The colours of the title's background, and of the border and bars.
    fn colours(self) -> (&'static str, &'static str) {
        match self {
            Role::Plain => ("#e3eefa", "#3d7ec2"),
            Role::Observed => ("#fde3c4", "#d9730d"),
            Role::Uncertain => ("#eee3f8", "#8a56c2"),
            Role::Separator => ("#ffffff", LINE),
        }
    }
}

fn edges(ends: impl IntoIterator<Item = [usize; 2]>, stroke: Stroke) -> Vec<Edge> {
    ends.into_iter().map(|ends| Edge { ends, stroke }).collect()
}

/// Adds the box for a set whose variables are all joined, and returns its lines to them.
fn add_hub(nodes: &mut Vec<Node>, set: &[usize], stroke: Stroke) -> Vec<Edge> {
    nodes.push(Node { role: Role::Separator, ..Node::named(&format!("all {} are joined", set.len())) });
    edges(set.iter().map(|&variable| [variable, nodes.len() - 1]), stroke)
}

/// Every two variables that share a set which is not too large, the lower first.
fn pairs<'a>(sets: impl Iterator<Item = &'a [usize]>) -> BTreeSet<[usize; 2]> {
    let of_set = |set: &'a [usize]| set.iter().flat_map(move |&a| set.iter().map(move |&b| [a, b]));
    sets.filter(|set| set.len() <= MOST_PAIRED).flat_map(of_set).filter(|[a, b]| a < b).collect()
}

/// Spells out the characters that XML cannot hold or a picture cannot show.
fn visible(name: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    name.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// A percentage that is 0 or 100 only where the probability is.
fn percent(probability: f64) -> String {
    match probability {
        0.0 => "0%".into(),
        1.0 => "100%".into(),
        ..0.0005 => "<0.1%".into(),
        0.9995.. => ">99.9%".into(),
        _ => format!("{:.1}%", 100.0 * probability),
    }
}
