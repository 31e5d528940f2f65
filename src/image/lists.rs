//! Flat containers: ranges that can be copied, and many short lists in one allocation.

use std::ops::{Index, Range};

/// A range that can be copied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn new(start: usize, len: usize) -> Span {
        Span { start: start as u32, len: len as u32 }
    }

    /// Appends `items` to `list`, and returns where they are.
    pub fn of<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = list.len();
        list.extend(items);
        Span::new(start, list.len() - start)
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// One list per number, each set at most once.
#[derive(Clone)]
pub(crate) struct Lists<T> {
    spans: Vec<Span>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// That many empty lists.
    pub fn new(count: usize) -> Self {
        Lists { spans: vec![Span::default(); count], items: Vec::new() }
    }

    /// Puts each item on the list of its number, keeping their order.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut lists = Lists { items: pairs.clone().map(|pair| pair.1).collect(), ..Lists::new(count) };
        pairs.clone().for_each(|(number, _)| lists.spans[number].len += 1);
        lists
            .spans
            .iter_mut()
            .fold(0, |start, span| start + std::mem::replace(span, Span { start, len: 0 }).len);
        for (number, item) in pairs {
            lists.items[lists.spans[number].range().end] = item;
            lists.spans[number].len += 1;
        }
        lists
    }

    pub fn set(&mut self, number: usize, items: impl IntoIterator<Item = T>) {
        self.spans[number] = Span::of(&mut self.items, items);
    }

    /// Where a list lies among all items, for lists of other things that run in step with these.
    #[inline(always)]
    pub fn range(&self, number: usize) -> Range<usize> {
        self.spans[number].range()
    }

    pub fn total_len(&self) -> usize {
        self.items.len()
    }

    pub fn bytes(&self) -> usize {
        bytes(&self.spans) + bytes(&self.items)
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, number: usize) -> &[T] {
        &self.items[self.spans[number].range()]
    }
}

pub(super) fn bytes<T>(list: &[T]) -> usize {
    size_of_val(list)
}
