//! `sepset filter`.

use std::io::Write;

use anyhow::Result;
use sepset::learn::{EmptyRows, LogOptions};

use crate::arguments::{
    compiling::CompileArgs,
    dataset::{CsvOutput, DataFile, ONLY_COPIED},
    findings::find_variables,
    input::NetworkFile,
    pairs::PairArgs,
};

/// Track a two-slice network through a CSV log with one row per step, in constant memory
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sepset filter networks/umbrella.bif networks/umbrella.csv --pair rain_before=rain"
)]
pub struct Args {
    #[command(flatten)]
    pairs: PairArgs,
    /// A variable whose distribution to add to each row; may be repeated [default: the current variables]
    #[arg(short, long, value_name = "VARIABLE")]
    target: Vec<String>,
    /// Predict the targets this many steps after each row
    #[arg(long, value_name = "STEPS", default_value_t = 0)]
    ahead: u64,
    /// Whether an empty row is a step without findings (step) or nothing (skip), in a log that has one
    #[arg(long, value_parser = ["step", "skip"])]
    empty_rows: Option<String>,
    #[command(flatten)]
    output: CsvOutput,
    #[command(flatten)]
    network: NetworkFile,
    #[command(flatten)]
    log: DataFile,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    args.output.claim()?;
    let network = args.network.load()?;
    let pairs = &args.pairs.read(&network)?;
    let targets = &find_variables(&network, &args.target)?;
    let empty_rows = match args.empty_rows.as_deref() {
        Some("step") => EmptyRows::Step,
        Some(_) => EmptyRows::Skip,
        None => EmptyRows::Ask,
    };
    let (bar, compile) = (args.output.bar(), args.compile.options());
    let copied = args.log.read(&bar, |input, csv| {
        let options =
            LogOptions { pairs, targets, ahead: args.ahead, empty_rows, csv, compile, ..Default::default() };
        match args.output.path() {
            Some(path) => network.filter_log_to_file(input, path, &options),
            None => network.filter_log(input, out, &options),
        }
    })?;
    bar.note(ONLY_COPIED, &copied);
    Ok(())
}
