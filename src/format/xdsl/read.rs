//! The nodes of a file. Tables are read last, because they may name nodes that come after them.

use super::{
    HIGHEST_ORDER,
    plate::{Place, Plate, Table},
};
use crate::{
    format::{
        agrum,
        draft::{Draft, Family, Order, zeros},
        fault::{At, NOWHERE, Parsed, excerpt, unsupported, wrong},
        xml::{Content, Element, Xml},
    },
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
    id: String,
    kind: Kind,
    at: usize,
    /// The attribute that tells of time: `dynamic` in `<nodes>`, and `order` in `<dynamic>`.
    time: Option<String>,
    parents: Option<Content<'a>>,
    strengths: Option<Content<'a>>,
    values: Content<'a>,
}

/// Reads what is inside the `smile` element.
pub(in crate::format) fn read(xml: &mut Xml, mut draft: Draft) -> Parsed<Network> {
    let (mut nodes, mut later, mut agrum) = (Vec::new(), None, None);
    while let Some(section) = xml.child()? {
        if section.is("nodes") {
            while let Some(element) = xml.child()? {
                let (node, states) = read_node(xml, &element, "dynamic", &draft)?;
                draft.declare(&node.id, &states, node.at)?;
                nodes.push(node);
            }
        } else if section.is("extensions") {
            while let Some(extension) = xml.child()? {
                agrum = agrum.or(extension.attribute("app")?.as_deref().and_then(agrum::version));
                draft.property(xml.inner()?, extension.at)?;
            }
        } else if section.is("dynamic") {
            let later = later.get_or_insert_with(Vec::new);
            while let Some(element) = xml.child()? {
                draft.budget.check_list(later, element.at)?;
                later.push(read_node(xml, &element, "order", &draft)?.0);
            }
        } else {
            xml.skip()?;
        }
    }
    for (variable, node) in nodes.iter().enumerate() {
        let outcome = node
            .parents(&draft.network)
            .and_then(|parents| read_table(variable, &parents, node, agrum, &mut draft));
        draft.budget.go_on(outcome)?;
    }
    // With nothing on the plate, there is no time.
    match later.filter(|later| !later.is_empty() || nodes.iter().any(|node| node.time.is_some())) {
        Some(later) => read_plate(&nodes, &later, agrum, draft),
        None => draft.finish(),
    }
}

fn read_plate(
    nodes: &[Node],
    later: &[Node],
    agrum: Option<agrum::Version>,
    mut draft: Draft,
) -> Parsed<Network> {
    draft.budget.table(draft.network.tables_len(), NOWHERE)?;
    let first = draft.network.clone();
    let mut plate = Plate {
        places: nodes.iter().map(Node::place).collect::<Parsed<_>>()?,
        offsets: nodes.iter().map(|node| node.at).collect(),
        lags: vec![Vec::new(); nodes.len()],
        later: vec![Vec::new(); nodes.len()],
    };
    let mut later = later.iter().map(|node| Ok((node.order()?, node))).collect::<Parsed<Vec<_>>>()?;
    later.sort_by_key(|(order, _)| *order);
    for (order, node) in later {
        let (child, sources) = (first.variable(&node.id).at(node.at)?, node.parents(&first)?);
        if let Some(&other) = sources.iter().chain([&child]).find(|&&v| plate.places[v] != Place::Plate) {
            return wrong(
                node.at,
                format!("`{}` has a temporal arc, but is not on the plate", first.variable_name(other)),
            );
        }
        // The table also covers the parents within a step, and those of lower orders.
        let mut parents: Vec<usize> = match plate.later[child].last() {
            Some((same, _)) if *same == order => {
                return wrong(node.at, format!("`{}` has two tables of order {order}", node.id));
            }
            Some((_, table)) => table.scope[..table.scope.len() - 1].into(),
            None => {
                first.parents(child).iter().copied().filter(|&v| plate.places[v] != Place::Anchor).collect()
            }
        };
        for source in sources {
            parents.push(plate.lagged(&mut draft, source, order, node.at)?);
        }
        draft.reopen(child);
        read_table(child, &parents, node, agrum, &mut draft)?;
        plate.later[child].push((order, Table::of(&draft.network, child)));
    }
    plate.finish(first, draft)
}

impl Node<'_> {
    fn parents(&self, network: &Network) -> Parsed<Vec<usize>> {
        let Some(list) = &self.parents else { return Ok(Vec::new()) };
        list.text.split_ascii_whitespace().map(|name| network.variable(name).at(list.at)).collect()
    }

    fn place(&self) -> Parsed<Place> {
        match self.time.as_deref().map(str::to_ascii_lowercase).as_deref() {
            None => Ok(Place::Constant),
            Some("plate") => Ok(Place::Plate),
            Some("anchor") => Ok(Place::Anchor),
            Some("terminal") => unsupported(
                self.at,
                format!(
                    "`{}` is a terminal node, but a model over time has no last step; move it onto the plate",
                    self.id
                ),
            ),
            Some(other) => unsupported(
                self.at,
                format!("`{}` has the unknown temporal type `{}`", self.id, excerpt(other)),
            ),
        }
    }

    fn order(&self) -> Parsed<usize> {
        match self.time.as_deref().and_then(|text| text.trim().parse().ok()) {
            Some(order @ 1..=HIGHEST_ORDER) => Ok(order),
            _ => wrong(
                self.at,
                format!("in `<dynamic>`, `{}` needs an `order` from 1 to {HIGHEST_ORDER}", self.id),
            ),
        }
    }
}

fn read_table(
    variable: usize,
    parents: &[usize],
    node: &Node,
    agrum: Option<agrum::Version>,
    draft: &mut Draft,
) -> Parsed<()> {
    let family = draft.family(variable, parents, node.at)?;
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

/// A node and its states. `time` names the attribute that tells of time.
fn read_node<'a>(
    xml: &mut Xml<'a>,
    node: &Element,
    time: &str,
    draft: &Draft,
) -> Parsed<(Node<'a>, Vec<String>)> {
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
    let Some(values) = values else { return wrong(node.at, format!("`{id}` has no `<{values_tag}>`")) };
    Ok((Node { id, kind, at: node.at, time: node.attribute(time)?, parents, strengths, values }, states))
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
