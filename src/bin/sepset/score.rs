//! `sepset score`.

use std::io::Write;

use anyhow::Result;

use crate::{
    dataset::{Bar, WeightedDataFile, describe},
    input::NetworkFile,
    output::Format,
    record::write_record,
};

/// Print a network's log-likelihood and BIC on a CSV file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset score model.bif test.csv")]
pub struct Args {
    /// How to print the scores
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkFile,
    #[command(flatten)]
    data: WeightedDataFile,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    let data = args.data.load(Some(&network), &Bar::new())?;
    Ok(write_record(out, args.format, describe(&data, &network.score(&data)?))?)
}
