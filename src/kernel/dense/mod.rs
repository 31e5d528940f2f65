//! Large steps, `out = reduce(x * y)`, planned when they run, because findings change their shape.
//!
//! The kernel picks the output's layout to suit itself. Vectors always run along the output, and
//! each entry adds its terms in an order that depends on the shape alone.

mod cost;
mod driver;
mod lanewise;
mod pack;
mod panel;
mod parts;
mod stacked;
#[cfg(test)]
mod tests;
mod tiling;

pub(crate) use cost::Cycles;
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
pub(crate) enum Kernel {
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
/// stride, and leaves with its real one.
///
/// Panics if the nest leaves a table, or if the output overlaps the part of an operand that the nest spans.
#[inline]
pub(crate) fn contract(
    processor: Processor,
    reduce: Reduce,
    [x, y]: [Source; 2],
    axes: &mut [Axis<3>],
    out: &Table,
    helpers: Option<&dyn Helpers>,
) -> usize {
    contract_with(None, processor, reduce, [x, y], axes, out, helpers)
}

/// [`contract`] with a given kernel, or else the cheapest. Panics if that kernel cannot run the step.
pub(crate) fn contract_with(
    kernel: Option<Kernel>,
    processor: Processor,
    reduce: Reduce,
    [x, y]: [Source; 2],
    axes: &mut [Axis<3>],
    out: &Table,
    helpers: Option<&dyn Helpers>,
) -> usize {
    // An axis's number has to fit in a byte of its key below, and an offset in 32 bits.
    assert!(axes.len() <= 1 << u8::BITS);
    let (mut sizes, mut spans, mut entries) = ([1.0; ROLES], [1u64; 2], 1u64);
    for axis in &*axes {
        assert!(axis.len > 0);
        sizes[Role::of(axis.strides) as usize] *= axis.len as f32;
        for (span, stride) in spans.iter_mut().zip(axis.strides) {
            *span = span.saturating_add(u64::from(stride) * u64::from(axis.len - 1));
        }
        entries = entries.saturating_mul(if axis.strides[2] == 0 { 1 } else { u64::from(axis.len) });
    }
    let extent = |start: *const f64, len: usize, used: u64| {
        assert!(used <= len.min(u32::MAX as usize) as u64, "a step leaves its table");
        start..start.wrapping_add(used as usize)
    };
    let written = extent(start_of(out), out.len(), entries);
    for read in [extent(x.start, x.len, spans[0]), extent(y.start, y.len, spans[1])] {
        assert!(
            read.end <= written.start || written.end <= read.start,
            "a step's output overlaps an operand"
        );
    }
    let (kernel, swapped) = kernel.map_or_else(|| cost::choose(sizes), |kernel| (kernel, false));
    let lanes = sizes[if swapped && kernel == Kernel::Panel { Role::Down } else { kernel.lanes() } as usize];
    assert!(kernel == Kernel::Lanewise || lanes >= LANES as f32);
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
    // SAFETY: the assertions are the conditions. No other thread has `out`, which is made of cells.
    unsafe {
        match helpers.filter(|_| cfg!(feature = "threads")) {
            Some(helpers) => parts::run(job, helpers),
            None => job.run(),
        }
    }
    entries
}

impl Job {
    /// # Safety
    /// Every place of the nest must be in bounds. The output must not overlap the operands, and no other thread
    /// may touch it. Unless the kernel is the lanewise one, its lanes' axes must fill a vector.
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
