//! A small tree as one program over single entries, which a batch runs with a case in each lane.

use std::{collections::BTreeMap, ops::Range};

use super::{lower::interleave, slots::Slots};
use crate::{
    image::{Image, Message, PerMessage, Sender, Side, Tree, Work},
    kernel::{
        flat::{CASES, Class, Form, Program, Programs},
        nest::{Axes, Axis, places, visit},
        range::{MAX_SPREAD, Scale, is_zero},
    },
};

/// What is known of an entry before any case is.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Known(f64),
    /// The place of its lanes in the arena.
    Lanes(u32),
}

/// Lanes of zeros and of ones start the arena.
pub(crate) const ZEROS: u32 = 0;
pub(crate) const ONES: u32 = CASES as u32;

/// An entry of a network's table, whose expected count is `factor` times the sum over cases of `lanes` / P(e).
pub(crate) struct Tally {
    pub lanes: u32,
    pub entry: u32,
    pub factor: f64,
}

pub(crate) struct Circuit {
    pub programs: Programs,
    pub program: Program,
    pub constants: Vec<f64>,
    /// How many numbers the arena holds.
    pub arena: usize,
    /// Lanes that always hold one value.
    pub fills: Vec<(u32, f64)>,
    /// Per column, where its finding goes: one vector per state.
    pub findings: Vec<u32>,
    /// Per state of each variable that is read: P(state, the other findings).
    pub incoming: Vec<u32>,
    /// P(e) is this times `2^exponent`.
    pub total: u32,
    pub exponent: i64,
    pub tallies: Vec<Tally>,
}

struct Builder<'a> {
    plan: &'a Image,
    /// Per message, its entries; the first axis is fastest.
    tables: PerMessage<Vec<Entry>>,
    constants: Vec<f64>,
    arena: usize,
    fills: Vec<(u32, f64)>,
    /// The outputs of the step under way.
    outputs: BTreeMap<Class, Vec<u32>>,
}

impl Circuit {
    /// `None` if the tree is too large for one, or could leave the floating-point range.
    pub fn new(tree: &Tree, columns: &[usize], reads: &[usize], with_counts: bool) -> Option<Circuit> {
        let (plan, graph) = (tree.image(), &tree.image().graph);
        let leaves = graph.leaves().filter(|leaf| leaf.1.is_constant()).map(|leaf| plan.steps[leaf.0].growth);
        let sums = (0..graph.domains.len()).map(|v| Scale::of_sum(graph.domains.card(v) as usize));
        let scale = leaves.chain(sums).try_fold(Scale::default(), |all, own| {
            (all + own).spread().le(&MAX_SPREAD).then_some(all + own)
        })?;
        if !plan.joined.as_ref().is_some_and(|joined| joined.scale.is_narrow())
            || !plan.ports.adjustable.is_empty()
        {
            return None;
        }
        let tables = graph.per_message(|_| Vec::new());
        let mut builder = Builder {
            plan,
            tables,
            constants: Vec::new(),
            arena: 2 * CASES,
            fills: Vec::new(),
            outputs: BTreeMap::new(),
        };
        let findings = builder.fill_leaves(columns);
        let inputs = builder.arena;

        let root = graph.finding(reads.last().copied().unwrap_or(graph.root()));
        let incoming = reads.iter().map(|&v| graph.finding(v)).chain([root]);
        let factors =
            graph.leaves.iter().copied().take(if with_counts { tree.network().factor_count() } else { 0 });
        let needed = graph.needed_for(incoming.chain(factors.clone()).map(Message::reverse));
        let mut runs = graph.per_message(|_| Vec::new());
        for (message, sender) in graph.steps().filter(|step| needed[step.0]) {
            builder.step(message, sender);
            runs[message] = builder.take_outputs();
        }
        let mut ordered = Vec::new();
        interleave(graph, &runs, |_, class, code| ordered.extend(class.map(|class| (class, code.to_vec()))));

        let [own, other] = root.both_ways().map(|m| builder.tables[m].clone());
        let total = builder.sum(own.into_iter().zip(other));
        let mut total = builder.lanes(total);
        let mut incoming = Vec::new();
        for &variable in reads {
            for state in 0..graph.domains[variable].states as usize {
                let live = graph.domains.live_number(variable, state);
                let entry = live.map(|live| builder.tables[graph.finding(variable).reverse()][live]);
                incoming.push(builder.lanes(entry.unwrap_or(Entry::Known(0.0))));
            }
        }
        let mut tallies = builder.tallies(tree, factors);
        ordered.extend(builder.take_outputs());
        let Builder { mut constants, arena, mut fills, .. } = builder;
        constants.extend([0.0; CASES]);

        let mut slots = Slots::new(inputs, arena);
        let kept =
            fills.iter_mut().map(|fill| &mut fill.0).chain(tallies.iter_mut().map(|tally| &mut tally.lanes));
        kept.chain(&mut incoming).chain([&mut total]).for_each(|at| slots.read(at));
        let mut programs = slots.pack(ordered);
        let (program, exponent, arena) = (programs.finish(), scale.exponent(), slots.arena);
        Some(Circuit {
            programs,
            program,
            constants,
            arena,
            fills,
            findings,
            incoming,
            total,
            exponent,
            tallies,
        })
    }
}

impl Builder<'_> {
    fn take(&mut self, vectors: usize) -> Range<u32> {
        self.arena += vectors * CASES;
        (self.arena - vectors * CASES) as u32..self.arena as u32
    }

    fn take_outputs(&mut self) -> Vec<(Class, Vec<u32>)> {
        std::mem::take(&mut self.outputs).into_iter().collect()
    }

    /// Returns where each column's finding goes.
    fn fill_leaves(&mut self, columns: &[usize]) -> Vec<u32> {
        let plan = self.plan;
        for (message, _) in plan.graph.leaves() {
            let (step, axes) =
                (plan.steps[message], plan.graph.axes(message).iter().zip(plan.strides(message)));
            let axes: Axes<1> =
                axes.map(|(&v, &stride)| Axis { len: plan.graph.card(v), strides: [stride] }).collect();
            let value =
                |at: usize| if matches!(step.work, Work::Constant) { plan.constants.get()[at] } else { 1.0 };
            visit(&axes, [step.table.start as usize], &mut |[at]| {
                self.tables[message].push(Entry::Known(value(at)))
            });
        }
        let mut findings = Vec::new();
        for &variable in columns {
            let start = self.take(plan.graph.domains[variable].states as usize).start;
            let live = plan.graph.domains.live(variable).iter();
            self.tables[plan.graph.finding(variable)] =
                live.map(|state| Entry::Lanes(start + state * CASES as u32)).collect();
            findings.push(start);
        }
        findings
    }

    fn step(&mut self, message: Message, step: Sender) {
        let ([x, y], side) = (step.side.others(), step.side);
        let (mut nest, mut sizes) = ([Axes::<2>::new(), Axes::new()], [1; 3]);
        for of in self.plan.graph.loops(step.node) {
            let len = self.plan.graph.card(of.variable);
            let mut stride = |side: Side| {
                let stride = if of.is_summed(side) { 0 } else { sizes[side as usize] };
                sizes[side as usize] = sizes[side as usize].max(stride * len);
                stride
            };
            nest[usize::from(of.is_summed(side))].push(Axis { len, strides: [stride(x), stride(y)] });
        }
        let (mut table, mut terms) = (Vec::with_capacity(places(&nest[0])), Vec::new());
        visit(&nest[0], [0; 2], &mut |at| {
            let [x, y] = step.inputs.map(|input| &self.tables[input]);
            visit(&nest[1], at, &mut |at| terms.push((x[at[0]], y[at[1]])));
            table.push(self.sum(terms.drain(..)));
        });
        self.tables[message] = table;
    }

    /// A sum of products, with what is known worked out now.
    fn sum(&mut self, terms: impl Iterator<Item = (Entry, Entry)>) -> Entry {
        let (mut known, mut scaled, mut products) = (0.0, Vec::new(), Vec::new());
        for term in terms {
            match term {
                (Entry::Known(a), Entry::Known(b)) => known += a * b,
                (Entry::Known(a), Entry::Lanes(b)) | (Entry::Lanes(b), Entry::Known(a)) if !is_zero(a) => {
                    scaled.push((a, b))
                }
                (Entry::Lanes(a), Entry::Lanes(b)) => products.extend([a, b]),
                _ => {}
            }
        }
        match (&scaled[..], products.is_empty()) {
            ([], true) => return Entry::Known(known),
            (&[(1.0, lanes)], true) if known == 0.0 => return Entry::Lanes(lanes),
            _ => scaled.extend((known != 0.0).then_some((known, ONES))),
        }
        // A run has one form, so where a sum mixes the two its constants become lanes.
        let constant = products.is_empty();
        for (factor, lanes) in scaled {
            let first = if constant { self.constant(factor) } else { self.filled(factor) };
            products.extend([first, lanes]);
        }
        let (out, form) = (self.take(1).start, if constant { Form::SplatVector } else { Form::VectorVector });
        let code =
            self.outputs.entry(Class { form, constant, terms: products.len() as u32 / 2 }).or_default();
        code.push(out);
        code.extend(products);
        Entry::Lanes(out)
    }

    fn constant(&mut self, value: f64) -> u32 {
        self.constants.push(value);
        self.constants.len() as u32 - 1
    }

    /// Lanes that hold one value for good.
    fn filled(&mut self, value: f64) -> u32 {
        let lanes = self.take(1).start;
        self.fills.push((lanes, value));
        lanes
    }

    fn lanes(&mut self, entry: Entry) -> u32 {
        match entry {
            Entry::Lanes(lanes) => lanes,
            Entry::Known(0.0) => ZEROS,
            Entry::Known(value) => self.filled(value),
        }
    }

    /// A family's posterior is its table times the message to it.
    fn tallies(&mut self, tree: &Tree, factors: impl Iterator<Item = Message>) -> Vec<Tally> {
        let (plan, mut tallies, mut first) = (self.plan, Vec::new(), 0);
        for (message, (scope, values)) in factors.zip(tree.network().factors()) {
            let stride = |v: usize| {
                scope
                    .iter()
                    .rev()
                    .take_while(|&&u| u != v)
                    .map(|&u| plan.graph.domains[u].states)
                    .product::<u32>()
            };
            let mut sorted = scope.to_vec();
            sorted.sort_unstable();
            let entries = sorted.into_iter().rev().fold(vec![first], |entries, v| {
                let live = plan.graph.domains.live(v);
                entries
                    .iter()
                    .flat_map(|entry| live.iter().map(move |state| entry + state * stride(v)))
                    .collect()
            });
            for (at, entry) in entries.into_iter().enumerate() {
                let (own, incoming) = (self.tables[message][at], self.tables[message.reverse()][at]);
                if let (Entry::Known(factor), true) =
                    (own, own != Entry::Known(0.0) && incoming != Entry::Known(0.0))
                {
                    tallies.push(Tally { lanes: self.lanes(incoming), entry, factor });
                }
            }
            first += values.len() as u32;
        }
        tallies
    }
}
