//! One propagation on several threads: independent steps run at once, and large ones are cut in parts.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering},
};

use super::{Crew, board::Board, spin};
use crate::{
    compile::plan::{NONE, Work},
    engine::{block::Partitioned, findings::hard_state, sweep::Sweep},
    kernel::Helpers,
};

struct Schedule<'a> {
    sweep: Partitioned<Sweep<'a>>,
    /// Per message, how many inputs it still waits for; [`NOT_WANTED`] if it is not to be computed.
    waiting: Vec<AtomicU8>,
    supply: Mutex<Supply>,
    /// Whether the supply is worth a look: it has messages, or no thread is left to add any.
    news: AtomicBool,
    /// One per thread, for the parts of its step.
    boards: Vec<Board>,
    arrived: AtomicUsize,
}

/// Messages that are ready for any thread to take.
struct Supply {
    ready: Vec<u32>,
    busy_threads: usize,
}

const NOT_WANTED: u8 = u8::MAX;
/// The entries of a dense step's result from which it may take long.
const LONG_STEP: u32 = 4096;

impl Sweep<'_> {
    /// Computes every message that a propagation will read. Each gets the bits that it would get alone.
    pub fn ensure_all_on(&self, crew: &Crew) {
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
        let schedule = Schedule {
            sweep: Partitioned::by_message(*self),
            waiting: waiting.into_iter().map(AtomicU8::new).collect(),
            supply: Mutex::new(Supply { ready, busy_threads: 0 }),
            news: AtomicBool::new(true),
            boards: (0..crew.threads()).map(|_| Board::default()).collect(),
            arrived: AtomicUsize::new(0),
        };
        crew.run(&|| schedule.work());
    }
}

/// A thread's time with messages of its own. Dropping it tells the others, even in a panic.
struct Turn<'a> {
    schedule: &'a Schedule<'a>,
    board: &'a Board,
}

impl Schedule<'_> {
    fn change_supply<T>(&self, change: impl FnOnce(&mut Supply) -> T) -> T {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        let result = change(&mut supply);
        self.news.store(!supply.ready.is_empty() || supply.busy_threads == 0, Ordering::Relaxed);
        result
    }

    fn work(&self) {
        let Some(board) = self.boards.get(self.arrived.fetch_add(1, Ordering::Relaxed)) else { return };
        loop {
            let (taken, all_done) = self.change_supply(|supply| {
                let kept = supply.ready.len() - supply.ready.len().div_ceil(self.boards.len());
                supply.busy_threads += usize::from(!supply.ready.is_empty());
                (supply.ready.split_off(kept), supply.busy_threads == 0)
            });
            if all_done {
                return;
            } else if taken.is_empty() {
                self.help_until_news();
            } else {
                Turn { schedule: self, board }.compute(taken);
            }
        }
    }

    fn help_until_news(&self) {
        let look = || {
            self.boards.iter().filter(|board| board.is_open()).for_each(Board::help);
            self.news.load(Ordering::Relaxed).then_some(())
        };
        while spin(look).is_none() {
            std::thread::yield_now();
        }
    }
}

impl Turn<'_> {
    /// Goes on to whatever these messages make ready.
    fn compute(&self, mut ready: Vec<u32>) {
        let (schedule, sweep) = (self.schedule, Sweep { helpers: Some(self), ..*self.schedule.sweep.get() });
        while let Some(message) = ready.pop() {
            let step = sweep.plan.step(message);
            // An idle thread should find something to take, above all before a long step.
            let is_long = matches!(step.work, Work::Dense { room } if room.len >= LONG_STEP);
            let spare = if is_long { ready.len() } else { ready.len() / 2 };
            if spare > 0 && (is_long || !schedule.news.load(Ordering::Relaxed)) {
                schedule.change_supply(|supply| supply.ready.extend(ready.drain(..spare)));
            }
            // Its inputs are valid, so this writes only what belongs to this message.
            sweep.ensure(message);
            for user in step.users.into_iter().filter(|&user| user != NONE) {
                let waiting = &schedule.waiting[user as usize];
                if waiting.load(Ordering::Relaxed) != NOT_WANTED
                    && waiting.fetch_sub(1, Ordering::AcqRel) == 1
                {
                    ready.push(user);
                }
            }
        }
    }
}

impl Helpers for Turn<'_> {
    fn parts(&self) -> usize {
        2 * self.schedule.boards.len()
    }

    fn share(&self, count: usize, part: &(dyn Fn(usize) + Sync)) {
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&part| part < count);
        self.board.offer(&|| std::iter::from_fn(take).for_each(part), || ());
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.schedule.change_supply(|supply| supply.busy_threads -= 1);
    }
}
