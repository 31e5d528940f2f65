//! Steps whose loops are laid out when they run: large ones, and any whose entries lie too far apart.

use smallvec::SmallVec;

use super::State;
use crate::{
    image::{Message, Sender, Span, Window, Work},
    kernel::{
        LANES, Source,
        nest::{Axes, Axis, MAX_AXES, copy},
        range::{self, Scale},
        step::contract,
        wide::Product,
    },
};

/// Where a dense step left its result.
struct Outcome {
    place: u64,
    scale: Scale,
    /// Which of each loop's three strides are the result's.
    table: usize,
}

impl State<'_> {
    /// Runs over only the states in the windows, and only the variables that the result varies with.
    #[inline(never)]
    pub(super) fn dense_step(
        &self,
        message: Message,
        &Sender { inputs, node, side }: &Sender,
        room: Span,
    ) -> Scale {
        let (step, relevant) = (&self.image.steps[message], self.relevant(message));
        if relevant == 0 {
            if step.is_fixed() {
                self.spread_out(message, self.source(self.operand(message).place), |_| 0);
            }
            return Scale::default();
        }
        let ([x_side, y_side], [mut x, mut y]) = (side.others(), inputs.map(|input| self.operand(input)));
        // Per axis of the result, its place in `axes` if it has one.
        let (mut axes, mut kept) = (Axes::<3>::new(), SmallVec::<[Option<u8>; MAX_AXES]>::new());
        let mut varies = [false; 3];
        for of in self.graph().loops(node) {
            let Window { first, len } = self.windows[of.variable as usize].get();
            let (x, y) = (self.stride(&mut x, x_side, of, first), self.stride(&mut y, y_side, of, first));
            let summed = of.is_summed(side);
            let looped = len > 1 && (summed || relevant >> of.colour & 1 == 1 && (x | y) != 0);
            if !summed {
                kept.push(looped.then_some(axes.len() as u8));
            }
            if looped {
                axes.push(Axis { len, strides: [x, y, u32::from(!summed)] });
                varies = [varies[0] | (x != 0), varies[1] | (y != 0), varies[2] | summed];
            }
        }

        let (sources, scales) = ([x, y].map(|operand| self.source(operand.place)), [x.scale, y.scale]);
        let is_one = |operand: usize| !varies[2] && !varies[operand] && sources[operand].get(0) == 1.0;
        let exponent_of = |operand: usize| Scale::new(scales[operand].exponent(), 0);
        let outcome = if is_one(1) {
            Outcome { place: x.place, scale: x.scale + exponent_of(1), table: 0 }
        } else if is_one(0) {
            Outcome { place: y.place, scale: y.scale + exponent_of(0), table: 1 }
        } else {
            let (operands, out) = ([(sources[0], x.scale), (sources[1], y.scale)], &self.arena[room.range()]);
            let scale = contract(self.processor, self.reduce(), operands, &mut axes, out, self.helpers);
            Outcome { place: u64::from(room.start), scale, table: 2 }
        };

        let stride = |axis: usize| kept[axis].map_or(0, |at| axes[usize::from(at)].strides[outcome.table]);
        if step.is_fixed() {
            self.spread_out(message, self.source(outcome.place), stride);
        } else {
            self.places[message.index()].set(outcome.place);
            self.strides[self.graph().axis_range(message)]
                .iter()
                .enumerate()
                .for_each(|(axis, kept)| kept.set(stride(axis)));
        }
        outcome.scale
    }

    /// Copies a dense step's result to its fixed table, with zeros outside the windows.
    fn spread_out(&self, message: Message, from: Source, stride: impl Fn(usize) -> u32) {
        let (table, mut axes, mut start) = (self.table(message), Axes::<2>::new(), 0);
        let mut whole = true;
        for (index, (&variable, &own)) in
            self.graph().axes(message).iter().zip(self.image.strides(message)).enumerate()
        {
            let Window { first, len } = self.windows[variable as usize].get();
            start += first as usize * own as usize;
            whole &= len == self.graph().card(variable);
            if len > 1 {
                axes.push(Axis { len, strides: [stride(index), own] });
            }
        }
        if !whole {
            table.iter().for_each(|entry| entry.set(0.0));
        }
        copy(&mut axes, from, &table[start..]);
    }

    /// A flat step with a wide input. Like the flat program, it knows nothing of windows.
    #[inline(never)]
    pub(super) fn wide_step(&self, message: Message, &sender: &Sender) -> Scale {
        let product = Product::new(sender.inputs.map(|input| (self.fixed(input), self.scale(input))));
        let ([kept, summed], step) =
            (self.graph().nest(sender, &self.image.strides), &self.image.steps[message]);
        product.contract(self.reduce(), &kept, &summed, self.table(message));
        if matches!(step.work, Work::Flat(_)) {
            let vectors = self
                .table(message)
                .chunks(LANES)
                .zip(&self.image.written[step.table.start as usize / LANES..]);
            vectors
                .filter(|(_, written)| !**written)
                .flat_map(|(vector, _)| vector)
                .for_each(|entry| entry.set(0.0));
        }
        range::settle(self.table(message), product.exponent())
    }
}
