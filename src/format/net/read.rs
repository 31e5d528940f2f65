//! The blocks of a NET file. Potentials are read last, because they may name nodes declared after them.

use std::borrow::Cow;

use crate::{
    format::{
        agrum,
        budget::Budget,
        draft::{Draft, Family, Order, zeros},
        fault::{At, Parsed, excerpt, unsupported, wrong},
        scanner::{ByteSet, Scanner, Syntax},
    },
    network::{Network, Rescale},
};

static SYNTAX: Syntax = Syntax { comment: b"%", separators: ByteSet::space_and(b"(),") };
static NAME_BREAKS: ByteSet = ByteSet::space_and(b"(){}|;%\"");
static VALUE_BREAKS: ByteSet = ByteSet::space_and(b";}%\"");

/// The words that start a node other than a discrete chance node.
const OTHER_NODES: [&str; 6] = ["continuous", "decision", "utility", "function", "temporal", "instance"];

/// The attributes of a potential that neither hold nor make its numbers.
const BESIDE_THE_TABLE: [&str; 4] = ["experience", "fading", "model_nodes", "samples_per_interval"];

/// Whether the text starts with a NET block.
pub(in crate::format) fn recognises(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &SYNTAX);
    match scanner.word() {
        "net" => scanner.eat(b'{'),
        "potential" => scanner.eat(b'('),
        "discrete" | "continuous" if scanner.word() == "node" => true,
        "class" | "node" | "decision" | "utility" => !bare_name(&mut scanner).is_empty() && scanner.eat(b'{'),
        _ => false,
    }
}

pub(in crate::format) fn read(text: &str, mut draft: Draft) -> Parsed<Network> {
    draft.rescale = Rescale::Always;
    let mut scanner = Scanner::new(text, &SYNTAX);
    let mut potentials = Vec::new();
    let (mut agrum, mut has_head, mut is_open) = (None, false, false);
    while scanner.peek().is_some() || is_open {
        let at = scanner.offset;
        match scanner.word() {
            key if is_open && scanner.eat(b'=') => {
                if key == "software" && scanner.peek() == Some(b'"') {
                    agrum = agrum::version(&scanner.string()?);
                }
                skip_value(&mut scanner)?;
                draft.property(text[at..scanner.offset].trim_end_matches(';'), at)?;
            }
            "" if is_open && scanner.eat(b'}') => is_open = false,
            "net" | "class" if has_head => {
                return unsupported(at, "the file holds several networks or classes; keep one to a file");
            }
            "net" | "class" => {
                bare_name(&mut scanner);
                scanner.expect(b'{')?;
                (has_head, is_open) = (true, true);
            }
            "discrete" => {}
            "node" => read_node(&mut scanner, &mut draft)?,
            "potential" => {
                draft.budget.declare(size_of::<usize>() as f64, at)?;
                potentials.push(scanner.offset);
                scanner.skip_block()?;
            }
            kind if OTHER_NODES.contains(&kind) => {
                let name = bare_name(&mut scanner);
                let name = if name == "node" { bare_name(&mut scanner) } else { name };
                return Draft::refuse_node(name.trim_end_matches(':'), kind, at);
            }
            _ => {
                scanner.offset = at;
                return scanner.expected(if is_open {
                    "an attribute or `}`"
                } else {
                    "`node` or `potential`"
                });
            }
        }
    }
    for offset in potentials {
        scanner.offset = offset;
        let outcome = read_potential(&mut scanner, &mut draft, agrum);
        draft.budget.go_on(outcome)?;
    }
    draft.finish()
}

/// A name without quotes. UnBBayes puts brackets in them, as in `Distance(a,b)`.
fn bare_name<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    let start = scanner.here();
    let mut depth = 0;
    loop {
        scanner.until(&NAME_BREAKS);
        match scanner.byte() {
            Some(b'(') => depth += 1,
            Some(b')') if depth > 0 => depth -= 1,
            _ => return &scanner.text[start..scanner.offset],
        }
        scanner.offset += 1;
    }
}

fn name<'a>(scanner: &mut Scanner<'a>, what: &str) -> Parsed<Cow<'a, str>> {
    if scanner.peek() == Some(b'"') {
        return scanner.string();
    }
    match bare_name(scanner) {
        "" => scanner.expected(what),
        name => Ok(name.into()),
    }
}

/// Reads `{ key = value; ... }`. `read` takes the values it knows, and the rest is skipped.
fn read_attributes<'a>(
    scanner: &mut Scanner<'a>,
    mut read: impl FnMut(&mut Scanner<'a>, &str) -> Parsed<()>,
) -> Parsed<()> {
    scanner.expect(b'{')?;
    while !scanner.eat(b'}') {
        let key = scanner.word();
        if key.is_empty() {
            return scanner.expected("an attribute or `}`");
        }
        scanner.expect(b'=')?;
        read(scanner, key)?;
        skip_value(scanner)?;
    }
    Ok(())
}

fn skip_value(scanner: &mut Scanner) -> Parsed<()> {
    while !scanner.eat(b';') && !matches!(scanner.byte(), None | Some(b'}')) {
        if scanner.until(&VALUE_BREAKS).is_empty() {
            scanner.raw_string()?;
        }
    }
    Ok(())
}

fn read_list<'a>(scanner: &mut Scanner<'a>, budget: &Budget) -> Parsed<Vec<Cow<'a, str>>> {
    scanner.expect(b'(')?;
    let mut items = Vec::new();
    while !scanner.eat(b')') {
        budget.check_list(&items, scanner.offset)?;
        items.push(name(scanner, "a state or `)`")?);
        scanner.eat(b',');
    }
    Ok(items)
}

fn read_node(scanner: &mut Scanner, draft: &mut Draft) -> Parsed<()> {
    let at = scanner.here();
    let name = name(scanner, "a node's name")?;
    let (mut states, mut values) = (Vec::new(), Vec::new());
    read_attributes(scanner, |scanner, key| {
        match key {
            "states" => states = read_list(scanner, &draft.budget)?,
            "state_values" => values = read_list(scanner, &draft.budget)?,
            _ => {}
        }
        Ok(())
    })?;
    // Numbered and interval nodes may leave their states without labels.
    let count = states.len();
    for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_empty()) {
        *state = match values.len().checked_sub(count) {
            Some(0) => values[index].clone(),
            Some(1) => format!("{} - {}", values[index], values[index + 1]).into(),
            _ => index.to_string().into(),
        };
    }
    draft.declare(&name, &states, at).map(drop)
}

fn read_head(scanner: &mut Scanner, draft: &mut Draft) -> Parsed<Family> {
    scanner.expect(b'(')?;
    let variable = |scanner: &mut Scanner| {
        let at = scanner.here();
        draft.network.variable(&name(scanner, "a node's name")?).at(at)
    };
    let at = scanner.here();
    let child = variable(scanner)?;
    if !scanner.eat(b'|') && scanner.peek() != Some(b')') {
        return scanner.expected("`|` or `)`, as a potential is for one node");
    }
    let mut parents = Vec::new();
    while !scanner.eat(b')') {
        parents.push(variable(scanner)?);
    }
    draft.family(child, &parents, at)
}

fn read_potential(scanner: &mut Scanner, draft: &mut Draft, agrum: Option<agrum::Version>) -> Parsed<()> {
    let at = scanner.here();
    let family = read_head(scanner, draft)?;
    let (mut has_data, mut other_key) = (false, None);
    read_attributes(scanner, |scanner, key| {
        if key != "data" {
            // Programs keep their own attributes as strings. Any other may be a formula, or a mistyped `data`.
            if !BESIDE_THE_TABLE.contains(&key) && scanner.peek() != Some(b'"') {
                other_key = Some(excerpt(key));
            }
            return Ok(());
        }
        if std::mem::replace(&mut has_data, true) {
            return wrong(scanner.here(), "this potential has a second `data`");
        }
        let comment = if agrum.is_some() { first_comment(scanner) } else { "" };
        let order = agrum::net_order(agrum, comment, &draft.network, &family, at)?;
        draft.read_table(&family, scanner, order, b";}")
    })?;
    match (has_data, other_key) {
        (true, _) => Ok(()),
        (false, Some(key)) => {
            let name = draft.network.variable_name(family.child);
            let why = if key == "model_data" { "; formulas are not supported" } else { "" };
            unsupported(at, format!("the potential of `{name}` has `{key}` but no `data`{why}"))
        }
        // A potential without numbers is uniform.
        (false, None) => {
            let mut table = zeros(family.size)?;
            table.fill(1.0);
            draft.set_table(&family, table, Order::Standard, &|_| at)
        }
    }
}

/// The first comment within the value that is next.
fn first_comment<'a>(scanner: &Scanner<'a>) -> &'a str {
    let mut scanner = scanner.clone();
    let Some(step) = memchr::memchr3(b'%', b';', b'}', scanner.rest()) else { return "" };
    scanner.offset += step;
    if !scanner.at_comment() {
        return "";
    }
    let start = scanner.offset + 1;
    scanner.skip_line();
    &scanner.text[start..scanner.offset]
}
