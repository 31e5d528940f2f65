//! What no C program can bring about: a panic in the middle of a call.

use super::{
    engine::{
        sepset_engine, sepset_engine_copy_from, sepset_engine_propagate, sepset_engine_retract_all,
        with_engine,
    },
    filter::{sepset_filter, sepset_filter_advance, sepset_filter_reset, with_filter},
    status::{SEPSET_INTERNAL_ERROR, SEPSET_OK},
};
use crate::{Engine, Filter, Network, Tree};

fn coin() -> Network {
    let mut network = Network::new();
    network.add_variable("coin", &["heads", "tails"]).unwrap();
    network
}

#[test]
fn a_panic_poisons_an_engine_until_it_is_reset() {
    let tree = Tree::compile(&coin()).unwrap();
    let [mut engine, mut other] = [(); 2].map(|()| sepset_engine::from(Engine::new(&tree).unwrap()));
    // SAFETY: both handles are alive.
    unsafe {
        assert_eq!(with_engine(&mut engine, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_engine_propagate(&mut engine), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_engine_copy_from(&mut other, &engine), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_engine_propagate(&mut other), SEPSET_OK);
        assert_eq!(sepset_engine_retract_all(&mut engine), SEPSET_OK);
        assert_eq!(sepset_engine_propagate(&mut engine), SEPSET_OK);
    }
}

#[test]
fn a_panic_poisons_a_filter_until_it_is_reset() {
    let mut filter = sepset_filter::from(Filter::new(&coin(), &[(0, 0)]).unwrap());
    // SAFETY: the handle is alive.
    unsafe {
        assert_eq!(with_filter(&mut filter, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_filter_advance(&mut filter), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_filter_reset(&mut filter), SEPSET_OK);
        assert_eq!(sepset_filter_advance(&mut filter), SEPSET_OK);
    }
}
