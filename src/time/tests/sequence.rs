use super::{Setting, hidden_chain};
use crate::{
    circuit::evidence::with_ancestors,
    error::Error,
    network::slices::{Role, roles},
    options::CompileOptions,
    testing::{
        for_models,
        oracle::{assert_close, assert_near},
    },
    time::{FilterModel, FilterOptions, Sequence, Smoother, SmootherOptions},
};

#[test]
fn posteriors_paths_and_counts_match_the_unrolled_network() {
    const STEPS: usize = 3;
    for_models(200, |mut model| {
        if model.network.is_markov() {
            return;
        }
        let setting = Setting::new(&mut model, STEPS);
        let (blank, options) = setting.disguised(&model.network);
        let (columns, likelihoods, reads) =
            (Some(setting.columns.clone()), setting.likelihoods.clone(), Some(setting.reads.clone()));
        let process = FilterModel::new(&blank, &setting.pairs, &options).unwrap();
        let mut smoother =
            Smoother::new(&process, &SmootherOptions { columns, likelihoods, reads, ..Default::default() })
                .unwrap();
        for round in 0..3 {
            let mut log = setting.log(&mut model, STEPS, round == 2);
            let (states, likelihoods, network) = (log.states.clone(), log.weights.clone(), &model.network);
            let sequence =
                Sequence { steps: STEPS, states: &states, likelihoods: &likelihoods, ..Default::default() };
            setting
                .adjustable
                .iter()
                .for_each(|&variable| smoother.set_table(variable, network.table(variable)).unwrap());
            let (mut marginals, mut path) =
                (vec![-1.0; STEPS * smoother.marginals_len()], vec![9; STEPS * setting.pairs.len()]);
            let (mut counts, mut logs) = (vec![0.0; network.tables_len()], [0.0; 2]);
            let impossible =
                smoother.add_expected_counts(&[sequence; 2], &[0.5, 2.0], &mut counts, &mut logs).unwrap();
            let answers = [smoother.path(sequence, &mut path), smoother.smooth(sequence, &mut marginals)];

            let is_impossible = |&step: &usize| {
                setting.enter(&mut log, step + 1);
                log.engine.log_evidence().is_err()
            };
            assert_eq!(smoother.impossible_step(), (0..STEPS).find(is_impossible));
            let (left_out, engine) = (setting.enter(&mut log, STEPS), &mut log.engine);
            let [Ok(log_best), Ok(log_likelihood)] = answers else {
                assert!(
                    answers.iter().all(|answer| matches!(answer, Err(Error::ImpossibleEvidence)))
                        && impossible == 2
                );
                assert!(marginals.iter().all(|&p| p == -1.0) && counts.iter().all(|&count| count == 0.0));
                continue;
            };
            [log_likelihood, logs[0], logs[1]]
                .into_iter()
                .for_each(|log| assert_near(log, engine.log_evidence().unwrap() + left_out));
            assert_close(
                &marginals,
                &(0..STEPS).flat_map(|step| setting.posteriors(engine, step)).collect::<Vec<_>>(),
            );

            let roles = roles(network, &setting.pairs).unwrap();
            let paired = setting.pairs.iter().flat_map(|pair| [pair.0, pair.1]);
            let counted = with_ancestors(
                network,
                paired.chain(setting.columns.iter().chain(&setting.likelihoods).copied()),
                |_| false,
            );
            let mut expected = Vec::new();
            for (variable, (scope, table)) in network.factors().enumerate() {
                let (mut sums, mut joint) = (vec![0.0; table.len()], vec![0.0; table.len()]);
                for step in (0..if roles[variable] == Role::Repeated { STEPS } else { 1 })
                    .filter(|_| counted[variable])
                {
                    engine
                        .joint(
                            &scope.iter().map(|&v| setting.unrolled.variable(step, v)).collect::<Vec<_>>(),
                            &mut joint,
                        )
                        .unwrap();
                    sums.iter_mut().zip(&joint).for_each(|(sum, share)| *sum += 2.5 * share);
                }
                expected.extend(sums);
            }
            assert_close(&counts, &expected);

            let copies = (0..STEPS).flat_map(|step| setting.pairs.iter().map(move |pair| (step, pair.1)));
            let mut chosen: Vec<(usize, u32)> =
                copies.map(|(step, v)| setting.unrolled.variable(step, v)).zip(path).collect();
            chosen.sort_unstable();
            chosen.dedup();
            let variables: Vec<usize> = chosen.iter().map(|at| at.0).collect();
            assert_near(log_best, engine.marginal_map(&variables).unwrap().log_probability + left_out);
            for (variable, state) in chosen {
                let others = (0..setting.unrolled.network.state_count(variable))
                    .filter(|&other| other != state as usize);
                others.for_each(|other| engine.rule_out(variable, other).unwrap());
            }
            assert_near(log_best, engine.log_evidence().unwrap() + left_out);
        }
    });
}

#[test]
fn a_long_sequence_fits_in_little_memory_and_agrees_with_its_parts() {
    // A sure reading cuts the sequence, so each period must get the answers that it has alone.
    let mut network = hidden_chain([0.0, 1.0], [0.8, 0.2, 0.3, 0.7], [0.5; 4]);
    let seen = network.add_variable("read", &["a", "b", "sure"]).unwrap();
    network.set_table(seen, &[1], &[0.7, 0.3, 0.0, 0.2, 0.6, 0.2]).unwrap();
    let compile = CompileOptions { memory_limit: 36 << 20, ..CompileOptions::default() };
    let model =
        FilterModel::new(&network, &[(0, 1)], &FilterOptions { compile, ..Default::default() }).unwrap();
    let mut smoother =
        Smoother::new(&model, &SmootherOptions { columns: Some(vec![seen]), ..Default::default() }).unwrap();
    let [(alone, alone_path), (long, long_path)] = [1, 170_000].map(|periods| {
        let states = [0, 0, 1, 0, 0, 1, 2].repeat(periods);
        let sequence = Sequence { steps: states.len(), states: &states, ..Default::default() };
        let (mut marginals, mut path) = (vec![0.0; 2 * states.len()], vec![0; states.len()]);
        smoother.smooth(sequence, &mut marginals).unwrap();
        smoother.path(sequence, &mut path).unwrap();
        (marginals, path)
    });
    long.chunks(alone.len()).for_each(|period| assert_close(period, &alone));
    assert!(long_path.chunks(alone_path.len()).all(|period| period == alone_path));
    assert_eq!(smoother.smooth(Sequence::default(), &mut []).unwrap(), 0.0);
}
