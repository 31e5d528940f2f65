//! Random networks survive every format, or the writer names what it cannot hold.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use sepset::{FileFormat, Network};

use crate::{FORMATS, read};

const AWKWARD: &[&str] = &[
    "table",
    "default",
    "property",
    "variable",
    "probability",
    "network",
    "node",
    "net",
    "c",
    "*",
    "0",
    "1",
    "1e5",
    "a//b",
    "/*",
    "50%; {x}",
    "(0, 1.5]",
    " padded ",
    "a|b",
    "5\"",
    "\\",
    "\\n",
    "<&amp;>",
    "]]>",
    "été",
    "网络",
    "a=b",
];

fn name() -> impl Strategy<Value = String> {
    prop_oneof![select(AWKWARD).prop_map(String::from), "[ -~\t\r\n]{1,5}", "[^\0]{1,3}"]
}

fn weight() -> impl Strategy<Value = f64> {
    prop_oneof![5 => 0.0..1.0, 1 => Just(0.0), 1 => (0..320).prop_map(|power| 0.1f64.powi(power))]
}

prop_compose! {
    /// Variables get their parents in the order of a random rank, so children often come first.
    fn network(names: BoxedStrategy<String>)(
        variables in vec((names, vec(name(), 1..5), any::<u8>(), any::<u8>()), 1..6),
        weights in vec(weight(), 37),
    ) -> Network {
        let mut network = Network::new();
        let mut links = Vec::new();
        for (name, mut states, rank, mask) in variables {
            states.sort();
            states.dedup();
            links.extend(network.add_variable(&name, &states).map(|variable| (rank, variable, mask)));
        }
        links.sort();
        let mut weights = weights.into_iter().cycle();
        for (place, &(_, variable, mask)) in links.iter().enumerate() {
            let parents: Vec<usize> = (0..place).filter(|bit| mask >> bit & 1 == 1).map(|bit| links[bit].1).collect();
            let width = network.state_count(variable);
            let rows: usize = parents.iter().map(|&parent| network.state_count(parent)).product();
            let mut table: Vec<f64> = weights.by_ref().take(rows * width).collect();
            for row in table.chunks_mut(width) {
                row[0] += 1e-3;
                let sum: f64 = row.iter().sum();
                row.iter_mut().for_each(|value| *value /= sum);
            }
            network.set_table(variable, &parents, &table).unwrap();
        }
        network
    }
}

fn assert_same_by_name(network: &Network, copy: &Network) {
    assert_eq!(network.variable_count(), copy.variable_count());
    for variable in 0..network.variable_count() {
        let twin = copy.variable(network.variable_name(variable)).unwrap();
        assert!(network.state_names(variable).eq(copy.state_names(twin)));
        let parents = network.parents(variable).iter().map(|&parent| network.variable_name(parent));
        assert!(parents.eq(copy.parents(twin).iter().map(|&parent| copy.variable_name(parent))));
        assert_eq!(network.table(variable), copy.table(twin));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bayesian_networks(network in prop_oneof![network(name().boxed()), network("[a-zé_0-9]{1,3}".boxed())]) {
        for format in FORMATS {
            match (format, network.to_text(format)) {
                (FileFormat::Uai, text) => assert!(read(&text.unwrap()).factors().eq(network.factors())),
                (FileFormat::Xdsl, Ok(text)) => assert_same_by_name(&network, &read(&text)),
                (_, Ok(text)) => assert_eq!(read(&text), network),
                (_, Err(error)) => {
                    let variables = 0..network.variable_count();
                    let mut names = variables.flat_map(|v| network.state_names(v).chain([network.variable_name(v)]));
                    let is_odd = |name: &str| name.chars().any(|c| !c.is_alphanumeric() && c != '_');
                    assert!(names.any(|name| is_odd(name) && error.to_string().contains(&format!("`{name}`"))));
                    assert_ne!(format, FileFormat::Bif);
                }
            }
        }
    }

    #[test]
    fn markov_networks(shape in network(name().boxed()), scale in 1e-3..1e300) {
        let mut network = Network::new_markov();
        for variable in 0..shape.variable_count() {
            let states: Vec<String> = (0..shape.state_count(variable)).map(|state| state.to_string()).collect();
            network.add_variable(&variable.to_string(), &states).unwrap();
        }
        network.add_factor(&[], &[scale]).unwrap();
        for (scope, values) in shape.factors().skip(1) {
            network.add_factor(scope, &values.iter().map(|value| value * scale).collect::<Vec<_>>()).unwrap();
        }
        assert_eq!(read(&network.to_text(FileFormat::Uai).unwrap()), network);
    }
}
