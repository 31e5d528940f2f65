//! The form from which every back end writes its code: tables as sums of products of single entries, with flags for
//! the products that count. The flat programs and the circuits' tapes both come from it.
//!
//! A term is left out if one of its factors is always zero, or if all that reads its result multiplies that by zero.
//! Findings and adjustable tables may hold anything, so this depends on the constants alone.

use crate::kernel::nest::{Axis, places, visit};

/// One table as sums of products of single entries of two others.
pub(crate) struct Products<'a> {
    /// Where the two operands and the result start, among the entries of all tables.
    pub starts: [usize; 3],
    /// Every product, with those three tables' strides.
    pub nest: &'a [Axis<3>],
}

/// Where the two operands and the result keep one entry.
pub(super) type Place = [u32; 3];

/// Up to this many places of the innermost loops are listed, so that short loops cost no calls.
const MOST_LISTED: usize = 64;

#[inline(always)]
pub(super) fn add(a: Place, b: Place) -> Place {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// Writes every place of a nest to the start of `out`, the first axis fastest.
pub(super) fn list_places<'a>(nest: &[Axis<3>], start: Place, out: &'a mut [Place]) -> &'a [Place] {
    out[0] = start;
    let len = nest.iter().fold(1, |inner, axis| {
        let len = inner * axis.len as usize;
        (inner..len).for_each(|at| out[at] = add(out[at - inner], axis.strides));
        len
    });
    &out[..len]
}

impl Products<'_> {
    #[inline(always)]
    fn each(&self, room: &mut [Place; MOST_LISTED], mut body: impl FnMut([usize; 3])) {
        let listed =
            (1..=self.nest.len()).take_while(|&axes| places(&self.nest[..axes]) <= MOST_LISTED).count();
        let (inner, outer) = self.nest.split_at(listed);
        let inner = list_places(inner, [0; 3], room);
        visit(outer, self.starts, &mut |[x, y, out]| {
            inner.iter().for_each(|at| body([x + at[0] as usize, y + at[1] as usize, out + at[2] as usize]));
        });
    }
}

/// Two flags for each entry of every table.
pub(crate) struct Support {
    /// It can be non-zero.
    pub possible: Vec<bool>,
    /// It can change an answer.
    pub wanted: Vec<bool>,
}

impl Support {
    /// Completes the flags of the tables that `products` make, which come in order, from those of the inputs and answers.
    pub fn complete<'a>(&mut self, products: impl DoubleEndedIterator<Item = Products<'a>> + Clone) {
        let (possible, wanted, room) =
            (&mut self.possible[..], &mut self.wanted[..], &mut [[0; 3]; MOST_LISTED]);
        for table in products.clone() {
            table.each(room, |[x, y, out]| possible[out] |= possible[x] & possible[y]);
        }
        for table in products.rev() {
            table.each(room, |[x, y, out]| {
                let counts = wanted[out] & possible[x] & possible[y];
                wanted[x] |= counts;
                wanted[y] |= counts;
            });
        }
    }

    #[inline(always)]
    pub fn counts(&self, [x, y, out]: [usize; 3]) -> bool {
        self.wanted[out] & self.possible[x] & self.possible[y]
    }
}
