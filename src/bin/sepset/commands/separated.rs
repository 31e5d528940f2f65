//! `sepset separated`.

use std::io::Write;

use anyhow::Result;

use crate::arguments::{findings::find_variables, input::NetworkFile};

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
    let [first, second, given] =
        [&args.first, &args.from, &args.given].map(|names| find_variables(&network, names));
    Ok(writeln!(out, "{}", network.is_d_separated(&first?, &second?, &given?)?)?)
}
