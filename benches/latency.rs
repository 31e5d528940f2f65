//! `latency [NETWORK]...` times single ticks of a loop, and prints the median, the 99.9th percentile and the worst.
//!
//! Times are by the wall clock and include reading it. The row `clock` is an empty tick, whose worst shows
//! what the system's interruptions alone do.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use sepset::{Engine, Filter, Network, Result, Sampler, Tree};

const MOST_TICKS: usize = 1_000_000;
const MOST_TIME: Duration = Duration::from_secs(3);
const CASES: usize = 256;

fn report(name: &str, mut tick: impl FnMut(usize) -> Result<()>) -> Result<()> {
    let (mut times, start) = (vec![Duration::MAX; MOST_TICKS], Instant::now());
    let mut ticks = 0;
    while ticks < MOST_TICKS && start.elapsed() < MOST_TIME {
        let before = Instant::now();
        tick(ticks)?;
        times[ticks] = before.elapsed();
        ticks += 1;
    }
    times.sort_unstable();
    let [median, rare, worst] =
        [ticks / 2, ticks * 999 / 1000, ticks - 1].map(|at| times[at].as_secs_f64() * 1e6);
    println!("{name:<44} {ticks:>8} {median:>10.3} {rare:>10.3} {worst:>10.1}");
    Ok(())
}

fn engine_ticks(path: &str) -> Result<()> {
    let network = Network::load(path)?;
    let (tree, count) = (Tree::compile(&network)?, network.variable_count());
    let (mut engine, mut out) = (Engine::new(&tree)?, vec![0.0; tree.marginals_len()]);
    let mut cases = vec![0; CASES * count];
    Sampler::new(&network, 1)?.sample(CASES, &mut cases)?;
    let leaves: Vec<usize> = (0..count).filter(|&variable| network.children(variable).is_empty()).collect();
    let name = path.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or(path);

    report(&format!("{name}: new leaves, all marginals"), |tick| {
        let case = &cases[tick % CASES * count..];
        leaves.iter().try_for_each(|&leaf| engine.observe(leaf, case[leaf] as usize))?;
        engine.marginals(black_box(&mut out))
    })?;
    engine.retract_all();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    report(&format!("{name}: one finding, one marginal"), |_| {
        let leaf = leaves[random.random_range(0..leaves.len())];
        match engine.observed(leaf)? {
            Some(_) => engine.retract(leaf)?,
            None => engine.observe(leaf, cases[leaf] as usize)?,
        }
        engine.marginal(random.random_range(0..count), black_box(&mut out))
    })
}

fn main() -> Result<()> {
    println!("{:<44} {:>8} {:>10} {:>10} {:>10}", "tick", "ticks", "median µs", "99.9% µs", "worst µs");
    report("clock", |_| Ok(()))?;
    let (mut filter, mut out) = (Filter::new(&Network::load("networks/umbrella.bif")?, &[(0, 1)])?, [0.0; 2]);
    report("umbrella filter: observe, read, advance", |tick| {
        filter.observe(2, tick.count_ones() as usize % 2)?;
        filter.marginal(1, black_box(&mut out))?;
        filter.advance()
    })?;
    engine_ticks("networks/asia.bif")?;
    std::env::args().skip(1).filter(|argument| argument != "--bench").try_for_each(|path| engine_ticks(&path))
}
