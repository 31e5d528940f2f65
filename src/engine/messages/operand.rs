//! A message as a loop nest reads it, wherever it lies and whatever the findings have left of it.

use super::State;
use crate::{
    image::{Loop, Message, Side, Work},
    kernel::{Source, range::Scale},
};

/// In a place: the offset is into the tree's constants, not the arena.
const CONSTANT: u64 = 1 << 63;

#[derive(Clone, Copy)]
pub struct StridedMessage {
    /// Where the entry is for the first state of each window that has been passed to [`State::stride`].
    pub place: u64,
    pub scale: Scale,
    /// The colours that it varies with.
    relevant: u64,
    first_axis: usize,
    /// Its table covers all live states. Otherwise a dense step left it, and it covers the windows.
    fixed: bool,
}

impl<'a> State<'a> {
    /// The message that is 1 everywhere.
    #[inline(always)]
    pub fn one(&self) -> StridedMessage {
        StridedMessage { place: CONSTANT, scale: Scale::default(), relevant: 0, first_axis: 0, fixed: false }
    }

    #[inline(always)]
    pub fn operand(&self, message: Message) -> StridedMessage {
        self.operand_over(message, self.relevant(message))
    }

    #[inline(always)]
    fn operand_over(&self, message: Message, relevant: u64) -> StridedMessage {
        let step = &self.image.steps[message];
        let place = match step.work {
            _ if relevant == 0 => return self.one(),
            Work::Constant => CONSTANT | u64::from(step.table.start),
            _ if step.is_fixed() => u64::from(step.table.start),
            _ => self.places[message.index()].get(),
        };
        StridedMessage {
            place,
            scale: self.scale(message),
            relevant,
            first_axis: self.graph().axis_range(message).start,
            fixed: step.is_fixed(),
        }
    }

    /// An operand for a query's own loops. It keeps every axis of a fixed table, because a flat step
    /// may skip the one entry that would stand for a whole axis.
    #[inline(always)]
    pub fn query_operand(&self, message: Message) -> StridedMessage {
        self.operand_over(
            message,
            if self.image.steps[message].is_fixed() { u64::MAX } else { self.relevant(message) },
        )
    }

    /// An operand's stride along a loop of the node that it reaches on edge `side`. Moves it to the window's start.
    #[inline(always)]
    pub fn stride(&self, operand: &mut StridedMessage, side: Side, of: &Loop, first: u32) -> u32 {
        let Some(slot) = of.slot(side).filter(|_| operand.relevant != 0) else { return 0 };
        let axis = operand.first_axis + slot;
        let stride = if operand.fixed { self.image.strides[axis] } else { self.strides[axis].get() };
        operand.place += if operand.fixed { u64::from(first) * u64::from(stride) } else { 0 };
        if operand.relevant >> of.colour & 1 == 1 { stride } else { 0 }
    }

    /// A message's fixed table.
    #[inline(always)]
    pub fn fixed(&self, message: Message) -> Source<'a> {
        let step = &self.image.steps[message];
        self.source(
            u64::from(step.table.start) | if matches!(step.work, Work::Constant) { CONSTANT } else { 0 },
        )
    }

    #[inline(always)]
    pub fn source(&self, place: u64) -> Source<'a> {
        let whole = if place & CONSTANT != 0 {
            Source::from(self.image.constants.get())
        } else {
            Source::from(self.arena)
        };
        whole.skip((place & !CONSTANT) as usize)
    }
}
