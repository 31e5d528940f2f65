//! Cuts a nest into tiles. Within a tile, each role's axes are flattened into one list of offsets.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::{Job, Operands, ROLES, Role};
use crate::kernel::nest::{MAX_AXES, advance};

/// Offsets into `x`, `y` and the output. The fourth number only pads it to one vector.
pub(super) type Offsets = [u32; 4];

/// Where one table keeps the first four entries of a list.
#[inline(always)]
pub(super) fn lane_offsets(list: &[Offsets], table: usize) -> [usize; 4] {
    [list[0][table] as usize, list[1][table] as usize, list[2][table] as usize, list[3][table] as usize]
}

/// Room for one role's offsets.
pub(super) fn room<const N: usize>() -> [MaybeUninit<Offsets>; N] {
    [MaybeUninit::uninit(); N]
}

/// An axis that is looped over outside the tile, in `parts` nearly equal pieces.
#[derive(Clone, Copy)]
struct Outer {
    role: Role,
    len: usize,
    parts: usize,
    strides: [u32; 3],
    /// If a piece is part of the tile, the offsets that each of its turns adds.
    offsets_per_turn: Option<usize>,
}

/// One tile's work.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    pub operands: Operands,
    lists: [&'a [Offsets]; ROLES],
    /// The longest `Across` list of any tile. The others are prefixes of it.
    pub longest: &'a [Offsets],
    /// The output already holds earlier terms.
    pub continued: bool,
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub fn list(&self, role: Role) -> &'a [Offsets] {
        self.lists[role as usize]
    }
}

/// Runs `body` on every tile. Each role's list is as long as its room allows.
#[inline(always)]
pub(super) fn for_each_tile(job: &Job, rooms: [&mut [MaybeUninit<Offsets>]; ROLES], body: &dyn Fn(&Tile)) {
    let mut outer = SmallVec::<[Outer; MAX_AXES]>::new();
    let mut whole =
        Tile { operands: job.operands, lists: [&[[0; 4]]; ROLES], longest: &[], continued: false };
    let mut rooms = rooms.map(Some);
    for axes in job.axes.chunk_by(|a, b| a.0 == b.0) {
        let role = axes[0].0;
        let room = rooms[role as usize].take().expect("axes are sorted by role");
        room[0].write([0; 4]);
        let (mut filled, mut open) = (1, true);
        for (_, axis) in axes {
            let (len, strides) = (axis.len as usize, axis.strides);
            let mut turns = len;
            if !open || filled * len > room.len() {
                let parts = if open { len.div_ceil(room.len() / filled) } else { len };
                outer.push(Outer { role, len, parts, strides, offsets_per_turn: open.then_some(filled) });
                (turns, open) = (len.div_ceil(parts), false);
            }
            let (done, rest) = room.split_at_mut(filled);
            for (turn, copy) in (1..turns as u32).zip(rest.chunks_exact_mut(filled)) {
                let shift = [strides[0] * turn, strides[1] * turn, strides[2] * turn, 0];
                for (to, from) in copy.iter_mut().zip(&*done) {
                    // SAFETY: the first `filled` offsets are written.
                    let from = unsafe { from.assume_init() };
                    to.write(std::array::from_fn(|i| from[i] + shift[i]));
                }
            }
            filled *= turns;
        }
        // SAFETY: the first `filled` offsets are written.
        whole.lists[role as usize] = unsafe { std::slice::from_raw_parts(room.as_ptr().cast(), filled) };
    }
    whole.longest = whole.list(Role::Across);
    // Sums go innermost, so that the part of the output that they add to stays in cache.
    outer.sort_unstable_by_key(|axis| (axis.role < Role::Inner, axis.role, axis.strides));
    descend(&outer, &whole, body);
}

fn descend(outer: &[Outer], tile: &Tile, body: &dyn Fn(&Tile)) {
    let Some((axis, inner)) = outer.split_last() else { return body(tile) };
    let mut from = 0;
    for part in 1..=axis.parts {
        let to = if axis.parts == axis.len { part } else { part * axis.len / axis.parts };
        let mut piece = *tile;
        piece.operands = tile.operands.at(advance([0; 3], axis.strides, from));
        piece.continued |= part > 1 && axis.role >= Role::Inner;
        if let Some(offsets) = axis.offsets_per_turn {
            piece.lists[axis.role as usize] = &tile.list(axis.role)[..offsets * (to - from)];
        }
        descend(inner, &piece, body);
        from = to;
    }
}
