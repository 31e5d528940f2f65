//! The pairs that make a network a two-slice one.

use anyhow::{Result, bail};
use sepset::Network;

use crate::arguments::findings::split;

#[derive(clap::Args)]
pub struct PairArgs {
    /// PREVIOUS is what CURRENT was one step ago; may be repeated. Pair a constant with itself
    #[arg(short, long, value_name = "PREVIOUS=CURRENT", required = true)]
    pair: Vec<String>,
}

impl PairArgs {
    pub fn read(&self, network: &Network) -> Result<Vec<(usize, usize)>> {
        let read = |argument: &String| {
            if !argument.contains('=') {
                bail!("`{argument}` is not of the form PREVIOUS=CURRENT");
            }
            split(network, argument, "=", |_, current| Ok(network.variable(current)?))
        };
        self.pair.iter().map(read).collect()
    }
}
