//! The dense kernel against a plain loop, on shapes that reach every kind of tile.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Kernel, contract, contract_with};
use crate::kernel::{
    Helpers, Processor, Reduce, SimdLevel, cells,
    nest::{Axis, places, visit},
};

fn random_step(random: &mut Xoshiro256PlusPlus) -> (Vec<Axis<3>>, [Vec<f64>; 2]) {
    let mut axes: Vec<Axis<3>> = Vec::new();
    for _ in 0..random.random_range(0..12) {
        let len = [2, 2, 2, 3, 3, 4, 5, 9, 33, 70, 300, 700][random.random_range(0..12)];
        let held = [[1, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1], [1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 1, 0]];
        if places(&axes) * len < 150_000 {
            axes.push(Axis { len: len as u32, strides: held[random.random_range(0..held.len())] });
        }
    }
    let tables = [0, 1].map(|table| {
        axes.shuffle(random);
        let mut size = 1;
        for axis in axes.iter_mut().filter(|axis| axis.strides[table] != 0) {
            // A gap, as a window leaves.
            (axis.strides[table], size) = (size, size * (axis.len + u32::from(random.random_bool(0.2))));
        }
        let zeros = random.random::<f64>();
        (0..size).map(|_| if random.random_bool(zeros) { 0.0 } else { random.random() }).collect()
    });
    (axes, tables)
}

/// A thread for each part.
struct Threads {
    least_terms: usize,
    parts_run: Cell<usize>,
}

impl Helpers for Threads {
    fn parts(&self) -> usize {
        8
    }

    fn least_terms(&self) -> usize {
        self.least_terms
    }

    fn share(&self, count: usize, part: &(dyn Fn(usize) + Sync)) {
        self.parts_run.set(self.parts_run.get() + count);
        std::thread::scope(|scope| (0..count).rev().for_each(|number| _ = scope.spawn(move || part(number))));
    }
}

#[test]
fn agrees_with_a_plain_loop_and_with_itself_on_every_level_and_on_threads() {
    let pools = [1, 500, 20_000].map(|least_terms| Threads { least_terms, parts_run: Cell::new(0) });
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    for round in 0..400 {
        let (axes, [x, y]) = random_step(&mut random);
        let reduce = if round % 4 == 0 { Reduce::Max } else { Reduce::Sum };
        let kept: Vec<_> = axes.iter().filter(|axis| axis.strides[2] != 0).copied().collect();
        let run = |level, helpers| {
            let (mut planned, mut out) = (axes.clone(), vec![f64::NAN; places(&kept)]);
            let cells = cells(&mut out);
            contract(
                Processor::at(level).unwrap(),
                reduce,
                [(&*x).into(), (&*y).into()],
                &mut planned,
                cells,
                helpers,
            );
            (planned, out)
        };
        let (planned, out) = run(SimdLevel::Portable, None);

        let laid_out = |(axis, planned): (&Axis<3>, &Axis<3>)| Axis {
            len: axis.len,
            strides: [axis.strides[0], axis.strides[1], planned.strides[2]],
        };
        let mut expected = vec![0.0; out.len()];
        visit(&axes.iter().zip(&planned).map(laid_out).collect::<Vec<_>>(), [0; 3], &mut |[i, j, k]| {
            expected[k] = if reduce == Reduce::Sum {
                expected[k] + x[i] * y[j]
            } else {
                f64::max(expected[k], x[i] * y[j])
            };
        });
        assert!(out.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 1e-11 * b), "{axes:?}");
        for level in SimdLevel::available() {
            assert!(run(level, Some(&pools[round % pools.len()])).1 == out, "{level:?} {axes:?}");
        }
    }
    assert!(!cfg!(feature = "threads") || pools.iter().all(|pool| pool.parts_run.get() > 50));
}

#[test]
fn a_step_that_breaks_a_condition_panics_before_it_writes() {
    let axis = |len, strides| Axis { len, strides };
    // The operands start at 0 and 8 in one arena.
    let runs = |kernel, axes: &[Axis<3>], out: usize| {
        let mut arena = [1.5; 24];
        let table = cells(&mut arena);
        let operands = [table.into(), table[8..].into()];
        let step = || {
            contract_with(
                kernel,
                Processor::best(),
                Reduce::Sum,
                operands,
                &mut axes.to_vec(),
                &table[out..],
                None,
            )
        };
        let ran = catch_unwind(AssertUnwindSafe(step)).is_ok();
        assert_eq!(ran, arena != [1.5; 24]);
        ran
    };
    let four = [axis(4, [1; 3])];
    let starts = Vec::from_iter((0..24).filter(|&out| runs(None, &four, out)));
    assert_eq!(starts, Vec::from_iter([4].into_iter().chain(12..=20)));
    assert!(runs(Some(Kernel::Stacked), &four, 12) && !runs(Some(Kernel::Panel), &four, 12));
    assert!(!runs(None, &[axis(0, [0, 0, 1])], 12));
    assert!(!runs(None, &[axis(2, [1, 16, 0])], 4));
    assert!(!runs(None, &[axis(1 << 16, [0, 0, 1]); 4], 12));
    assert!(!runs(None, &[axis(1 << 31 | 1, [1 << 31, 0, 0]); 4], 12));
}
