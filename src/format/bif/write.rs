//! The portable dialect: bar and commas, labelled rows, and quotes only where a name needs them.

use crate::{
    format::writing::{advance, push_all, push_numbers, quoted},
    network::Network,
};

pub(in crate::format) fn write(network: &Network, out: &mut String) {
    let variables = 0..network.variable_count();
    let states: Vec<Vec<String>> =
        variables.clone().map(|variable| network.state_names(variable).map(spelled).collect()).collect();
    out.push_str("network unknown {\n}\n");
    for (variable, states) in states.iter().enumerate() {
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
        out.push_str(" ) {\n");
        let counts: Vec<usize> = parents.iter().map(|&parent| network.state_count(parent)).collect();
        let mut given = vec![0; parents.len()];
        for row in network.table(variable).chunks_exact(network.state_count(variable)) {
            for (place, (&parent, &state)) in parents.iter().zip(&given).enumerate() {
                push_all(out, &[if place == 0 { "  (" } else { ", " }, &states[parent][state]]);
            }
            out.push_str(if parents.is_empty() { "  table " } else { ") " });
            push_numbers(out, row, ", ");
            out.push_str(";\n");
            advance(&mut given, &counts);
        }
        out.push_str("}\n");
    }
}

fn spelled(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if is_plain { name.into() } else { quoted(name) }
}
