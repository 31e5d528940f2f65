//! Writes the code of one sum: its strips, and the terms that count in each.

use super::{Emitter, loops::Loops};
use crate::{
    circuit::TableId,
    kernel::{
        Reduce,
        nest::{Axis, places, visit},
        range::is_zero,
        strips::{StripRun, Sums, VECTOR, WIDEST_STRIP},
    },
};

fn offsets(axes: &[Axis<3>]) -> Vec<[usize; 3]> {
    let mut all = Vec::with_capacity(places(axes));
    visit(axes, [0; 3], &mut |at| all.push(at));
    all
}

fn add(a: [usize; 3], b: [usize; 3]) -> [usize; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

impl Emitter<'_> {
    pub(super) fn sums(&mut self, value: TableId) -> Option<Sums> {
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
