//! `sepset learn`.

use std::io::Write;

use anyhow::Result;
use sepset::learn::{CherryTree, Data, FitOptions, Progress, Search, SearchOptions};
use serde_json::{Value, json};

use crate::{
    arguments::{
        dataset::WeightedDataFile,
        destination::{self, Destination},
    },
    commands::fit::describe_fit,
    output::{Format, bar::Bar, record::write_record, write_table},
};

/// Learn a network from a CSV file, as a t-cherry junction tree
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sepset learn data.csv --order 3 -o model.bif
  sepset learn data.csv --order 2 --root class --ignore id --format json")]
pub struct Args {
    /// The variables in each clique: a higher order fits more and runs slower [default: 3]
    #[arg(long)]
    order: Option<usize>,
    /// The pseudo-count added to every cell of a table
    #[arg(long, default_value_t = SearchOptions::default().smooth)]
    smooth: f64,
    /// How to look for the tree
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    search: Method,
    /// The cliques that --search lookahead adds at once
    #[arg(long, default_value_t = 2)]
    depth: usize,
    /// Scales the work of the default search
    #[arg(long, default_value_t = SearchOptions::default().effort)]
    effort: f64,
    /// The same seed gives the same network
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Learn a tree of this lower order first, and keep its edges
    #[arg(long, value_name = "ORDER")]
    raise_from: Option<usize>,
    /// Remove the edges that a test of independence finds needless
    #[arg(long)]
    thin: bool,
    /// The significance level of --thin
    #[arg(long, default_value_t = 0.05, requires = "thin")]
    alpha: f64,
    /// The column that the arcs lead away from [default: the first]
    #[arg(long, value_name = "COLUMN")]
    root: Option<String>,
    #[arg(short, long, value_parser = Destination::parse, help = destination::HELP)]
    output: Option<Destination>,
    /// How to print the tree and its scores
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    data: WeightedDataFile,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Method {
    /// Grow greedily, then prune and regrow many times
    #[default]
    Regrow,
    /// Always add the best clique; at order 2 this is Chow-Liu
    Greedy,
    /// Always add the best batch of --depth cliques
    Lookahead,
    /// Try every tree; for up to about nine columns
    Complete,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<()> {
    let Args { smooth, effort, seed, .. } = args;
    let bar = Bar::new();
    let progress = Progress(Some(&|stage, done| bar.show(stage, done)));
    let data = args.data.load(None, &bar)?;
    let root = args.root.map_or(Ok(0), |name| data.column(&name))?;
    let search = match args.search {
        Method::Regrow => Search::Regrow,
        Method::Greedy => Search::Greedy,
        Method::Lookahead => Search::Lookahead(args.depth),
        Method::Complete => Search::Complete,
    };
    let order = args.order.unwrap_or(data.column_count().clamp(1, SearchOptions::default().order));
    let options = SearchOptions { order, smooth, search, effort, seed, progress, ..Default::default() };

    let base = args
        .raise_from
        .map(|order| CherryTree::learn(&data, &SearchOptions { order, ..options }))
        .transpose()?;
    let mut tree = CherryTree::learn(&data, &SearchOptions { raise: base.as_ref(), ..options })?;
    if args.thin {
        tree = tree.thin(&data, args.alpha, smooth)?;
    }
    let mut network = tree.to_network(&data, root)?;
    let fit = network.fit(&data, &FitOptions { smooth, seed, progress, ..Default::default() })?;
    drop(bar);

    let report =
        |out: &mut dyn Write| write_report(out, args.format, &data, &tree, describe_fit(&data, &fit));
    match args.output {
        Some(destination) => destination.write_with_report(&network, out, report),
        None => report(out),
    }
}

fn write_report(
    out: &mut dyn Write,
    format: Format,
    data: &Data,
    tree: &CherryTree,
    mut report: Value,
) -> Result<()> {
    let names = |set: &Vec<usize>| set.iter().map(|&column| data.column_name(column)).collect::<Vec<_>>();
    report["weight"] = json!(tree.weight());
    report["edges"] = json!(tree.edge_count());
    if tree.trees_compared() > 0 {
        report["trees_compared"] = json!(tree.trees_compared());
    }
    match format {
        Format::Human => {
            let rows = tree.cliques().iter().map(|clique| vec![json!(names(clique).join(", "))]);
            write_table(out, format, &["cliques"], rows)?;
            writeln!(out)?;
            write_record(out, format, report)?;
        }
        Format::Tsv => {
            let mut rows = Vec::new();
            for (kind, sets) in [("clique", tree.cliques()), ("separator", tree.separators())] {
                for (number, set) in sets.iter().enumerate() {
                    rows.extend(
                        names(set).into_iter().map(|name| vec![json!(kind), json!(number), json!(name)]),
                    );
                }
            }
            write_table(out, format, &["kind", "number", "variable"], rows)?;
        }
        Format::Json => {
            let count = data.column_count();
            let mut matrix = vec![0; count * count];
            tree.adjacency_matrix(&mut matrix)?;
            report["cliques"] = tree.cliques().iter().map(names).collect();
            report["separators"] = tree.separators().iter().map(names).collect();
            report["variables"] = json!(names(&(0..count).collect()));
            // As JSON values the matrix would take 80 bytes an entry, so its rows are written one by one.
            let fields = format!("{report:#}");
            write!(out, "{},\n  \"adjacency_matrix\": [", fields.trim_end_matches('}').trim_end())?;
            for (number, row) in matrix.chunks(count).enumerate() {
                write!(out, "{}\n    {}", if number == 0 { "" } else { "," }, serde_json::to_string(row)?)?;
            }
            writeln!(out, "\n  ]\n}}")?;
        }
    }
    Ok(())
}
