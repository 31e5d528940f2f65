//! One propagation on several threads: independent steps run at once, and large ones are cut in parts.

use std::sync::atomic::{AtomicU8, Ordering};

use super::{block::Partitioned, findings::hard_state, sweep::Sweep};
use crate::compile::plan::{NONE, Work};

/// A dense step with a smaller result than this is not worth waking another thread for.
const LEAST_ENTRIES: u32 = 256;

struct Schedule<'a> {
    sweep: Partitioned<Sweep<'a>>,
    /// Per message, how many inputs it still waits for; [`NOT_WANTED`] if it is not to be computed.
    waiting: Vec<AtomicU8>,
}

const NOT_WANTED: u8 = u8::MAX;

impl Sweep<'_> {
    /// Computes every message that a propagation will read. Each gets the bits that it would get alone.
    pub fn ensure_all_on(&self, threads: &rayon::ThreadPool) {
        let plan = self.plan;
        let open =
            |&&v: &&u32| v as usize == plan.anchor() || hard_state(self.findings[v as usize].get()).is_none();
        let mut wanted: Vec<u32> =
            plan.readable.iter().filter(open).map(|&v| plan.variables[v as usize].message ^ 1).collect();
        let (mut waiting, mut ready) = (vec![NOT_WANTED; plan.steps.len()], Vec::new());
        while let Some(message) = wanted.pop() {
            if waiting[message as usize] == NOT_WANTED && self.is_valid(message) == Some(false) {
                let before = wanted.len();
                wanted.extend(
                    plan.step(message)
                        .inputs
                        .into_iter()
                        .filter(|&input| self.is_valid(input) == Some(false)),
                );
                waiting[message as usize] = (wanted.len() - before) as u8;
                ready.extend((wanted.len() == before).then_some(message));
            }
        }
        let sweep = Partitioned::by_message(Sweep { parts: 2 * threads.current_num_threads(), ..*self });
        let schedule = Schedule { sweep, waiting: waiting.into_iter().map(AtomicU8::new).collect() };
        threads.scope(|scope| {
            for part in ready.chunks(ready.len().div_ceil(4 * threads.current_num_threads()).max(1)) {
                let (schedule, part) = (&schedule, part.to_vec());
                scope.spawn(move |scope| schedule.run(part, scope));
            }
        });
    }
}

impl Schedule<'_> {
    fn run<'scope>(&'scope self, mut ready: Vec<u32>, scope: &rayon::Scope<'scope>) {
        let sweep = self.sweep.get();
        while let Some(message) = ready.pop() {
            let step = sweep.plan.step(message);
            // Whatever else is ready should not wait behind a long step.
            if !ready.is_empty() && matches!(step.work, Work::Dense { room } if room.len >= LEAST_ENTRIES) {
                let others = std::mem::take(&mut ready);
                scope.spawn(move |scope| self.run(others, scope));
            }
            // Its inputs are valid, so this writes only what belongs to this message.
            sweep.ensure(message);
            for user in step.users.into_iter().filter(|&user| user != NONE) {
                let waiting = &self.waiting[user as usize];
                if waiting.load(Ordering::Relaxed) != NOT_WANTED
                    && waiting.fetch_sub(1, Ordering::AcqRel) == 1
                {
                    ready.push(user);
                }
            }
        }
    }
}
