//! Large steps, `out = reduce(x * y)`, planned when they run, because findings change their shape.
//!
//! The kernel picks the output's layout to suit itself. Vectors always run along the output, and
//! each entry adds its terms in an order that depends on the shape alone.

mod lanewise;
mod pack;
mod panel;
mod parts;
mod stacked;
#[cfg(test)]
mod tests;
mod tiling;

use smallvec::SmallVec;

use super::{
    Helpers, LANES, Processor, Reduce, Source, Table,
    nest::{Axis, MAX_AXES},
    start_of,
};

/// Which tables have an axis.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// `x` and the output.
    Across,
    /// `y` and the output.
    Down,
    /// All three.
    Batch,
    /// Summed, and in both operands or neither.
    Inner,
    /// Summed, in `x` alone.
    OnlyX,
    /// Summed, in `y` alone.
    OnlyY,
}

const ROLES: usize = 6;

impl Role {
    fn of(strides: [u32; 3]) -> Role {
        match strides.map(|stride| stride != 0) {
            [_, false, true] => Role::Across,
            [false, true, true] => Role::Down,
            [true, true, true] => Role::Batch,
            [true, false, false] => Role::OnlyX,
            [false, true, false] => Role::OnlyY,
            [_, _, false] => Role::Inner,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kernel {
    Lanewise,
    Panel,
    Stacked,
}

impl Kernel {
    fn role(self, strides: [u32; 3]) -> Role {
        match self {
            Kernel::Lanewise if strides[2] != 0 => Role::Across,
            Kernel::Lanewise => Role::Inner,
            _ => Role::of(strides),
        }
    }

    /// The axes that vectors run along, which are innermost in the output.
    fn lanes(self) -> Role {
        if self == Kernel::Stacked { Role::Batch } else { Role::Across }
    }
}

/// Where the three tables start. Every place of the job's nest is in bounds.
#[derive(Clone, Copy)]
struct Operands {
    x: *const f64,
    y: *const f64,
    out: *mut f64,
}

/// A planned step, or a part of one.
#[derive(Clone)]
struct Job {
    processor: Processor,
    reduce: Reduce,
    operands: Operands,
    /// By role, then innermost first.
    axes: SmallVec<[(Role, Axis<3>); MAX_AXES]>,
    kernel: Kernel,
}

/// Fills the start of `out`, and returns how many entries that took.
///
/// The strides are those of `x`, `y` and `out`. An axis to keep comes with any non-zero output
/// stride, and leaves with its real one. `out` must not overlap the operands' entries.
pub(crate) fn contract(
    processor: Processor,
    reduce: Reduce,
    [x, y]: [Source; 2],
    axes: &mut [Axis<3>],
    out: &Table,
    helpers: Option<&dyn Helpers>,
) -> usize {
    let mut sizes = [1.0; ROLES];
    let mut last = [0, 0];
    for axis in &*axes {
        sizes[Role::of(axis.strides) as usize] *= axis.len as f32;
        last = super::nest::advance(last, [axis.strides[0], axis.strides[1]], axis.len as usize - 1);
    }
    assert!(last[0] < x.len && last[1] < y.len);
    let (kernel, swapped) = choose(sizes);
    let [x, y] = if swapped { [y, x] } else { [x, y] };

    let mut order = SmallVec::<[u64; MAX_AXES]>::new();
    for (index, axis) in axes.iter_mut().enumerate() {
        if swapped {
            axis.strides.swap(0, 1);
        }
        let ([x, y, _], role) = (axis.strides, kernel.role(axis.strides));
        let rank = if role == kernel.lanes() { 0 } else { role as u64 + 1 };
        // Following the strides of `x`, the larger table, reads it in order.
        let stride = if x != 0 { u64::from(x) } else { u64::from(y) | 1 << 32 };
        order.push(rank << 48 | stride << 8 | index as u64);
    }
    order.sort_unstable();

    let operands = Operands { x: x.start, y: y.start, out: start_of(out) };
    let mut job = Job { processor, reduce, operands, axes: SmallVec::new(), kernel };
    let mut entries = 1;
    for key in order {
        let axis = &mut axes[key as usize & 0xff];
        if axis.strides[2] != 0 {
            axis.strides[2] = entries as u32;
            entries *= axis.len as usize;
        }
        job.axes.push((kernel.role(axis.strides), *axis));
    }
    assert!(entries <= out.len() && entries <= u32::MAX as usize);
    // SAFETY: the two assertions bound every place of the nest.
    unsafe {
        match helpers.filter(|_| cfg!(feature = "threads")) {
            Some(helpers) => parts::run(job, helpers),
            None => job.run(),
        }
    }
    entries
}

/// The kernel, and whether `y` should take the place of `x`. Costs are in cycles.
fn choose([across, down, batch, inner, only_x, only_y]: [f32; ROLES]) -> (Kernel, bool) {
    let panel = |across: f32, down: f32, only_x: f32, only_y: f32| {
        let (vectors, blocks) = ((across / 4.0).ceil(), (across / 32.0).ceil());
        let packing = inner * (vectors * 2.5 * only_x + down * 2.0 * only_y) + vectors * 8.0;
        let cost = 60.0 + packing + down * (inner * (vectors * 0.4 + blocks * 1.5) + vectors + blocks * 14.0);
        if across < LANES as f32 { f32::INFINITY } else { cost }
    };
    let packing = inner * (across * only_x * (down / 16.0).ceil() + down * only_y * (across / 16.0).ceil());
    let stacked = (60.0 + 3.0 * (across + down) + packing * 2.5 + across * down * (inner * 0.65 + 2.0))
        * (batch / 4.0).ceil()
        / batch;
    let lanewise = (across * down).max(LANES as f32 / batch) * (inner * only_x * only_y * 1.1 + 0.8);
    let y_is_larger = down * only_y > across * only_x;
    let choices = [
        (if batch < LANES as f32 { f32::INFINITY } else { stacked }, (Kernel::Stacked, y_is_larger)),
        (panel(across, down, only_x, only_y), (Kernel::Panel, false)),
        (panel(down, across, only_y, only_x), (Kernel::Panel, true)),
    ];
    choices
        .into_iter()
        .fold(
            (lanewise, (Kernel::Lanewise, y_is_larger)),
            |best, next| if next.0 < best.0 { next } else { best },
        )
        .1
}

impl Job {
    /// # Safety
    /// Every place of the nest must be in bounds, and no other thread may touch the output.
    unsafe fn run(&self) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.kernel {
                Kernel::Lanewise => lanewise::run(self),
                Kernel::Panel => panel::run(self),
                Kernel::Stacked => stacked::run(self),
            }
        }
    }
}

impl Operands {
    #[inline(always)]
    fn at(self, [x, y, out]: [usize; 3]) -> Operands {
        Operands { x: self.x.wrapping_add(x), y: self.y.wrapping_add(y), out: self.out.wrapping_add(out) }
    }
}
