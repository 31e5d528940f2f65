//! EM where variables are never observed.

use sepset::Network;
use sepset::learn::{Data, Fit, FitOptions};

use crate::{common, sample_cases};

fn variables(states: impl IntoIterator<Item = usize>) -> Network {
    let mut network = Network::new();
    for (variable, count) in states.into_iter().enumerate() {
        network.add_variable(&format!("v{variable}"), &["a", "b", "c", "d"][..count]).unwrap();
    }
    network
}

/// Makes `child` take the state `favourite(parent's state)` with this probability, and else any.
fn link(
    network: &mut Network,
    parent: usize,
    child: usize,
    strength: f64,
    favourite: impl Fn(usize) -> usize,
) {
    let width = network.state_count(child);
    let entry = |at: usize| {
        (1.0 - strength) / width as f64
            + if favourite(at / width) % width == at % width { strength } else { 0.0 }
    };
    let table = Vec::from_iter((0..network.state_count(parent) * width).map(entry));
    network.set_table(child, &[parent], &table).unwrap();
}

fn chain(states: &[usize], strength: f64) -> Network {
    let mut network = variables(states.iter().copied());
    (1..states.len()).for_each(|child| link(&mut network, child - 1, child, strength, |state| state));
    network
}

/// Three classes, and six signs that each mark one of them.
fn classes() -> Network {
    let mut network = variables([3, 2, 2, 2, 2, 2, 2]);
    network.set_table(0, &[], &[0.5, 0.3, 0.2]).unwrap();
    (1..7).for_each(|sign| link(&mut network, 0, sign, 0.75, |class| usize::from(class == sign % 3)));
    network
}

fn observe(network: &Network, columns: impl IntoIterator<Item = usize>) -> Data {
    let (cases, mut data) = (sample_cases(network, 3000, None), Data::new(3000));
    for column in columns {
        let cells = cases[column..].iter().step_by(network.variable_count()).copied();
        data.add_column(network.variable_name(column), &Vec::from_iter(network.state_names(column)), cells)
            .unwrap();
    }
    data
}

fn fit(start: &Network, data: &Data, warm_start: bool, seed: u64) -> (Network, Fit) {
    let mut network = start.clone();
    let fit = network.fit(data, &FitOptions { warm_start, seed, ..Default::default() }).unwrap();
    assert!(fit.converged && fit.objectives.windows(2).all(|pair| pair[1] >= pair[0] - 1e-8));
    (network, fit)
}

#[track_caller]
fn assert_reaches_optimum(truth: &Network, start: &Network, data: &Data, warm_start: bool, seeds: u64) {
    let optimum = fit(truth, data, true, 0).1.score.log_likelihood;
    assert!(optimum > truth.score(data).unwrap().log_likelihood - 0.1);
    for seed in 0..seeds {
        let found = fit(start, data, warm_start, seed).1.score.log_likelihood;
        assert!(found > optimum - 0.5, "seed {seed} ends at {found}, below {optimum}");
    }
}

#[test]
fn every_seed_reaches_the_optimum_of_a_hidden_chain() {
    let binary = (3..9).map(|length| (vec![2; length], 0.93));
    for (states, strength) in
        binary.chain([(vec![2; 8], 0.75), (vec![3; 8], 0.9), (vec![3, 4, 2, 4, 3], 0.9)])
    {
        let truth = chain(&states, strength);
        assert_reaches_optimum(&truth, &truth, &observe(&truth, [0, states.len() - 1]), false, 10);
    }
}

#[test]
fn a_warm_start_leaves_blank_and_nearly_blank_tables() {
    for (states, strength) in [([2; 8], 0.0), ([2; 8], 0.1), ([2; 8], 0.35), ([4; 8], 0.0)] {
        let truth = chain(&states, 0.93);
        assert_reaches_optimum(&truth, &chain(&states, strength), &observe(&truth, [0, 7]), true, 3);
    }
    let (truth, mut blank) = (classes(), classes());
    blank.set_tables_from_counts(&vec![1.0; truth.tables_len()], 0.0).unwrap();
    assert_reaches_optimum(&truth, &blank, &observe(&truth, 1..7), true, 10);
    assert_reaches_optimum(&truth, &blank, &observe(&truth, 1..7), false, 10);
}

#[test]
fn twin_states_are_parted_while_the_other_keeps_its_meaning() {
    let (truth, mut start) = (classes(), classes());
    start.set_table(0, &[], &[0.5, 0.25, 0.25]).unwrap();
    (1..7).for_each(|sign| {
        link(&mut start, 0, sign, 0.5, |class| usize::from((class == 0) == (sign % 3 == 0)))
    });
    let data = observe(&truth, 1..7);
    assert_reaches_optimum(&truth, &start, &data, true, 5);
    let fitted = fit(&start, &data, true, 0).0;
    (1..7).for_each(|sign| {
        common::assert_close(&fitted.table(sign)[..2], &truth.table(sign)[..2], 0.05, "row")
    });
}

#[test]
fn a_good_warm_start_gets_plain_iterations_whatever_the_seed() {
    let (truth, mut plain) = (classes(), classes());
    let data = observe(&truth, 1..7);
    let (fitted, report) = fit(&truth, &data, true, 0);
    assert_eq!(report.objectives.len(), fit(&truth, &data, true, 1).1.objectives.len());
    assert_eq!(fitted, fit(&truth, &data, true, 2).0);
    common::assert_close(fitted.table(0), truth.table(0), 0.05, "classes");

    let mut limited = truth.clone();
    limited.fit(&data, &FitOptions { warm_start: true, max_iterations: 4, ..Default::default() }).unwrap();
    for _ in 0..4 {
        let mut counts = vec![0.0; plain.tables_len()];
        plain.add_expected_counts(&data, &mut counts).unwrap();
        plain.set_tables_from_counts(&counts, 0.1).unwrap();
    }
    (0..7).for_each(|variable| {
        common::assert_close(limited.table(variable), plain.table(variable), 1e-12, "table")
    });
}

#[test]
fn the_scale_of_the_weights_changes_nothing() {
    let truth = chain(&[2; 6], 0.9);
    let per_case = |weight: f64, columns: &[usize]| {
        let mut data = observe(&truth, columns.iter().copied());
        data.set_weights(vec![weight; 3000]).unwrap();
        let fit = truth.clone().fit(&data, &FitOptions { smooth: 0.0, ..Default::default() }).unwrap();
        fit.score.log_likelihood / weight
    };
    for columns in [&[0, 5][..], &[0, 1, 2, 3, 4, 5]] {
        for weight in [1e-280, 1e100] {
            assert!((per_case(weight, columns) - per_case(1.0, columns)).abs() < 0.01, "{weight}");
        }
    }
}
