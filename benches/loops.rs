//! Beliefs over time through the C ABI, on the models and logs of a set of hand-written loops.
//!
//! `cargo bench --bench loops -- FOLDER` reads `guards`, `robot` and `chain`, each as `.bif` and `.csv`. It prints each
//! job's CPU nanoseconds per step and a number that checks its answer, and then what a crowd's snapshots cost.
//! A second argument keeps only the jobs whose names start with it.

#[allow(dead_code, reason = "the other benchmarks time differently")]
mod support;

use std::{
    ffi::{CString, c_char, c_void},
    hint::black_box,
    path::Path,
    ptr::{null, null_mut},
};

use sepset::Network;

const ROUNDS: usize = 7;
const CACHE_LINE: usize = 64;

type Handle = *mut c_void;

#[repr(C)]
struct Variables(*const u32, usize);

/// The leading fields of each option struct. The library takes the rest as zero.
#[repr(C)]
struct CompileOptions {
    struct_size: usize,
    memory_limit: usize,
    effort: f64,
    reads: Variables,
    observes: Variables,
}

#[repr(C)]
struct FilterOptions {
    struct_size: usize,
    compile: *const CompileOptions,
}

#[repr(C)]
struct CrowdOptions {
    struct_size: usize,
    agents: usize,
}

#[repr(C)]
struct Sequence {
    steps: usize,
    states: *const u32,
    likelihoods: *const f64,
}

unsafe extern "C" {
    fn sepset_network_load(path: *const c_char, out: *mut Handle, error: Handle) -> i32;
    fn sepset_filter_model_new(
        network: Handle,
        pairs: *const [u32; 2],
        count: usize,
        options: *const FilterOptions,
        out: *mut Handle,
        error: Handle,
    ) -> i32;
    fn sepset_filter_new_on(model: Handle, out: *mut Handle, error: Handle) -> i32;
    fn sepset_filter_reset(filter: Handle) -> i32;
    fn sepset_filter_observe(filter: Handle, variable: u32, state: u32) -> i32;
    fn sepset_filter_marginal(filter: Handle, variable: u32, out: *mut f64, capacity: usize) -> i32;
    fn sepset_filter_advance(filter: Handle) -> i32;
    fn sepset_filter_log_likelihood(filter: Handle, out: *mut f64) -> i32;
    fn sepset_crowd_new(model: Handle, options: *const CrowdOptions, out: *mut Handle, error: Handle) -> i32;
    fn sepset_crowd_bytes(model: Handle, options: *const CrowdOptions, out: *mut usize, error: Handle)
    -> i32;
    fn sepset_crowd_clone(crowd: Handle, out: *mut Handle, error: Handle) -> i32;
    fn sepset_crowd_copy_from(crowd: Handle, source: Handle) -> i32;
    fn sepset_crowd_reset(crowd: Handle, agent: usize) -> i32;
    fn sepset_crowd_step(
        crowd: Handle,
        count: usize,
        states: *const u32,
        likelihoods: *const f64,
        skipped: *const u8,
        marginals: *mut f64,
        capacity: usize,
        impossible: *mut u8,
        impossible_count: *mut usize,
    ) -> i32;
    fn sepset_crowd_saved_len(crowd: Handle) -> usize;
    fn sepset_crowd_save(crowd: Handle, out: *mut u8, capacity: usize) -> i32;
    fn sepset_crowd_restore(crowd: Handle, bytes: *const u8, length: usize) -> i32;
    fn sepset_smoother_new(model: Handle, options: *const c_void, out: *mut Handle, error: Handle) -> i32;
    fn sepset_smoother_smooth(
        smoother: Handle,
        sequence: *const Sequence,
        marginals: *mut f64,
        capacity: usize,
        log_likelihood: *mut f64,
        error: Handle,
    ) -> i32;
    fn sepset_smoother_path(
        smoother: Handle,
        sequence: *const Sequence,
        states: *mut u32,
        capacity: usize,
        log_probability: *mut f64,
        error: Handle,
    ) -> i32;
}

/// A call that must succeed. Every handle lives until the program ends, and every array is as long as the call needs.
macro_rules! call {
    ($call:expr) => {{
        // SAFETY: as above.
        let status = unsafe { $call };
        assert!(status == 0, "{} gave status {status}", stringify!($call));
    }};
}

/// A model with hints, and its log.
struct Job {
    model: Handle,
    current: Vec<u32>,
    /// The states of each current variable.
    states: usize,
    columns: Vec<u32>,
    log: Vec<u32>,
    /// The cells of the log's column that is no variable, if it has one.
    labels: Vec<usize>,
}

impl Job {
    fn load(folder: &Path, name: &str) -> Job {
        let path = folder.join(name).with_extension("bif");
        let names = Network::load(&path).expect("the folder has the model");
        let pair = |v| {
            Some([v, names.find_variable(names.variable_name(v).strip_suffix("_before")?)?].map(|v| v as u32))
        };
        let pairs: Vec<[u32; 2]> = (0..names.variable_count()).filter_map(pair).collect();
        let current: Vec<u32> = pairs.iter().map(|pair| pair[1]).collect();

        let text = std::fs::read_to_string(path.with_extension("csv")).expect("the folder has the log");
        let (header, rows) = text.split_once('\n').expect("the log has a header");
        let header: Vec<_> = header.split(',').map(|name| names.find_variable(name)).collect();
        let (mut log, mut labels) = (Vec::new(), Vec::new());
        for (cell, &variable) in rows.lines().flat_map(|row| row.split(',').zip(&header)) {
            match variable {
                Some(variable) => log.push(names.state(variable, cell).expect("a cell is a state") as u32),
                None => labels.push(cell.parse().expect("agents are numbered")),
            }
        }
        let columns: Vec<u32> = header.into_iter().flatten().map(|v| v as u32).collect();

        let list = |list: &[u32]| Variables(list.as_ptr(), list.len());
        let compile = CompileOptions {
            struct_size: size_of::<CompileOptions>(),
            memory_limit: 0,
            effort: 0.0,
            reads: list(&current),
            observes: list(&columns),
        };
        let options = FilterOptions { struct_size: size_of::<FilterOptions>(), compile: &compile };
        let path = CString::new(path.into_os_string().into_encoded_bytes()).expect("a path has no NUL");
        let (mut network, mut model) = (null_mut(), null_mut());
        call!(sepset_network_load(path.as_ptr(), &mut network, null_mut()));
        call!(sepset_filter_model_new(
            network,
            pairs.as_ptr(),
            pairs.len(),
            &options,
            &mut model,
            null_mut()
        ));
        Job { model, states: names.state_count(current[0] as usize), current, columns, log, labels }
    }

    fn steps(&self) -> usize {
        self.log.len() / self.columns.len()
    }
}

/// Zeros that start at a cache line, as the arrays of the hand-written loops do.
fn aligned<T: Clone + Default>(len: usize) -> &'static mut [T] {
    let all = vec![T::default(); len + CACHE_LINE].leak();
    let start = all.as_ptr().align_offset(CACHE_LINE);
    &mut all[start..][..len]
}

fn is_wanted(name: &str) -> bool {
    support::arguments().get(1).is_none_or(|start| name.starts_with(start))
}

/// The least CPU nanoseconds of some rounds, and what the last one returned.
fn least<T>(mut round: impl FnMut() -> T) -> (f64, T) {
    let rounds = (0..ROUNDS).map(|_| {
        let (start, outcome) = (support::cpu_seconds(), round());
        ((support::cpu_seconds() - start) * 1e9, outcome)
    });
    rounds.reduce(|best, next| (best.0.min(next.0), next.1)).expect("there are rounds")
}

fn measure(name: &str, steps: usize, round: impl FnMut() -> f64) {
    if is_wanted(name) {
        let (time, check) = least(round);
        let ten_digits: f64 = format!("{check:.9e}").parse().expect("it is a number");
        println!("{name}\t{:.1}\t{ten_digits}", time / steps as f64);
    }
}

fn crowd_options(agents: usize) -> CrowdOptions {
    CrowdOptions { struct_size: size_of::<CrowdOptions>(), agents }
}

/// The check is the mean over agents of their first state's probability, after the last frame.
fn crowd(job: &Job, agents: usize) -> Handle {
    let (mut frames, mut taken) = (vec![0; job.log.len()], vec![0; agents]);
    for (&agent, &state) in job.labels.iter().zip(&job.log) {
        frames[taken[agent] * agents + agent] = state;
        taken[agent] += 1;
    }
    let (mut crowd, marginals) = (null_mut(), aligned::<f64>(agents * job.states));
    call!(sepset_crowd_new(job.model, &crowd_options(agents), &mut crowd, null_mut()));
    measure("crowd", job.steps(), || {
        (0..agents).for_each(|agent| call!(sepset_crowd_reset(crowd, agent)));
        let (out, capacity) = (marginals.as_mut_ptr(), marginals.len());
        for frame in frames.chunks(agents).map(<[u32]>::as_ptr) {
            call!(sepset_crowd_step(
                crowd,
                agents,
                frame,
                null(),
                null(),
                out,
                capacity,
                null_mut(),
                null_mut()
            ));
        }
        marginals.iter().step_by(job.states).sum::<f64>() / agents as f64
    });
    crowd
}

/// `check` is given the mean over steps of the summed probabilities of the second states, and ln P of the log.
fn filter(name: &str, job: &Job, check: fn(f64, f64) -> f64) {
    let (mut filter, posterior) = (null_mut(), aligned::<f64>(job.states));
    call!(sepset_filter_new_on(job.model, &mut filter, null_mut()));
    measure(name, job.steps(), || {
        let (mut sum, mut log_likelihood) = (0.0, 0.0);
        call!(sepset_filter_reset(filter));
        for row in job.log.chunks(job.columns.len()) {
            for (&variable, &state) in job.columns.iter().zip(row) {
                call!(sepset_filter_observe(filter, variable, state));
            }
            for &variable in &job.current {
                call!(sepset_filter_marginal(filter, variable, posterior.as_mut_ptr(), posterior.len()));
                sum += posterior[1];
            }
            call!(sepset_filter_advance(filter));
        }
        call!(sepset_filter_log_likelihood(filter, &mut log_likelihood));
        check(sum / job.steps() as f64, log_likelihood)
    });
}

/// The checks are the mean probability of the first state, and the sum of the path's states.
fn whole_log(job: &Job) {
    let (mut smoother, steps) = (null_mut(), job.steps());
    call!(sepset_smoother_new(job.model, null(), &mut smoother, null_mut()));
    let sequence = Sequence { steps, states: job.log.as_ptr(), likelihoods: null() };
    let (marginals, path) = (aligned::<f64>(steps * job.states), aligned::<u32>(steps));
    measure("chain-smooth", steps, || {
        let (out, capacity) = (marginals.as_mut_ptr(), marginals.len());
        call!(sepset_smoother_smooth(smoother, &sequence, out, capacity, null_mut(), null_mut()));
        marginals.iter().step_by(job.states).sum::<f64>() / steps as f64
    });
    measure("chain-path", steps, || {
        call!(sepset_smoother_path(smoother, &sequence, path.as_mut_ptr(), steps, null_mut(), null_mut()));
        path.iter().map(|&state| f64::from(state)).sum()
    });
}

/// An agent's size beside its belief and a cache line, and snapshots beside a `memcpy` of that much per agent.
fn snapshots(job: &Job, agents: usize, crowd: Handle) {
    const REPEATS: usize = 20;
    let bytes = |agents| {
        let mut bytes = 0;
        call!(sepset_crowd_bytes(job.model, &crowd_options(agents), &mut bytes, null_mut()));
        bytes
    };
    let (per_agent, budget) =
        ((bytes(2 * agents) - bytes(agents)) / agents, job.states * size_of::<f64>() + CACHE_LINE);
    println!("\nsize\tbytes\tof_belief_and_64\nagent\t{per_agent}\t{:.2}", per_agent as f64 / budget as f64);

    let time =
        |copy: &mut dyn FnMut()| least(|| (0..REPEATS).for_each(|_| copy())).0 / (REPEATS * agents) as f64;
    let (from, to) = (aligned::<u8>(agents * budget), aligned::<u8>(agents * budget));
    from.fill(1);
    let memcpy = time(&mut || black_box(&mut *to).copy_from_slice(black_box(from)));
    // SAFETY: the crowd is alive.
    let (mut clone, saved) = (null_mut(), aligned::<u8>(unsafe { sepset_crowd_saved_len(crowd) }));
    call!(sepset_crowd_clone(crowd, &mut clone, null_mut()));
    println!("\nsnapshot\tns_per_agent\tof_memcpy");
    for (name, time) in [
        ("memcpy", memcpy),
        ("copy_from", time(&mut || call!(sepset_crowd_copy_from(clone, crowd)))),
        ("save", time(&mut || call!(sepset_crowd_save(crowd, saved.as_mut_ptr(), saved.len())))),
        ("restore", time(&mut || call!(sepset_crowd_restore(clone, saved.as_ptr(), saved.len())))),
    ] {
        println!("{name}\t{time:.1}\t{:.2}", time / memcpy);
    }
}

fn main() {
    let Some(folder) = support::arguments().into_iter().next() else {
        return eprintln!("usage: cargo bench --bench loops -- FOLDER [JOB]");
    };
    let [guards, robot, chain] = ["guards", "robot", "chain"].map(|name| Job::load(Path::new(&folder), name));
    let agents = guards.labels.iter().max().expect("the log names its guards") + 1;
    println!("job\tns_per_step\tcheck");
    let crowd = crowd(&guards, agents);
    filter("robot-filter", &robot, |faults, _| faults);
    filter("chain-filter", &chain, |_, log_likelihood| log_likelihood);
    whole_log(&chain);
    if is_wanted("snapshot") {
        snapshots(&guards, agents, crowd);
    }
}
