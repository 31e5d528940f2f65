//! `sepset probability`.

use std::io::Write;

use anyhow::Result;
use sepset::{Error, Finding, Network, QueryOptions};
use serde_json::json;

use crate::{
    arguments::{findings::parse_observations, input::NetworkFile},
    output::{Format, record::write_record},
};

/// Print the probability of a full or partial assignment
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset probability networks/asia.bif smoke=yes lung=yes")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// Variables that are left out are summed over
    #[arg(value_name = "VARIABLE=STATE", required = true)]
    assignment: Vec<String>,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    write(out, &args.network.load()?, &args.assignment, args.format)
}

pub fn write(out: &mut dyn Write, network: &Network, assignment: &[String], format: Format) -> Result<()> {
    let (assignment, options) = (parse_observations(network, assignment)?, QueryOptions::default());
    let findings: Vec<Finding> = assignment.into_iter().map(|(v, state)| Finding::State(v, state)).collect();
    // The second term is ln Z for a Markov network, and 0 for a Bayesian one.
    let logarithm = match network.log_evidence(&findings, &options) {
        Err(Error::ImpossibleEvidence) => f64::NEG_INFINITY,
        found => found? - network.log_evidence(&[], &options)?,
    };
    Ok(write_record(out, format, json!({"probability": logarithm.exp(), "log_probability": logarithm}))?)
}
