//! Finds the terms of a circuit that can count, so that no back end has to run the others.
//!
//! A term is left out if one of its factors is always zero, or if all that reads its result multiplies that by zero.
//! Findings and adjustable tables may hold anything, so this depends on the constants alone.

use crate::kernel::nest::{Axis, visit};

/// One table as sums of products of single entries of two others.
pub(crate) struct Products<'a> {
    /// Where the two operands and the result start, among the entries of all tables.
    pub starts: [usize; 3],
    /// Every product, with those three tables' strides.
    pub nest: &'a [Axis<3>],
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
        let Support { possible, wanted } = self;
        for Products { starts, nest } in products.clone() {
            visit(nest, starts, &mut |[x, y, out]| possible[out] |= possible[x] & possible[y]);
        }
        for Products { starts, nest } in products.rev() {
            visit(nest, starts, &mut |[x, y, out]| {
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
