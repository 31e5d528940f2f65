//! `sepset fit`.

use std::io::Write;

use anyhow::Result;
use sepset::learn::{Data, Fit, FitOptions, Progress};
use serde_json::{Value, json};

use crate::{
    arguments::{
        dataset::{describe, describe_log},
        destination::{self, Destination},
    },
    commands::score::{Rows, Scoring},
    output::{bar::Bar, record::write_record},
};

/// Fit a network's tables to a CSV file: by counting, or by EM where cells or columns are missing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset fit networks/asia.bif asia.csv --smooth 1 -o fitted.bif
  sepset fit networks/umbrella.bif towns.csv --pair rain_before=rain --sequence town -o fitted.bif")]
pub struct Args {
    /// The pseudo-count added to every table entry
    #[arg(long, default_value_t = FitOptions::default().smooth)]
    smooth: f64,
    /// EM stops after this many iterations from one start
    #[arg(long, default_value_t = FitOptions::default().max_iterations)]
    max_iterations: usize,
    /// EM stops when its gains stay below this for each row
    #[arg(long, default_value_t = FitOptions::default().tolerance)]
    tolerance: f64,
    /// Start EM from the network's tables, not from the data
    #[arg(long)]
    warm_start: bool,
    /// Draws EM's starts
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(short, long, default_value = "-", value_parser = Destination::parse, help = destination::HELP)]
    output: Destination,
    #[command(flatten)]
    scoring: Scoring,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let Args { smooth, max_iterations, tolerance, warm_start, seed, .. } = args;
    let bar = Bar::new();
    let progress = Progress(Some(&|stage, done| bar.show(stage, done)));
    let options =
        FitOptions { smooth, max_iterations, tolerance, warm_start, seed, progress, ..Default::default() };
    let (mut network, rows) = args.scoring.load(&bar)?;
    let report = match rows {
        Rows::Cases(data) => describe_fit(&data, &network.fit(&data, &options)?),
        Rows::Steps(log) => {
            let fit = network.fit_log(&log, &[], &options)?;
            with_iterations(describe_log(&log, &fit.score), &fit)
        }
    };
    drop(bar);
    args.output.write_with_report(&network, out, |out| Ok(write_record(out, args.scoring.format, report)?))
}

pub fn describe_fit(data: &Data, fit: &Fit) -> Value {
    with_iterations(describe(data, &fit.score), fit)
}

fn with_iterations(mut report: Value, fit: &Fit) -> Value {
    if !fit.objectives.is_empty() {
        report["iterations"] = json!(fit.iterations());
        report["converged"] = json!(fit.converged);
    }
    report
}
