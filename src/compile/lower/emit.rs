//! Writes the flat programs: one per small step, without the terms that can never count.

use std::collections::BTreeMap;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::products::{Place, Products, Support, add, list_places};
use crate::{
    compile::plan::{Layout, Reading, Schedule, StepKind},
    image::{Message, PerMessage, Sender},
    kernel::{
        LANES,
        flat::{Class, Form, Program, Programs},
        nest::{Axes, Axis, places},
        range::is_zero,
    },
};

/// The arena starts with a vector of zeros, which padding lanes read.
const ZEROS: u32 = 0;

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
    /// For their [`LaneLoops`].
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
        let places = entries / lanes + lanes + clique / entries / dotted + dotted;
        let place_bytes = 2.0
            * (size_of::<Place>() as f64 * places
                + (size_of::<Axis<3>>() * graph.loops(sender.node).len()) as f64);
        let dot_lists =
            if form.dots() > 0 { 2.0 * size_of::<(Place, &[Place])>() as f64 * products } else { 0.0 };
        let constant_vectors = if schedule.kind(first) == StepKind::Constant { products } else { 0.0 };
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
struct LaneLoops<'a> {
    message: Message,
    form: Form,
    /// The first operand is a constant.
    constant: bool,
    /// All the loops, for [`Products`]. The entries of constants are numbered after those of the fixed tables.
    nest: &'a [Axis<3>],
    outer: &'a [Place],
    lanes: &'a [Place],
    terms: &'a [Place],
    term_lanes: &'a [Place],
}

impl<'a> LaneLoops<'a> {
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
            list_places(&parts[part], start, store.alloc_slice_fill_copy(places(&parts[part]), [0; 3]))
        };
        let (constant, mut starts) =
            (schedule.kind(x) == StepKind::Constant, [x, y, message].map(|m| layout.table(m).start));
        starts[0] += if constant { layout.fixed_len() as u32 } else { 0 };
        let mut nest = parts.iter().flatten();
        LaneLoops {
            message,
            form,
            constant,
            nest: store.alloc_slice_fill_with(parts.iter().map(|part| part.len()).sum(), |_| {
                *nest.next().expect("they were counted")
            }),
            outer: list(0, starts),
            lanes: list(1, [0; 3]),
            terms: list(2, [0; 3]),
            term_lanes: list(3, [0; 3]),
        }
    }
}

/// Which entries count, in the arena's fixed tables and then among the constants. `None` if no constant is zero, so that all do.
fn find_support(
    schedule: &Schedule,
    layout: &Layout,
    constants: &[f64],
    steps: &[LaneLoops],
) -> Option<Support> {
    let (graph, fixed) = (schedule.graph(), layout.fixed_len());
    let tables =
        graph.messages().filter(|&m| schedule.kind(m) == StepKind::Constant).map(|m| layout.table(m));
    tables.flat_map(|table| &constants[table.range()]).find(|&&entry| is_zero(entry))?;
    let mut support = Support {
        possible: vec![false; fixed + constants.len()],
        wanted: vec![false; fixed + constants.len()],
    };
    let (in_arena, among_constants) = support.possible.split_at_mut(fixed);
    among_constants.iter_mut().zip(constants).for_each(|(possible, &entry)| *possible = !is_zero(entry));
    for message in graph.messages().filter(|&message| schedule.needs_table(message)) {
        let possible = &mut in_arena[layout.table(message).range()];
        match schedule.kind(message) {
            StepKind::Flat => {}
            StepKind::Pick(_) => {
                for row in among_constants[layout.extra(message).range()].chunks(possible.len()) {
                    possible.iter_mut().zip(row).for_each(|(possible, entry)| *possible |= entry);
                }
            }
            _ => possible.fill(true),
        }
        let read_whole =
            |users: [Message; 2]| users.iter().any(|&user| schedule.kind(user) == StepKind::Dense);
        support.wanted[layout.table(message).range()].fill(graph.users(message).is_none_or(read_whole));
    }
    support.complete(
        steps.iter().map(|step| Products { starts: step.outer[0].map(|at| at as usize), nest: step.nest }),
    );
    Some(support)
}

struct FlatEmitter<'a> {
    constants: &'a mut Vec<f64>,
    emitted: Emitted,
    support: Option<Support>,
    first_constant: u32,
    /// Constant vectors, each stored once.
    known: FxHashMap<[u64; LANES], u32>,
    words: Vec<u32>,
}

/// The vectors of constants that the programs read are added to `constants`.
pub(super) fn emit(schedule: &Schedule, layout: &Layout, constants: &mut Vec<f64>) -> Emitted {
    let (graph, store) = (schedule.graph(), Bump::new());
    let flat = graph.steps().filter(|step| schedule.kind(step.0) == StepKind::Flat);
    let steps: Vec<LaneLoops> = flat.map(|step| LaneLoops::new(schedule, layout, step, &store)).collect();
    let support = find_support(schedule, layout, constants, &steps);
    let (of_step, written) =
        (graph.per_message(|_| Program::default()), vec![false; layout.fixed_len() / LANES]);
    let emitted = Emitted { programs: Programs::default(), of_step, written };
    let mut emitter = FlatEmitter {
        constants,
        emitted,
        support,
        first_constant: layout.fixed_len() as u32,
        known: FxHashMap::default(),
        words: Vec::new(),
    };
    emitter.constant([0.0; LANES]);
    steps.iter().for_each(|loops| emitter.step(loops));
    emitter.emitted
}

impl FlatEmitter<'_> {
    #[inline(always)]
    fn any_counts(&self, from: Place, lanes: &[Place]) -> bool {
        let counts = |support: &Support| {
            lanes.iter().any(|&lane| support.counts(add(from, lane).map(|at| at as usize)))
        };
        self.support.as_ref().is_none_or(counts)
    }

    fn constant(&mut self, values: [f64; LANES]) -> u32 {
        let constants = &mut *self.constants;
        *self.known.entry(values.map(f64::to_bits)).or_insert_with(|| {
            constants.resize(constants.len().next_multiple_of(LANES), 0.0);
            constants.extend(values);
            (constants.len() - LANES) as u32
        })
    }

    fn step(&mut self, loops: &LaneLoops) {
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
                    if self.any_counts(from, entries) {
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
            values[lane] =
                if constant { self.constants[(at[0] - self.first_constant) as usize] } else { 0.0 };
        }
        if constant {
            x[0] = self.constant(values);
        }
        let (first, second) = form.words();
        self.words.extend(x[..first].iter().chain(&y[..second]));
    }

    /// One output vector whose entries are each a dot product. Shorter ones are filled up with zeros.
    fn dots(&mut self, loops: &LaneLoops, outer: Place, entries: &[Place]) {
        let mut lists = [(); LANES].map(|()| SmallVec::<[(Place, &[Place]); 16]>::new());
        for (list, &entry) in lists.iter_mut().zip(entries) {
            let starts = loops.terms.iter().map(|&term| add(add(outer, entry), term));
            let all = starts.flat_map(|from| loops.term_lanes.chunks(LANES).map(move |lanes| (from, lanes)));
            list.extend(all.filter(|&(from, lanes)| self.any_counts(from, lanes)));
        }
        for index in 0..lists.iter().map(SmallVec::len).max().unwrap_or(0) {
            for list in &lists[..loops.form.dots()] {
                let (from, lanes) = list.get(index).copied().unwrap_or_default();
                self.term(loops.form, loops.constant, from, lanes);
            }
        }
    }
}
