//! How time and memory grow with a network's size, and what tiny probabilities cost. CPU time on one thread.

#[path = "../tests/engine/shapes.rs"]
mod shapes;
#[allow(dead_code, reason = "this benchmark takes no arguments")]
mod support;

use sepset::{Engine, Network, Tree};
use shapes::{grid, network};
use support::seconds;

/// Seconds for all marginals, with every `observed` variable's finding changed each time.
fn propagation(tree: &Tree, observed: impl Iterator<Item = usize> + Clone) -> f64 {
    let (mut engine, mut out, mut turn) = (Engine::new(tree).unwrap(), vec![0.0; tree.marginals_len()], 0);
    seconds(|| {
        turn += 1;
        observed.clone().for_each(|variable| engine.observe(variable, (variable + turn) % 2).unwrap());
        engine.marginals(&mut out).unwrap();
    })
}

fn growth(shape: &str, count: usize, parent: fn(usize) -> usize) {
    let network =
        network(count, 3, |variable| if variable == 0 { Vec::new() } else { vec![parent(variable)] });
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("growth.bif");
    network.save(&path).unwrap();
    let tree = Tree::compile(&network).unwrap();
    let times = [
        seconds(|| Network::load(&path).unwrap()),
        seconds(|| Tree::compile(&network).unwrap()),
        propagation(&tree, (1..count).step_by(2)),
    ];
    let [load, compile, propagate] = times.map(|time| time * 1e6 / count as f64);
    let bytes = (tree.bytes() + tree.engine_bytes()) / count;
    println!("| {shape} | {count} | {load:.2} | {compile:.1} | {propagate:.3} | {bytes} |");
}

/// The network with the last entry of every fourth variable's rows set to `tiny`.
fn with_tiny(mut network: Network, tiny: f64) -> Network {
    for variable in (0..network.variable_count()).step_by(4) {
        let (parents, mut table) = (network.parents(variable).to_vec(), network.table(variable).to_vec());
        for row in table.chunks_mut(3) {
            (row[0], row[2]) = (row[0] + row[2] - tiny, tiny);
        }
        network.set_table(variable, &parents, &table).unwrap();
    }
    network
}

fn main() {
    println!("| shape | variables | load | compile | all marginals | bytes |\n|---|---|---|---|---|---|");
    [10_000, 100_000].into_iter().for_each(|count| growth("chain", count, |variable| variable - 1));
    [1_000, 10_000].into_iter().for_each(|count| growth("classifier", count, |_| 0));

    println!("\n| smallest entry | chain of 1,000, µs | 8 by 8 grid, µs |\n|---|---|---|");
    for tiny in [1e-3, 1e-30, 1e-100, 1e-200, 1e-310] {
        let chain = network(1000, 3, |variable| variable.checked_sub(1).into_iter().collect());
        let [chain, grid] = [chain, grid(8, 3)].map(|network| {
            let tree = Tree::compile(&with_tiny(network, tiny)).unwrap();
            1e6 * propagation(&tree, (7..tree.network().variable_count()).step_by(8))
        });
        println!("| {tiny:e} | {chain:.0} | {grid:.0} |");
    }
}
