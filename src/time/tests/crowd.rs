use rand::Rng;

use super::{Setting, hidden_chain, marginal};
use crate::{
    batch::UNOBSERVED,
    kernel::SimdLevel,
    network::Network,
    testing::{
        for_models,
        oracle::{assert_close, assert_near},
    },
    time::{Crowd, CrowdOptions, CrowdStep, Filter, FilterModel, FilterOptions},
};

#[test]
fn agents_match_the_unrolled_network_and_keep_their_bits_in_any_place_or_thread() {
    const STEPS: usize = 6;
    for_models(120, |mut model| {
        if model.network.is_markov() {
            return;
        }
        let setting = Setting::new(&mut model, STEPS);
        let (blank, options) = setting.disguised(&model.network);
        let process = FilterModel::new(&blank, &setting.pairs, &options).unwrap();
        let mut logs: Vec<_> = (0..4).map(|agent| setting.log(&mut model, STEPS, agent == 3)).collect();
        // The second crowd has the same four agents again and again, in another order.
        let casts = [vec![0, 1, 2, 3], (0..41).map(|_| model.random.random_range(0..4)).collect()];
        let mut crowds = casts.each_ref().map(|cast| {
            let (columns, likelihoods, reads) =
                (Some(setting.columns.clone()), setting.likelihoods.clone(), Some(setting.reads.clone()));
            let options = CrowdOptions {
                agents: cast.len(),
                columns,
                likelihoods,
                reads,
                jobs: 3,
                ..Default::default()
            };
            let mut crowd = Crowd::new(&process, &options).unwrap();
            setting
                .adjustable
                .iter()
                .for_each(|&variable| crowd.set_table(variable, model.network.table(variable)).unwrap());
            crowd
        });
        crowds[0].set_simd_level(SimdLevel::Portable).unwrap();
        let (columns, weights, width) =
            (setting.columns.len(), crowds[0].likelihoods_len(), crowds[0].marginals_len());
        let mut stopped = [0; 4];
        for step in 0..STEPS {
            let [few, many] = [0, 1].map(|which| {
                let cast = casts[which].iter().copied();
                let states: Vec<u32> = cast
                    .clone()
                    .flat_map(|agent| logs[agent].states[step * columns..][..columns].to_vec())
                    .collect();
                let soft: Vec<f64> = cast
                    .clone()
                    .flat_map(|agent| logs[agent].weights[step * weights..][..weights].to_vec())
                    .collect();
                let skipped: Vec<u8> = cast.map(|agent| stopped[agent]).collect();
                let (mut marginals, mut flags) = (vec![-1.0; skipped.len() * width], vec![9; skipped.len()]);
                std::thread::scope(|scope| {
                    let (mut marginals, mut flags) = (&mut marginals[..], &mut flags[..]);
                    for mut part in crowds[which].split() {
                        let rows = part.rows();
                        let step = CrowdStep {
                            states: &states[rows.start * columns..rows.end * columns],
                            likelihoods: &soft[rows.start * weights..rows.end * weights],
                            marginals: marginals.split_off_mut(..rows.len() * width).unwrap(),
                            impossible: flags.split_off_mut(..rows.len()).unwrap(),
                            skipped: &skipped[rows],
                            ..Default::default()
                        };
                        scope.spawn(move || part.step(step).unwrap());
                    }
                });
                (marginals, flags)
            });
            for (row, &agent) in casts[1].iter().enumerate() {
                assert_eq!(
                    (&many.0[row * width..][..width], many.1[row]),
                    (&few.0[agent * width..][..width], few.1[agent])
                );
                assert_eq!(crowds[1].log_likelihood(row).unwrap(), crowds[0].log_likelihood(agent).unwrap());
            }
            for (agent, log) in logs.iter_mut().enumerate() {
                let (left_out, row) = (setting.enter(log, step + 1), &few.0[agent * width..][..width]);
                if stopped[agent] != 0 {
                    assert!(few.1[agent] == 0 && row.iter().all(|&untouched| untouched == -1.0));
                } else if let Ok(log_evidence) = log.engine.log_evidence() {
                    assert_close(row, &setting.posteriors(&mut log.engine, step));
                    assert_near(crowds[0].log_likelihood(agent).unwrap(), log_evidence + left_out);
                    for &(_, current) in &setting.pairs {
                        let mut out = vec![0.0; model.network.state_count(current)];
                        crowds[0].marginal(agent, current, &mut out).unwrap();
                        assert_close(
                            &out,
                            &marginal(&mut log.engine, setting.unrolled.variable(step, current)),
                        );
                    }
                } else {
                    assert!(few.1[agent] == 1 && row.iter().all(|&zero| zero == 0.0));
                    assert_eq!(crowds[0].steps(agent).unwrap(), step as u64);
                    stopped[agent] = 1;
                }
            }
            let saved = crowds[1].save();
            crowds[1].reset(0).unwrap();
            crowds[1].restore(&saved).unwrap();
        }
    });
}

fn umbrellas(agents: usize, capacity: usize) -> Crowd {
    let network = hidden_chain([0.5; 2], [0.7, 0.3, 0.3, 0.7], [0.9, 0.1, 0.2, 0.8]);
    let model = FilterModel::new(&network, &[(0, 1)], &FilterOptions::default()).unwrap();
    Crowd::new(&model, &CrowdOptions { agents, capacity, ..Default::default() }).unwrap()
}

#[test]
fn agents_come_and_go_and_keep_their_numbers() {
    let mut crowd = umbrellas(3, 4);
    let beliefs = |crowd: &Crowd| -> Vec<Option<f64>> {
        let mut out = [0.0; 2];
        (0..crowd.rows()).map(|agent| crowd.belief(agent, &mut out).ok().map(|()| out[0])).collect()
    };
    crowd.step(CrowdStep { states: &[0, 1, UNOBSERVED], ..Default::default() }).unwrap();
    let [Some(wet), Some(dry), Some(0.5)] = beliefs(&crowd)[..] else { panic!() };
    assert_close(&[wet, dry], &[0.9 / 1.1, 0.1 / 0.9]);
    crowd.remove(0).unwrap();
    crowd.copy_agent(2, 1).unwrap();
    assert_eq!(beliefs(&crowd), [None, Some(dry), Some(dry)]);
    assert!(
        crowd.remove(0).is_err()
            && crowd.step(CrowdStep { states: &[0, 2, 0], ..Default::default() }).is_err()
    );
    assert_eq!([crowd.add().ok(), crowd.add().ok(), crowd.add().ok()], [Some(0), Some(3), None]);
    crowd.grow(5).unwrap();
    let before = crowd.try_clone().unwrap();
    crowd.reset(2).unwrap();
    assert_eq!(crowd.add().unwrap(), 4);
    assert_eq!(beliefs(&crowd), [0.5, dry, 0.5, 0.5, 0.5].map(Some));
    crowd.copy_from(&before).unwrap();
    assert_eq!(beliefs(&crowd), [0.5, dry, dry, 0.5].map(Some));
    assert!(crowd.copy_from(&umbrellas(1, 1)).is_err());
}

#[test]
fn an_agent_takes_its_belief_and_one_cache_line() {
    let (crowd, bytes) = (umbrellas(0, 0), |agents| {
        Crowd::bytes(umbrellas(0, 0).model(), &CrowdOptions { agents, ..Default::default() })
    });
    assert_eq!(bytes(2000).unwrap() - bytes(1000).unwrap(), 1000 * (8 * crowd.model().belief_len() + 64));
    assert!(matches!(bytes(usize::MAX), Err(crate::error::Error::MemoryLimit { .. })));
}

/// Faults that come and go, each (before, now). With `symptoms`, neighbours share one, and those come last.
fn faults(count: usize, symptoms: bool) -> (Network, Vec<(usize, usize)>) {
    let mut network = Network::new();
    let mut add = |name: String, parents: &[usize], table: &[f64]| {
        let variable = network.add_variable(&name, &["no", "yes"]).unwrap();
        network.set_table(variable, parents, table).unwrap();
    };
    for fault in 0..count {
        add(format!("before{fault}"), &[], &[0.9, 0.1]);
        add(format!("fault{fault}"), &[2 * fault], &[0.98, 0.02, 0.1, 0.9]);
    }
    for fault in (1..count).filter(|_| symptoms) {
        add(
            format!("symptom{fault}"),
            &[2 * fault - 1, 2 * fault + 1],
            &[0.95, 0.05, 0.3, 0.7, 0.4, 0.6, 0.1, 0.9],
        );
    }
    (network, (0..count).map(|fault| (2 * fault, 2 * fault + 1)).collect())
}

#[test]
fn independent_pairs_are_kept_apart_and_coupled_ones_are_refused_with_the_way_out() {
    let (network, pairs) = faults(100, false);
    let (mut filter, mut joint) = (Filter::new(&network, &pairs).unwrap(), [0.0; 4]);
    assert_eq!(filter.model().belief_len(), 200);
    filter.observe(1, 1).unwrap();
    filter.advance().unwrap();
    filter.joint(&[199, 1], &mut joint).unwrap();
    let ill = 0.892 * 0.02 + 0.108 * 0.9;
    assert_close(&joint, &[(1.0 - ill) * 0.1, (1.0 - ill) * 0.9, ill * 0.1, ill * 0.9]);

    let (network, pairs) = faults(40, true);
    assert!(Filter::new(&network, &pairs).unwrap_err().to_string().contains("groups that you name"));
}

#[test]
fn named_groups_project_the_exact_step() {
    let (network, pairs) = faults(5, true);
    let options = FilterOptions { groups: vec![vec![1, 3], vec![4]], ..Default::default() };
    let model = FilterModel::new(&network, &pairs, &options).unwrap();
    assert_eq!(model.groups(), [vec![1, 3], vec![5], vec![7, 9]]);
    let (mut exact, mut filter) = (Filter::new(&network, &pairs).unwrap(), Filter::on(&model).unwrap());
    let mut crowd = Crowd::new(&model, &CrowdOptions { agents: 1, ..Default::default() }).unwrap();
    let [mut belief, mut same, mut expected] = [[0.0; 10]; 3];
    for step in 0..8u32 {
        filter.belief(&mut belief).unwrap();
        let product: Vec<f64> =
            (0..32).map(|at| belief[at >> 3] * belief[4 + (at >> 2 & 1)] * belief[6 + (at & 3)]).collect();
        exact.set_belief(&product).unwrap();
        let states = [0, 1, 2, 3].map(|symptom| (step * 5 + symptom) % 3 % 2);
        for (symptom, &state) in states.iter().enumerate() {
            [&mut exact, &mut filter]
                .into_iter()
                .for_each(|filter| filter.observe(10 + symptom, state as usize).unwrap());
        }
        model
            .groups()
            .iter()
            .zip([0, 4, 6])
            .for_each(|(group, at)| exact.joint(group, &mut expected[at..]).unwrap());
        filter.advance().unwrap();
        filter.belief(&mut belief).unwrap();
        crowd.step(CrowdStep { states: &states, ..Default::default() }).unwrap();
        crowd.belief(0, &mut same).unwrap();
        assert_close(&belief, &expected);
        assert_close(&same, &expected);
    }
}
