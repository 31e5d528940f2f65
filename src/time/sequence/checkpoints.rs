//! Visits a chain of carried rows from its end to its start, without keeping them all.

use crate::kernel::{
    Table,
    strips::{Carried, VECTOR},
};

/// A stretch may take this many numbers, even where a shorter one would need less memory in all: a sequence that fits
/// in one is worked out only once.
const ROOMY_STRETCH: usize = 4 << 20;
/// The rows that a caller has for its own use.
const SPARE_ROWS: usize = 2;
/// A row is fetched this many steps before its turn, since a stretch outgrows the near caches.
pub(super) const AHEAD: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Spacing {
    entries: usize,
    stride: usize,
    /// The chain has one row more than this.
    links: usize,
    /// The links from one checkpoint to the next.
    stretch: usize,
}

impl Spacing {
    pub fn new(entries: usize, links: usize) -> Spacing {
        let stride = Carried::room(entries, entries).next_multiple_of(VECTOR);
        Spacing {
            entries,
            stride,
            links,
            stretch: links.isqrt().max(ROOMY_STRETCH / stride).clamp(1, links.max(1)),
        }
    }

    fn stretches(self) -> usize {
        self.links.div_ceil(self.stretch).max(1)
    }

    pub fn numbers(self) -> f64 {
        (SPARE_ROWS + self.stretches() + self.stretch) as f64 * self.stride as f64 + VECTOR as f64
    }
}

pub(super) struct Chain<'a> {
    spacing: Spacing,
    rows: &'a Table,
}

impl<'a> Chain<'a> {
    pub fn new(spacing: Spacing, rows: &'a Table) -> Self {
        Chain { spacing, rows: &rows[rows.as_ptr().align_offset(VECTOR * size_of::<f64>()) % VECTOR..] }
    }

    #[inline(always)]
    fn row(&self, number: usize) -> Carried<'a> {
        Carried::new(&self.rows[number * self.spacing.stride..][..self.spacing.stride], self.spacing.entries)
    }

    pub fn spares(&self) -> [Carried<'a>; SPARE_ROWS] {
        std::array::from_fn(|number| self.row(number))
    }

    /// Row `offset` of a stretch. Its first is its checkpoint, and all stretches share the places of the others.
    #[inline(always)]
    fn within(&self, stretch: usize, offset: usize) -> Carried<'a> {
        self.row(SPARE_ROWS + if offset == 0 { stretch } else { self.spacing.stretches() + offset - 1 })
    }

    /// The start of the chain, which the caller fills in.
    pub fn first(&self) -> Carried<'a> {
        self.within(0, 0)
    }

    fn links_of(&self, stretch: usize) -> usize {
        self.spacing.stretch.min(self.spacing.links - stretch * self.spacing.stretch)
    }

    #[inline(always)]
    fn fill(
        &self,
        stretch: usize,
        link: &mut impl FnMut(usize, Carried<'a>, Carried<'a>) -> bool,
    ) -> Result<(), usize> {
        let numbers =
            (0..self.links_of(stretch)).map(|offset| (offset, stretch * self.spacing.stretch + offset));
        for (offset, number) in numbers {
            self.within(stretch, self.spacing.stretch.min(offset + 1 + AHEAD)).prefetch();
            if !link(number, self.within(stretch, offset), self.within(stretch, offset + 1)) {
                return Err(number);
            }
        }
        Ok(())
    }

    /// Has `link` make each row from the one before, and returns the last, or else the link that failed.
    pub fn build(
        &self,
        mut link: impl FnMut(usize, Carried<'a>, Carried<'a>) -> bool,
    ) -> Result<Carried<'a>, usize> {
        let last = self.spacing.stretches() - 1;
        for stretch in 0..last {
            self.fill(stretch, &mut link)?;
            self.within(stretch + 1, 0).copy_from(self.within(stretch, self.spacing.stretch));
        }
        self.fill(last, &mut link)?;
        Ok(self.within(last, self.links_of(last)))
    }

    /// After [`build`](Self::build), visits each link with the row that it starts from, the last link first.
    pub fn unwind<E>(
        &self,
        mut link: impl FnMut(usize, Carried<'a>, Carried<'a>) -> bool,
        mut visit: impl FnMut(usize, Carried<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        for stretch in (0..self.spacing.stretches()).rev() {
            if stretch + 1 < self.spacing.stretches() {
                self.fill(stretch, &mut link).expect("the links held the first time");
            }
            for offset in (0..self.links_of(stretch)).rev() {
                self.within(stretch, offset.saturating_sub(AHEAD)).prefetch();
                visit(stretch * self.spacing.stretch + offset, self.within(stretch, offset))?;
            }
        }
        Ok(())
    }
}
