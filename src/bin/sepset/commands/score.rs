//! `sepset score`.

use std::io::Write;

use anyhow::Result;

use crate::{
    arguments::{
        dataset::{WeightedDataFile, describe},
        input::NetworkFile,
    },
    output::{Format, bar::Bar, record::write_record},
};

/// Print a network's log-likelihood and BIC on a CSV file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset score model.bif test.csv")]
pub struct Args {
    #[command(flatten)]
    scoring: Scoring,
}

#[derive(clap::Args)]
pub struct Scoring {
    /// How to print the scores
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub network: NetworkFile,
    #[command(flatten)]
    pub data: WeightedDataFile,
}

pub fn run(Args { scoring }: Args, out: &mut dyn Write) -> Result<()> {
    let network = scoring.network.load()?;
    let data = scoring.data.load(Some(&network), &Bar::new())?;
    Ok(write_record(out, scoring.format, describe(&data, &network.score(&data)?))?)
}
