//! The `sepset` command. Each subcommand is a module with an `Args` struct and a `run` function.

mod bar;
mod blanket;
mod check;
mod compiling;
mod completions;
mod conflict;
mod convert;
mod dataset;
mod destination;
mod draw;
mod filter;
mod findings;
mod fit;
mod info;
mod inform;
mod input;
mod intervene;
mod joint;
mod learn;
mod mpe;
mod output;
mod pairs;
mod predict;
mod probability;
mod query;
mod question;
mod random;
mod record;
mod sample;
mod score;
mod sensitivity;
mod separated;
mod shell;
mod unroll;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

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
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Query(query::Args),
    Mpe(mpe::Args),
    Joint(joint::Args),
    Conflict(conflict::Args),
    Inform(inform::Args),
    Sensitivity(sensitivity::Args),
    Info(info::Args),
    Draw(draw::Args),
    Shell(shell::Args),
    Check(check::Args),
    Convert(convert::Args),
    Probability(probability::Args),
    Filter(filter::Args),
    Unroll(unroll::Args),
    Separated(separated::Args),
    Blanket(blanket::Args),
    Intervene(intervene::Args),
    Sample(sample::Args),
    Random(random::Args),
    Learn(learn::Args),
    Fit(fit::Args),
    Score(score::Args),
    Predict(predict::Args),
    Completions(completions::Args),
}

fn run(command: Command, out: &mut dyn Write) -> anyhow::Result<()> {
    match command {
        Command::Query(args) => query::run(args, out),
        Command::Mpe(args) => mpe::run(args, out),
        Command::Joint(args) => joint::run(args, out),
        Command::Conflict(args) => conflict::run(args, out),
        Command::Inform(args) => inform::run(args, out),
        Command::Sensitivity(args) => sensitivity::run(args, out),
        Command::Info(args) => info::run(args, out),
        Command::Draw(args) => draw::run(args, out),
        Command::Shell(args) => shell::run(args, out),
        Command::Check(args) => check::run(args, out),
        Command::Convert(args) => convert::run(args, out),
        Command::Probability(args) => probability::run(args, out),
        Command::Filter(args) => filter::run(args, out),
        Command::Unroll(args) => unroll::run(args, out),
        Command::Separated(args) => separated::run(args, out),
        Command::Blanket(args) => blanket::run(args, out),
        Command::Intervene(args) => intervene::run(args, out),
        Command::Sample(args) => sample::run(args, out),
        Command::Random(args) => random::run(args, out),
        Command::Learn(args) => learn::run(args, out),
        Command::Fit(args) => fit::run(args, out),
        Command::Score(args) => score::run(args, out),
        Command::Predict(args) => predict::run(args, out),
        Command::Completions(args) => completions::run(args, out),
    }
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::new(io::stdout());
    let Err(error) = run(command, &mut out).and_then(|()| Ok(out.flush()?)) else { return ExitCode::SUCCESS };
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
