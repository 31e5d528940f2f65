//! Packs a circuit's vectors, so that it runs in the nearest cache: a place is reused once its last reader is done.

use crate::kernel::flat::{CASES, Class, Programs};

const NONE: u32 = u32::MAX;

pub(super) struct Slots {
    /// Per vector of the circuit as it was written, its new place, if anything reads it.
    places: Vec<u32>,
    free: Vec<u32>,
    /// How many numbers the arena holds.
    pub arena: usize,
}

impl Slots {
    /// The first `kept` of the `written` numbers stay where they are.
    pub fn new(kept: usize, written: usize) -> Slots {
        let place = |at: usize| if at < kept { at as u32 } else { NONE };
        Slots { places: (0..written).step_by(CASES).map(place).collect(), free: Vec::new(), arena: kept }
    }

    /// Moves a vector that is read. Before [`pack`](Self::pack), that means read after the program has run.
    pub fn read(&mut self, at: &mut u32) {
        let place = &mut self.places[*at as usize / CASES];
        if *place == NONE {
            *place = self.free.pop().unwrap_or_else(|| {
                self.arena += CASES;
                (self.arena - CASES) as u32
            });
        }
        *at = *place;
    }

    /// Moves the runs' vectors, from the last output back, and drops the outputs that nothing reads.
    pub fn pack(&mut self, mut runs: Vec<(Class, Vec<u32>)>) -> Programs {
        for (class, code) in runs.iter_mut().rev() {
            for output in code.chunks_exact_mut(class.words()).rev() {
                output[0] = self.places[output[0] as usize / CASES];
                if output[0] != NONE {
                    self.free.push(output[0]);
                    let step = 1 + usize::from(class.constant);
                    output[step..].iter_mut().step_by(step).for_each(|at| self.read(at));
                }
            }
        }
        let mut programs = Programs::default();
        for (class, code) in &runs {
            let wanted = code.chunks_exact(class.words()).filter(|output| output[0] != NONE);
            wanted.for_each(|output| programs.push(*class, output));
        }
        programs
    }
}
