//! `sepset shell`.

mod commands;
mod completion;
mod console;
mod questions;
mod session;

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::arguments::{compiling::CompileArgs, input::NetworkFile};
use commands::Command;
use console::Console;
use session::Session;

/// Explore and edit a network interactively
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset shell networks/asia.bif
  echo 'observe xray=yes' | sepset shell networks/asia.bif")]
pub struct Args {
    /// A network to start with
    network: Option<PathBuf>,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let (mut session, mut console) = (Session::new(args.compile.options()), Console::new()?);
    if let Some(path) = args.network {
        session.load(&NetworkFile::at(path))?;
    }
    if console.is_interactive() {
        writeln!(
            out,
            "sepset {}. Type help for the commands; Tab completes names.",
            env!("CARGO_PKG_VERSION")
        )?;
    }
    let mut failures = 0;
    while !session.is_over {
        out.flush()?;
        let outcome = match console.read_command(&session)? {
            Some(line) => run_line(&line, &mut session, &mut console, out),
            None if console.is_interactive() => run_line("quit", &mut session, &mut console, out),
            None => break,
        };
        match outcome {
            Err(error) if crate::is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                out.flush()?;
                console.complain(&crate::describe(&error))?;
                failures += 1;
            }
            Ok(()) => {}
        }
    }
    ensure!(session.is_over || !session.is_edited, "the input ended with edits that were not saved");
    ensure!(console.is_interactive() || failures == 0, "{failures} of the commands failed");
    Ok(())
}

fn run_line(line: &str, session: &mut Session, console: &mut Console, out: &mut dyn Write) -> Result<()> {
    // A paste can hold several lines.
    for line in line.lines() {
        let mut words = shlex::split(line).context("a quotation mark is not closed")?;
        let Some(name) = words.first_mut() else { continue };
        name.make_ascii_lowercase();
        match Command::try_parse_from(words) {
            Ok(command) => command.run(session, console, out)?,
            Err(error) if error.use_stderr() => {
                anyhow::bail!("{}", error.to_string().trim_start_matches("error: ").trim_end())
            }
            Err(help) => write!(out, "{help}")?,
        }
    }
    Ok(())
}
