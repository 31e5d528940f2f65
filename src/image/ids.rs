//! The numbers of edges, messages and nodes, as types of their own.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EdgeId(pub u32);

impl EdgeId {
    /// The message from its first end, and the one from its second.
    pub fn messages(self) -> [Message; 2] {
        [Message(2 * self.0), Message(2 * self.0 + 1)]
    }
}

/// An edge, and a direction along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Message(u32);

impl Message {
    /// The message that goes the other way.
    #[inline(always)]
    pub fn reverse(self) -> Message {
        Message(self.0 ^ 1)
    }

    /// This message and its reverse, whose product is the marginal on their edge.
    #[inline(always)]
    pub fn both_ways(self) -> [Message; 2] {
        [self, self.reverse()]
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An inner node of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(pub u32);

impl NodeId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One of an inner node's three edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    First,
    Second,
    Third,
}

impl Side {
    pub const ALL: [Side; 3] = [Side::First, Side::Second, Side::Third];

    /// The edges that a step on this one reads, in the order of its inputs.
    #[inline(always)]
    pub fn others(self) -> [Side; 2] {
        [
            if self == Side::First { Side::Second } else { Side::First },
            if self == Side::Third { Side::Second } else { Side::Third },
        ]
    }
}

/// A value for each message.
#[derive(Clone)]
pub(crate) struct PerMessage<T>(Vec<T>);

impl<T> PerMessage<T> {
    pub fn new(edges: usize, value: impl FnMut(Message) -> T) -> Self {
        PerMessage((0..2 * edges as u32).map(Message).map(value).collect())
    }

    pub fn messages(&self) -> impl ExactSizeIterator<Item = Message> + Clone + use<T> {
        (0..self.0.len() as u32).map(Message)
    }

    pub fn values(&self) -> &[T] {
        &self.0
    }
}

impl<T> Index<Message> for PerMessage<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, message: Message) -> &T {
        &self.0[message.index()]
    }
}

impl<T> IndexMut<Message> for PerMessage<T> {
    #[inline(always)]
    fn index_mut(&mut self, message: Message) -> &mut T {
        &mut self.0[message.index()]
    }
}
