//! `sepset filter`.

use std::io::Write;

use anyhow::Result;
use sepset::{Network, learn::LogOptions};

use crate::arguments::log::{LogArgs, Sink};

/// Track a two-slice network through a CSV log with one row per step, as the rows arrive
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sepset filter networks/umbrella.bif networks/umbrella.csv --pair rain_before=rain"
)]
pub struct Args {
    /// Predict the targets this many steps after each row
    #[arg(long, value_name = "STEPS", default_value_t = 0)]
    ahead: u64,
    /// Give the targets this many steps before each row, in the light of the rows up to it
    #[arg(long, value_name = "STEPS", default_value_t = 0, conflicts_with = "ahead")]
    lag: usize,
    /// Paired variables whose belief is kept apart from the others', which is approximate; may be repeated
    #[arg(long, value_name = "A,B,...")]
    group: Vec<String>,
    #[command(flatten)]
    log: LogArgs,
}

/// A variable's own name may hold a comma.
fn find_group(network: &Network, list: &str) -> sepset::Result<Vec<usize>> {
    match network.find_variable(list) {
        Some(variable) => Ok(vec![variable]),
        None => list.split(',').map(|name| network.variable(name.trim())).collect(),
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.log.network()?;
    let groups = &args.group.iter().map(|list| find_group(&network, list)).collect::<Result<Vec<_>, _>>()?;
    args.log.answer(&network, out, |input, sink, options| {
        let options = LogOptions { ahead: args.ahead, lag: args.lag, groups, ..options };
        match sink {
            Sink::File(path) => network.filter_log_to_file(input, path, &options),
            Sink::Stream(out) => network.filter_log(input, out, &options),
        }
    })
}
