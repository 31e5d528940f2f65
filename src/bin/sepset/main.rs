//! The `sepset` command. Each subcommand is a module with an `Args` struct and a `run` function.

mod check;
mod convert;
mod findings;
mod input;
mod output;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

/// Exact inference in discrete Bayesian networks.
#[derive(Parser)]
#[command(name = "sepset", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Convert(convert::Args),
}

fn run(command: Command, out: &mut dyn Write) -> anyhow::Result<()> {
    match command {
        Command::Check(args) => check::run(args, out),
        Command::Convert(args) => convert::run(args, out),
    }
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::new(io::stdout());
    let Err(error) = run(command, &mut out).and_then(|()| Ok(out.flush()?)) else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // Nothing can be done if standard output or error is gone too.
    let _ = out.flush();
    let _ = writeln!(io::stderr(), "sepset: {}", describe(&error));
    ExitCode::FAILURE
}

/// The context and then the cause. A library error already quotes its own source.
fn describe(error: &anyhow::Error) -> String {
    let depth =
        error.chain().position(|cause| cause.is::<sepset::Error>()).map_or(usize::MAX, |last| last + 1);
    let message = error.chain().take(depth).map(ToString::to_string).collect::<Vec<_>>().join(": ");
    message.lines().map(output::printable).collect::<Vec<_>>().join("\n")
}
