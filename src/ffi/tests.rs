//! What no C program can bring about: a panic in the middle of a call.

use std::ptr::{null, null_mut};

use super::{
    batch::{sepset_batch, sepset_batch_run},
    crowd::{sepset_crowd, sepset_crowd_step_range},
    engine::{
        sepset_engine, sepset_engine_copy_from, sepset_engine_propagate, sepset_engine_retract_all,
        sepset_engine_set_threads_with_error,
    },
    filter::{sepset_filter, sepset_filter_advance, sepset_filter_reset},
    handle::{change, change_reporting, share},
    status::{SEPSET_INTERNAL_ERROR, SEPSET_OK, sepset_error},
};
use crate::{
    batch::{Batch, BatchOptions},
    compile::Tree,
    engine::Engine,
    network::Network,
    time::Filter,
    time::{Crowd, CrowdOptions, FilterModel},
};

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
        assert_eq!(change(&mut engine, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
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
        assert_eq!(change(&mut filter, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_filter_advance(&mut filter), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_filter_reset(&mut filter), SEPSET_OK);
        assert_eq!(sepset_filter_advance(&mut filter), SEPSET_OK);
    }
}

#[test]
fn a_panic_in_a_call_with_a_message_poisons_an_engine_too() {
    let mut engine = sepset_engine::from(Engine::new(&Tree::compile(&coin()).unwrap()).unwrap());
    let mut error = sepset_error::new(SEPSET_OK, &"");
    // SAFETY: the handle is alive, and `error` is writable.
    unsafe {
        assert_eq!(change_reporting(&mut engine, null_mut(), |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_engine_propagate(&mut engine), SEPSET_INTERNAL_ERROR);
        assert_eq!(sepset_engine_set_threads_with_error(&mut engine, 0, &mut error), SEPSET_INTERNAL_ERROR);
    }
    assert!(error.status == SEPSET_INTERNAL_ERROR && error.message[0] != 0);
}

#[test]
fn a_panic_poisons_a_batch() {
    let tree = Tree::compile(&coin()).unwrap();
    let mut batch = sepset_batch::from(Batch::new(&tree, &BatchOptions::default()).unwrap());
    // SAFETY: the handle is alive, and there are no cases.
    unsafe {
        let run = |batch| sepset_batch_run(batch, null(), 0, null_mut(), 0, null_mut(), null_mut());
        assert_eq!(run(&raw mut batch), SEPSET_OK);
        assert_eq!(change(&mut batch, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(run(&raw mut batch), SEPSET_INTERNAL_ERROR);
    }
}

#[test]
fn a_panic_in_one_range_poisons_a_crowd() {
    let model = FilterModel::new(&coin(), &[(0, 0)], &Default::default()).unwrap();
    let crowd =
        sepset_crowd::from(Crowd::new(&model, &CrowdOptions { agents: 1, ..Default::default() }).unwrap());
    // SAFETY: the handle is alive, and there are no columns.
    unsafe {
        let step = || {
            sepset_crowd_step_range(
                &crowd,
                0,
                0,
                1,
                null(),
                null(),
                null(),
                null_mut(),
                0,
                null_mut(),
                null_mut(),
            )
        };
        assert_eq!(step(), SEPSET_OK);
        assert_eq!(share(&crowd, |_| panic!("a bug")), SEPSET_INTERNAL_ERROR);
        assert_eq!(step(), SEPSET_INTERNAL_ERROR);
    }
}
