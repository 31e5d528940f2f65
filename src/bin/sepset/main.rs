//! The `sepset` command: `commands` has the subcommands, `arguments` what they take, and `output` how they write.

mod arguments;
mod commands;
mod output;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use clap::Parser;

/// Exact inference in discrete Bayesian networks.
#[derive(Parser)]
#[command(name = "sepset", version)]
#[command(after_help = "Examples:
  sepset query networks/asia.bif smoke=yes xray=yes
  sepset draw networks/asia.bif smoke=yes -o asia.svg
  sepset shell networks/asia.bif

`sepset COMMAND --help` shows a command's options and examples.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::new(io::stdout());
    let Err(error) = commands::run(command, &mut out).and_then(|()| Ok(out.flush()?)) else {
        return ExitCode::SUCCESS;
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    // Nothing can be done if standard output or error is gone too.
    let _ = out.flush();
    let _ = writeln!(io::stderr(), "sepset: {}", describe(&error));
    ExitCode::FAILURE
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// The context and then the cause. A library error already quotes its own source.
fn describe(error: &anyhow::Error) -> String {
    let depth =
        error.chain().position(|cause| cause.is::<sepset::Error>()).map_or(usize::MAX, |last| last + 1);
    let message = error.chain().take(depth).map(ToString::to_string).collect::<Vec<_>>().join(": ");
    message.lines().map(output::printable).collect::<Vec<_>>().join("\n")
}
