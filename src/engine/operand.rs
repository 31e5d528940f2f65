//! A message as a loop nest reads it, wherever it lies and whatever the findings have left of it.

use super::sweep::{Mode, Sweep};
use crate::{
    compile::plan::{Loop, NO_SLOT, NONE, Work},
    kernel::{Source, range::Scale},
};

/// In a place: the offset is into the tree's constants, not the arena.
const CONSTANT: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub(super) struct Operand {
    /// Where the entry is for the first state of each window that has been passed to [`Sweep::stride`].
    pub place: u64,
    pub scale: Scale,
    /// The colours that it varies with.
    relevant: u64,
    first_axis: usize,
    /// Its table covers all live states. Otherwise a dense step left it, and it covers the windows.
    fixed: bool,
}

impl<'a> Sweep<'a> {
    /// The colours that a valid message varies with. Zero means that it is 1 everywhere.
    #[inline(always)]
    pub fn relevant(&self, message: u32) -> u64 {
        let Some(informed) = self.informed.get(message as usize) else { return u64::MAX };
        let relevant = informed.get() | self.plan.relevance[message as usize].always;
        // A barren descendant sums to one, but its maximum depends on its parents.
        if self.mode == Mode::Max && (relevant != 0 || self.plan.step(message).node != NONE) {
            u64::MAX
        } else {
            relevant
        }
    }

    /// The message that is 1 everywhere.
    #[inline(always)]
    pub fn one(&self) -> Operand {
        Operand { place: CONSTANT, scale: Scale::default(), relevant: 0, first_axis: 0, fixed: false }
    }

    #[inline(always)]
    pub fn operand(&self, message: u32) -> Operand {
        self.operand_over(message, self.relevant(message))
    }

    #[inline(always)]
    fn operand_over(&self, message: u32, relevant: u64) -> Operand {
        let step = self.plan.step(message);
        let place = match step.work {
            _ if relevant == 0 => return self.one(),
            Work::Constant => CONSTANT | u64::from(step.table.start),
            _ if step.is_fixed() => u64::from(step.table.start),
            _ => self.places[message as usize].get(),
        };
        Operand {
            place,
            scale: self.scale(message),
            relevant,
            first_axis: step.axes.start as usize,
            fixed: step.is_fixed(),
        }
    }

    /// An operand for a query's own loops. It keeps every axis of a fixed table, because a flat step
    /// may skip the one entry that would stand for a whole axis.
    #[inline(always)]
    pub fn query_operand(&self, message: u32) -> Operand {
        self.operand_over(
            message,
            if self.plan.step(message).is_fixed() { u64::MAX } else { self.relevant(message) },
        )
    }

    /// The first live state of a variable that loops visit, and how many they do.
    #[inline(always)]
    pub fn window(&self, variable: u32) -> [u32; 2] {
        self.windows
            .get(variable as usize)
            .map_or_else(|| [0, self.plan.card(variable)], |window| window.get())
    }

    /// An operand's stride along a loop of the node that it reaches on edge `side`. Moves it to the window's start.
    #[inline(always)]
    pub fn stride(&self, operand: &mut Operand, side: usize, of: &Loop, first: u32) -> u32 {
        if of.slots[side] == NO_SLOT || operand.relevant == 0 {
            return 0;
        }
        let axis = operand.first_axis + usize::from(of.slots[side]);
        let stride = if operand.fixed { self.plan.axes[axis].stride } else { self.strides[axis].get() };
        operand.place += if operand.fixed { u64::from(first) * u64::from(stride) } else { 0 };
        if operand.relevant >> of.colour & 1 == 1 { stride } else { 0 }
    }

    /// A message's fixed table.
    #[inline(always)]
    pub fn fixed(&self, message: u32) -> Source<'a> {
        let step = self.plan.step(message);
        self.source(
            u64::from(step.table.start) | if matches!(step.work, Work::Constant) { CONSTANT } else { 0 },
        )
    }

    #[inline(always)]
    pub fn source(&self, place: u64) -> Source<'a> {
        let whole = if place & CONSTANT != 0 {
            Source::from(self.plan.constants())
        } else {
            Source::from(self.arena)
        };
        whole.skip((place & !CONSTANT) as usize)
    }
}
