//! `oneoff NETWORK` prints the seconds to draw one case.
//! `oneoff NETWORK QUERY...` prints the seconds for one query, each written `TARGET VARIABLE=STATE...` in numbers.

mod support;

use sepset::{Finding, Network, QueryOptions, Sampler};
use support::{arguments, seconds};

fn parse_query(text: &str) -> (usize, Vec<Finding>) {
    let numbers: Vec<usize> =
        text.split([' ', '=']).map(|number| number.parse().expect("a number")).collect();
    (numbers[0], numbers[1..].chunks(2).map(|pair| Finding::State(pair[0], pair[1])).collect())
}

fn main() -> sepset::Result<()> {
    let arguments = arguments();
    let Some((path, queries)) = arguments.split_first() else { return Ok(()) };
    let network = Network::load(path)?;
    if queries.is_empty() {
        const CASES: usize = 5000;
        let mut cases = vec![0; CASES * network.variable_count()];
        let draw = || Sampler::new(&network, 0).unwrap().sample(CASES, &mut cases).unwrap();
        println!("{}", seconds(draw) / CASES as f64);
    } else {
        let queries: Vec<_> = queries.iter().map(|query| parse_query(query)).collect();
        let answer_all = || {
            for (target, findings) in &queries {
                network.posterior(&[*target], findings, &QueryOptions::default()).unwrap();
            }
        };
        println!("{}", seconds(answer_all) / queries.len() as f64);
    }
    Ok(())
}
