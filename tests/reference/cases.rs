use std::thread;

use sepset::{CompileOptions, Engine, Error, FileFormat, Network, Tree};
use serde_json::{Map, Value};

use crate::{
    common::{assert_close, shared},
    engine_for, marginal, rows,
};

fn load(path: &str) -> Network {
    Network::load(shared(&format!("cases/{path}"))).expect(path)
}

/// Checks every row of a table of expected results, in order and on one engine.
fn check(engine: &mut Engine, expected: &str) {
    let tree = engine.tree().clone();
    let network = tree.network();
    let mut entered = Vec::new();
    for row in rows(&shared(&format!("cases/{expected}")), true) {
        entered.drain(..).for_each(|variable| engine.retract(variable).unwrap());
        for (name, finding) in serde_json::from_str::<Map<String, Value>>(&row[0]).unwrap() {
            let variable = network.variable(&name).unwrap();
            match finding {
                Value::String(state) => engine.observe(variable, network.state(variable, &state).unwrap()),
                weights => {
                    engine.set_likelihood(variable, &serde_json::from_value::<Vec<f64>>(weights).unwrap())
                }
            }
            .unwrap();
            entered.push(variable);
        }
        let actual = match row[1].as_str() {
            "marginal" => {
                let variable = network.variable(&row[2]).unwrap();
                marginal(engine, variable).unwrap()[network.state(variable, &row[3]).unwrap()]
            }
            "ln_p_evidence" => engine.log_evidence().unwrap(),
            "impossible" => {
                let mut reads = (0..network.variable_count()).map(|variable| marginal(engine, variable));
                assert!(reads.all(|read| matches!(read, Err(Error::ImpossibleEvidence))), "{row:?}");
                continue;
            }
            kind => panic!("unknown kind {kind}"),
        };
        assert_close(&[actual], &[row[4].parse().unwrap()], 1e-9, &format!("{expected}: {:?}", &row[1..]));
    }
    engine.retract_all();
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn every_network_gives_its_expected_results() {
    for path in [
        "impossible-evidence/network.bif",
        "long-file/network.bif",
        "loop/network.bif",
        "memory/network.bif",
        "names/bom-crlf.bif",
        "names/network.bif",
        "row-order/flat.bif",
        "row-order/network.bif",
        "row-order/network.xmlbif",
        "row-sums/network.bif",
        "underflow/network.bif",
        "virtual-evidence/network.bif",
    ] {
        let (folder, _) = path.split_once('/').unwrap();
        check(&mut engine_for(&load(path)), &format!("{folder}/expected.tsv"));
    }
    check(&mut engine_for(&load("underflow/opposed.bif")), "underflow/opposed.expected.tsv");
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn engines_on_one_tree_work_at_once() {
    let tree = Tree::compile(&load("threads/network.bif")).unwrap();
    let work = || {
        let mut engine = Engine::new(&tree).unwrap();
        (0..50).for_each(|_| check(&mut engine, "threads/expected.tsv"));
    };
    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(work))));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn awkward_names_survive_saving() {
    let network = load("names/network.bif");
    for format in [FileFormat::Bif, FileFormat::XmlBif, FileFormat::Net, FileFormat::Xdsl] {
        assert_eq!(Network::from_bytes(network.to_text(format).unwrap().as_bytes()).unwrap(), network);
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn wrong_files_are_refused() {
    for (path, cause) in [
        ("names/latin1.bif", "encoding"),
        ("row-sums/refuse-cycle.bif", "cycle"),
        ("row-sums/refuse-negative.bif", "negative"),
        ("row-sums/refuse-zero-row.bif", "all zeros"),
    ] {
        let message = Network::load(shared(&format!("cases/{path}"))).expect_err(path).to_string();
        assert!(message.contains(cause), "{path}: {message}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn a_network_too_wide_is_refused_whole_and_answered_in_part() {
    let network = load("memory/too-wide.bif");
    assert!(matches!(Tree::compile(&network), Err(Error::MemoryLimit { needed, .. }) if needed > 1e10));
    let last = network.variable_count() - 1;
    let options =
        CompileOptions { reads: Some(vec![last]), observes: Some(Vec::new()), ..Default::default() };
    let mut engine = Engine::new(&Tree::compile_with(&network, &options).unwrap()).unwrap();
    assert_close(&marginal(&mut engine, last).unwrap(), &[0.48, 0.52], 1e-12, "a child of two roots");
}
