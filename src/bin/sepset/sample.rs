//! `sepset sample`.

use std::io::Write;

use anyhow::Result;
use sepset::{Sampler, learn::csv_cell};

use crate::input::NetworkFile;

/// Draw independent cases from a network, as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sepset sample networks/asia.bif --rows 10000 --seed 1 > asia.csv")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// How many cases to draw
    #[arg(short = 'n', long, default_value_t = 1000)]
    rows: u64,
    /// The same seed gives the same cases
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let network = args.network.load()?;
    let mut sampler = Sampler::new(&network, args.seed)?;
    let variables = 0..network.variable_count();
    let cell = |variable: usize, text: &str| {
        format!("{}{}", csv_cell(text), if variable + 1 == variables.end { '\n' } else { ',' })
    };
    let cells: Vec<Vec<String>> =
        variables.clone().map(|v| network.state_names(v).map(|state| cell(v, state)).collect()).collect();

    let mut text: String = variables.clone().map(|variable| cell(variable, network.name(variable))).collect();
    let mut case = vec![0; variables.end];
    for _ in 0..args.rows {
        sampler.sample(1, &mut case)?;
        cells.iter().zip(&case).for_each(|(states, &state)| text.push_str(&states[state as usize]));
        if text.len() >= 1 << 16 {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    Ok(out.write_all(text.as_bytes())?)
}
