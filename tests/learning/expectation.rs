use std::ops::ControlFlow;

use sepset::learn::{Data, Fit, FitOptions, Progress, SearchOptions};
use sepset::{Error, Finding, Network, QueryOptions};

use crate::common::{self, shared};
use crate::{assert_close, random_network, sample_cases, sample_data, shared_data};

#[track_caller]
fn assert_never_falls(fit: &Fit) {
    assert!(fit.converged && fit.iterations() > 1);
    assert!(fit.objectives.windows(2).all(|pair| pair[1] >= pair[0] - 1e-8), "{:?}", fit.objectives);
}

#[test]
fn expected_counts_are_sums_of_posteriors_and_add_up_over_parts() {
    let (network, options) = (random_network(7, 3, 6), QueryOptions::default());
    let cases = sample_cases(&network, 700, Some(3));
    let weight = |row: usize| (row % 4) as f64 / 2.0;
    let (mut expected, mut log_likelihood) = (vec![0.0; network.tables_len()], 0.0);
    for (row, case) in cases.chunks(7).enumerate() {
        let observed = case.iter().enumerate().filter(|(_, state)| **state != sepset::UNOBSERVED);
        let findings =
            Vec::from_iter(observed.map(|(variable, &state)| Finding::State(variable, state as usize)));
        let posterior = |family| network.posterior(family, &findings, &options).unwrap().values().to_vec();
        let shares = network.factors().flat_map(|(family, _)| posterior(family));
        expected.iter_mut().zip(shares).for_each(|(count, share)| *count += weight(row) * share);
        log_likelihood += weight(row) * network.log_evidence(&findings, &options).unwrap();
    }

    let (mut counts, mut added, mut scored) = (vec![0.0; network.tables_len()], 0.0, 0.0);
    for rows in [0..600, 600..700] {
        let mut part = Data::from_cases(&network, &cases[7 * rows.start..7 * rows.end]).unwrap();
        part.set_weights(rows.map(weight).collect()).unwrap();
        added += network.add_expected_counts(&part, &mut counts).unwrap();
        scored += network.score(&part).unwrap().log_likelihood;
    }
    common::assert_close(&counts, &expected, 1e-9, "counts");
    assert_close(added, log_likelihood);
    assert_close(scored, log_likelihood);
}

#[test]
fn em_climbs_above_the_truth() {
    for (seed, smooth) in [(0, 0.0), (1, 0.1), (2, 2.0)] {
        let truth = random_network(8, 3, seed);
        let (data, mut network) = (sample_data(&truth, 2000, Some(4)), truth.clone());
        let fit = network.fit(&data, &FitOptions { smooth, ..Default::default() }).unwrap();
        assert_never_falls(&fit);
        assert_close(fit.score.log_likelihood, network.score(&data).unwrap().log_likelihood);
        assert!(smooth > 1.0 || fit.score.log_likelihood > truth.score(&data).unwrap().log_likelihood);
        assert_eq!(fit.score.missing_cells, data.missing_count());
    }
}

#[test]
fn a_variable_without_a_column_is_recovered_from_uniform_tables() {
    let (mut truth, mut data) = (Network::new(), Data::new(4000));
    for variable in 0..5 {
        truth.add_variable(&format!("v{variable}"), &["a", "b"]).unwrap();
    }
    let mut network = truth.clone();
    for child in 1..5 {
        truth.set_table(child, &[0], &[0.9, 0.1, 0.2, 0.8]).unwrap();
        network.set_table(child, &[0], &[0.5; 4]).unwrap();
    }
    let cases = sample_cases(&truth, 4000, None);
    for child in 1..5 {
        data.add_column(truth.variable_name(child), &["a", "b"], cases[child..].iter().step_by(5).copied())
            .unwrap();
    }
    for seed in 0..8 {
        let fit = network.fit(&data, &FitOptions { seed, ..Default::default() }).unwrap();
        assert_never_falls(&fit);
        assert!(fit.score.log_likelihood > truth.score(&data).unwrap().log_likelihood);
        assert!(((network.table(1)[0] - network.table(1)[2]).abs() - 0.7).abs() < 0.05);
    }
}

#[test]
fn structure_is_learned_through_gaps() {
    let truth = random_network(10, 3, 7);
    let whole = sample_data(&truth, 3000, None);
    let per_row = |gaps| {
        let (network, fit) =
            Network::learn(&sample_data(&truth, 3000, gaps), &SearchOptions::default()).unwrap();
        assert_eq!(fit.score.missing_cells > 0, gaps.is_some());
        network.score(&whole).unwrap().log_likelihood / 3000.0
    };
    assert!(per_row(Some(6)) > per_row(None) - 0.1);
}

#[test]
fn a_failed_or_cancelled_fit_changes_nothing() {
    let truth = random_network(5, 2, 0);
    let (data, mut network) = (sample_data(&truth, 200, Some(4)), truth.intervene(&[(4, 0)]).unwrap());
    let before = network.clone();
    assert_eq!(network.score(&data).unwrap().log_likelihood, f64::NEG_INFINITY);
    let refusal = network.fit(&data, &FitOptions { warm_start: true, ..Default::default() }).unwrap_err();
    assert!(refusal.to_string().contains("is impossible"), "{refusal}");

    let calls = std::cell::Cell::new(0);
    let stop = |_, _| {
        if calls.replace(calls.get() + 1) < 7 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = FitOptions { progress: Progress(Some(&stop)), tolerance: 0.0, ..Default::default() };
    assert!(matches!(network.fit(&data, &options), Err(Error::Cancelled)));
    assert_eq!(network, before);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn em_never_lowers_its_objective_on_alarm() {
    let mut network = Network::load(shared("networks/alarm.bif.gz")).unwrap();
    assert_never_falls(
        &network.fit(&shared_data("alarm10k_missing.csv.gz"), &FitOptions::default()).unwrap(),
    );
    assert!(network.score(&shared_data("alarm10k_test.csv.gz")).unwrap().log_likelihood / 10_000.0 > -10.45);
}

#[test]
fn a_complete_row_that_is_impossible_is_named() {
    let mut network = Network::new();
    let coin = network.add_variable("coin", &["heads", "tails"]).unwrap();
    network.set_table(coin, &[], &[1.0, 0.0]).unwrap();
    let data = Data::from_cases(&network, &[0, sepset::UNOBSERVED, 1]).unwrap();
    assert_eq!(network.score(&data).unwrap().log_likelihood, f64::NEG_INFINITY);
    let refusal = network.add_expected_counts(&data, &mut [0.0; 2]).unwrap_err().to_string();
    assert!(refusal.starts_with("row 3 is impossible"), "{refusal}");
}
