//! Loop nests over strided tables.

use smallvec::SmallVec;

use super::{Source, Table};

/// More variables than this never share a clique.
pub(crate) const MAX_AXES: usize = 62;

/// One loop, and how far each of `N` tables moves per turn. A table that lacks the axis has stride 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis<const N: usize> {
    pub len: u32,
    pub strides: [u32; N],
}

/// Innermost first. Never spills to the heap.
pub(crate) type Axes<const N: usize> = SmallVec<[Axis<N>; MAX_AXES]>;

#[inline(always)]
pub(crate) fn advance<const N: usize>(mut at: [usize; N], strides: [u32; N], turns: usize) -> [usize; N] {
    for (at, stride) in at.iter_mut().zip(strides) {
        *at += stride as usize * turns;
    }
    at
}

/// Visits every place of the nest, the first axis fastest.
#[inline]
pub(crate) fn visit<const N: usize>(axes: &[Axis<N>], start: [usize; N], body: &mut impl FnMut([usize; N])) {
    match axes {
        [] => body(start),
        [only] => (0..only.len as usize).for_each(|i| body(advance(start, only.strides, i))),
        _ => visit_deep(axes, start, body),
    }
}

fn visit_deep<const N: usize>(axes: &[Axis<N>], start: [usize; N], body: &mut impl FnMut([usize; N])) {
    let Some((outer, inner)) = axes.split_last() else { return };
    for turn in 0..outer.len as usize {
        visit(inner, advance(start, outer.strides, turn), body);
    }
}

/// The number of places in the nest.
pub(crate) fn places<const N: usize>(axes: &[Axis<N>]) -> usize {
    axes.iter().map(|axis| axis.len as usize).product()
}

/// Copies between two layouts. The strides are those of `from` and `to`.
pub(crate) fn copy(axes: &mut [Axis<2>], from: Source, to: &Table) {
    // The longest loops go innermost, where a turn is cheapest.
    axes.sort_unstable_by_key(|axis| std::cmp::Reverse(axis.len));
    let (inner, outer) = axes.split_at(axes.len().min(2));
    let [first, second] = [0, 1].map(|i| inner.get(i).copied().unwrap_or(Axis { len: 1, strides: [0; 2] }));
    visit(outer, [0; 2], &mut |at| {
        for turn in 0..second.len as usize {
            visit(&[first], advance(at, second.strides, turn), &mut |[source, target]| {
                to[target].set(from.get(source))
            });
        }
    });
}
