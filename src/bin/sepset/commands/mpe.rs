//! `sepset mpe`.

use std::io::Write;

use anyhow::Result;
use sepset::CompileOptions;
use serde_json::{Value, json};

use crate::{
    arguments::{findings::find_variables, question::Question},
    output::{Format, rounded, write_json, write_table},
};

/// Print the most probable explanation of the findings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset mpe networks/asia.bif xray=yes dysp=yes
  sepset mpe networks/asia.bif xray=yes --top 3
  sepset mpe networks/asia.bif xray=yes --target tub --target lung")]
pub struct Args {
    #[command(flatten)]
    question: Question,
    /// Print this many explanations, best first
    #[arg(long, value_name = "COUNT", conflicts_with = "target", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Explain only this variable, and sum the others out (marginal MAP); may be repeated
    #[arg(long, short, value_name = "VARIABLE")]
    target: Vec<String>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let (network, format) = (args.question.load()?, args.question.format);
    let targets = find_variables(&network, &args.target)?;
    let reads = (!targets.is_empty()).then(Vec::new);
    let mut engine = args.question.engine(&network, |options| CompileOptions { reads, ..options })?;
    let (shown, explanations) = if targets.is_empty() {
        let order = network.topological_order().into_iter().map(|variable| (variable, variable));
        (order.collect::<Vec<_>>(), engine.best_explanations(args.top.unwrap_or(1) as usize)?)
    } else {
        (targets.iter().copied().zip(0..).collect(), vec![engine.marginal_map(&targets)?])
    };
    let log_evidence = engine.log_evidence()?;
    let named = |rank: usize| {
        let (network, states) = (&network, &explanations[rank].states);
        shown.iter().map(move |&(variable, at)| {
            (network.variable_name(variable), network.state_name(variable, states[at]))
        })
    };
    let posterior = |rank: usize| (explanations[rank].log_probability - log_evidence).exp().min(1.0);
    let ranks = 0..explanations.len();
    if format == Format::Json {
        let describe = |rank: usize| {
            let (log, states) = (explanations[rank].log_probability, named(rank).collect::<Value>());
            json!({"probability": posterior(rank), "log_probability_with_evidence": log, "states": states})
        };
        write_json(out, &if args.top.is_some() { ranks.map(describe).collect() } else { describe(0) })?;
    } else if format == Format::Tsv && args.top.is_some() {
        let row = |rank: usize| {
            named(rank).map(move |(name, state)| {
                vec![json!(rank + 1), json!(posterior(rank)), json!(name), json!(state)]
            })
        };
        write_table(out, format, &["rank", "probability", "variable", "state"], ranks.flat_map(row))?;
    } else {
        for rank in ranks {
            write!(out, "{}", if rank > 0 { "\n" } else { "" })?;
            write_table(
                out,
                format,
                &["variable", "state"],
                named(rank).map(|(name, state)| vec![json!(name), json!(state)]),
            )?;
            if format == Format::Human {
                writeln!(out, "probability given the findings: {}", rounded(posterior(rank)))?;
            }
        }
    }
    Ok(())
}
