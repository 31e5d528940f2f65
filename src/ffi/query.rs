//! The questions beyond marginals that an engine answers.

use libc::size_t;

use super::{
    engine::{sepset_engine, with_engine},
    pointer::{Out, array, array_mut, indices, write_array, write_indices},
    status::sepset_status,
};
use crate::{Error, Result, engine::Variables};

/// A list of variables, without copying it.
pub(super) unsafe fn listed<'a>(variables: *const u32, count: size_t) -> Result<impl Variables + 'a> {
    // SAFETY: the caller's promise.
    Ok(unsafe { array(variables, count) }?.iter().map(|&variable| variable as usize))
}

/// Writes the joint posterior of variables that share a clique, in their order, the last fastest. Safe in the loop.
///
/// A variable and its parents always share one, and so does each set declared when compiling. Other
/// sets give `SEPSET_NOT_COMPILED`; `sepset_engine_joint_of_any` takes them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_joint(
    engine: *mut sepset_engine,
    variables: *const u32,
    count: size_t,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            engine.joint_of(listed(variables, count)?, true, array_mut(out, capacity)?)
        })
    }
}

/// Like `sepset_engine_joint`, but writes P(x, e), which sums to P(e). Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_joint_with_evidence(
    engine: *mut sepset_engine,
    variables: *const u32,
    count: size_t,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            engine.joint_of(listed(variables, count)?, false, array_mut(out, capacity)?)
        })
    }
}

/// Writes the joint posterior of any variables, in their order, the last fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_joint_of_any(
    engine: *mut sepset_engine,
    variables: *const u32,
    count: size_t,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            write_array(engine.joint_of_any(&indices(variables, count)?)?.into_iter(), out, capacity)
        })
    }
}

/// Writes the most probable explanation, one state per variable, and its ln P(x, e). Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_mpe(
    engine: *mut sepset_engine,
    states: *mut u32,
    capacity: size_t,
    log_probability: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            Out::new(log_probability)?.put(engine.mpe(array_mut(states, capacity)?)?)
        })
    }
}

/// Writes up to `count` most probable explanations, best first, and how many were found.
///
/// Each gets a row of `states`, with one per variable, and one of the `count` entries of
/// `log_probabilities`, which are ln P(x, e).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_best_explanations(
    engine: *mut sepset_engine,
    count: size_t,
    states: *mut u32,
    capacity: size_t,
    log_probabilities: *mut f64,
    found: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            let needed = count.saturating_mul(engine.tree().network().variable_count());
            let states = Error::check_buffer(array_mut(states, capacity)?, needed)?;
            let (logs, found) = (array_mut(log_probabilities, count)?, Out::new(found)?);
            let best = engine.best_explanations(count)?;
            states
                .iter_mut()
                .zip(best.iter().flat_map(|one| &one.states))
                .for_each(|(out, &state)| *out = state as u32);
            logs.iter_mut().zip(&best).for_each(|(out, one)| *out = one.log_probability);
            found.put(best.len())
        })
    }
}

/// Writes the jointly most probable states of `count` variables, with the others summed out, and ln P(those states, e).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_marginal_map(
    engine: *mut sepset_engine,
    variables: *const u32,
    count: size_t,
    states: *mut u32,
    capacity: size_t,
    log_probability: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            let (log_probability, best) =
                (Out::new(log_probability)?, engine.marginal_map(&indices(variables, count)?)?);
            write_indices(&best.states, states, capacity)?;
            log_probability.put(best.log_probability)
        })
    }
}

/// Writes `count` samples from the posterior, each a row of one state per variable. Safe in the loop.
///
/// The same tree, findings and seed give the same samples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_sample(
    engine: *mut sepset_engine,
    count: size_t,
    seed: u64,
    out: *mut u32,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { with_engine(engine, |engine| engine.sample(count, seed, array_mut(out, capacity)?)) }
}

/// Writes how many of `samples` samples fall in each configuration of the variables, the last fastest. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_sample_counts(
    engine: *mut sepset_engine,
    variables: *const u32,
    count: size_t,
    samples: size_t,
    seed: u64,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            engine.sample_counts_of(listed(variables, count)?, samples, seed, array_mut(out, capacity)?)
        })
    }
}

/// Enters a table of counts over a declared set as evidence, replacing any such table. Safe in the loop.
///
/// `set` is its place among the compile options' sets, and the table is in its order, the last variable
/// fastest. Posteriors become the mixture of those given each configuration, weighted by its count. A
/// count on an impossible configuration makes reads give `SEPSET_IMPOSSIBLE_EVIDENCE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_set_counts(
    engine: *mut sepset_engine,
    set: size_t,
    counts: *const f64,
    count: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { with_engine(engine, |engine| engine.set_counts(set, array(counts, count)?)) }
}

/// Removes the table of counts, if there is one. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_retract_counts(engine: *mut sepset_engine) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            engine.retract_counts();
            Ok(())
        })
    }
}

/// Adds to `counts` how often each entry of every table is expected: `sepset_tree_tables_len` numbers. Safe in the loop.
///
/// The findings count as `weight` cases, or that many times the total of a table of counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_add_expected_counts(
    engine: *mut sepset_engine,
    weight: f64,
    counts: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { with_engine(engine, |engine| engine.add_expected_counts(weight, array_mut(counts, capacity)?)) }
}

/// Writes a variable's posterior given every finding but its own. Safe in the loop.
///
/// Reading this for all observed variables costs one propagation together. It answers even when the
/// findings are impossible, provided that they are possible without this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_marginal_given_others(
    engine: *mut sepset_engine,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            engine.marginal_given_others(variable as usize, array_mut(out, capacity)?)
        })
    }
}

/// Writes the conflict measure, ln(prod P(e_i) / P(e)). Above zero, the findings fit worse than chance. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_conflict(engine: *mut sepset_engine, out: *mut f64) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { with_engine(engine, |engine| Out::new(out)?.put(engine.conflict()?)) }
}

/// Ranks the unobserved variables by their mutual information with `target`, in nats, highest first.
///
/// `variables` and `information` each have room for `capacity` entries, and `count` gets how many are written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_value_of_information(
    engine: *mut sepset_engine,
    target: u32,
    variables: *mut u32,
    information: *mut f64,
    capacity: size_t,
    count: *mut size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            let (information, count) = (array_mut(information, capacity)?, Out::new(count)?);
            let (ranked, nats): (Vec<usize>, Vec<f64>) =
                engine.value_of_information(target as usize)?.into_iter().unzip();
            write_indices(&ranked, variables, capacity)?;
            information[..nats.len()].copy_from_slice(&nats);
            count.put(nats.len())
        })
    }
}

/// Writes the derivative of P(target = state | e) by every entry of every table: `sepset_tree_tables_len` numbers.
///
/// As an entry rises, the others of its row fall in proportion, or equally if they are all zero. Unless
/// every variable is adjustable, each call compiles a tree on which they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_engine_sensitivity(
    engine: *mut sepset_engine,
    target: u32,
    state: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        with_engine(engine, |engine| {
            write_array(engine.sensitivity(target as usize, state as usize)?.into_iter(), out, capacity)
        })
    }
}
