//! `sepset separated`.

use std::io::Write;

use anyhow::Result;

use crate::input::NetworkFile;

/// Print true if the graph makes two sets of variables independent (d-separated), and otherwise false
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset separated networks/asia.bif tub --from lung bronc --given dysp")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// The first set
    #[arg(value_name = "VARIABLE", required = true)]
    first: Vec<String>,
    /// The second set
    #[arg(long, value_name = "VARIABLE", num_args = 1.., required = true)]
    from: Vec<String>,
    /// The variables that are observed
    #[arg(long, value_name = "VARIABLE", num_args = 1..)]
    given: Vec<String>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    let find =
        |names: &[String]| names.iter().map(|name| network.variable(name)).collect::<Result<Vec<_>, _>>();
    Ok(writeln!(
        out,
        "{}",
        network.is_d_separated(&find(&args.first)?, &find(&args.from)?, &find(&args.given)?)?
    )?)
}
