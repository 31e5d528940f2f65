//! Writes the flat programs: one per small step, without the terms that can never count.
//!
//! A term is left out if one of its factors is always zero, or if all that reads its result
//! multiplies that by zero. Ports may hold anything, so this depends on the constants alone.

use std::collections::BTreeMap;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    compile::plan::{Kind, Layout, Reading, Schedule},
    image::{Message, PerMessage, Sender},
    kernel::{
        LANES,
        flat::{Class, Form, Program, Programs},
        nest::{Axes, places, visit},
        range::is_zero,
    },
};

/// The arena starts with a vector of zeros, which padding lanes read.
const ZEROS: u32 = 0;

/// Where the two operands and the output keep one entry.
type Place = [u32; 3];

pub(super) struct Emitted {
    pub programs: Programs,
    pub of_step: PerMessage<Program>,
    /// Per vector of the arena's fixed tables: whether a program writes it.
    pub written: Vec<bool>,
}

/// Upper bounds on what emitting some steps takes.
#[derive(Clone, Copy, Default)]
pub struct FlatSize {
    pub words: f64,
    pub constant_vectors: f64,
    /// For their [`Loops`].
    pub place_bytes: f64,
    /// Only while one step is written.
    pub scratch_bytes: f64,
}

impl FlatSize {
    pub fn of(schedule: &Schedule, layout: &Layout, message: Message, sender: Sender) -> FlatSize {
        let (graph, packing) = (schedule.graph(), layout.packing());
        let (Reading { form, products, swapped, .. }, clique) =
            (packing.reading(schedule, message, sender), graph.clique_entries(sender.node));
        let (first, second) = (sender.inputs[usize::from(swapped)], sender.inputs[usize::from(!swapped)]);
        // Each product that is kept has a lane that is not zero, or is filler beside a dot product that has.
        let products =
            f64::from(products).min(clique * schedule.most_density(first) * form.dots().max(1) as f64).ceil();
        let words = packing.vectors(message) as f64 + products * (form.words().0 + form.words().1) as f64;
        let (entries, lanes) = (graph.entries(message) as f64, f64::from(packing.in_lanes(message).entries));
        let dotted = if form.dots() > 0 { f64::from(packing.in_lanes(second).entries) } else { 1.0 };
        // Each of these lists grows by doubling.
        let place_bytes =
            2.0 * size_of::<Place>() as f64 * (entries / lanes + lanes + clique / entries / dotted + dotted);
        let dot_lists =
            if form.dots() > 0 { 2.0 * size_of::<(Place, &[Place])>() as f64 * products } else { 0.0 };
        let constant_vectors = if schedule.kind(first) == Kind::Constant { products } else { 0.0 };
        FlatSize {
            words,
            constant_vectors,
            place_bytes,
            scratch_bytes: place_bytes + 16.0 * words + dot_lists,
        }
    }

    pub fn and(self, other: FlatSize) -> FlatSize {
        FlatSize {
            words: self.words + other.words,
            constant_vectors: self.constant_vectors + other.constant_vectors,
            place_bytes: self.place_bytes + other.place_bytes,
            scratch_bytes: self.scratch_bytes.max(other.scratch_bytes),
        }
    }
}

/// A flat step's loops, split four ways: kept or summed, and along the lanes or not.
struct Loops<'a> {
    message: Message,
    form: Form,
    /// The first operand is a constant.
    constant: bool,
    outer: &'a [Place],
    lanes: &'a [Place],
    terms: &'a [Place],
    term_lanes: &'a [Place],
}

fn add(a: Place, b: Place) -> Place {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

impl<'a> Loops<'a> {
    fn new(
        schedule: &Schedule,
        layout: &Layout,
        (message, sender): (Message, Sender),
        store: &'a Bump,
    ) -> Self {
        let (packing, [x, y]) = (layout.packing(), sender.inputs);
        let Reading { form, swapped, .. } = packing.reading(schedule, message, sender);
        let [x, y] = if swapped { [y, x] } else { [x, y] };
        let dotted = if form.dots() > 0 { packing.in_lanes(y).colours } else { 0 };
        let in_lanes = packing.in_lanes(message).colours | dotted;
        let mut parts: [Axes<3>; 4] = Default::default();
        for (of, mut axis) in schedule.graph().strided_loops(sender, layout.strides()) {
            axis.strides.swap(0, usize::from(swapped));
            parts[2 * usize::from(of.is_summed(sender.side)) + (in_lanes >> of.colour & 1) as usize]
                .push(axis);
        }
        let list = |part: usize, start| {
            let all = store.alloc_slice_fill_copy(places(&parts[part]), Place::default());
            let mut next = all.iter_mut();
            visit(&parts[part], start, &mut |at| {
                next.next().into_iter().for_each(|place| *place = at.map(|at| at as u32))
            });
            &*all
        };
        Loops {
            message,
            form,
            constant: schedule.kind(x) == Kind::Constant,
            outer: list(0, [x, y, message].map(|m| layout.table(m).start as usize)),
            lanes: list(1, [0; 3]),
            terms: list(2, [0; 3]),
            term_lanes: list(3, [0; 3]),
        }
    }

    /// Visits every product of the step.
    #[inline]
    fn each(&self, mut body: impl FnMut([usize; 3])) {
        for &outer in self.outer {
            for &lane in self.term_lanes {
                for &term in self.terms {
                    let from = add(add(outer, lane), term);
                    self.lanes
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
    fn find(schedule: &Schedule, layout: &Layout, constants: &[f64], steps: &[Loops]) -> Support {
        let (graph, fixed) = (schedule.graph(), layout.fixed_len());
        let constants: Vec<bool> = constants.iter().map(|&entry| !is_zero(entry)).collect();
        // Without a zero among the constants there is nothing to find.
        let mut tables =
            graph.messages().filter(|&m| schedule.kind(m) == Kind::Constant).map(|m| layout.table(m));
        let full = tables.all(|table| !constants[table.range()].contains(&false));
        let mut support = Support { constants, possible: vec![full; fixed], wanted: vec![full; fixed] };
        if full {
            return support;
        }
        for message in graph.messages().filter(|&message| schedule.needs_table(message)) {
            let possible = &mut support.possible[layout.table(message).range()];
            match schedule.kind(message) {
                Kind::Flat => {}
                Kind::Pick(_) => {
                    for row in support.constants[layout.extra(message).range()].chunks(possible.len()) {
                        possible.iter_mut().zip(row).for_each(|(possible, entry)| *possible |= entry);
                    }
                }
                _ => possible.fill(true),
            }
            let read_whole =
                |users: [Message; 2]| users.iter().any(|&user| schedule.kind(user) == Kind::Dense);
            support.wanted[layout.table(message).range()].fill(graph.users(message).is_none_or(read_whole));
        }
        for loops in steps {
            loops.each(|at| support.possible[at[2]] |= support.is_possible(loops.constant, at));
        }
        for loops in steps.iter().rev() {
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
    constants: &'a mut Vec<f64>,
    emitted: Emitted,
    support: Support,
    /// Constant vectors, each stored once.
    known: FxHashMap<[u64; LANES], u32>,
    words: Vec<u32>,
}

/// The vectors of constants that the programs read are added to `constants`.
pub(super) fn emit(schedule: &Schedule, layout: &Layout, constants: &mut Vec<f64>) -> Emitted {
    let (graph, store) = (schedule.graph(), Bump::new());
    let flat = graph.steps().filter(|step| schedule.kind(step.0) == Kind::Flat);
    let steps: Vec<Loops> = flat.map(|step| Loops::new(schedule, layout, step, &store)).collect();
    let support = Support::find(schedule, layout, constants, &steps);
    let (of_step, written) =
        (graph.per_message(|_| Program::default()), vec![false; layout.fixed_len() / LANES]);
    let emitted = Emitted { programs: Programs::default(), of_step, written };
    let mut emitter = Emitter { constants, emitted, support, known: FxHashMap::default(), words: Vec::new() };
    emitter.constant([0.0; LANES]);
    steps.iter().for_each(|loops| emitter.step(loops));
    emitter.emitted
}

impl Emitter<'_> {
    fn constant(&mut self, values: [f64; LANES]) -> u32 {
        let constants = &mut *self.constants;
        *self.known.entry(values.map(f64::to_bits)).or_insert_with(|| {
            constants.resize(constants.len().next_multiple_of(LANES), 0.0);
            constants.extend(values);
            (constants.len() - LANES) as u32
        })
    }

    fn step(&mut self, loops: &Loops) {
        let (form, constant) = (loops.form, loops.constant);
        let per_term = Class { form, constant, terms: 1 }.words() - 1;
        // The outputs, by their number of terms.
        let mut outputs = BTreeMap::<u32, Vec<u32>>::new();
        for (&outer, entries) in loops
            .outer
            .iter()
            .flat_map(|outer| loops.lanes.chunks(LANES).map(move |entries| (outer, entries)))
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
                self.emitted.written[out as usize / LANES] = true;
                outputs.entry(((self.words.len() - 1) / per_term) as u32).or_default().extend(&self.words);
            }
        }
        outputs
            .into_iter()
            .for_each(|(terms, code)| self.emitted.programs.push(Class { form, constant, terms }, &code));
        self.emitted.of_step[loops.message] = self.emitted.programs.finish();
    }

    /// Lanes beyond those given are padding.
    fn term(&mut self, form: Form, constant: bool, from: Place, lanes: &[Place]) {
        let (mut x, mut y, mut values) = ([ZEROS; LANES], [ZEROS; LANES], [0.0; LANES]);
        for (lane, at) in lanes.iter().map(|&lane| add(from, lane)).enumerate() {
            (x[lane], y[lane]) = (at[0], at[1]);
            values[lane] = if constant { self.constants[at[0] as usize] } else { 0.0 };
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
            for list in &lists[..loops.form.dots()] {
                let (from, lanes) = list.get(index).copied().unwrap_or_default();
                self.term(loops.form, loops.constant, from, lanes);
            }
        }
    }
}
