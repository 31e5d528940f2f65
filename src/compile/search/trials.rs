//! Steps whose costs the models predict, for `benches/costs.rs` to time. They are no part of the API.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Leaf, LeafKind,
    anneal::Annealer,
    cost::{CACHED_ENTRY, LEAST_DENSITY, Prices, UNCACHED_ENTRY, flat},
    search,
};
use crate::kernel::{
    LANES, Processor, Reduce, SimdLevel, cells,
    flat::{Class, Form, Programs},
    nest::Axis,
    step::{Cycles, Kernel, contract_with},
    vectorised,
};

type Random = Xoshiro256PlusPlus;

/// A cost that is linear in some coefficients.
pub struct Model {
    /// What it is the cost of.
    pub title: &'static str,
    /// Whether the coefficients are multiples of the first, rather than cycles.
    pub is_relative: bool,
    /// Names, and the values in use. Those without one only take up what the others should not.
    pub coefficients: Vec<(&'static str, Option<f32>)>,
    /// Makes a random step.
    pub trial: Box<dyn FnMut() -> Trial>,
}

/// A step to time.
pub struct Trial {
    /// How often it incurs each coefficient.
    pub counts: Vec<f64>,
    /// Runs it once.
    pub run: Box<dyn FnMut()>,
}

impl SimdLevel {
    /// The cost models, on the best level that this processor has.
    #[doc(hidden)]
    pub fn cost_models() -> Vec<Model> {
        vec![
            kernel_model("The lanewise kernel", Kernel::Lanewise, "lanewise"),
            kernel_model("The panel kernel", Kernel::Panel, "panel"),
            kernel_model("The stacked kernel", Kernel::Stacked, "stacked"),
            flat_model(),
            entry_model("The search: steps in cache", ("CACHED_ENTRY", CACHED_ENTRY), 3e2..1e4),
            entry_model("The search: steps beyond cache", ("UNCACHED_ENTRY", UNCACHED_ENTRY), 1e6..4e6),
            density_model(),
            move_model(),
        ]
    }
}

fn model(
    title: &'static str,
    coefficients: Vec<(&'static str, Option<f32>)>,
    mut trial: impl FnMut(&mut Random) -> Trial + 'static,
) -> Model {
    let mut random = Random::seed_from_u64(1);
    Model { title, is_relative: false, coefficients, trial: Box::new(move || trial(&mut random)) }
}

/// Which of `x`, `y` and the output have the axes of each role: across, down, batch, inner, only x and only y.
const HOLDERS: [[u32; 3]; 6] = [[1, 0, 1], [0, 1, 1], [1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 1, 0]];

/// A dense step, in a random layout.
struct DenseStep {
    axes: Vec<Axis<3>>,
    role_sizes: [f32; 6],
    table_sizes: [usize; 3],
}

impl DenseStep {
    /// One that `suits`, whose axes are drawn from the first `roles` roles.
    fn random(random: &mut Random, roles: usize, suits: impl Fn(&DenseStep) -> bool) -> DenseStep {
        loop {
            let mut step = DenseStep { axes: Vec::new(), role_sizes: [1.0; 6], table_sizes: [1; 3] };
            for _ in 0..random.random_range(3..12) {
                let (role, len) = (random.random_range(0..roles), random.random_range(2..9));
                step.role_sizes[role] *= len as f32;
                step.axes.push(Axis { len, strides: HOLDERS[role] });
            }
            for (table, size) in step.table_sizes.iter_mut().enumerate() {
                step.axes.shuffle(random);
                for axis in step.axes.iter_mut().filter(|axis| axis.strides[table] != 0) {
                    (axis.strides[table], *size) = (*size as u32, size.saturating_mul(axis.len as usize));
                }
            }
            if suits(&step) {
                return step;
            }
        }
    }

    fn terms(&self) -> f64 {
        self.role_sizes.iter().map(|&size| f64::from(size)).product()
    }

    fn entries(&self) -> f64 {
        self.table_sizes.iter().map(|&size| size as f64).sum()
    }

    /// `density` is the share of the entries of `y` that are not zero.
    fn trial(self, random: &mut Random, kernel: Option<Kernel>, density: f64, counts: Vec<f64>) -> Trial {
        let [x, mut y, mut out] = self.table_sizes.map(|size| vec![0.5; size]);
        y.iter_mut().for_each(|entry| *entry *= f64::from(random.random_bool(density)));
        let mut axes = self.axes.clone();
        let run = move || {
            axes.copy_from_slice(&self.axes);
            let operands = [(&*x).into(), (&*y).into()];
            contract_with(kernel, Processor::best(), Reduce::Sum, operands, &mut axes, cells(&mut out), None);
        };
        Trial { counts, run: Box::new(run) }
    }
}

fn kernel_model(title: &'static str, kernel: Kernel, prefix: &str) -> Model {
    let own: Vec<_> = Cycles::each().into_iter().filter(|(name, ..)| name.starts_with(prefix)).collect();
    let names = own.iter().map(|&(name, used, _)| (name, Some(used))).chain([("a step", None)]).collect();
    model(title, names, move |random| {
        let suits = |step: &DenseStep| {
            step.entries() < 3e4
                && step.terms() < 1e6
                && own[0].2.per_matrix(kernel, step.role_sizes).is_some()
        };
        // Few real steps sum a variable that only one operand has.
        let roles = if random.random_bool(0.2) { 6 } else { 4 };
        let step = DenseStep::random(random, roles, suits);
        let sizes @ [_, _, batch, ..] = step.role_sizes;
        let counts = own.iter().filter_map(|(.., unit)| unit.per_matrix(kernel, sizes));
        let counts = counts.map(|count| f64::from(count * batch)).chain([1.0]).collect();
        step.trial(random, Some(kernel), 1.0, counts)
    })
}

fn entry_model(title: &'static str, entry: (&'static str, f32), entries: std::ops::Range<f64>) -> Model {
    let names = vec![("a multiply-add", Some(1.0)), (entry.0, Some(entry.1)), ("a step", None)];
    let trial = move |random: &mut Random| {
        let step =
            DenseStep::random(random, 4, |step| entries.contains(&step.entries()) && step.terms() < 3e8);
        let counts = vec![step.terms(), step.entries(), f64::from(entries.end < 1e5)];
        step.trial(random, None, 1.0, counts)
    };
    Model { is_relative: true, ..model(title, names, trial) }
}

fn density_model() -> Model {
    let names = vec![("a multiply-add", Some(1.0)), ("LEAST_DENSITY", Some(LEAST_DENSITY))];
    let trial = |random: &mut Random| {
        let suits = |step: &DenseStep| step.entries() < 1e5 && step.terms() > 20.0 * step.entries();
        let (step, density) = (DenseStep::random(random, 4, suits), random.random::<f64>());
        let counts = vec![step.terms() * density, step.terms() * (1.0 - density)];
        step.trial(random, Some(Kernel::Panel), density, counts)
    };
    Model { is_relative: true, ..model("The search: zeros", names, trial) }
}

fn flat_model() -> Model {
    /// Outputs in a program, and vectors that they read from.
    const VECTORS: u32 = 64;
    let names =
        [("TERM", flat::TERM), ("GATHER", flat::GATHER), ("STORE", flat::STORE), ("TOTALS", flat::TOTALS)];
    model("Flat steps", names.map(|(name, used)| (name, Some(used))).into(), |random| {
        use Form::*;
        let forms = [VectorVector, VectorSplat, VectorGather, GatherSplat, GatherGather, Dot2, Dot4];
        let form = forms[random.random_range(0..forms.len())];
        let class = Class { form, constant: false, terms: random.random_range(1..10) };
        let (mut programs, lanes) = (Programs::default(), LANES as u32);
        for output in 0..VECTORS {
            let mut code: Vec<u32> =
                (0..class.words()).map(|_| lanes * random.random_range(0..VECTORS)).collect();
            code[0] = lanes * (VECTORS + output);
            programs.push(class, &code);
        }
        let (program, mut arena) = (programs.finish(), vec![0.5; 2 * LANES * VECTORS as usize]);
        let terms = f64::from(class.terms) * form.dots().max(1) as f64;
        let gathered = f64::from(u8::from(form.words().0 > 1) + u8::from(form.words().1 > 1));
        let counts = [terms, terms * gathered, 1.0, f64::from(form.dots() > 0)];
        let run = move || {
            let arena = cells(&mut arena);
            vectorised!(Processor::best(), simd => programs.run::<_, false>(simd, program, &[0.0; LANES], arena, || true));
        };
        Trial { counts: counts.map(|count| count * f64::from(VECTORS)).into(), run: Box::new(run) }
    })
}

fn move_model() -> Model {
    model("The search: annealing", vec![("a move", None), ("setting up, per leaf", None)], |random| {
        let count = random.random_range(20..200);
        let family = |v: u32| {
            let mut scope =
                super::shape::Scope::from_iter([v.saturating_sub(random.random_range(2..9)), v - 1, v]);
            scope.dedup();
            Leaf { scope, kind: LeafKind::Constant { density: 1.0 } }
        };
        let (cards, leaves) = (vec![3; count as usize], Vec::from_iter((1..count).map(family)));
        let shape = search(&cards, &leaves, 0.0).expect("a narrow band has a tree");
        let (moves, mut random) = (f64::from(count * random.random_range(4..200)), random.clone());
        let run = move || {
            Annealer::new(&cards, &leaves, shape.clone(), Prices::rough(false)).run(
                moves,
                super::HEAT,
                &mut random,
            );
        };
        Trial { counts: vec![moves, f64::from(count)], run: Box::new(run) }
    })
}
