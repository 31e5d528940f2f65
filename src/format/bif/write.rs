//! The portable dialect: bar and commas, labelled rows, and quotes only where a name needs them.

use std::borrow::Cow;

use crate::{
    format::{
        pairs,
        writing::{Output, advance, push_all, push_numbers, quoted},
    },
    network::Network,
};

pub(in crate::format) fn write(network: &Network, out: &mut Output) {
    let variables = 0..network.variable_count();
    let states_of = |variable| network.state_names(variable).map(spelled).collect::<Vec<_>>();
    out.push("network unknown {\n");
    if let Some(value) = pairs::value(network) {
        push_all(out, &["  property ", pairs::KEY, " = \"", &value, "\";\n"]);
    }
    out.push("}\n");
    for variable in variables.clone() {
        let states = states_of(variable);
        let (name, count) = (spelled(network.variable_name(variable)), states.len().to_string());
        push_all(
            out,
            &["variable ", &name, " {\n  type discrete [ ", &count, " ] { ", &states.join(", "), " };\n}\n"],
        );
    }
    for variable in variables {
        let parents = network.parents(variable);
        push_all(out, &["probability ( ", &spelled(network.variable_name(variable))]);
        for (place, &parent) in parents.iter().enumerate() {
            push_all(out, &[if place == 0 { " | " } else { ", " }, &spelled(network.variable_name(parent))]);
        }
        out.push(" ) {\n");
        let states: Vec<_> = parents.iter().map(|&parent| states_of(parent)).collect();
        let counts: Vec<usize> = states.iter().map(Vec::len).collect();
        let mut given = vec![0; parents.len()];
        for row in network.table(variable).chunks_exact(network.state_count(variable)) {
            for (place, (states, &state)) in states.iter().zip(&given).enumerate() {
                push_all(out, &[if place == 0 { "  (" } else { ", " }, &states[state]]);
            }
            out.push(if parents.is_empty() { "  table " } else { ") " });
            push_numbers(out, row, ", ");
            out.push(";\n");
            advance(&mut given, &counts);
        }
        out.push("}\n");
    }
}

fn spelled(name: &str) -> Cow<'_, str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if is_plain { name.into() } else { quoted(name).into() }
}
