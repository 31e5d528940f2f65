//! `sepset info`.

use std::io::Write;

use anyhow::Result;
use sepset::{CompileOptions, Network, Tree, internal::Bytes};
use serde_json::{Value, json};

use crate::{
    arguments::{
        compiling::{CompileArgs, compile},
        input::NetworkFile,
    },
    output::{Format, write_columns, write_json, write_table},
};

/// Describe a network and its junction tree
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset info networks/asia.bif
  sepset info networks/asia.bif --show variables
  sepset info networks/asia.bif --show cliques --format json")]
pub struct Args {
    #[command(flatten)]
    network: NetworkFile,
    /// What to describe
    #[arg(long, value_enum, ignore_case = true, default_value_t = Part::Summary)]
    show: Part,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    compile: CompileArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// The sizes of the network and its tree
    Summary,
    /// Each variable with its states and parents; compiles nothing
    Variables,
    /// Each clique, and the separator that joins it to an earlier one
    Cliques,
    /// The elimination order
    Order,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    write(out, &args.network.load()?, args.show, args.format, &args.compile.options())
}

pub fn write(
    out: &mut dyn Write,
    network: &Network,
    part: Part,
    format: Format,
    options: &CompileOptions,
) -> Result<()> {
    let tree = || compile(network, options);
    let list = |names: Vec<&str>| if format == Format::Json { json!(names) } else { json!(names.join(", ")) };
    let names = |variables: &[usize]| {
        list(variables.iter().map(|&variable| network.variable_name(variable)).collect())
    };
    Ok(match part {
        Part::Summary => return write_summary(out, format, network, tree()),
        Part::Variables => {
            let row = |v| {
                vec![
                    json!(network.variable_name(v)),
                    list(network.state_names(v).collect()),
                    names(network.parents(v)),
                ]
            };
            write_table(
                out,
                format,
                &["variable", "states", "parents"],
                (0..network.variable_count()).map(row),
            )
        }
        Part::Cliques => {
            let tree = tree()?;
            let structure = tree.structure();
            let rows = structure.cliques.iter().enumerate().map(|(index, clique)| {
                let separator = index.checked_sub(1).map(|index| &structure.separators[index]);
                let (joins, shared) = separator.map(|of| (of.cliques[0], names(&of.variables))).unzip();
                vec![json!(index), names(clique), json!(joins), json!(shared)]
            });
            write_table(out, format, &["clique", "variables", "joins", "separator"], rows)
        }
        Part::Order => {
            let tree = tree()?;
            let rows = tree
                .structure()
                .elimination_order
                .iter()
                .map(|&variable| vec![json!(network.variable_name(variable))]);
            write_table(out, format, &["variable"], rows)
        }
    }?)
}

/// People get the network's sizes even where its tree is refused.
fn write_summary(out: &mut dyn Write, format: Format, network: &Network, tree: Result<Tree>) -> Result<()> {
    let variables = 0..network.variable_count();
    let mut fields = vec![
        ("kind", json!(if network.is_markov() { "Markov network" } else { "Bayesian network" })),
        ("variables", json!(variables.len())),
        ("states", json!(variables.map(|variable| network.state_count(variable)).sum::<usize>())),
        if network.is_markov() {
            ("factors", json!(network.factor_count()))
        } else {
            ("arcs", json!(network.arc_count()))
        },
        ("table_entries", json!(network.tables_len())),
    ];
    if let Ok(tree) = &tree {
        let structure = tree.structure();
        let entries =
            |clique: &Vec<usize>| clique.iter().map(|&v| network.state_count(v) as f64).product::<f64>();
        let size = |bytes: usize| {
            if format == Format::Human { json!(Bytes(bytes as f64).to_string()) } else { json!(bytes) }
        };
        fields.extend([
            ("cliques", json!(structure.cliques.len())),
            ("width", json!(structure.width)),
            ("clique_entries", json!(structure.cliques.iter().map(entries).sum::<f64>() as u64)),
            ("operations", json!(structure.operations as u64)),
            ("tree_bytes", size(tree.bytes())),
            ("engine_bytes", size(tree.engine_bytes())),
        ]);
    }
    match format {
        Format::Human => {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            let line = |(name, value): &(&str, Value)| {
                vec![name.replace("_bytes", " memory").replace('_', " "), text(value)]
            };
            write_columns(out, &fields.iter().map(line).collect::<Vec<_>>())?;
        }
        _ if tree.is_err() => {}
        Format::Json => write_json(out, &fields.into_iter().collect())?,
        Format::Tsv => {
            let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
            write_table(out, format, &names, [values])?;
        }
    }
    tree.map(drop)
}
