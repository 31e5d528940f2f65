//! Beliefs over time on generated processes of many shapes, and the error of named groups. CPU time on one thread.

#[allow(dead_code, reason = "this benchmark takes no arguments")]
mod support;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use sepset::{CompileOptions, Crowd, CrowdOptions, CrowdStep, Filter, FilterModel, FilterOptions};
use sepset::{Network, Sequence, Smoother};
use support::seconds;

const STEPS: usize = 400;

#[derive(Default)]
struct Process {
    network: Network,
    pairs: Vec<(usize, usize)>,
    observed: Vec<usize>,
}

impl Process {
    fn add(&mut self, states: usize) -> usize {
        let names: Vec<_> = (0..states).map(|state| format!("s{state}")).collect();
        self.network.add_variable(&format!("v{}", self.network.variable_count()), &names).unwrap()
    }

    /// A variable whose rows each have about `reach` entries above zero.
    fn add_random(&mut self, states: usize, parents: &[usize], reach: usize, random: &mut Random) -> usize {
        let rows: usize = parents.iter().map(|&parent| self.network.state_count(parent)).product();
        let mut table = vec![0.0; rows * states];
        for row in table.chunks_mut(states) {
            for turn in 0..reach {
                let state = if reach == states { turn } else { random.random_range(0..states) };
                row[state] = random.random_range(0.1..1.0);
            }
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|entry| *entry /= total);
        }
        let variable = self.add(states);
        self.network.set_table(variable, parents, &table).unwrap();
        variable
    }

    /// Chains with a sensor each. A coupled one also depends on its neighbour, and all may share a control input.
    fn chains(count: usize, states: usize, reach: usize, coupled: bool, controlled: bool) -> Process {
        let (mut process, random) = (Process::default(), &mut Random::seed_from_u64(1));
        let before: Vec<_> = (0..count).map(|_| process.add_random(states, &[], states, random)).collect();
        let control = controlled.then(|| process.add_random(4, &[], 4, random));
        process.observed.extend(control);
        for (chain, &previous) in before.iter().enumerate() {
            let neighbour = coupled.then(|| before[(chain + 1) % count]);
            let parents: Vec<_> = control.into_iter().chain(neighbour).chain([previous]).collect();
            let current = process.add_random(states, &parents, reach, random);
            let sensor = process.add_random(8, &[current], 8, random);
            process.pairs.push((previous, current));
            process.observed.push(sensor);
        }
        process
    }

    /// Faults in a ring that come and go, and as many symptoms, each a noisy OR of three neighbours.
    fn faults(count: usize) -> Process {
        let mut process = Process::default();
        for _ in 0..count {
            let (previous, current) = (process.add(2), process.add(2));
            process.network.set_table(previous, &[], &[0.9, 0.1]).unwrap();
            process.network.set_table(current, &[previous], &[0.995, 0.005, 0.05, 0.95]).unwrap();
            process.pairs.push((previous, current));
        }
        for first in 0..count {
            let causes = [0, 1, 2].map(|next| (process.pairs[(first + next) % count].1, 1, 0.6));

            let symptom = process.add(2);
            process.network.set_noisy_or(symptom, 1, &causes, 0.05).unwrap();
            process.observed.push(symptom);
        }
        process
    }

    /// A row of findings for each step, drawn from the process. Parents come before their children.
    fn simulate(&self, steps: usize) -> Vec<u32> {
        let (network, mut random) = (&self.network, Random::seed_from_u64(2));
        let (mut states, mut log) = (vec![0; network.variable_count()], Vec::new());
        for step in 0..steps {
            for variable in 0..states.len() {
                if let Some(pair) = self.pairs.iter().find(|pair| step > 0 && pair.0 == variable) {
                    states[variable] = states[pair.1];
                    continue;
                }
                let (parents, count) = (network.parents(variable), network.state_count(variable));
                let row =
                    parents.iter().fold(0, |row, &parent| row * network.state_count(parent) + states[parent]);
                let mut left: f64 = random.random();
                let drawn = network.table(variable)[row * count..][..count].iter().position(|entry| {
                    left -= entry;
                    left < 0.0
                });
                states[variable] = drawn.unwrap();
            }
            log.extend(self.observed.iter().map(|&variable| states[variable] as u32));
        }
        log
    }

    fn model(&self, group_size: Option<usize>) -> FilterModel {
        let current: Vec<_> = self.pairs.iter().map(|pair| pair.1).collect();
        let groups = group_size.map_or(Vec::new(), |size| current.chunks(size).map(Vec::from).collect());
        let (observes, reads) = (Some(self.observed.clone()), Some(current));
        let compile = CompileOptions { observes, reads, ..Default::default() };
        let options = FilterOptions { compile, groups, ..Default::default() };
        FilterModel::new(&self.network, &self.pairs, &options).unwrap()
    }

    /// Writes every current variable's posterior at every step.
    fn follow(&self, filter: &mut Filter, log: &[u32], posteriors: &mut [f64]) {
        let mut posteriors = posteriors.chunks_mut(self.network.state_count(self.pairs[0].1));
        filter.reset();
        for row in log.chunks(self.observed.len()) {
            for (&variable, &state) in self.observed.iter().zip(row) {
                filter.observe(variable, state as usize).unwrap();
            }
            for pair in &self.pairs {
                filter.marginal(pair.1, posteriors.next().unwrap()).unwrap();
            }
            filter.advance().unwrap();
        }
    }
}

fn time_shape(name: &str, process: &Process) {
    let (model, log) = (process.model(None), process.simulate(2 * STEPS));
    let states = &log[..log.len() / 2];
    // Each agent follows the log from a row of its own.
    let mut frames = log.windows(states.len()).step_by(process.observed.len()).cycle();
    let mut filter = Filter::on(&model).unwrap();
    let mut crowd = Crowd::new(&model, &CrowdOptions { agents: STEPS, ..Default::default() }).unwrap();
    let mut smoother = Smoother::new(&model, &Default::default()).unwrap();
    let (mut out, mut path) =
        (vec![0.0; STEPS * crowd.marginals_len()], vec![0; STEPS * process.pairs.len()]);
    let sequence = Sequence { steps: STEPS, states, ..Default::default() };
    let times = [
        seconds(|| process.follow(&mut filter, states, &mut out)),
        seconds(|| {
            let states = frames.next().unwrap();
            crowd.step(CrowdStep { states, marginals: &mut out, ..Default::default() }).unwrap()
        }),
        seconds(|| smoother.smooth(sequence, &mut out).unwrap()),
        seconds(|| smoother.path(sequence, &mut path).unwrap()),
    ];
    println!("| {name} | {} |", times.map(|time| format!("{:.3}", time * 1e6 / STEPS as f64)).join(" | "));
}

fn measure_groups(size: usize) {
    let (few, many, steps) = (Process::faults(12), Process::faults(32), 10_000);
    let log = few.simulate(steps);
    let [exact, projected] = [None, Some(size)].map(|size| {
        let mut posteriors = vec![0.0; steps * 2 * few.pairs.len()];
        few.follow(&mut Filter::on(&few.model(size)).unwrap(), &log, &mut posteriors);
        posteriors
    });
    let errors = exact.iter().zip(&projected).map(|(exact, projected)| (exact - projected).abs());
    let (mean, worst) = (errors.clone().sum::<f64>() / exact.len() as f64, errors.fold(0.0, f64::max));

    let (log, mut filter) = (many.simulate(STEPS), Filter::on(&many.model(Some(size))).unwrap());
    let mut posteriors = vec![0.0; STEPS * 2 * many.pairs.len()];
    let step = seconds(|| many.follow(&mut filter, &log, &mut posteriors)) * 1e6 / STEPS as f64;
    println!("| {size} | {mean:.4} | {worst:.2} | {step:.1} |");
}

fn main() {
    println!("| µs per step | Filter | Crowd, per agent | Smoothing | Path |\n|---|---|---|---|---|");
    for states in [3, 10, 37, 500] {
        time_shape(&format!("{states} states"), &Process::chains(1, states, states, false, false));
    }
    for rooms in [100, 500] {
        time_shape(
            &format!("{rooms} rooms with five doors each"),
            &Process::chains(1, rooms, 5, false, false),
        );
    }
    time_shape("30 rooms and a control input", &Process::chains(1, 30, 3, false, true));
    for (count, states, coupled) in [(3, 5, true), (6, 3, true), (2, 30, true), (20, 4, false)] {
        let name =
            format!("{count} {} chains of {states} states", if coupled { "coupled" } else { "separate" });
        time_shape(&name, &Process::chains(count, states, states, coupled, false));
    }

    println!(
        "\n| Faults in a group | Mean error | Worst error | 32 faults, µs per step |\n|---|---|---|---|"
    );
    [1, 2, 4, 6].into_iter().for_each(measure_groups);
}
