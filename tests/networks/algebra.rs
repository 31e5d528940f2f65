use proptest::prelude::*;
use sepset::{Error, Factor, Network};

use crate::{assert_close, joint, margin, small_network};

proptest! {
    #[test]
    fn the_algebra_agrees_with_the_joint(seed: u64, observed in 0..7usize) {
        let network = small_network(seed);
        let mut joint = joint(&network);
        let mut product = Factor::new(&[], &[], vec![1.0]).unwrap();
        for variable in [3, 6, 0, 5, 1, 4, 2] {
            product = product.product(&network.to_factor(variable).unwrap()).unwrap();
        }
        assert_close(product.values(), &margin(&network, &joint, product.variables()));
        let in_order = product.reorder(&[0, 1, 2, 3, 4, 5, 6]).unwrap();
        for (states, probability) in &joint {
            let found = [in_order.value(states).unwrap(), network.log_probability(states).unwrap().exp()];
            assert_close(&found, &[*probability; 2]);
        }

        let state = network.state_count(observed) - 1;
        let rest = product.restrict(observed, state).unwrap().sum_out((observed + 3) % 7).unwrap();
        joint.retain(|(states, _)| states[observed] == state);
        let expected = margin(&network, &joint, rest.variables());
        assert_close(rest.values(), &expected);
        let total: f64 = expected.iter().sum();
        match rest.normalise() {
            Ok(rest) => assert_close(rest.values(), &expected.iter().map(|p| p / total).collect::<Vec<_>>()),
            Err(error) => prop_assert!(total == 0.0 && matches!(error, Error::ImpossibleEvidence)),
        }
    }
}

#[test]
fn malformed_factors_are_refused() {
    assert!(Factor::new(&[0, 0], &[2, 2], vec![1.0; 4]).is_err());
    assert!(Factor::new(&[0], &[2], vec![1.0; 3]).is_err());
    assert!(Factor::new(&[0], &[2], vec![1.0, f64::NAN]).is_err());
    let pair = Factor::new(&[4], &[2], vec![f64::MAX; 2]).unwrap();
    assert!(pair.product(&Factor::new(&[4], &[3], vec![1.0; 3]).unwrap()).is_err());
    assert!(pair.sum_out(0).is_err() && pair.restrict(4, 2).is_err());
    assert_eq!(pair.normalise().unwrap().values(), [0.5, 0.5]);
}

#[test]
fn named_counts_become_a_table_and_come_back() {
    let mut network = Network::new();
    let size = network.add_variable("size", &["1", "0"]).unwrap();
    let fruit = network.add_variable("fruit", &["apple", "pear", "plum"]).unwrap();
    let named = [(["plum", "1"], 2.0), (["apple", "0"], 0.5), (["plum", "1"], 1.0)];
    let table = network.counts_to_table(&[fruit, size], &named).unwrap();
    assert_eq!(table, [0.0, 0.5, 0.0, 0.0, 3.0, 0.0]);
    let back = network.table_to_counts(&[fruit, size], &table).unwrap();
    assert_eq!(back, [(vec!["apple", "0"], 0.5), (vec!["plum", "1"], 3.0)]);
    assert!(matches!(network.counts_to_table(&[fruit], &[(["plun"], 1.0)]), Err(Error::UnknownName(_))));
    assert!(network.counts_to_table(&[fruit], &[(["plum"], -1.0)]).is_err());
    assert!(network.table_to_counts(&[fruit], &table).is_err());
}
