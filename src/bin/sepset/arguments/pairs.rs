//! The pairs that make a network a two-slice one.

use anyhow::{Result, bail};
use sepset::Network;

use crate::arguments::findings::split;

#[derive(clap::Args)]
pub struct PairArgs {
    /// PREVIOUS is what CURRENT was one step ago; may be repeated. Pair a constant with itself [default: the
    /// pairs that the network remembers]
    #[arg(short, long, value_name = "PREVIOUS=CURRENT")]
    pair: Vec<String>,
}

impl PairArgs {
    pub fn are_given(&self) -> bool {
        !self.pair.is_empty()
    }

    /// Gives a network these pairs in place of its own, if there are any.
    pub fn give_to(&self, network: &mut Network) -> Result<()> {
        if self.are_given() {
            network.set_pairs(&self.read(network)?)?;
        }
        Ok(())
    }

    /// As `give_to`, for a network that must have pairs.
    pub fn require(&self, network: &mut Network) -> Result<()> {
        self.give_to(network)?;
        if network.pairs().is_empty() {
            bail!("the network remembers no pairs; name each with --pair PREVIOUS=CURRENT");
        }
        Ok(())
    }

    fn read(&self, network: &Network) -> Result<Vec<(usize, usize)>> {
        let read = |argument: &String| {
            if !argument.contains('=') {
                bail!("`{argument}` is not of the form PREVIOUS=CURRENT");
            }
            split(network, argument, "=", |_, current| Ok(network.variable(current)?))
        };
        self.pair.iter().map(read).collect()
    }
}
