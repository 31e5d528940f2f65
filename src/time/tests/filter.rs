//! Filters against unrolled networks, enumeration and closed forms.

use rand::Rng;

use super::{hidden_chain, marginal, some_pairs};
use crate::{
    engine::Engine,
    error::Error,
    image::Tree,
    kernel::SimdLevel,
    network::slices::{Role, roles},
    network::{Network, RandomOptions, Sampler},
    options::CompileOptions,
    testing::{
        for_models,
        oracle::{Random, assert_close, assert_near},
    },
    time::{Filter, FilterModel, FilterOptions},
};

/// Takes the same findings through a filter and through the unrolled network, and compares every step.
fn compare(network: &Network, pairs: &[(usize, usize)], steps: usize, random: &mut impl Rng) {
    const AHEAD: usize = 2;
    let (roles, unrolled) = (roles(network, pairs).unwrap(), network.unroll(pairs, steps + AHEAD).unwrap());
    let options = CompileOptions { effort: 0.05, ..CompileOptions::default() };
    let mut engine = Engine::new(&Tree::compile_with(&unrolled.network, &options).unwrap()).unwrap();
    let lag = [0, 3][random.random_range(0..2)];
    let model = FilterModel::new(network, pairs, &FilterOptions { lag, ..FilterOptions::default() }).unwrap();
    let [mut filter, mut twin] = [(); 2].map(|()| Filter::on(&model).unwrap());
    twin.set_simd_level(SimdLevel::Portable).unwrap();
    let (paired_too, tiniest) = (random.random_bool(0.5), [-2.0, -40.0, -250.0][random.random_range(0..3)]);
    let mut truth = vec![0; unrolled.network.variable_count()];
    Sampler::new(&unrolled.network, random.random()).unwrap().sample(1, &mut truth).unwrap();
    for step in 0..steps {
        for variable in (0..roles.len()).filter(|&v| roles[v] == Role::Repeated) {
            let copy = unrolled.variable(step, variable);
            let mut weights = vec![1.0; network.state_count(variable)];
            match random.random_range(0..5) {
                _ if !paired_too && pairs.iter().any(|pair| pair.1 == variable) => continue,
                0 => weights
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(own, state)| *own = f64::from(state == truth[copy])),
                1 => weights.fill_with(|| 10f64.powf(random.random_range(tiniest..2.0))),
                _ => continue,
            }
            filter.set_likelihood(variable, &weights).unwrap();
            twin.set_likelihood(variable, &weights).unwrap();
            engine.set_likelihood(copy, &weights).unwrap();
        }
        if random.random_bool(0.5) && !roles.contains(&Role::Initial) {
            filter.marginals(&mut vec![0.0; filter.marginals_len()]).unwrap();
        }
        assert_near(filter.log_likelihood().unwrap(), engine.log_evidence().unwrap());
        for variable in (0..roles.len()).filter(|&v| roles[v] != Role::Initial) {
            let (ahead, mut out) = (random.random_range(0..=AHEAD), vec![0.0; network.state_count(variable)]);
            filter.predict(ahead as u64, variable, &mut out).unwrap();
            assert_close(&out, &marginal(&mut engine, unrolled.variable(step + ahead, variable)));
            assert_eq!(filter.history(), lag.min(step));
            let (back, mut same) = (random.random_range(0..=filter.history()), out.clone());
            filter.smoothed(back, variable, &mut out).unwrap();
            twin.smoothed(back, variable, &mut same).unwrap();
            assert_close(&out, &marginal(&mut engine, unrolled.variable(step - back, variable)));
            assert_eq!(out, same);
        }
        if random.random_bool(0.2) {
            let saved = twin.save();
            twin.reset();
            twin.restore(&saved).unwrap();
        }
        assert_eq!(filter.log_likelihood().unwrap(), twin.log_likelihood().unwrap());
        filter.advance().unwrap();
        twin.advance().unwrap();
        if random.random_bool(0.2) {
            filter = filter.try_clone().unwrap();
        }
    }
    assert_eq!(filter.step(), steps as u64);
}

#[test]
fn matches_the_unrolled_network_for_fifty_steps() {
    for_models(60, |mut model| {
        if !model.network.is_markov() {
            let pairs = some_pairs(&mut model);
            compare(&model.network, &pairs, 50, &mut model.random);
        }
    });
}

#[test]
fn matches_the_unrolled_network_where_steps_are_dense() {
    let (mut network, mut random) = (Network::new(), <Random as rand::SeedableRng>::seed_from_u64(0));
    for variable in 0..12 {
        network.add_variable(&format!("v{variable}"), &["a", "b", "c", "d", "e", "f", "g"]).unwrap();
        let parents = match variable {
            0..5 => vec![],
            5..10 => vec![variable - 5, (variable - 4) % 5],
            _ => vec![variable - 4, variable - 2],
        };
        network
            .set_table(variable, &parents, &vec![1.0 / 7.0; 7usize.pow(parents.len() as u32 + 1)])
            .unwrap();
    }
    network.randomise_tables(RandomOptions::default().concentration, 1).unwrap();
    compare(&network, &[(0, 5), (1, 6), (2, 7), (3, 8), (4, 9)], 3, &mut random);
}

#[test]
fn the_first_step_is_the_network_itself() {
    for_models(100, |mut model| {
        let pairs = some_pairs(&mut model);
        let Ok(mut filter) = Filter::new(&model.network, &pairs) else {
            return assert!(model.network.is_markov());
        };
        filter.advance().unwrap();
        filter.reset();
        let current: Vec<usize> = pairs.iter().map(|pair| pair.1).collect();
        let mut joint = vec![0.0; model.table_len(&current)];
        filter.joint(&current, &mut joint).unwrap();
        assert_close(&joint, &model.posterior(&model.worlds(), &current).unwrap().0);
    });
}

fn see(filter: &mut Filter, state: usize, times: usize) {
    for _ in 0..times {
        filter.observe(2, state).unwrap();
        filter.advance().unwrap();
    }
}

fn state_of(filter: &mut Filter) -> [f64; 2] {
    let mut out = [0.0; 2];
    filter.marginal(1, &mut out).unwrap();
    out
}

#[test]
fn states_drift_beyond_the_range_of_doubles_and_come_back() {
    let network = hidden_chain([0.25, 0.75], [1.0, 0.0, 0.0, 1.0], [0.999, 0.001, 0.001, 0.999]);
    let mut filter = Filter::new(&network, &[(0, 1)]).unwrap();
    see(&mut filter, 0, 1000);
    assert_eq!(state_of(&mut filter), [1.0, 0.0]);
    see(&mut filter, 1, 1000);
    assert_close(&state_of(&mut filter), &[0.25, 0.75]);
    assert_near(filter.log_likelihood().unwrap(), 1000.0 * (0.999f64 * 0.001).ln());
}

#[test]
fn a_state_that_is_impossible_at_first_becomes_possible() {
    let network = hidden_chain([1.0, 0.0], [0.0, 1.0, 0.5, 0.5], [1.0, 0.0, 0.0, 1.0]);
    let mut filter = Filter::new(&network, &[(0, 1)]).unwrap();
    filter.observe(2, 0).unwrap();
    assert!(matches!(filter.advance(), Err(Error::ImpossibleEvidence)));
    assert!(matches!(filter.predict(1, 1, &mut [0.0; 2]), Err(Error::ImpossibleEvidence)));
    filter.retract(2).unwrap();
    assert_eq!((filter.step(), state_of(&mut filter)), (0, [0.0, 1.0]));
    filter.advance().unwrap();
    assert_eq!(state_of(&mut filter), [0.5, 0.5]);
}

#[test]
fn wrong_pairs_are_named() {
    let mut network = hidden_chain([0.5; 2], [0.5; 4], [0.5; 4]);
    network.add_variable("reversed", &["b", "a"]).unwrap();
    let refusal = |pairs: &[(usize, usize)]| Filter::new(&network, pairs).unwrap_err().to_string();
    assert!(refusal(&[(1, 0)]).contains("`before` is an ancestor of a previous one"));
    assert!(refusal(&[(0, 1), (0, 2)]).contains("`before` is the previous variable of two pairs"));
    assert!(refusal(&[(0, 2), (1, 2)]).contains("`seen` is the current variable of two pairs"));
    assert!(refusal(&[(0, 3)]).contains("the same states"));
    assert!(refusal(&[(0, 9)]).contains("out of range"));
    assert!(matches!(network.unroll(&[(0, 1)], usize::MAX), Err(Error::MemoryLimit { .. })));
    let [mut one, other] = [(); 2].map(|()| Filter::new(&network, &[(0, 1)]).unwrap());
    assert!(one.copy_from(&other).is_err());
}

#[test]
fn a_long_drift_loses_no_digits() {
    let network = hidden_chain([0.5; 2], [1.0, 0.0, 0.0, 1.0], [0.9, 0.1, 0.1, 0.9]);
    let mut filter = Filter::new(&network, &[(0, 1)]).unwrap();
    see(&mut filter, 0, 300_000);
    filter.restore(&filter.save()).unwrap();
    see(&mut filter, 1, 300_000);
    assert!((state_of(&mut filter)[0] - 0.5).abs() < 1e-12);
}

#[test]
fn a_belief_can_be_set_where_the_first_had_zeros() {
    let network = hidden_chain([1.0, 0.0], [1.0, 0.0, 0.0, 1.0], [0.9, 0.1, 0.2, 0.8]);
    let (mut filter, mut out) = (Filter::new(&network, &[(0, 1)]).unwrap(), [0.0; 2]);
    filter.set_belief(&[1.0, 3.0]).unwrap();
    assert!(
        [&[0.0, 0.0][..], &[1.0], &[1.0, -1.0], &[f64::NAN, 1.0]]
            .iter()
            .all(|bad| filter.set_belief(bad).is_err())
    );
    filter.belief(&mut out).unwrap();
    assert_eq!((out, state_of(&mut filter)), ([0.25, 0.75], [0.25, 0.75]));
    filter.marginal(2, &mut out).unwrap();
    assert_close(&out, &[0.375, 0.625]);
}
