//! `sepset completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that makes your shell complete sepset's arguments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset completions bash > sepset.bash
  sepset completions fish > sepset.fish")]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "sepset", &mut script);
    Ok(out.write_all(&script)?)
}
