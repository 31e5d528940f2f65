//! `sepset unroll`.

use std::io::Write;

use anyhow::Result;

use crate::arguments::{
    destination::{self, Destination},
    input::NetworkFile,
    pairs::PairArgs,
};

/// Write a two-slice network repeated over some steps, for smoothing
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sepset unroll networks/umbrella.bif --pair rain_before=rain --steps 3 | \
                        sepset query - umbrella@2=yes"
)]
pub struct Args {
    #[command(flatten)]
    pairs: PairArgs,
    /// How many steps; a variable x becomes x@0, x@1 and so on
    #[arg(long)]
    steps: usize,
    #[arg(short, long, default_value = "-", value_parser = Destination::parse, help = destination::HELP)]
    output: Destination,
    #[command(flatten)]
    network: NetworkFile,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    args.output.write(&network.unroll(&args.pairs.read(&network)?, args.steps)?.network, out)
}
