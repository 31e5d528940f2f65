use proptest::prelude::*;

use super::*;

fn coins(count: usize) -> Network {
    let mut network = Network::new();
    for index in 0..count {
        network.add_variable(&format!("v{index}"), &["yes", "no"]).unwrap();
    }
    network
}

fn link(network: &mut Network, variable: usize, parents: &[usize]) -> Result<()> {
    network.set_table(variable, parents, &vec![0.5; 2 << parents.len()])
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let mut network = coins(3);
    link(&mut network, 1, &[0]).unwrap();
    let before = network.clone();
    let refusals = [
        (network.add_variable("v0", &["a"]).map(drop), "already a variable"),
        (network.add_variable("w", &["a", "a"]).map(drop), "two states named `a`"),
        (network.add_variable("w", &[""; 0]).map(drop), "no states"),
        (network.add_variable("w\0", &["a"]).map(drop), "NUL"),
        (network.add_factor(&[0], &[1.0, 1.0]).map(drop), "needs a Markov network"),
        (link(&mut network, 0, &[1]), "cycle"),
        (link(&mut network, 0, &[0]), "cycle"),
        (link(&mut network, 2, &[0, 0]), "twice"),
        (link(&mut network, 2, &[7]), "out of range"),
        (network.set_table(2, &[0], &[0.5, 0.5]), "has 2 numbers, but needs 4"),
        (network.set_table(2, &[0], &[0.5, 0.5, 0.5, 0.4]), "for v0 = no sums to 0.9"),
        (network.set_table(2, &[], &[1.5, -0.5]), "negative"),
        (network.set_table(2, &[], &[f64::NAN, 1.0]), "not finite"),
        (network.set_table(2, &[], &[0.0, 0.0]), "all zeros"),
    ];
    for (result, cause) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(network, before);
}

#[test]
fn the_graph_is_reported() {
    let mut network = coins(4);
    link(&mut network, 0, &[3]).unwrap();
    link(&mut network, 0, &[2, 1]).unwrap();
    link(&mut network, 1, &[2]).unwrap();
    assert_eq!(network.topological_order(), [2, 1, 0, 3]);
    assert_eq!(network.ancestors(0), [1, 2]);
    assert_eq!((network.children(2), network.children(3)), (&[0, 1][..], &[][..]));
    assert_eq!(network.arc_count(), 3);
    let mut matrix = [9; 16];
    network.adjacency_matrix(&mut matrix).unwrap();
    assert_eq!(matrix, [0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn names_are_found_or_suggested() {
    let mut network = Network::new();
    let states: Vec<String> = (0..30).rev().map(|state| state.to_string()).collect();
    network.add_variable("bronchitis", &states).unwrap();
    network.add_variable("lung", &["yes", "no"]).unwrap();
    assert_eq!(network.state(0, "3").unwrap(), 26);
    #[cfg(feature = "capi")]
    assert_eq!((network.c_variable_name(1), network.c_state_name(1, 1)), (c"lung", c"no"));
    assert!(network.variable("bro").unwrap_err().to_string().ends_with("`bronchitis`?"));
    assert!(network.state(1, "Yes").unwrap_err().to_string().ends_with("`yes`?"));
}

#[test]
fn a_long_chain_is_built_in_any_order() {
    const LENGTH: usize = 100_000;
    for stride in [1, 61_803, LENGTH - 1] {
        let mut network = coins(LENGTH);
        for variable in (1..LENGTH).map(|step| step * stride % LENGTH) {
            link(&mut network, variable - 1, &[variable]).unwrap();
        }
        assert!(link(&mut network, LENGTH - 1, &[0]).is_err());
        assert!(network.topological_order().into_iter().eq((0..LENGTH).rev()));
    }
}

proptest! {
    #[test]
    fn exactly_the_cycles_are_refused(
        edits in prop::collection::vec((0..7usize, prop::collection::btree_set(0..7usize, 0..3)), 0..30),
    ) {
        let mut network = coins(7);
        for (variable, parents) in edits {
            let parents: Vec<usize> = parents.into_iter().collect();
            let cyclic = parents.iter().any(|&p| p == variable || network.ancestors(p).contains(&variable));
            prop_assert_eq!(link(&mut network, variable, &parents).is_err(), cyclic);
            prop_assert_eq!(network.topological_order().len(), 7);
        }
    }

    #[test]
    fn a_rescaled_row_keeps_its_bits(mut row in prop::collection::vec(1e-9..1e3, 1..200)) {
        normalise_row(&mut row, Rescale::Always).unwrap();
        let once = row.clone();
        normalise_row(&mut row, Rescale::Rounded).unwrap();
        prop_assert_eq!(row, once);
    }
}
