//! A `node` block for each variable, then a `potential` block for each, with one row to a line.

use crate::{
    error::Result,
    format::{
        pairs,
        writing::{Output, advance, cannot_hold, push_all, push_numbers, quoted},
    },
    network::Network,
};

pub(in crate::format) fn write(network: &Network, out: &mut Output) -> Result<()> {
    out.push("net\n{\n");
    if let Some(value) = pairs::value(network) {
        push_all(out, &["    ", pairs::KEY, " = \"", &value, "\";\n"]);
    }
    out.push("}\n");
    for variable in 0..network.variable_count() {
        let name = network.variable_name(variable);
        if !name.chars().all(|character| character.is_alphanumeric() || character == '_') {
            return cannot_hold("NET", name, "a node's name has only letters, digits and `_`");
        }
        let states: Vec<String> = network.state_names(variable).map(quoted).collect();
        push_all(out, &["\nnode ", name, "\n{\n    states = (", &states.join(" "), ");\n}\n"]);
    }
    for variable in 0..network.variable_count() {
        let parents = network.parents(variable);
        push_all(
            out,
            &["\npotential (", network.variable_name(variable), if parents.is_empty() { "" } else { " |" }],
        );
        parents.iter().for_each(|&parent| push_all(out, &[" ", network.variable_name(parent)]));
        out.push(")\n{\n    data =");
        let counts: Vec<usize> = parents.iter().map(|&parent| network.state_count(parent)).collect();
        let mut given = vec![0; parents.len()];
        let mut brackets = parents.len() + 1;
        for row in network.table(variable).chunks_exact(network.state_count(variable)) {
            out.push("\n    ");
            (brackets..=parents.len()).for_each(|_| out.push(" "));
            (0..brackets).for_each(|_| out.push("("));
            push_numbers(out, row, " ");
            brackets = advance(&mut given, &counts) + 1;
            (0..brackets).for_each(|_| out.push(")"));
        }
        out.push(";\n}\n");
    }
    Ok(())
}
