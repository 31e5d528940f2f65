//! Where a subcommand puts the network that it has made.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use sepset::{FileFormat, Network};

use crate::output::{file::claim, printable};

pub const HELP: &str =
    "The network file to write, in the format of its extension; - writes BIF to standard output";

#[derive(Clone)]
pub enum Destination {
    StandardOutput,
    File(PathBuf),
}

impl Destination {
    /// Refuses a path that could not be written, before any long work is done.
    pub fn parse(text: &str) -> Result<Destination, String> {
        if text == "-" {
            return Ok(Destination::StandardOutput);
        }
        let path = PathBuf::from(text);
        FileFormat::from_path(&path).map_err(|error| error.to_string())?;
        match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            Some(folder) => Err(format!("there is no folder {}", folder.display())),
            None => claim(&path).map(|()| Destination::File(path)).map_err(|error| error.to_string()),
        }
    }

    pub fn write(&self, network: &Network, out: &mut dyn Write) -> Result<()> {
        match self {
            Destination::StandardOutput => Ok(network.write_to(out, FileFormat::Bif)?),
            Destination::File(path) => save(network, path),
        }
    }

    /// Writes the network and then a report on it, which goes to standard error if standard output is taken.
    pub fn write_with_report(
        &self,
        network: &Network,
        out: &mut dyn Write,
        report: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.write(network, out)?;
        match self {
            Destination::StandardOutput => report(&mut BufWriter::new(io::stderr())),
            Destination::File(_) => report(out),
        }
    }
}

pub fn save(network: &Network, path: &Path) -> Result<()> {
    network.save(path)?;
    note_lost_names(network, FileFormat::from_path(path)?);
    Ok(())
}

/// Tells of names that the format drops, or that other programs refuse in it.
pub fn note_lost_names(network: &Network, format: FileFormat) {
    if format == FileFormat::Uai && has_names(network) {
        eprintln!("sepset: UAI holds no names, so variables and states are numbered from 0 in their order");
    }
    if let Err(refusal) = network.check_portable(format) {
        eprintln!("sepset: {}", printable(&refusal.to_string()));
    }
}

fn has_names(network: &Network) -> bool {
    let is_name = |(index, name): (usize, &str)| name != index.to_string();
    let has_name = |variable| is_name((variable, network.variable_name(variable)));
    (0..network.variable_count())
        .any(|variable| has_name(variable) || network.state_names(variable).enumerate().any(is_name))
}
