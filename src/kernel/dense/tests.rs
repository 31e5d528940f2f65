//! The dense kernel against a plain loop, on shapes that reach every kind of tile.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::contract;
use crate::{
    SimdLevel,
    kernel::{
        Helpers, Processor, Reduce, cells,
        nest::{Axis, places, visit},
    },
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

struct Backwards;

impl Helpers for Backwards {
    fn parts(&self) -> usize {
        8
    }

    fn share(&self, count: usize, part: &(dyn Fn(usize) + Sync)) {
        (0..count).rev().for_each(part);
    }
}

#[test]
fn agrees_with_a_plain_loop_and_with_itself_on_every_level() {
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
            assert!(run(level, Some(&Backwards)).1 == out, "{level:?} {axes:?}");
        }
    }
}
