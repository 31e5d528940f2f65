//! `sepset blanket`.

use std::io::Write;

use anyhow::Result;

use crate::{arguments::input::NetworkFile, output::printable};

/// List a variable's Markov blanket: its parents, its children and their other parents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset blanket networks/asia.bif lung")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// The variable's name
    variable: String,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    for member in network.markov_blanket(network.variable(&args.variable)?)? {
        writeln!(out, "{}", printable(network.variable_name(member)))?;
    }
    Ok(())
}
