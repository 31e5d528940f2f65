//! `sepset score`.

use std::io::Write;

use anyhow::Result;
use sepset::{
    Network,
    learn::{Data, Log},
};

use crate::{
    arguments::{
        dataset::{WeightedDataFile, describe, describe_log},
        input::NetworkFile,
        log::StepArgs,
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
    network: NetworkFile,
    #[command(flatten)]
    data: WeightedDataFile,
    #[command(flatten)]
    steps: StepArgs,
    /// Take the rows as separate cases, and not as the steps of a log, although the network remembers pairs
    #[arg(long, conflicts_with_all = ["pair", "sequence", "empty_rows"])]
    independent_rows: bool,
}

pub enum Rows {
    Cases(Data),
    Steps(Log),
}

impl Scoring {
    /// The rows are steps if the network has pairs.
    pub fn load(&self, bar: &Bar) -> Result<(Network, Rows)> {
        let mut network = self.network.load()?;
        let rows = if self.steps.are_given() || !(network.pairs().is_empty() || self.independent_rows) {
            self.steps.pairs.require(&mut network)?;
            Rows::Steps(self.data.load_log(&network, self.steps.options(), bar)?)
        } else {
            Rows::Cases(self.data.load(Some(&network), bar)?)
        };
        Ok((network, rows))
    }
}

pub fn run(Args { scoring }: Args, out: &mut dyn Write) -> Result<()> {
    let (network, rows) = scoring.load(&Bar::new())?;
    let report = match rows {
        Rows::Cases(data) => describe(&data, &network.score(&data)?),
        Rows::Steps(log) => describe_log(&log, &network.score_log(&log, &[])?),
    };
    Ok(write_record(out, scoring.format, report)?)
}
