//! Writes the flat programs: one per small step, without the terms that can never count.
//!
//! A term is left out if one of its factors is always zero, or if all that reads its result
//! multiplies that by zero. Ports may hold anything, so this depends on the constants alone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    constants::fixed_nest,
    layout::{Layout, Reading},
    plan::{NO_SLOT, NONE, Plan, Work},
};
use crate::kernel::{
    LANES,
    flat::{Class, Form},
    nest::{Axes, visit},
    range::is_zero,
};

/// The arena starts with a vector of zeros, which padding lanes read.
const ZEROS: u32 = 0;

/// Where the two operands and the output keep one entry.
type Place = [u32; 3];
type Places = SmallVec<[Place; 16]>;

/// A flat step's loops, split four ways: kept or summed, and along the lanes or not.
struct Loops {
    reading: Reading,
    /// The first operand is a constant.
    constant: bool,
    outer: Places,
    block: Places,
    terms: Places,
    term_lanes: Places,
}

fn add(a: Place, b: Place) -> Place {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

impl Loops {
    fn new(plan: &Plan, layout: &Layout, message: u32) -> Loops {
        let (step, reading) = (plan.step(message), layout.reading(plan, message));
        let inputs = if reading.swapped { [step.inputs[1], step.inputs[0]] } else { step.inputs };
        let dotted = if reading.form.dots() > 0 { layout.blocks[inputs[1] as usize].colours } else { 0 };
        let in_lanes = layout.blocks[message as usize].colours | dotted;
        let (nest, mut taken) = (fixed_nest(plan, message), [0; 2]);
        let mut parts: [Axes<3>; 4] = Default::default();
        for of in plan.loops_of(step.node) {
            let summed = usize::from(of.slots[usize::from(step.side)] == NO_SLOT);
            let mut axis = nest[summed][taken[summed]];
            taken[summed] += 1;
            axis.strides.swap(0, usize::from(reading.swapped));
            parts[2 * summed + (in_lanes >> of.colour & 1) as usize].push(axis);
        }
        let places = |part: usize, start| {
            let mut all = Places::new();
            visit(&parts[part], start, &mut |[x, y, out]| all.push([x as u32, y as u32, out as u32]));
            all
        };
        Loops {
            reading,
            constant: matches!(plan.step(inputs[0]).work, Work::Constant),
            outer: places(0, [inputs[0], inputs[1], message].map(|m| plan.step(m).table.start as usize)),
            block: places(1, [0; 3]),
            terms: places(2, [0; 3]),
            term_lanes: places(3, [0; 3]),
        }
    }

    /// Visits every product of the step.
    #[inline]
    fn each(&self, mut body: impl FnMut([usize; 3])) {
        for &outer in &self.outer {
            for &lane in &self.term_lanes {
                for &term in &self.terms {
                    let from = add(add(outer, lane), term);
                    self.block
                        .iter()
                        .map(|&entry| add(from, entry))
                        .for_each(|[x, y, out]| body([x as usize, y as usize, out as usize]));
                }
            }
        }
    }
}

/// Which entries can be non-zero, among the constants and in the arena's fixed tables, and which of those count.
struct Support {
    constants: Vec<bool>,
    possible: Vec<bool>,
    wanted: Vec<bool>,
}

impl Support {
    fn find(plan: &Plan, steps: &[(u32, Loops)], fixed: usize) -> Support {
        let constants = plan.constants.iter().map(|&entry| !is_zero(entry)).collect();
        let mut support = Support { constants, possible: vec![false; fixed], wanted: vec![false; fixed] };
        for step in plan.steps.iter().filter(|step| !matches!(step.work, Work::Unused | Work::Constant)) {
            let possible = &mut support.possible[step.table.range()];
            match step.work {
                Work::Flat(_) => {}
                Work::Pick { variable, rows } => {
                    let states = plan.variables[variable as usize].states as usize;
                    for row in support.constants[rows as usize..].chunks(possible.len()).skip(1).take(states)
                    {
                        possible.iter_mut().zip(row).for_each(|(possible, entry)| *possible |= entry);
                    }
                }
                _ => possible.fill(true),
            }
            support.wanted[step.table.range()]
                .fill(step.users.iter().any(|&user| user == NONE || plan.step(user).is_dense()));
        }
        // Without a zero among the constants there is nothing to find.
        if plan
            .constant_scales
            .iter()
            .all(|&(message, _)| !support.constants[plan.step(message).table.range()].contains(&false))
        {
            return Support { possible: vec![true; fixed], wanted: vec![true; fixed], ..support };
        }
        for (_, loops) in steps {
            loops.each(|at| support.possible[at[2]] |= support.is_possible(loops.constant, at));
        }
        for (_, loops) in steps.iter().rev() {
            loops.each(|at| {
                let counts = support.counts(loops.constant, at);
                support.wanted[at[1]] |= counts;
                support.wanted[if loops.constant { at[1] } else { at[0] }] |= counts;
            });
        }
        support
    }

    #[inline(always)]
    fn is_possible(&self, constant: bool, [x, y, _]: [usize; 3]) -> bool {
        (if constant { self.constants[x] } else { self.possible[x] }) & self.possible[y]
    }

    #[inline(always)]
    fn counts(&self, constant: bool, at: [usize; 3]) -> bool {
        self.wanted[at[2]] & self.is_possible(constant, at)
    }

    #[inline(always)]
    fn any_counts(&self, constant: bool, from: Place, lanes: &[Place]) -> bool {
        lanes
            .iter()
            .map(|&lane| add(from, lane))
            .any(|[x, y, out]| self.counts(constant, [x as usize, y as usize, out as usize]))
    }
}

struct Emitter<'a> {
    plan: &'a mut Plan,
    support: Support,
    /// Constant vectors, each stored once.
    known: FxHashMap<[u64; LANES], u32>,
    words: Vec<u32>,
}

/// `fixed` is how much of the arena the fixed tables take.
pub(super) fn emit(plan: &mut Plan, layout: &Layout, fixed: usize) {
    let flat = plan.order.iter().filter(|&&message| matches!(plan.step(message).work, Work::Flat(_)));
    let steps: Vec<(u32, Loops)> =
        flat.map(|&message| (message, Loops::new(plan, layout, message))).collect();
    let support = Support::find(plan, &steps, fixed);
    plan.written = vec![false; fixed / LANES];
    let mut emitter = Emitter { plan, support, known: FxHashMap::default(), words: Vec::new() };
    emitter.constant([0.0; LANES]);
    steps.iter().for_each(|(message, loops)| emitter.step(*message, loops));
}

impl Emitter<'_> {
    fn constant(&mut self, values: [f64; LANES]) -> u32 {
        let constants = &mut self.plan.constants;
        *self.known.entry(values.map(f64::to_bits)).or_insert_with(|| {
            constants.resize(constants.len().next_multiple_of(LANES), 0.0);
            constants.extend(values);
            (constants.len() - LANES) as u32
        })
    }

    fn step(&mut self, message: u32, loops: &Loops) {
        let (form, constant) = (loops.reading.form, loops.constant);
        let per_term = Class { form, constant, terms: 1 }.words() - 1;
        // The outputs, by their number of terms.
        let mut outputs = BTreeMap::<u32, Vec<u32>>::new();
        for (&outer, entries) in loops
            .outer
            .iter()
            .flat_map(|outer| loops.block.chunks(LANES).map(move |entries| (outer, entries)))
        {
            let out = add(outer, entries[0])[2];
            self.words.clear();
            self.words.push(out);
            if form.dots() > 0 {
                self.dots(loops, outer, entries);
            } else {
                for from in loops.terms.iter().map(|&term| add(outer, term)) {
                    if self.support.any_counts(constant, from, entries) {
                        self.term(form, constant, from, entries);
                    }
                }
            }
            if self.words.len() > 1 {
                self.plan.written[out as usize / LANES] = true;
                outputs.entry(((self.words.len() - 1) / per_term) as u32).or_default().extend(&self.words);
            }
        }
        outputs
            .into_iter()
            .for_each(|(terms, code)| self.plan.programs.push(Class { form, constant, terms }, &code));
        self.plan.steps[message as usize].work = Work::Flat(self.plan.programs.finish());
    }

    /// Lanes beyond those given are padding.
    fn term(&mut self, form: Form, constant: bool, from: Place, lanes: &[Place]) {
        let (mut x, mut y, mut values) = ([ZEROS; LANES], [ZEROS; LANES], [0.0; LANES]);
        for (lane, at) in lanes.iter().map(|&lane| add(from, lane)).enumerate() {
            (x[lane], y[lane]) = (at[0], at[1]);
            values[lane] = if constant { self.plan.constants[at[0] as usize] } else { 0.0 };
        }
        if constant {
            x[0] = self.constant(values);
        }
        let (first, second) = form.words();
        self.words.extend(x[..first].iter().chain(&y[..second]));
    }

    /// One output vector whose entries are each a dot product. Shorter ones are filled up with zeros.
    fn dots(&mut self, loops: &Loops, outer: Place, entries: &[Place]) {
        let mut lists = [(); LANES].map(|()| SmallVec::<[(Place, &[Place]); 16]>::new());
        for (list, &entry) in lists.iter_mut().zip(entries) {
            let starts = loops.terms.iter().map(|&term| add(add(outer, entry), term));
            let all = starts.flat_map(|from| loops.term_lanes.chunks(LANES).map(move |lanes| (from, lanes)));
            list.extend(all.filter(|&(from, lanes)| self.support.any_counts(loops.constant, from, lanes)));
        }
        for index in 0..lists.iter().map(SmallVec::len).max().unwrap_or(0) {
            for list in &lists[..loops.reading.form.dots()] {
                let (from, lanes) = list.get(index).copied().unwrap_or_default();
                self.term(loops.reading.form, loops.constant, from, lanes);
            }
        }
    }
}
