//! `sepset predict`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::Result;
use sepset::learn::{PredictOptions, Predictions};

use crate::{
    compiling::CompileArgs,
    dataset::{Bar, DataFile},
    input::NetworkFile,
    output::printable,
};

/// Add posteriors to each case of a CSV file, in constant memory
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset predict networks/asia.bif cases.csv --target lung -o answers.csv")]
pub struct Args {
    /// A variable to predict, whose own column is then no evidence; may be repeated [default: all, given all]
    #[arg(short, long, value_name = "VARIABLE")]
    target: Vec<String>,
    /// The CSV file to write [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// How many threads share the cases
    #[arg(long, default_value_t = 1)]
    threads: usize,
    #[command(flatten)]
    network: NetworkFile,
    #[command(flatten)]
    cases: DataFile,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    let targets = &args.target.iter().map(|name| network.variable(name)).collect::<Result<Vec<_>, _>>()?;
    let output = args.output.filter(|path| path.as_os_str() != "-");
    let Predictions { rows, impossible_rows, unknown_columns } =
        args.cases.read(&Bar::new(), |input, csv| {
            let mut options =
                PredictOptions { targets, csv, compile: args.compile.options(), threads: args.threads };
            if let Some(path) = output {
                return network.predict_to_file(input, path, &options);
            }
            if io::stdout().is_terminal() {
                // A bar would be drawn over the rows.
                options.csv.progress = Default::default();
            }
            network.predict(input, out, &options)
        })?;
    if !unknown_columns.is_empty() {
        eprintln!("sepset: not in the network, so only copied: {}", printable(&unknown_columns.join(", ")));
    }
    if impossible_rows > 0 {
        eprintln!(
            "sepset: {impossible_rows} of {rows} cases are impossible, and their answers are left empty"
        );
    }
    Ok(())
}
