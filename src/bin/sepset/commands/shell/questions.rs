//! The shell's answers.

use std::io::Write;

use anyhow::Result;
use sepset::{Finding, Network};
use serde_json::{Value, json};

use super::session::Session;
use crate::{
    arguments::question::configuration,
    commands::query::{read_answer, write_bars},
    output::{Format, printable, rounded, write_table},
};

pub fn write_findings(out: &mut dyn Write, session: &Session) -> Result<()> {
    let network = session.network()?;
    let describe = |finding: &Finding| match finding {
        Finding::State(variable, state) => {
            format!("{}={}", network.variable_name(*variable), network.state_name(*variable, *state))
        }
        Finding::Likelihood(variable, weights) => format!("{}={weights:?}", network.variable_name(*variable)),
    };
    let findings: Vec<String> = session.findings.iter().map(describe).collect();
    let list = if findings.is_empty() { "none".into() } else { findings.join(" ") };
    Ok(writeln!(out, "findings: {}", printable(&list))?)
}

pub fn write_marginals(out: &mut dyn Write, session: &Session, mut variables: Vec<usize>) -> Result<()> {
    if variables.is_empty() {
        variables = session.network.topological_order();
    }
    let answer = read_answer(&mut session.engine(Some(variables.clone()))?, &variables)?;
    Ok(write_bars(out, &session.network, &session.findings, &answer)?)
}

pub fn write_joint(out: &mut dyn Write, session: &Session, variables: &[usize]) -> Result<()> {
    let joint = session.engine(Some(variables.into()))?.joint_of_any(variables)?;
    write_rows(out, &session.network, variables, &["probability".into()], &joint)
}

pub fn write_conditional(out: &mut dyn Write, network: &Network, name: &str) -> Result<()> {
    network.require_dag("a variable's table")?;
    let variable = network.variable(name)?;
    let titles: Vec<String> = network.state_names(variable).map(|state| format!("{name}={state}")).collect();
    write_rows(out, network, network.parents(variable), &titles, network.table(variable))
}

/// A row for each configuration of the variables, with a number under each title.
fn write_rows(
    out: &mut dyn Write,
    network: &Network,
    variables: &[usize],
    titles: &[String],
    numbers: &[f64],
) -> Result<()> {
    let names = variables.iter().map(|&variable| network.variable_name(variable));
    let header: Vec<&str> = names.chain(titles.iter().map(String::as_str)).collect();
    let row = |(cell, numbers): (usize, &[f64])| {
        let states = configuration(network, variables, cell).into_iter().map(Value::from);
        states.chain(numbers.iter().map(|number| json!(number))).collect()
    };
    Ok(write_table(out, Format::Human, &header, numbers.chunks(titles.len()).enumerate().map(row))?)
}

pub fn write_mpe(out: &mut dyn Write, session: &Session) -> Result<()> {
    let (network, mut engine) = (session.network()?, session.engine(None)?);
    let mut states = vec![0; network.variable_count()];
    let posterior = (engine.mpe(&mut states)? - engine.log_evidence()?).exp();
    let row =
        |v: usize| vec![json!(network.variable_name(v)), json!(network.state_name(v, states[v] as usize))];
    write_table(
        out,
        Format::Human,
        &["variable", "state"],
        network.topological_order().into_iter().map(row),
    )?;
    Ok(writeln!(out, "probability given the findings: {}", rounded(posterior))?)
}
