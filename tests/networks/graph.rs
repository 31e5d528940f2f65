use proptest::prelude::*;
use sepset::{Network, RandomOptions};

use crate::{assert_close, cell, joint, margin, small_network};

/// Whether the numbers make `a` and `b` independent given the others.
fn is_independent(network: &Network, a: usize, b: usize, given: &[usize]) -> bool {
    let table = margin(network, &joint(network), &[given, &[a, b]].concat());
    table.chunks(4).all(|p| (p[0] * p[3] / (p[1] * p[2]) - 1.0).abs() < 1e-11)
}

proptest! {
    #[test]
    fn d_separation_is_independence_under_random_tables(seed: u64, a in 0..6usize, step in 1..6usize, mask in 0..64u32) {
        let network = Network::random(&RandomOptions { variables: 6, seed, ..Default::default() }).unwrap();
        let b = (a + step) % 6;
        let given: Vec<usize> = (0..6).filter(|&v| v != a && v != b && mask >> v & 1 == 1).collect();
        prop_assert_eq!(network.is_d_separated(&[a], &[b], &given).unwrap(), is_independent(&network, a, b, &given));

        let others: Vec<usize> = (0..6).filter(|&v| v != a && v != b).collect();
        prop_assert_eq!(network.markov_blanket(a).unwrap().contains(&b), !is_independent(&network, a, b, &others));
    }

    #[test]
    fn an_intervention_truncates_the_product(seed: u64, set in 0..7usize) {
        let network = small_network(seed);
        let after = network.intervene(&[(set, 0)]).unwrap();
        prop_assert!(after.parents(set).is_empty());
        for (states, probability) in joint(&after) {
            let others = network.factors().enumerate().filter(|(v, _)| *v != set);
            let product: f64 = others.map(|(_, (scope, values))| values[cell(&network, scope, &states)]).product();
            assert_close(&[probability], &[if states[set] == 0 { product } else { 0.0 }]);
        }
    }
}

#[test]
fn a_markov_network_separates_by_its_scopes() {
    let mut network = Network::new_markov();
    for name in ["a", "b", "c"] {
        network.add_variable(name, &["0", "1"]).unwrap();
    }
    network.add_factor(&[0, 1], &[1.0, 2.0, 3.0, 4.0]).unwrap();
    network.add_factor(&[2, 1], &[1.0, 2.0, 3.0, 4.0]).unwrap();
    assert!(network.is_d_separated(&[0], &[2], &[1]).unwrap());
    assert!(!network.is_d_separated(&[0], &[2], &[]).unwrap());
    assert_eq!(network.markov_blanket(1).unwrap(), [0, 2]);
    assert!(network.intervene(&[(0, 0)]).is_err());
}
