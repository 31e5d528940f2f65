//! Property tests against enumeration. They live here to compile small networks with every kind of step.

mod adjustable;
mod batches;
mod filter;
mod marginals;
mod oracle;
mod queries;

use proptest::{
    prelude::any,
    test_runner::{Config, RngSeed, TestRunner},
};

use oracle::Model;

/// Checks a property on random models. `PROPTEST_CASES` asks for more of them.
fn for_models(cases: u32, property: impl Fn(Model)) {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let check = |seed| {
        property(Model::new(seed));
        Ok(())
    };
    TestRunner::new(config).run(&any::<u64>(), check).unwrap();
}
