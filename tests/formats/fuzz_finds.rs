//! Inputs on which a fuzz target once failed.

use sepset::{Engine, Error, Tree};

use crate::{common::assert_close, read};

fn engine_for(text: &str) -> Engine {
    Engine::new(&Tree::compile(&read(text)).unwrap()).unwrap()
}

#[test]
fn a_constant_factor_of_zero_is_impossible() {
    let mut engine = engine_for("MARKOV 1 2 2 1 0 0 2 1e300 1e-300 1 0");
    assert!(matches!(engine.propagate(), Err(Error::ImpossibleEvidence)));
}

#[test]
fn a_lone_variable_keeps_its_prior() {
    let mut engine = engine_for("node a { states = (a b c d e f); } potential (a) { data = (1 1 2 2 3 1); }");
    let mut marginal = [0.0; 6];
    engine.propagate().unwrap();
    engine.marginal(0, &mut marginal).unwrap();
    assert_close(&marginal, &[0.1, 0.1, 0.2, 0.2, 0.3, 0.1], 1e-15, "the prior");
}
