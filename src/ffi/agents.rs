//! The single agents of a crowd.

use libc::size_t;

use super::{
    crowd::sepset_crowd,
    handle::{change, measure, share},
    pointer::{Out, array, lend, lend_states},
    status::sepset_status,
};
use crate::time::Crowd;

/// Adds an agent before its first step, if there is room, and writes its number: the lowest that is free. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_add(crowd: *mut sepset_crowd, out: *mut size_t) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| Out::new(out)?.put(crowd.add()?)) }
}

/// Removes an agent. The others keep their numbers, and steps pass over its row. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_remove(crowd: *mut sepset_crowd, agent: size_t) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| crowd.remove(agent)) }
}

/// 1 if an agent has this number, and otherwise 0. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_contains(crowd: *const sepset_crowd, agent: size_t) -> u32 {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(crowd, |crowd| u32::from(crowd.contains(agent))) }
}

/// Takes an agent back to before its first step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_reset(crowd: *mut sepset_crowd, agent: size_t) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| crowd.reset(agent)) }
}

/// Makes `agent` a copy of `source`. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_copy_agent(
    crowd: *mut sepset_crowd,
    agent: size_t,
    source: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| crowd.copy_agent(agent, source)) }
}

/// Writes how many steps an agent has taken. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_steps(
    crowd: *const sepset_crowd,
    agent: size_t,
    out: *mut u64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { share(crowd, |crowd| Out::new(out)?.put(crowd.steps(agent)?)) }
}

/// Writes the natural logarithm of the probability of all of an agent's findings. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_log_likelihood(
    crowd: *const sepset_crowd,
    agent: size_t,
    out: *mut f64,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { share(crowd, |crowd| Out::new(out)?.put(crowd.log_likelihood(agent)?)) }
}

/// Writes an agent's posterior of a current variable, as of its latest step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_marginal(
    crowd: *const sepset_crowd,
    agent: size_t,
    variable: u32,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        share(crowd, |crowd| {
            let out = lend_states(out, capacity, crowd.model().network(), variable)?;
            crowd.marginal(agent, variable as usize, out)
        })
    }
}

/// Writes an agent's belief: `sepset_filter_model_belief_len` numbers. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_belief(
    crowd: *const sepset_crowd,
    agent: size_t,
    out: *mut f64,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { share(crowd, |crowd| crowd.belief(agent, lend(out, capacity, crowd.model().belief_len())?)) }
}

/// Replaces an agent's belief. Each group's numbers are divided by their total. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_set_belief(
    crowd: *mut sepset_crowd,
    agent: size_t,
    belief: *const f64,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| crowd.set_belief(agent, array(belief, length)?)) }
}

/// How many bytes `sepset_crowd_save_agent` writes. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_saved_agent_len(crowd: *const sepset_crowd) -> size_t {
    // SAFETY: the header's rules for pointers.
    unsafe { measure(crowd, Crowd::saved_agent_len) }
}

/// Writes one agent as bytes. Any agent or filter with the same groups can take them on. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_save_agent(
    crowd: *const sepset_crowd,
    agent: size_t,
    out: *mut u8,
    capacity: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe {
        share(crowd, |crowd| {
            crowd.save_agent_into(agent, lend(out, capacity, crowd.saved_agent_len())?).map(drop)
        })
    }
}

/// Makes an agent what another was, or a filter that had no findings at its step. Safe in the loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sepset_crowd_restore_agent(
    crowd: *mut sepset_crowd,
    agent: size_t,
    bytes: *const u8,
    length: size_t,
) -> sepset_status {
    // SAFETY: the header's rules for pointers.
    unsafe { change(crowd, |crowd| crowd.restore_agent(agent, array(bytes, length)?)) }
}
