//! GeNIe's XDSL, with `cpt`, `deterministic` and `noisymax` nodes.

use super::{
    agrum,
    draft::{Draft, Family, Order, zeros},
    fault::{At, Parsed, excerpt, unsupported, wrong},
    writing::{Output, cannot_hold, push_all, push_numbers},
    xml::{Content, Element, Xml, escaped},
};
use crate::{
    error::Result,
    network::{Network, noisy::noisy_max_table},
};

#[derive(Clone, Copy)]
enum Kind {
    Table,
    Deterministic,
    NoisyMax,
}

/// Each kind of node: its element, and the element that holds its numbers.
const KINDS: [(Kind, &str, &str); 3] = [
    (Kind::Table, "cpt", "probabilities"),
    (Kind::Deterministic, "deterministic", "resultingstates"),
    (Kind::NoisyMax, "noisymax", "parameters"),
];

struct Node<'a> {
    kind: Kind,
    at: usize,
    parents: Option<Content<'a>>,
    strengths: Option<Content<'a>>,
    values: Content<'a>,
}

/// Reads what is inside the `smile` element.
pub(super) fn read(xml: &mut Xml, mut draft: Draft) -> Parsed<Network> {
    let mut nodes = Vec::new();
    let mut agrum = None;
    while let Some(section) = xml.child()? {
        if section.is("nodes") {
            while let Some(element) = xml.child()? {
                nodes.push(read_node(xml, &element, &mut draft)?);
            }
        } else if section.is("extensions") {
            while let Some(extension) = xml.child()? {
                agrum = agrum.or(extension.attribute("app")?.as_deref().and_then(agrum::version));
                xml.skip()?;
            }
        } else if section.is("dynamic") {
            return unsupported(
                section.at,
                "the temporal arcs in `<dynamic>` are not supported; unroll the network",
            );
        } else {
            xml.skip()?;
        }
    }
    for (variable, node) in nodes.iter().enumerate() {
        let outcome = read_table(variable, node, agrum, &mut draft);
        draft.budget.go_on(outcome)?;
    }
    draft.finish()
}

fn read_table(variable: usize, node: &Node, agrum: Option<agrum::Version>, draft: &mut Draft) -> Parsed<()> {
    let find = |list: &Content| -> Parsed<Vec<usize>> {
        list.text.split_ascii_whitespace().map(|name| draft.network.variable(name).at(list.at)).collect()
    };
    let parents = node.parents.as_ref().map(find).transpose()?.unwrap_or_default();
    let family = draft.family(variable, &parents, node.at)?;
    let table = match node.kind {
        Kind::Table => {
            let order = agrum::xdsl_order(agrum, &draft.network, &family, node.at)?;
            return node.values.scan(|scanner| draft.read_table(&family, scanner, order, b""));
        }
        Kind::Deterministic => deterministic_table(&draft.network, &family, &node.values)?,
        Kind::NoisyMax => noisy_table(&draft.network, &family, node)?,
    };
    draft.set_table(&family, table, Order::Standard, &|_| node.values.at)
}

fn read_node<'a>(xml: &mut Xml<'a>, node: &Element, draft: &mut Draft) -> Parsed<Node<'a>> {
    let Some(id) = node.attribute("id")? else { return wrong(node.at, "this node has no `id`") };
    let Some(&(kind, _, values_tag)) = KINDS.iter().find(|(_, tag, _)| node.is(tag)) else {
        return Draft::refuse_node(&id, &excerpt(node.name()), node.at);
    };
    let (mut states, mut parents, mut strengths, mut values) = (Vec::new(), None, None, None);
    while let Some(element) = xml.child()? {
        if element.is("state") {
            draft.budget.check_list(&states, element.at)?;
            // The states of a node over intervals may have no names.
            states.push(element.attribute("id")?.unwrap_or_else(|| format!("State{}", states.len())));
            xml.skip()?;
        } else if element.is("parents") {
            element.once(&mut parents, xml.content()?)?;
        } else if element.is("strengths") {
            element.once(&mut strengths, xml.content()?)?;
        } else if element.is(values_tag) {
            element.once(&mut values, xml.content()?)?;
        } else {
            xml.skip()?;
        }
    }
    draft.declare(&id, &states, node.at)?;
    let Some(values) = values else { return wrong(node.at, format!("`{id}` has no `<{values_tag}>`")) };
    Ok(Node { kind, at: node.at, parents, strengths, values })
}

fn deterministic_table(network: &Network, family: &Family, results: &Content) -> Parsed<Vec<f64>> {
    let width = network.state_count(family.child);
    let (count, needed) = (results.text.split_ascii_whitespace().count(), family.size / width);
    if count != needed {
        let name = network.variable_name(family.child);
        return wrong(results.at, format!("`{name}` has {count} resulting states, but needs {needed}"));
    }
    let mut table = zeros(family.size)?;
    for (row, state) in table.chunks_exact_mut(width).zip(results.text.split_ascii_whitespace()) {
        row[network.state(family.child, state).at(results.at)?] = 1.0;
    }
    Ok(table)
}

fn noisy_table(network: &Network, family: &Family, node: &Node) -> Parsed<Vec<f64>> {
    let (name, width) = (network.variable_name(family.child), network.state_count(family.child));
    let counts: Vec<usize> = family.parents.iter().map(|&parent| network.state_count(parent)).collect();
    let needed = (counts.iter().sum::<usize>() + 1) * width;
    let mut parameters = Vec::new();
    let count = node.values.scan(|scanner| scanner.numbers_until(b"", needed, &mut parameters))?;
    if count != needed {
        return wrong(node.values.at, format!("`{name}` has {count} parameters, but needs {needed}"));
    }
    // GeNIe lists the child's states from strongest to absent, and the gate takes them the other way.
    parameters.chunks_exact_mut(width).for_each(<[f64]>::reverse);
    let (rows, leak) = parameters.split_at(needed - width);
    let mut effects = rows.to_vec();
    if let Some(strengths) = &node.strengths {
        let Some(places) = row_places(&strengths.text, &counts) else {
            return wrong(
                strengths.at,
                format!("the strengths of `{name}` must list each parent's states once"),
            );
        };
        for (row, place) in rows.chunks_exact(width).zip(places) {
            effects[place * width..][..width].copy_from_slice(row);
        }
    }
    let mut table = noisy_max_table(&counts, &effects, leak).at(node.values.at)?;
    table.chunks_exact_mut(width).for_each(<[f64]>::reverse);
    Ok(table)
}

/// Where each row of parameters belongs among all the parents' states, if each state gets one row.
fn row_places(strengths: &str, state_counts: &[usize]) -> Option<Vec<usize>> {
    let mut words = strengths.split_ascii_whitespace();
    let mut places = Vec::new();
    for &count in state_counts {
        let (first, mut is_free) = (places.len(), vec![true; count]);
        for _ in 0..count {
            let state: usize = words.next()?.parse().ok()?;
            std::mem::take(is_free.get_mut(state)?).then(|| places.push(first + state))?;
        }
    }
    words.next().is_none().then_some(places)
}

pub(super) fn write(network: &Network, out: &mut Output) -> Result<()> {
    out.push(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<smile version=\"1.0\" id=\"unknown\">\n  <nodes>\n",
    );
    // GeNIe needs each node after its parents.
    for variable in network.topological_order() {
        let name = network.variable_name(variable);
        if name.contains(char::is_whitespace) {
            return cannot_hold("XDSL", name, "a node's id has no white space");
        }
        push_all(out, &["    <cpt id=\"", &escaped(name)?, "\">\n"]);
        for state in network.state_names(variable) {
            push_all(out, &["      <state id=\"", &escaped(state)?, "\" />\n"]);
        }
        let parents = network.parents(variable).iter().map(|&parent| escaped(network.variable_name(parent)));
        let parents = parents.collect::<Result<Vec<_>>>()?;
        if !parents.is_empty() {
            push_all(out, &["      <parents>", &parents.join(" "), "</parents>\n"]);
        }
        out.push("      <probabilities>");
        push_numbers(out, network.table(variable), " ");
        out.push("</probabilities>\n    </cpt>\n");
    }
    out.push("  </nodes>\n");
    write_layout(network, out)?;
    out.push("</smile>\n");
    Ok(())
}

/// Draws each node in the row below its parents, so that GeNIe does not pile them up.
fn write_layout(network: &Network, out: &mut Output) -> Result<()> {
    const STYLE: &str = r#"<interior color="e5f6f7" /><outline color="000080" /><font color="000000" name="Arial" size="8" />"#;
    let mut rows = vec![0; network.variable_count()];
    let mut row_lengths = rows.clone();
    out.push("  <extensions>\n    <genie version=\"1.0\" app=\"sepset\" name=\"unknown\">\n");
    for variable in network.topological_order() {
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
    out.push("    </genie>\n  </extensions>\n");
    Ok(())
}
