use rand::Rng;

use super::{
    for_models,
    oracle::{assert_close, assert_near},
};
use crate::{Batch, BatchOptions, CompileOptions, SimdLevel, UNOBSERVED};

#[test]
fn batches_match_enumeration_and_keep_their_bits_whatever_the_level_or_threads() {
    for_models(150, |mut model| {
        let tree = model.compile(&CompileOptions::default());
        let (columns, reads, count) =
            (model.some_variables(5), model.some_variables(6), model.random.random_range(0..20));
        let mut cases = Vec::new();
        for &variable in columns.iter().cycle().take(count * columns.len()) {
            let state = model.random.random_range(0..model.network.state_count(variable) as u32);
            cases.push(if model.random.random_bool(0.4) { UNOBSERVED } else { state });
        }
        let weights: Vec<f64> = (0..count).map(|case| (case % 3) as f64).collect();
        let run = |level, threads| {
            let options = BatchOptions {
                columns: Some(columns.clone()),
                reads: Some(reads.clone()),
                expected_counts: true,
                threads,
            };
            let mut batch = Batch::new(&tree, &options).unwrap();
            batch.set_simd_level(level).unwrap();
            let (mut marginals, mut logs) = (vec![-1.0; count * batch.marginals_len()], vec![0.0; count]);
            let (mut counts, mut same_logs) = (vec![0.0; tree.tables_len()], vec![0.0; count]);
            let impossible = batch.run(&cases, count, &mut marginals, &mut logs).unwrap();
            assert_eq!(
                batch.add_expected_counts(&cases, count, &weights, &mut counts, &mut same_logs).unwrap(),
                impossible
            );
            assert_eq!(logs, same_logs);
            // Without counts, a batch with few columns looks its answers up.
            let mut plain = Batch::new(&tree, &BatchOptions { expected_counts: false, ..options }).unwrap();
            let mut same_marginals = vec![-1.0; marginals.len()];
            assert_eq!(plain.run(&cases, count, &mut same_marginals, &mut same_logs).unwrap(), impossible);
            assert_eq!((&marginals, &logs), (&same_marginals, &same_logs));
            (marginals, logs, counts, impossible)
        };
        let answers = run(SimdLevel::Portable, 1);
        for level in SimdLevel::available() {
            assert_eq!(run(level, if cfg!(feature = "threads") { 3 } else { 1 }), answers);
        }

        let (marginals, logs, counts, impossible) = answers;
        let (mut expected, mut expected_counts) = (Vec::new(), vec![0.0; counts.len()]);
        for (case, &log) in logs.iter().enumerate() {
            for (&variable, &cell) in columns.iter().zip(&cases[case * columns.len()..]) {
                let states = model.weights[variable].iter_mut().zip(0..);
                states.for_each(|(weight, state)| *weight = f64::from(cell == UNOBSERVED || cell == state));
            }
            let worlds = model.worlds();
            let posterior = |variables: &[usize]| {
                model
                    .posterior(&worlds, variables)
                    .map_or(vec![0.0; model.table_len(variables)], |answer| answer.0)
            };
            expected.extend(reads.iter().flat_map(|&variable| posterior(&[variable])));
            let families = model.network.factors().flat_map(|(scope, _)| posterior(scope));
            expected_counts
                .iter_mut()
                .zip(families)
                .for_each(|(count, share)| *count += weights[case] * share);
            match model.posterior(&worlds, &[]) {
                Some((_, expected)) => assert_near(log, expected),
                None => assert_eq!(log, f64::NEG_INFINITY),
            }
        }
        assert_close(&marginals, &expected);
        assert_close(&counts, &expected_counts);
        assert_eq!(impossible, logs.iter().filter(|log| log.is_infinite()).count());
    });
}
