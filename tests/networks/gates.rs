use sepset::Network;

use crate::{assert_close, configurations};

fn causes_and_effect(levels: &[&str]) -> Network {
    let mut network = Network::new();
    network.add_variable("cold", &["yes", "no"]).unwrap();
    network.add_variable("flu", &["none", "mild", "bad"]).unwrap();
    network.add_variable("fever", levels).unwrap();
    network
}

#[test]
fn noisy_or_fails_only_when_every_cause_fails() {
    let mut network = causes_and_effect(&["yes", "no"]);
    network.set_noisy_or(2, 0, &[(0, 0, 0.4), (1, 2, 0.8)], 0.1).unwrap();
    let absent = [0.9 * 0.6, 0.9 * 0.6, 0.9 * 0.6 * 0.2, 0.9, 0.9, 0.9 * 0.2];
    assert_close(network.table(2), &absent.map(|p| [1.0 - p, p]).concat());

    network.set_noisy_or(2, 1, &[(0, 0, 1e-20)], 0.0).unwrap();
    assert_eq!(network.table(2), [1.0, 1e-20, 1.0, 0.0]);
    assert!(network.set_noisy_or(2, 0, &[(0, 0, 1.5)], 0.0).is_err());
    assert!(network.set_noisy_or(1, 0, &[(0, 0, 0.5)], 0.0).is_err());
}

#[test]
fn noisy_max_is_the_largest_of_independent_effects() {
    let mut network = causes_and_effect(&["none", "low", "high"]);
    let cold = [[0.5, 0.4, 0.1], [1.0, 0.0, 0.0]];
    let flu = [[1.0, 0.0, 0.0], [0.3, 0.5, 0.2], [0.05, 0.15, 0.8]];
    let leak = [0.9, 0.07, 0.03];
    network.set_noisy_max(2, &[0, 1], &[cold.concat(), flu.concat()].concat(), &leak).unwrap();
    let mut expected = [0.0; 18];
    for states in configurations([2, 3, 3, 3, 3]) {
        let [c, f, by_cold, by_flu, by_leak] = states[..] else { unreachable!() };
        expected[(c * 3 + f) * 3 + by_cold.max(by_flu).max(by_leak)] +=
            cold[c][by_cold] * flu[f][by_flu] * leak[by_leak];
    }
    assert_close(network.table(2), &expected);
    assert!(network.set_noisy_max(2, &[0, 1], &cold.concat(), &leak).is_err());
}
