use sepset::{Batch, BatchOptions, CompileOptions, Engine, Network, SimdLevel, Tree, UNOBSERVED};

use crate::{
    common::{
        assert_close,
        reference::{answers, network_names, network_path},
    },
    shapes::grid,
};

fn answer(engine: &mut Engine, findings: &[(usize, usize)]) -> Vec<f64> {
    engine.retract_all();
    findings.iter().for_each(|&(variable, state)| engine.observe(variable, state).unwrap());
    let mut numbers = vec![0.0; engine.tree().marginals_len()];
    engine.marginals(&mut numbers).unwrap();
    numbers.push(engine.log_evidence().unwrap());
    numbers
}

#[test]
fn large_steps_give_the_same_bits_on_every_level_and_thread_count() {
    let tree = Tree::compile(&grid(9, 3)).unwrap();
    assert!(tree.structure().operations > 2e6);
    let cases = [&[(80, 1)][..], &[(80, 1), (40, 0), (13, 2)], &[(8, 0)]];
    let expected = cases.map(|findings| answer(&mut Engine::new(&tree).unwrap(), findings));
    let most_threads = if cfg!(feature = "threads") { 3 } else { 1 };
    for (level, threads) in SimdLevel::available().flat_map(|level| [(level, 1), (level, most_threads)]) {
        let mut engine = Engine::new(&tree).unwrap();
        engine.set_simd_level(level).unwrap();
        engine.set_threads(threads).unwrap();
        assert!(cases.map(|findings| answer(&mut engine, findings)) == expected, "{level:?} on {threads}");
    }

    let options = BatchOptions { columns: Some(vec![80, 8]), threads: most_threads, ..Default::default() };
    let (mut marginals, mut logs) = (vec![0.0; 2 * tree.marginals_len()], [0.0; 2]);
    Batch::new(&tree, &options)
        .unwrap()
        .run(&[1, UNOBSERVED, UNOBSERVED, 0], 2, &mut marginals, &mut logs)
        .unwrap();
    assert!([&marginals[tree.marginals_len()..], &logs[1..]].concat() == expected[2]);
}

#[test]
fn hints_shrink_the_tree_and_effort_is_reproducible() {
    let network = grid(8, 2);
    let compile = |options: CompileOptions| Tree::compile_with(&network, &options).unwrap();
    let corner =
        compile(CompileOptions { reads: Some(vec![0]), observes: Some(vec![18]), ..Default::default() });
    assert_eq!(corner.structure().elimination_order.len(), 9);
    let [hasty, again, careful] =
        [0.0, 0.0, 3.0].map(|effort| compile(CompileOptions { effort, ..Default::default() }));
    assert_eq!(hasty.structure(), again.structure());
    assert!(careful.structure().operations < hasty.structure().operations);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn explanations_of_the_reference_networks_have_the_published_probability() {
    for name in network_names() {
        let network = Network::load(network_path(&name)).unwrap();
        let tree =
            Tree::compile_with(&network, &CompileOptions { effort: 0.3, ..Default::default() }).unwrap();
        let (mut engine, mut states) = (Engine::new(&tree).unwrap(), vec![0; network.variable_count()]);
        for answer in answers(&name) {
            engine.retract_all();
            answer.findings.iter().for_each(|&(variable, state)| engine.observe(variable, state).unwrap());
            let log = engine.mpe(&mut states).unwrap();
            let states: Vec<usize> = states.iter().map(|&state| state as usize).collect();
            assert!(answer.findings.iter().all(|&(variable, state)| states[variable] == state));
            assert_close(
                &[log, network.log_probability(&states).unwrap()],
                &[answer.log_best; 2],
                1e-9,
                &name,
            );
        }
    }
}

#[test]
fn a_lazy_read_takes_in_any_number_of_changes_and_repeats() {
    let tree =
        Tree::compile(&crate::shapes::network(200, 2, |v| Vec::from_iter((v > 0).then_some(0)))).unwrap();
    for changes in 1..60 {
        let (mut engine, mut marginal) = (Engine::new(&tree).unwrap(), [0.0; 2]);
        engine.marginal(0, &mut marginal).unwrap();
        let findings: Vec<_> = (1..=changes).chain([changes]).map(|variable| (variable, 1)).collect();
        findings.iter().for_each(|&(variable, state)| engine.observe(variable, state).unwrap());
        engine.marginal(0, &mut marginal).unwrap();
        assert_eq!(marginal, answer(&mut Engine::new(&tree).unwrap(), &findings)[..2], "{changes} changes");
    }
}
