//! Networks of a given shape, with seeded random tables.

use sepset::Network;

/// `parents` gives each variable's parents, which come before it.
pub fn network(count: usize, states: usize, parents: impl Fn(usize) -> Vec<usize>) -> Network {
    let mut network = Network::new();
    let names: Vec<String> = (0..states).map(|state| format!("s{state}")).collect();
    for variable in 0..count {
        network.add_variable(&format!("v{variable}"), &names).unwrap();
        let parents = parents(variable);
        network
            .set_table(variable, &parents, &vec![1.0 / states as f64; states.pow(parents.len() as u32 + 1)])
            .unwrap();
    }
    network.randomise_tables(1.0, 1).unwrap();
    network
}

pub fn grid(side: usize, states: usize) -> Network {
    let parents = |v: usize| [v.checked_sub(side), v.checked_sub(1).filter(|_| !v.is_multiple_of(side))];
    network(side * side, states, |v| parents(v).into_iter().flatten().collect())
}
