//! Writes the flat programs: one per small step, without the terms that are always zero.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    constants::fixed_nest,
    layout::Layout,
    plan::{NO_SLOT, Plan, Work},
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
type Place = [usize; 3];
/// The places that the lanes of one term read; `None` for padding.
type Lanes = [Option<Place>; LANES];

struct Emitter {
    /// Per entry of the arena's fixed tables, whether it can ever be non-zero.
    support: Vec<bool>,
    /// Constant vectors, each stored once.
    known: FxHashMap<[u64; LANES], u32>,
    /// The outputs of the step under way, by their number of terms.
    outputs: BTreeMap<u32, Vec<u32>>,
    words: Vec<u32>,
}

/// Returns which entries of the first `fixed` of the arena can be non-zero.
pub(super) fn emit(plan: &mut Plan, layout: &Layout, fixed: usize) -> Vec<bool> {
    let mut emitter = Emitter {
        support: vec![false; fixed],
        known: FxHashMap::default(),
        outputs: BTreeMap::new(),
        words: Vec::new(),
    };
    emitter.constant(plan, [0.0; LANES]);
    for index in 0..plan.order.len() {
        let message = plan.order[index];
        let step = *plan.step(message);
        match step.work {
            Work::Unused | Work::Constant => {}
            Work::Flat(_) => emitter.step(plan, layout, message),
            Work::Pick { variable, rows } => {
                let (len, states) =
                    (step.table.len as usize, plan.variables[variable as usize].states as usize);
                for row in plan.constants[rows as usize..].chunks(len).skip(1).take(states) {
                    let support = emitter.support[step.table.range()].iter_mut();
                    support.zip(row).for_each(|(live, &entry)| *live |= !is_zero(entry));
                }
            }
            _ => emitter.support[step.table.range()].fill(true),
        }
    }
    emitter.support
}

fn places(axes: &Axes<3>, start: Place) -> SmallVec<[Place; 32]> {
    let mut all = SmallVec::new();
    visit(axes, start, &mut |at| all.push(at));
    all
}

fn add(a: Place, b: Place) -> Place {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

impl Emitter {
    fn constant(&mut self, plan: &mut Plan, values: [f64; LANES]) -> u32 {
        *self.known.entry(values.map(f64::to_bits)).or_insert_with(|| {
            plan.constants.resize(plan.constants.len().next_multiple_of(LANES), 0.0);
            plan.constants.extend(values);
            (plan.constants.len() - LANES) as u32
        })
    }

    fn step(&mut self, plan: &mut Plan, layout: &Layout, message: u32) {
        let (step, reading) = (*plan.step(message), layout.reading(plan, message));
        let inputs = if reading.swapped { [step.inputs[1], step.inputs[0]] } else { step.inputs };
        let constant = matches!(plan.step(inputs[0]).work, Work::Constant);
        let rows = match reading.form {
            Form::Dot2 => 2,
            Form::Dot4 => 4,
            _ => 0,
        };

        // The loops split four ways: kept or summed, and along the lanes or not.
        let dotted = if rows > 0 { layout.blocks[inputs[1] as usize].colours } else { 0 };
        let in_lanes = layout.blocks[message as usize].colours | dotted;
        let mut nest = fixed_nest(plan, message).map(IntoIterator::into_iter);
        let mut parts: [Axes<3>; 4] = Default::default();
        for of in plan.loops_of(step.node) {
            let summed = usize::from(of.slots[usize::from(step.side)] == NO_SLOT);
            let mut axis = nest[summed].next().expect("the nest has the node's loops");
            axis.strides.swap(0, usize::from(reading.swapped));
            parts[2 * summed + (in_lanes >> of.colour & 1) as usize].push(axis);
        }
        let start = [inputs[0], inputs[1], message].map(|m| plan.step(m).table.start as usize);
        let outer = places(&parts[0], start);
        let [block, terms, term_lanes] = [1, 2, 3].map(|part| places(&parts[part], [0; 3]));

        for (outer, entries) in
            outer.iter().flat_map(|outer| block.chunks(LANES).map(move |entries| (*outer, entries)))
        {
            self.words.clear();
            self.words.push(add(outer, entries[0])[2] as u32);
            if rows == 0 {
                for &term in &terms {
                    let lanes = spread(entries, add(outer, term));
                    if self.mark(plan, constant, &lanes) {
                        self.term(plan, reading.form, constant, &lanes);
                    }
                }
            } else {
                self.dots(
                    plan,
                    constant,
                    rows,
                    entries.iter().map(|&entry| add(outer, entry)),
                    &terms,
                    &term_lanes,
                );
            }
            let per_term = Class { form: reading.form, constant, terms: 1 }.words() - 1;
            if self.words.len() > 1 {
                self.outputs
                    .entry(((self.words.len() - 1) / per_term) as u32)
                    .or_default()
                    .extend(&self.words);
            }
        }
        for (terms, code) in std::mem::take(&mut self.outputs) {
            plan.programs.push(Class { form: reading.form, constant, terms }, &code);
        }
        plan.steps[message as usize].work = Work::Flat(plan.programs.finish());
    }

    /// Whether any lane's product can be non-zero. Notes that its output then can be too.
    #[inline]
    fn mark(&mut self, plan: &Plan, constant: bool, lanes: &Lanes) -> bool {
        let mut any = false;
        for &[x, y, out] in lanes.iter().flatten() {
            let live =
                if constant { !is_zero(plan.constants[x]) } else { self.support[x] } && self.support[y];
            self.support[out] |= live;
            any |= live;
        }
        any
    }

    fn term(&mut self, plan: &mut Plan, form: Form, constant: bool, lanes: &Lanes) {
        let gathered = |operand: usize| lanes.map(|lane| lane.map_or(ZEROS, |at| at[operand] as u32));
        let (x, y) = (gathered(0), gathered(1));
        if constant {
            let values = lanes.map(|lane| lane.map_or(0.0, |at| plan.constants[at[0]]));
            let vector = self.constant(plan, values);
            self.words.push(vector);
        } else {
            self.words
                .extend(&x[..if matches!(form, Form::GatherSplat | Form::GatherGather) { LANES } else { 1 }]);
        }
        self.words
            .extend(&y[..if matches!(form, Form::VectorGather | Form::GatherGather) { LANES } else { 1 }]);
    }

    /// One output vector whose entries are each a dot product. Shorter ones are filled up with zeros.
    fn dots(
        &mut self,
        plan: &mut Plan,
        constant: bool,
        rows: usize,
        entries: impl Iterator<Item = Place>,
        terms: &[Place],
        term_lanes: &[Place],
    ) {
        let mut lists: [Vec<Lanes>; LANES] = Default::default();
        for (list, entry) in lists.iter_mut().zip(entries) {
            let all = terms
                .iter()
                .flat_map(|&term| term_lanes.chunks(LANES).map(move |lanes| spread(lanes, add(entry, term))));
            list.extend(all.filter(|lanes| self.mark(plan, constant, lanes)));
        }
        for index in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
            for list in &lists[..rows] {
                self.term(plan, Form::VectorVector, constant, list.get(index).unwrap_or(&[None; LANES]));
            }
        }
    }
}

#[inline]
fn spread(lanes: &[Place], from: Place) -> Lanes {
    std::array::from_fn(|lane| lanes.get(lane).map(|&at| add(from, at)))
}
