//! XMLBIF, versions 0.3 and 0.2.

use super::{
    draft::{Draft, Order},
    fault::{At, Parsed, excerpt, unsupported, wrong},
    pairs,
    writing::{Output, push_all, push_numbers},
    xml::{Content, Element, Xml, escaped},
};
use crate::{error::Result, network::Network};

struct Definition<'a> {
    child: Content<'a>,
    parents: Vec<Content<'a>>,
    table: Content<'a>,
    order: Order,
}

/// Reads what is inside the `BIF` element.
pub(super) fn read(xml: &mut Xml, root: &Element, mut draft: Draft) -> Parsed<Network> {
    let is_current = root.attribute("VERSION")?.is_some_and(|version| version == "0.3");
    let mut definitions = Vec::new();
    let mut has_network = false;
    while let Some(network) = xml.child()? {
        if !network.is("NETWORK") {
            xml.skip()?;
            continue;
        }
        if std::mem::replace(&mut has_network, true) {
            return unsupported(network.at, "the file holds several networks; keep one to a file");
        }
        while let Some(element) = xml.child()? {
            if element.is("VARIABLE") {
                read_variable(xml, &element, &mut draft)?;
            } else if element.is("DEFINITION") || element.is("PROBABILITY") {
                let is_old = element.is("PROBABILITY") && !is_current;
                let order = if is_old { Order::ChildSlowest } else { Order::Standard };
                draft.budget.check_list(&definitions, element.at)?;
                definitions.push(read_definition(xml, &element, order)?);
            } else if element.is("PROPERTY") {
                draft.property(xml.inner()?, element.at)?;
            } else {
                xml.skip()?;
            }
        }
    }
    for definition in definitions {
        let outcome = read_table(definition, &mut draft);
        draft.budget.go_on(outcome)?;
    }
    draft.finish()
}

fn read_table(Definition { child, parents, table, order }: Definition, draft: &mut Draft) -> Parsed<()> {
    let find = |name: &Content| draft.network.variable(&name.text).at(name.at);
    let (variable, parents) = (find(&child)?, parents.iter().map(find).collect::<Parsed<Vec<_>>>()?);
    let family = draft.family(variable, &parents, child.at)?;
    table.scan(|scanner| draft.read_table(&family, scanner, order, b""))
}

fn read_variable(xml: &mut Xml, variable: &Element, draft: &mut Draft) -> Parsed<()> {
    let mut kinds = Vec::from_iter(variable.attribute("TYPE")?);
    let (mut name, mut states) = (None, Vec::new());
    while let Some(element) = xml.child()? {
        if element.is("NAME") {
            element.once(&mut name, xml.content()?)?;
        } else if element.is("OUTCOME") || element.is("VALUE") {
            draft.budget.check_list(&states, element.at)?;
            states.push(xml.content()?);
        } else if element.is("TYPE") {
            kinds.push(xml.content()?.text.into());
        } else {
            xml.skip()?;
        }
    }
    let Some(name) = name else { return wrong(variable.at, "this variable has no `<NAME>`") };
    let is_chance =
        |kind: &String| ["nature", "chance", "discrete"].iter().any(|k| k.eq_ignore_ascii_case(kind));
    if let Some(kind) = kinds.iter().find(|kind| !is_chance(kind)) {
        return Draft::refuse_node(&name.text, &excerpt(kind), variable.at);
    }
    draft.declare(&name.text, &states, name.at).map(drop)
}

fn read_definition<'a>(xml: &mut Xml<'a>, definition: &Element, order: Order) -> Parsed<Definition<'a>> {
    let (mut child, mut parents, mut table) = (None, Vec::new(), None);
    while let Some(element) = xml.child()? {
        if element.is("FOR") {
            element.once(&mut child, xml.content()?)?;
        } else if element.is("GIVEN") {
            parents.push(xml.content()?);
        } else if element.is("TABLE") {
            element.once(&mut table, xml.content()?)?;
        } else if element.is("ENTRY") || element.is("DEFAULT") {
            return unsupported(
                element.at,
                format!("`<{}>` is not supported; give a whole table", element.name()),
            );
        } else {
            xml.skip()?;
        }
    }
    match (child, table) {
        (Some(child), Some(table)) => Ok(Definition { child, parents, table, order }),
        _ => wrong(definition.at, format!("`<{}>` needs a `<FOR>` and a `<TABLE>`", definition.name())),
    }
}

pub(super) fn write(network: &Network, out: &mut Output) -> Result<()> {
    let name = |variable| escaped(network.variable_name(variable));
    out.push("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    out.push("<BIF VERSION=\"0.3\">\n<NETWORK>\n<NAME>unknown</NAME>\n");
    if let Some(value) = pairs::value(network) {
        push_all(out, &["<PROPERTY>", pairs::KEY, " = ", &value, "</PROPERTY>\n"]);
    }
    for variable in 0..network.variable_count() {
        push_all(out, &["<VARIABLE TYPE=\"nature\">\n  <NAME>", &name(variable)?, "</NAME>\n"]);
        for state in network.state_names(variable) {
            push_all(out, &["  <OUTCOME>", &escaped(state)?, "</OUTCOME>\n"]);
        }
        out.push("</VARIABLE>\n");
    }
    for variable in 0..network.variable_count() {
        push_all(out, &["<DEFINITION>\n  <FOR>", &name(variable)?, "</FOR>\n"]);
        for &parent in network.parents(variable) {
            push_all(out, &["  <GIVEN>", &name(parent)?, "</GIVEN>\n"]);
        }
        out.push("  <TABLE>");
        for row in network.table(variable).chunks_exact(network.state_count(variable)) {
            out.push("\n    ");
            push_numbers(out, row, " ");
        }
        out.push("\n  </TABLE>\n</DEFINITION>\n");
    }
    out.push("</NETWORK>\n</BIF>\n");
    Ok(())
}
