//! Extreme but legal numbers and sizes in the questions.

use sepset::{Engine, Network, Tree};

use crate::shapes::network;

fn engine(network: &Network) -> Engine {
    Engine::new(&Tree::compile(network).unwrap()).unwrap()
}

fn cause_and_sign(prior: f64, signs: [f64; 4]) -> Engine {
    let mut network = network(2, 2, |v| (0..v).collect());
    network.set_table(0, &[], &[prior, 1.0 - prior]).unwrap();
    network.set_table(1, &[0], &signs).unwrap();
    engine(&network)
}

#[test]
fn a_posterior_near_one_has_the_derivatives_of_its_complement() {
    for (prior, false_alarm) in [(1e-6, 1e-19), (1e-3, 1e-40), (1e-100, 1e-250)] {
        let mut engine = cause_and_sign(prior, [1.0, 0.0, false_alarm, 1.0]);
        engine.observe(1, 0).unwrap();
        let [likely, unlikely] = [0, 1].map(|state| engine.sensitivity(0, state).unwrap());
        let expected = false_alarm / (prior + (1.0 - prior) * false_alarm).powi(2);
        assert!((likely[0] / expected - 1.0).abs() < 1e-9, "{} is not {expected}", likely[0]);
        assert!(likely.iter().zip(unlikely).all(|(likely, unlikely)| *likely == -unlikely));
    }
}

#[test]
fn the_information_about_a_rare_state_keeps_its_digits() {
    for prior in [1e-13, 1e-17, 1e-20] {
        let information = cause_and_sign(prior, [0.9, 0.1, 0.3, 0.7]).value_of_information(0).unwrap()[0].1;
        let expected = prior * (0.9 * (0.9f64 / 0.3).ln() + 0.1 * (0.1f64 / 0.7).ln());
        assert!((information / expected - 1.0).abs() < 1e-9, "{information} is not {expected}");
    }
}

#[test]
fn all_explanations_of_a_variable_with_many_states_come_in_order() {
    let network = network(1, 3000, |_| Vec::new());
    let mut states: Vec<usize> = (0..3000).collect();
    states.sort_by(|&a, &b| network.table(0)[b].total_cmp(&network.table(0)[a]));
    assert!(engine(&network).best_explanations(4000).unwrap().iter().map(|best| best.states[0]).eq(states));
}

#[test]
fn many_factors_on_two_hubs_each_get_the_same_counts() {
    let mut network = Network::new_markov();
    for variable in 0..602 {
        network.add_variable(&format!("v{variable}"), &["a", "b"]).unwrap();
    }
    (0..8000).for_each(|_| _ = network.add_factor(&[0, 1], &[1.0001, 1.0, 1.0, 0.9999]).unwrap());
    (2..602).for_each(|leaf| _ = network.add_factor(&[leaf % 2, leaf], &[1.0, 2.0, 2.0, 1.0]).unwrap());
    let (mut engine, mut counts, mut joint) = (engine(&network), vec![0.0; network.tables_len()], [0.0; 4]);
    engine.add_expected_counts(1.0, &mut counts).unwrap();
    engine.joint(&[0, 1], &mut joint).unwrap();
    counts.chunks(4).take(8000).for_each(|own| crate::common::assert_close(own, &joint, 1e-12, "counts"));
}
