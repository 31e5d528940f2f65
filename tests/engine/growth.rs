use sepset::{Engine, Network, Tree};

use crate::{
    common::{assert_close, scratch},
    shapes::network,
};

/// Saves, loads and compiles on a small stack, observes the `observed` variables in state 0, and returns
/// the first marginal, ln P(e) and the bytes of tree and engine.
fn on_a_small_stack(
    name: &str,
    network: &Network,
    observed: std::ops::Range<usize>,
) -> (Vec<f64>, f64, usize) {
    let path = scratch(name).join("network.bif");
    network.save(&path).unwrap();
    let job = move || {
        let tree = Tree::compile(&Network::load(path).unwrap()).unwrap();
        let (mut engine, mut marginals) = (Engine::new(&tree).unwrap(), vec![0.0; tree.marginals_len()]);
        observed.for_each(|variable| engine.observe(variable, 0).unwrap());
        engine.marginals(&mut marginals).unwrap();
        engine.mpe(&mut vec![0; tree.network().variable_count()]).unwrap();
        marginals.truncate(tree.network().state_count(0));
        (marginals, engine.log_evidence().unwrap(), tree.bytes() + tree.engine_bytes())
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(job).unwrap().join().unwrap()
}

/// Runs a shape at full size and at a tenth, with every variable but the first observed.
fn check(name: &str, count: usize, parent: fn(usize) -> usize) {
    let bytes = [count / 10, count].map(|count| {
        let network =
            network(count, 3, |variable| if variable == 0 { Vec::new() } else { vec![parent(variable)] });
        let (marginal, log_evidence, bytes) = on_a_small_stack(name, &network, 1..count);
        let log_joint = |first| network.log_probability(&[vec![first], vec![0; count - 1]].concat()).unwrap();
        let logs = [0, 1, 2].map(log_joint);
        let largest = logs.into_iter().fold(f64::MIN, f64::max);
        let total: f64 = logs.iter().map(|log| (log - largest).exp()).sum();
        assert_close(&marginal, &logs.map(|log| (log - largest).exp() / total), 1e-7, name);
        assert_close(&[log_evidence / (largest + total.ln())], &[1.0], 1e-9, name);
        bytes
    });
    assert!(bytes[1] < 11 * bytes[0], "{bytes:?}");
}

#[test]
fn a_chain_of_100_000_variables() {
    check("chain", 100_000, |variable| variable - 1);
}

#[test]
fn a_classifier_with_10_000_children() {
    check("classifier", 10_001, |_| 0);
}
