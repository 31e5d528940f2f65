//! The reference networks and their answers.

use std::path::PathBuf;

use super::{files, read_text, shared};

/// The names of the 24 networks.
pub fn network_names() -> Vec<String> {
    let name = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().replace(".bif.gz", "");
    files(&shared("networks"), ".bif.gz").iter().map(name).collect()
}

pub fn network_path(name: &str) -> PathBuf {
    shared(&format!("networks/{name}.bif.gz"))
}

pub struct Answer {
    /// Pairs of variable and state.
    pub findings: Vec<(usize, usize)>,
    pub log_evidence: f64,
    /// ln max P(x, e).
    pub log_best: f64,
    pub marginals: Vec<f64>,
}

pub fn answers(name: &str) -> Vec<Answer> {
    let parse = |line: &str| {
        let (findings, numbers) = line.split_once('\t').unwrap();
        let mut numbers = numbers.split_whitespace().map(|number| number.parse().unwrap());
        let (log_evidence, log_best) = (numbers.next().unwrap(), numbers.next().unwrap());
        Answer { findings: parse_findings(findings), log_evidence, log_best, marginals: numbers.collect() }
    };
    read_text(&shared(&format!("answers/{name}.tsv.gz"))).lines().map(parse).collect()
}

/// Reads `variable=state` pairs of indices, as the answers and workloads write them.
pub fn parse_findings(text: &str) -> Vec<(usize, usize)> {
    let pairs = text.split_whitespace().map(|finding| finding.split_once('=').unwrap());
    pairs.map(|(variable, state)| (variable.parse().unwrap(), state.parse().unwrap())).collect()
}
