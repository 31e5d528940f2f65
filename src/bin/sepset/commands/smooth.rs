//! `sepset smooth`.

use std::io::Write;

use anyhow::Result;

use crate::arguments::log::{LogArgs, Sink};

/// Add to each row of a CSV log the posteriors given the whole log
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sepset smooth networks/umbrella.bif networks/umbrella.csv --pair rain_before=rain"
)]
pub struct Args {
    #[command(flatten)]
    log: LogArgs,
}

pub fn run(Args { log }: Args, out: &mut dyn Write) -> Result<()> {
    let network = log.network()?;
    log.answer(&network, out, |input, sink, options| match sink {
        Sink::File(path) => network.smooth_log_to_file(input, path, &options),
        Sink::Stream(out) => network.smooth_log(input, out, &options),
    })
}
