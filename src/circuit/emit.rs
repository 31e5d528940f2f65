//! Writes a drafted tape: its operations, the code of its sums, and the constants as that code reads them.

use rustc_hash::FxHashMap;

use super::{Assurance, Formula, Outputs, TableId, TapePlan};
use crate::{
    compile::{Products, Support},
    kernel::{
        Reduce,
        nest::{Axes, Axis, places, visit},
        range::is_zero,
        strips::{
            Bound, Exit, Extended, Op, Place, Refill, StripRun, Sums, TalliedEntry, Tape, TapeParts, VECTOR,
            WIDEST_STRIP,
        },
    },
};

/// The code of a sum is repeated along its outer axes, provided that each round has this many terms.
const TERMS_PER_REPEAT: usize = 16;
/// A sum with more products than this is not searched for the zeros of computed tables, so that it can be repeated.
const MOST_SEARCHED: usize = 1 << 18;
/// What a table takes while a tape is written, besides its entries.
const TABLE_BYTES: usize = 1024;

/// A sum's loops. A splat operand comes first.
struct Loops {
    operands: [TableId; 2],
    splat: bool,
    along: Axes<3>,
    rows: Axes<3>,
    repeats: Axes<3>,
    terms: Axes<3>,
}

fn offsets(axes: &[Axis<3>]) -> Vec<[usize; 3]> {
    let mut all = Vec::with_capacity(places(axes));
    visit(axes, [0; 3], &mut |at| all.push(at));
    all
}

fn add(a: [usize; 3], b: [usize; 3]) -> [usize; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

impl TapePlan<'_> {
    /// The sum behind a table, unless it is only ever picked.
    fn sum_of(&self, value: TableId) -> Option<([TableId; 2], &[u32], Reduce)> {
        let Formula::Sum { operands, summed, reduce, picked } = &self.circuit.table(value).definition else {
            return None;
        };
        let hard = picked.is_some()
            && matches!(self.circuit.table(operands[1]).definition, Formula::Indicator { .. });
        (!hard).then_some((*operands, summed, *reduce))
    }

    /// If `product` is only a pick times another table, entry by entry, that table. The pick can then do it all.
    fn factor_of_pick(&self, pick: TableId, product: TableId) -> Option<TableId> {
        let (operands, summed, _) = self.sum_of(product)?;
        let other = operands[usize::from(operands[0] == pick)];
        let alike = operands.iter().all(|&operand| self.orders.of(operand) == self.orders.of(product));
        let alone =
            operands.contains(&pick) && self.circuit.is_picked(pick) && self.readers[pick.index()] == 1;
        (alone
            && alike
            && summed.is_empty()
            && !self.circuit.is_constant(other)
            && self.place(product).start >= self.kept)
            .then_some(other)
    }

    fn is_searched(&self, value: TableId, summed: &[u32]) -> bool {
        self.circuit.entries(self.circuit.axes(value)).saturating_mul(self.circuit.entries(summed))
            <= MOST_SEARCHED
    }

    fn loops(&self, value: TableId, mut operands: [TableId; 2], summed: &[u32], may_repeat: bool) -> Loops {
        let (strip, out) = (self.orders.strip_of_sum(value), self.orders.of(value));
        if strip.splat[1] {
            operands.reverse();
        }
        let nest = |variables| {
            self.circuit.nest(variables, [self.orders.of(operands[0]), self.orders.of(operands[1]), out])
        };
        let (mut rows, mut repeats, terms) = (nest(&out[strip.axes..]), Axes::new(), nest(summed));
        for at in (0..rows.len()).rev().filter(|_| may_repeat) {
            let varies = (0..2).any(|i| self.circuit.is_constant(operands[i]) && rows[at].strides[i] != 0);
            if !varies && places(&rows) / rows[at].len as usize * places(&terms) >= TERMS_PER_REPEAT {
                repeats.insert(0, rows.remove(at));
            }
        }
        Loops {
            operands,
            splat: strip.splat.contains(&true),
            along: nest(&out[..strip.axes]),
            rows,
            repeats,
            terms,
        }
    }

    /// No fewer than the bytes of the tape, and those that writing it takes.
    pub fn bytes(&self) -> f64 {
        let (circuit, mut words) = (self.circuit, 0.0);
        let entries = |value: TableId| circuit.entries(circuit.axes(value)) as f64;
        for &value in &self.needed {
            words += entries(value) / 8.0;
            if let Formula::Sum { operands: [rows, _], ref summed, picked: Some(_), .. } =
                circuit.table(value).definition
            {
                words += 3.0 * (entries(rows) + (VECTOR * circuit.entries(summed)) as f64);
            }
            if let Some((operands, summed, _)) = self.sum_of(value) {
                let loops = self.loops(value, operands, summed, !self.is_searched(value, summed));
                let [along, rows, repeats, terms] =
                    [loops.along, loops.rows, loops.repeats, loops.terms].map(|axes| places(&axes) as f64);
                let outputs =
                    rows * if circuit.lanes > 1 { along } else { along.min(along / VECTOR as f64 + 3.0) };
                let copied =
                    |&operand: &TableId| (rows * terms).min(entries(operand)) * along * circuit.lanes as f64;
                let constants: f64 =
                    operands.iter().filter(|&&operand| circuit.is_constant(operand)).map(copied).sum();
                words += outputs * (terms + 1.0)
                    + 3.0 * constants.min(3.0 * rows * terms * along)
                    + 2.0 * (repeats + terms + along);
            }
        }
        words += self.outputs.counted.iter().map(|counted| 4.0 * entries(counted.constant)).sum::<f64>();
        // Lists double as they grow.
        2.0 * size_of::<f64>() as f64 * words + (TABLE_BYTES * self.needed.len()) as f64
    }

    /// Where each table's flags start, and the flags. There are none if no constant is zero.
    fn support(&self) -> (Vec<usize>, Option<Support>) {
        let circuit = self.circuit;
        let has_zeros = |&value: &TableId| {
            circuit.fixed_entries(value).is_some_and(|entries| entries.iter().any(|&entry| is_zero(entry)))
        };
        if !self.needed.iter().any(has_zeros) {
            return (vec![0; circuit.tables.len()], None);
        }
        let (mut starts, mut possible, mut nests) = (vec![0; circuit.tables.len()], Vec::new(), Vec::new());
        let mut whole: Vec<TableId> = Vec::new();
        for &value in &self.needed {
            starts[value.index()] = possible.len();
            let len = circuit.entries(circuit.axes(value));
            match (&circuit.table(value).definition, circuit.fixed_entries(value)) {
                (_, Some(entries)) => possible.extend(entries.iter().map(|&entry| !is_zero(entry))),
                (&Formula::Normalised(source), _) => {
                    starts[value.index()] = starts[source.index()];
                    whole.push(source);
                }
                (Formula::Sum { operands, summed, picked: None, .. }, _)
                    if self.is_searched(value, summed) =>
                {
                    let (tables, loops) =
                        ([operands[0], operands[1], value], [self.orders.of(value), summed].concat());
                    nests.push((
                        tables,
                        circuit.nest(&loops, tables.map(|table| self.orders.of(table))).to_vec(),
                    ));
                    possible.resize(possible.len() + len, false);
                }
                _ => {
                    whole.extend(self.sum_of(value).iter().flat_map(|sum| sum.0));
                    possible.resize(possible.len() + len, true);
                }
            }
        }
        let mut support = Support { wanted: vec![false; possible.len()], possible };
        let flags = |value: TableId| {
            starts[value.index()]..starts[value.index()] + circuit.entries(circuit.axes(value))
        };
        whole.into_iter().for_each(|value| support.wanted[flags(value)].fill(true));
        for counted in &self.outputs.counted {
            let tables = [counted.constant, counted.sum];
            let nest =
                circuit.nest(circuit.axes(counted.constant), tables.map(|table| self.orders.of(table)));
            visit(&nest, tables.map(|table| starts[table.index()]), &mut |[entry, sum]| {
                support.wanted[sum] |= support.possible[entry]
            });
        }
        support.complete(
            nests
                .iter()
                .map(|(tables, nest)| Products { starts: tables.map(|table| starts[table.index()]), nest }),
        );
        (starts, Some(support))
    }

    pub fn emit(&self) -> Tape {
        let (starts, support) = self.support();
        let tape = TapeParts {
            lanes: self.circuit.lanes,
            kept: self.kept,
            arena: self.arena,
            waste: self.waste,
            constants: vec![0.0],
            ..Default::default()
        };
        let mut summed = vec![false; self.circuit.tables.len()];
        for &value in &self.needed {
            if let Formula::Sum { operands, picked: None, .. } = self.circuit.table(value).definition {
                operands.into_iter().for_each(|operand| summed[operand.index()] = true);
            }
        }
        let mut emitter =
            Emitter { draft: self, summed, starts, support, tape, copies: FxHashMap::default() };
        let mut ops = |values| emitter.ops(values);
        let (mut ops, counting) = (ops(&self.needed[..self.counting]), ops(&self.needed[self.counting..]));
        ops.extend(counting.iter().filter_map(|op| {
            if let Op::Share { bound, .. } = op { Some(Op::Check(bound.clone())) } else { None }
        }));
        let evidence = emitter.bound(&Assurance {
            gauges: self.outputs.totals.iter().copied().collect(),
            ..Assurance::default()
        });
        let tallies = emitter.tallies();
        Tape::new(TapeParts { ops, counting, evidence, tallies, exits: self.exits(), ..emitter.tape })
    }

    /// Neighbouring tables leave together, and so do the two rows where they are the same.
    fn exits(&self) -> Vec<Exit> {
        let (Outputs { next, reads, .. }, mut exits) = (&self.outputs, Vec::new());
        let sets = if next == reads { vec![(next, 0..2)] } else { vec![(next, 0..1), (reads, 1..2)] };
        for (values, rows) in sets {
            let mut tables: Vec<Place> = values.iter().map(|&value| self.place(value)).collect();
            tables.dedup_by(|next, kept| {
                (kept.start + kept.len == next.start).then(|| kept.len += next.len).is_some()
            });
            let mut first = 0;
            for table in tables {
                exits.push(Exit { table, rows: rows.clone(), first });
                first += table.len / self.circuit.lanes;
            }
        }
        exits
    }
}

struct Emitter<'a> {
    draft: &'a TapePlan<'a>,
    /// Per table: a sum reads it, and not only picks.
    summed: Vec<bool>,
    starts: Vec<usize>,
    support: Option<Support>,
    tape: TapeParts,
    /// The constants of the sum under way, by operand, first entry, place in the strip and width.
    copies: FxHashMap<[u32; 4], u32>,
}

impl Emitter<'_> {
    fn ops(&mut self, values: &[TableId]) -> Vec<Op> {
        let mut ops = Vec::new();
        for (at, &value) in values.iter().enumerate() {
            match (
                ops.last_mut(),
                at.checked_sub(1).and_then(|before| self.draft.factor_of_pick(values[before], value)),
            ) {
                (Some(Op::Pick { table, by, gauge: None, .. }), Some(other)) => {
                    (*table, *by) = (self.draft.place(value), Some(self.draft.place(other).start));
                }
                _ => ops.extend(self.op(value)),
            }
        }
        ops
    }

    fn op(&mut self, value: TableId) -> Option<Op> {
        let draft = self.draft;
        let (own, gauge) = (draft.circuit.table(value), draft.gauges[value.index()]);
        let table = if draft.circuit.is_constant(value) { return None } else { draft.place(value) };
        let gauge_of = |value: TableId| draft.gauges[value.index()].expect("the draft placed the gauge");
        Some(match own.definition {
            Formula::Constant { .. } => return None,
            Formula::Carried { row, first } => Op::Carry { row, first, table, gauge: gauge_of(value) },
            Formula::Weights { first, column } => Op::Weigh {
                first,
                column,
                table,
                gauge: gauge_of(value),
                indicated: self.summed[value.index()],
            },
            Formula::Indicator { column } => Op::Indicate { column, table },
            Formula::Sum { picked: None, .. } => Op::Sums(self.sums(value)?),
            Formula::Sum { operands, picked: Some(column), ref summed, reduce } => {
                let known =
                    draft.circuit.table(operands[0]).known.times(&draft.circuit.table(operands[1]).known);
                let mix = self.sums(value).map(|sums| Box::new((sums, self.bound(&known), table.start)));
                let (first_row, states) =
                    (self.rows(value, operands[0], summed, reduce), draft.circuit.entries(summed));
                Op::Pick { column, first_row, states, table, by: None, mix, gauge }
            }
            Formula::Normalised(source) => Op::Normalise {
                from: draft.place(source),
                to: table.start,
                bound: self.bound(&draft.circuit.table(source).known),
                gauge,
                measured: draft.measured[value.index()],
            },
            Formula::Share { total } => {
                Op::Share { to: table.start, bound: self.bound(&own.known), total: gauge_of(total) }
            }
        })
    }

    fn bound(&mut self, known: &Assurance) -> Bound {
        let first = self.tape.gauges.len();
        self.tape.gauges.extend(
            known
                .gauges
                .iter()
                .map(|gauge| self.draft.gauges[gauge.index()].expect("the draft placed the gauge")),
        );
        Bound {
            exponent: known.exponent as f64,
            depth: known.depth as f64,
            gauges: first..self.tape.gauges.len(),
        }
    }

    /// Appends the sum or maximum of some entries of a constant.
    fn push_constant(&mut self, constant: TableId, entries: impl Iterator<Item = usize>, reduce: Reduce) {
        let Formula::Constant { entries: all, adjustable } = &self.draft.circuit.table(constant).definition
        else {
            unreachable!("it is a constant")
        };
        let (place, mut value) = (self.tape.constants.len() as u32, Extended::ZERO);
        for entry in entries {
            value = value.join(reduce, Extended::new(all[entry], 0));
            if let Some(table) = *adjustable {
                self.tape.refills.resize_with(self.tape.refills.len().max(table + 1), Vec::new);
                self.tape.refills[table].push(Refill { place, entry: entry as u32, reduce });
            }
        }
        self.tape.constants.push(if value.plain() > 0.0 { value.plain() } else { value.pack().0 });
    }

    fn align_constants(&mut self, unit: usize) -> usize {
        self.tape.constants.resize(self.tape.constants.len().next_multiple_of(unit), 0.0);
        self.tape.constants.len()
    }

    fn rows(&mut self, value: TableId, constant: TableId, picking: &[u32], reduce: Reduce) -> usize {
        let (circuit, orders) = (self.draft.circuit, &self.draft.orders);
        let [entries, states] =
            [orders.of(value), picking].map(|variables| circuit.nest(variables, [orders.of(constant)]));
        let (start, Axis { len, strides: [stride] }) = (self.align_constants(VECTOR), states[0]);
        for states in std::iter::once(0..len).chain((0..len).map(|state| state..state + 1)) {
            visit(&entries, [0], &mut |[entry]| {
                self.push_constant(
                    constant,
                    states.clone().map(|state| entry + (state * stride) as usize),
                    reduce,
                )
            });
            self.align_constants(VECTOR);
        }
        start
    }

    fn tallies(&mut self) -> Vec<TalliedEntry> {
        let (draft, mut tallies) = (self.draft, Vec::new());
        for counted in &draft.outputs.counted {
            let (tables, fixed) =
                ([counted.constant, counted.sum], draft.circuit.fixed_entries(counted.constant));
            let nest = draft
                .circuit
                .nest(draft.circuit.axes(counted.constant), tables.map(|table| draft.orders.of(table)));
            visit(&nest, [0; 2], &mut |[entry, sum]| {
                if fixed.is_none_or(|entries| !is_zero(entries[entry])) {
                    let sum = (draft.place(counted.sum).start + sum * self.tape.lanes) as u32;
                    tallies.push(TalliedEntry {
                        sum,
                        constant: self.tape.constants.len() as u32,
                        count: counted.places[entry],
                    });
                    self.push_constant(counted.constant, std::iter::once(entry), Reduce::Sum);
                }
            });
        }
        tallies
    }

    fn sums(&mut self, value: TableId) -> Option<Sums> {
        let (draft, lanes) = (self.draft, self.tape.lanes);
        let (operands, summed, reduce) = draft.sum_of(value)?;
        let searched = self.support.is_some() && draft.is_searched(value, summed);
        let loops = draft.loops(value, operands, summed, !searched);
        let (along, terms, first_run) =
            (offsets(&loops.along), offsets(&loops.terms), self.tape.code.runs.len());
        let tables = [loops.operands[0], loops.operands[1], value];
        let (starts, fixed) = (
            tables.map(|table| self.starts[table.index()]),
            loops.operands.map(|of| draft.circuit.fixed_entries(of)),
        );
        let support = self.support.take();
        let counts = |at: [usize; 3]| match &support {
            Some(support) if searched => support.counts(add(starts, at)),
            _ => (0..2).all(|i| fixed[i].is_none_or(|entries| !is_zero(entries[at[i]]))),
        };
        let accumulate = draft.place(value).start < draft.kept;
        self.copies.clear();
        // Each part of a strip, as its first entry and length, with the terms that count anywhere in it.
        let mut parts: Vec<(usize, usize, Vec<[usize; 3]>)> = Vec::new();
        visit(&loops.rows, [0; 3], &mut |row| {
            let mut done = 0;
            while done < along.len() {
                let len = 1 << (along.len() - done).min(VECTOR.div_ceil(lanes)).ilog2();
                let part = &along[done..done + len];
                let live = terms
                    .iter()
                    .map(|&term| add(row, term))
                    .filter(|&term| part.iter().any(|&at| counts(add(term, at))));
                parts.push((done, len, live.collect()));
                done += len;
                while let [.., before, last] = &mut parts[..]
                    && (before.1, &before.2) == (last.1, &last.2)
                    && 2 * last.1 * lanes <= WIDEST_STRIP
                {
                    before.1 *= 2;
                    parts.pop();
                }
            }
            // A ragged end becomes one strip that overlaps the one before, unless it adds to what is there.
            let ragged = parts.iter().rposition(|part| part.1 == parts[0].1).map_or(0, |last| last + 1);
            if parts.len() > ragged + 1
                && along.len() >= VECTOR
                && !accumulate
                && parts.iter().all(|part| part.2 == parts[0].2)
            {
                let len = (along.len() - parts[ragged].0).next_power_of_two();
                parts.truncate(ragged + 1);
                (parts[ragged].0, parts[ragged].1) = (along.len() - len, len);
            }
            for (first, len, live) in parts.drain(..) {
                self.open_output(first_run, len * lanes);
                self.tape
                    .code
                    .pairs
                    .push([(draft.place(value).start + (row[2] + first) * lanes) as u32, live.len() as u32]);
                for term in live {
                    let places = [0, 1].map(|operand| {
                        self.operand(&loops, operand, term[operand], first, &along[first..first + len])
                    });
                    self.tape.code.pairs.push(places);
                }
            }
        });
        self.support = support;
        let (first_repeat, code) = (self.tape.code.repeats.len(), &mut self.tape.code);
        visit(&loops.repeats, [0; 3], &mut |at| code.repeats.push(at.map(|at| (at * lanes) as u32)));
        Some(Sums {
            reduce,
            constant: loops.operands.map(|operand| draft.circuit.is_constant(operand)),
            splat: loops.splat,
            accumulate,
            sparse: loops.splat
                && lanes == 1
                && draft
                    .circuit
                    .is_findings(loops.operands[0], draft.circuit.axes(loops.operands[0]).len() + 1),
            runs: first_run..code.runs.len(),
            repeats: first_repeat..code.repeats.len(),
        })
    }

    fn open_output(&mut self, first_run: usize, width: usize) {
        let code = &mut self.tape.code;
        match code.runs[first_run..].last_mut() {
            Some(run) if run.width as usize == width => run.outputs += 1,
            _ => code.runs.push(StripRun { width: width as u32, outputs: 1, start: code.pairs.len() as u32 }),
        }
    }

    /// Where a term finds an operand, for the `part` of a strip that starts at its entry `first`.
    fn operand(
        &mut self,
        loops: &Loops,
        operand: usize,
        entry: usize,
        first: usize,
        part: &[[usize; 3]],
    ) -> u32 {
        let (value, lanes) = (loops.operands[operand], self.tape.lanes);
        if !self.draft.circuit.is_constant(value) {
            return (self.draft.place(value).start + (entry + part[0][operand]) * lanes) as u32;
        }
        let (first, width) = if operand == 0 && loops.splat { (0, 1) } else { (first, part.len() * lanes) };
        let key = [operand, entry, first, width].map(|number| number as u32);
        if let Some(&place) = self.copies.get(&key) {
            return place;
        }
        let place = self.align_constants(width.min(VECTOR)) as u32;
        for at in 0..width {
            self.push_constant(value, std::iter::once(entry + part[at / lanes][operand]), Reduce::Sum);
        }
        self.copies.insert(key, place);
        place
    }
}
