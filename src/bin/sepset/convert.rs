//! `sepset convert`.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use sepset::{FileFormat, Network};

use crate::input::NetworkFile;

/// Write a network in another format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset convert networks/asia.bif asia.xdsl
  sepset convert networks/asia.bif - --to net")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// The file to write, gzipped if it ends in .gz; - writes to standard output
    output: PathBuf,
    /// bif, xmlbif, net, xdsl or uai [default: by the extension of OUTPUT, or bif for -]
    #[arg(long, value_name = "FORMAT", value_parser = parse_format)]
    to: Option<FileFormat>,
}

fn parse_format(name: &str) -> Result<FileFormat> {
    FileFormat::from_extension(name).context("expected bif, xmlbif, net, xdsl or uai")
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let is_piped = args.output.as_os_str() == "-";
    let format = match args.to {
        Some(format) => format,
        None if is_piped => FileFormat::Bif,
        None => FileFormat::from_path(&args.output).with_context(|| args.output.display().to_string())?,
    };
    let network = args.network.load()?;
    if is_piped {
        out.write_all(network.to_text(format)?.as_bytes())?;
    } else {
        network.save_as(&args.output, format)?;
    }
    if format == FileFormat::Uai && has_names(&network) {
        eprintln!("sepset: UAI holds no names, so variables and states are numbered from 0 in their order");
    }
    Ok(())
}

fn has_names(network: &Network) -> bool {
    let is_name = |(index, name): (usize, &str)| name != index.to_string();
    let has_name = |variable| is_name((variable, network.variable_name(variable)));
    (0..network.variable_count())
        .any(|variable| has_name(variable) || network.state_names(variable).enumerate().any(is_name))
}
