//! A `cpt` for each variable, each after its parents, as GeNIe needs.

use super::{
    outline::{Node, temporal_nodes},
    plate::Place,
};
use crate::{
    error::Result,
    format::{
        pairs,
        writing::{Output, cannot_hold, push_all, push_numbers},
        xml::escaped,
    },
    network::Network,
};

/// Whether a network has pairs that a plate cannot express, so that they stand where only sepset looks.
pub(in crate::format) fn hides_pairs(network: &Network) -> bool {
    !network.pairs().is_empty() && temporal_nodes(network).is_none()
}

pub(in crate::format) fn write(network: &Network, out: &mut Output) -> Result<()> {
    let temporal = temporal_nodes(network);
    let is_temporal = temporal.is_some();
    let plain = |variable| Node { variable, place: Place::Constant, first: None, later: Vec::new() };
    let nodes = temporal.unwrap_or_else(|| network.topological_order().into_iter().map(plain).collect());

    out.push(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<smile version=\"1.0\" id=\"unknown\">\n  <nodes>\n",
    );
    for node in &nodes {
        let name = network.variable_name(node.variable);
        if name.contains(char::is_whitespace) {
            return cannot_hold("XDSL", name, "a node's id has no white space");
        }
        let place = match node.place {
            Place::Constant => "",
            Place::Anchor => " dynamic=\"anchor\"",
            Place::Plate => " dynamic=\"plate\"",
        };
        push_all(out, &["    <cpt id=\"", &escaped(name)?, "\"", place, ">\n"]);
        for state in network.state_names(node.variable) {
            push_all(out, &["      <state id=\"", &escaped(state)?, "\" />\n"]);
        }
        let (scope, values) =
            node.first.as_ref().map_or(network.factor(node.variable), |first| (&first.scope, &first.values));
        end_node(network, &scope[..scope.len() - 1], values, out)?;
    }
    out.push("  </nodes>\n");
    if is_temporal {
        let orders = nodes.iter().flat_map(|node| &node.later).map(|later| later.order);
        out.push(&format!("  <dynamic numslices=\"{}\">\n", orders.max().unwrap_or(0).max(9) + 1));
        for (node, later) in nodes.iter().flat_map(|node| node.later.iter().map(move |later| (node, later))) {
            let name = escaped(network.variable_name(node.variable))?;
            push_all(out, &["    <cpt id=\"", &name, "\" order=\"", &later.order.to_string(), "\">\n"]);
            end_node(network, &later.parents, &later.values, out)?;
        }
        out.push("  </dynamic>\n");
    }
    out.push("  <extensions>\n");
    write_layout(network, &nodes, out)?;
    if let Some(value) = pairs::value(network).filter(|_| !is_temporal) {
        push_all(out, &["    <sepset>", pairs::KEY, " = ", &value, "</sepset>\n"]);
    }
    out.push("  </extensions>\n</smile>\n");
    Ok(())
}

fn end_node(network: &Network, parents: &[usize], values: &[f64], out: &mut Output) -> Result<()> {
    let parents = parents.iter().map(|&parent| escaped(network.variable_name(parent)));
    let parents = parents.collect::<Result<Vec<_>>>()?;
    if !parents.is_empty() {
        push_all(out, &["      <parents>", &parents.join(" "), "</parents>\n"]);
    }
    out.push("      <probabilities>");
    push_numbers(out, values, " ");
    out.push("</probabilities>\n    </cpt>\n");
    Ok(())
}

/// Draws each node in the row below its parents, so that GeNIe does not pile them up.
fn write_layout(network: &Network, nodes: &[Node], out: &mut Output) -> Result<()> {
    const STYLE: &str = r#"<interior color="e5f6f7" /><outline color="000080" /><font color="000000" name="Arial" size="8" />"#;
    let mut rows = vec![0; network.variable_count()];
    let mut row_lengths = rows.clone();
    out.push("    <genie version=\"1.0\" app=\"sepset\" name=\"unknown\">\n");
    for &Node { variable, .. } in nodes {
        let row = network.parents(variable).iter().map(|&parent| rows[parent] + 1).max().unwrap_or(0);
        let (left, top) = (20 + 130 * row_lengths[row], 20 + 90 * row);
        rows[variable] = row;
        row_lengths[row] += 1;
        let name = escaped(network.variable_name(variable))?;
        let position = format!("<position>{left} {top} {} {}</position>", left + 100, top + 40);
        push_all(
            out,
            &["      <node id=\"", &name, "\"><name>", &name, "</name>", STYLE, &position, "</node>\n"],
        );
    }
    out.push("    </genie>\n");
    Ok(())
}
