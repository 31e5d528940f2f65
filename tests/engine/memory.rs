//! The memory limit bounds the peak, and the figure in a refusal is enough.

use sepset::{CompileOptions, Engine, Error, Network, Result, Tree};

use crate::{
    allocation::peak,
    shapes::{grid, network},
};

/// Effects that each have `causes` causes of their own, as whole tables.
fn gates(count: usize, causes: usize) -> Network {
    network(count * (causes + 1), 2, |v| {
        if v % (causes + 1) == causes { (v - causes..v).collect() } else { Vec::new() }
    })
}

/// Most entries are zero, and the last state of each variable is dead.
fn sparse(mut network: Network) -> Network {
    for variable in 0..network.variable_count() {
        let (states, parents) = (network.state_count(variable), network.parents(variable).to_vec());
        let entry = |at: usize| {
            0.5 * f64::from((at / states + at % states) % (states - 1) < 2 && at % states < states - 1)
        };
        network
            .set_table(variable, &parents, &(0..network.table(variable).len()).map(entry).collect::<Vec<_>>())
            .unwrap();
    }
    network
}

fn figure<T>(result: Result<T>) -> u64 {
    match result {
        Err(Error::MemoryLimit { needed, limit }) if needed > limit as f64 => needed as u64,
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn compiling_stays_within_any_limit_from_the_figure_of_a_refusal_up() {
    let chain = |count, states| network(count, states, |v| Vec::from_iter(v.checked_sub(1)));
    let plain = CompileOptions { effort: 0.1, ..Default::default() };
    let cases = [
        ("nothing", Network::new(), plain.clone()),
        ("one gate", gates(1, 16), plain.clone()),
        ("three gates", gates(3, 13), plain.clone()),
        ("adjustable gate", gates(1, 14), CompileOptions { adjustable: vec![14], ..plain.clone() }),
        ("declared set", gates(1, 14), CompileOptions { sets: vec![(0..14).collect()], ..plain.clone() }),
        ("small grid", grid(4, 3), plain.clone()),
        ("grid", grid(9, 3), plain.clone()),
        ("sparse grid", sparse(grid(5, 6)), plain.clone()),
        ("chain", chain(3000, 2), plain.clone()),
        (
            "pruned chain",
            chain(3000, 2),
            CompileOptions { reads: Some(vec![1]), observes: Some(vec![0]), ..plain.clone() },
        ),
        ("many states", chain(6, 120), plain.clone()),
        (
            "band",
            network(1000, 2, |v| [1, 6].iter().filter_map(|&back| v.checked_sub(back)).collect()),
            plain.clone(),
        ),
        ("star", network(2000, 3, |v| Vec::from_iter((v > 0).then_some(0))), plain.clone()),
    ];
    for (name, network, options) in cases {
        let start = |memory_limit| {
            Engine::new(&Tree::compile_with(&network, &CompileOptions { memory_limit, ..options.clone() })?)
        };
        let least = figure(start(0));
        let (refusal, taken) = peak(|| start(least - 1));
        assert!(figure(refusal) == least && taken < least, "{name}");
        for limit in [1.0, 1.5, 2.5, 4.0, 80.0].map(|times| (least as f64 * times) as u64) {
            let (engine, taken) = peak(|| start(limit).unwrap());
            assert!(taken <= limit && least < 6 * taken + 65_536, "{name}: {taken} of {limit}");
            assert!((engine.tree().bytes() + engine.tree().engine_bytes()) as u64 <= limit, "{name}");
        }
    }
}

#[test]
fn a_large_table_is_refused_without_being_copied() {
    let (network, options) = (
        sparse(network(9, 5, |v| (0..v / 8 * 8).collect())),
        CompileOptions { memory_limit: 1 << 20, ..Default::default() },
    );
    let (refusal, taken) = peak(|| Tree::compile_with(&network, &options));
    assert!(figure(refusal) > 1 << 20 && taken < 1 << 20, "{taken}");
}

#[test]
fn questions_count_towards_the_limit() {
    let network = gates(2, 12);
    let start = |memory_limit| {
        Engine::new(&Tree::compile_with(&network, &CompileOptions { memory_limit, ..Default::default() })?)
    };
    let questions: [fn(&mut Engine) -> Result<()>; 3] = [
        |engine| engine.sensitivity(0, 0).map(drop),
        |engine| engine.joint_of_any(&(0..18).collect::<Vec<_>>()).map(drop),
        |engine| engine.best_explanations(2000).map(drop),
    ];
    for ask in questions {
        let needed = figure(ask(&mut start(figure(start(0))).unwrap()));
        let (answer, taken) = peak(|| ask(&mut start(needed).unwrap()));
        assert!(answer.is_ok() && taken <= needed, "{answer:?} with {taken} of {needed}");
    }
    let mut engine = start(1 << 30).unwrap();
    let alone = engine.tree().bytes();
    engine.sensitivity(0, 0).unwrap();
    assert!(engine.tree().bytes() > alone + 8 * network.tables_len());
}

#[test]
fn a_network_too_long_even_to_plan_is_refused_at_once() {
    for back in [1, 6] {
        let network =
            network(12_000, 2, |v| (1..=back).step_by(5).filter_map(|back| v.checked_sub(back)).collect());
        let compile = |memory_limit| {
            Tree::compile_with(&network, &CompileOptions { memory_limit, effort: 0.1, ..Default::default() })
        };
        for limit in [1 << 20, 24 << 20] {
            let (refusal, taken) = peak(|| compile(limit));
            let needed = figure(refusal);
            assert!(taken <= limit && compile(needed).is_ok(), "{taken} of {limit}");
        }
    }
}
