//! Orders the axes of a circuit's tables, so that its sums run along long strips.
//!
//! A sum's strip is some innermost axes of its result. An operand must have the same ones innermost, or none of them.
//! A constant suits any strip, since it is copied out as the code reads it.

use super::{Circuit, Formula, TableId};
use crate::{
    compile::search::shape::Scope,
    kernel::strips::{VECTOR, WIDEST_STRIP},
};

// In cycles, on a core that loads two vectors in each.
/// Reading a term's places and going round the loop.
const TERM: f32 = 1.3;
/// Loading one vector of an operand.
const LOAD: f32 = 0.5;
/// More for a vector of constants, which take room in the nearest cache.
const CONSTANT_LOAD: f32 = 0.3;
/// Starting an output.
const OUTPUT: f32 = 2.0;
/// A longer strip gains nothing, and repeats more constants.
const LONG_ENOUGH: usize = 4 * WIDEST_STRIP;
/// Starting a table.
const TABLE: f32 = 30.0;
const PASSES: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Strip {
    /// How many of the result's axes it runs along.
    pub axes: usize,
    /// Per operand: it is one number for the whole strip.
    pub splat: [bool; 2],
    cost: f32,
}

/// Each table's axes, innermost first.
pub(super) struct Orders<'a> {
    circuit: &'a Circuit<'a>,
    axes: Vec<Scope>,
}

impl<'a> Orders<'a> {
    /// Starts from one order of all variables, lowest rank innermost, and then lets each table follow its neighbours.
    pub fn choose(circuit: &'a Circuit<'a>, needed: &[TableId], ranks: &[usize]) -> Self {
        let mut orders = Orders { circuit, axes: vec![Scope::new(); circuit.tables.len()] };
        let mut users = vec![Vec::new(); circuit.tables.len()];
        for &value in needed {
            let table = circuit.table(value);
            orders.axes[value.index()] = table.axes.clone();
            if !table.pinned {
                orders.axes[value.index()].sort_unstable_by_key(|&v| (ranks.get(v as usize), v));
            }
            if let Formula::Sum { operands, .. } = table.definition {
                operands
                    .into_iter()
                    .chain([value])
                    .for_each(|table| users[orders.owner(table).index()].push(value));
            }
        }
        let is_free = |&&value: &&TableId| {
            let table = circuit.table(value);
            circuit.lanes == 1
                && !table.pinned
                && table.axes.len() > 1
                && matches!(table.definition, Formula::Sum { .. })
        };
        for _ in 0..PASSES {
            let free = needed.iter().filter(is_free);
            if !free.fold(false, |changed, &value| orders.improve(value, &users[value.index()]) | changed) {
                break;
            }
        }
        orders
    }

    /// Normalising keeps the order.
    fn owner(&self, value: TableId) -> TableId {
        if let Formula::Normalised(source) = self.circuit.table(value).definition { source } else { value }
    }

    pub fn of(&self, value: TableId) -> &[u32] {
        &self.axes[self.owner(value).index()]
    }

    fn improve(&mut self, value: TableId, sums: &[TableId]) -> bool {
        let (own, mut candidates) = (self.axes[value.index()].clone(), Vec::new());
        for &sum in sums {
            let Formula::Sum { operands, .. } = self.circuit.table(sum).definition else { continue };
            for other in operands.into_iter().chain([sum]).map(|table| self.of(table)) {
                let shared = other.iter().copied().filter(|v| own.contains(v));
                let rest = own.iter().copied().filter(|v| !other.contains(v));
                candidates.extend([
                    shared.clone().chain(rest.clone()).collect::<Scope>(),
                    rest.chain(shared).collect(),
                ]);
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let mut cost = |axes: &Scope| {
            self.axes[value.index()].clone_from(axes);
            sums.iter().map(|&sum| self.strip(sum).map_or(0.0, |strip| strip.cost)).sum::<f32>()
        };
        let mut best = (cost(&own), &own);
        for candidate in &candidates {
            best = std::cmp::min_by(best, (cost(candidate), candidate), |a, b| a.0.total_cmp(&b.0));
        }
        self.axes[value.index()].clone_from(best.1);
        *best.1 != own
    }

    /// The cheapest strip for a sum. `None` for any other table, and for a pick, whose rows suit any order.
    fn strip(&self, value: TableId) -> Option<Strip> {
        match self.circuit.table(value).definition {
            Formula::Sum { picked: None, .. } => Some(self.strip_of_sum(value)),
            _ => None,
        }
    }

    pub fn cycles(&self, value: TableId) -> f64 {
        let copy = (self.circuit.entries(self.of(value)) * self.circuit.lanes).div_ceil(VECTOR) as f32;
        f64::from(TABLE + self.strip(value).map_or(copy, |strip| strip.cost))
    }

    pub fn strip_of_sum(&self, value: TableId) -> Strip {
        let (circuit, out) = (self.circuit, self.of(value));
        let Formula::Sum { operands, summed, .. } = &circuit.table(value).definition else {
            unreachable!("it is a sum")
        };
        let strip = |axes: usize| {
            let along = &out[..axes];
            let is_splat = |operand: TableId| {
                let apart = !self.of(operand).iter().any(|v| along.contains(v));
                match (circuit.is_constant(operand), circuit.lanes > 1) {
                    (true, false) => Some(apart),
                    (true, true) | (false, false) if apart => Some(true),
                    (true, true) => None,
                    (false, _) => self.of(operand).starts_with(along).then_some(false),
                }
            };
            let (first, second) = (is_splat(operands[0])?, is_splat(operands[1])?);
            let splat = [first, second && !first];
            let load = |i: usize| {
                if splat[i] {
                    0.0
                } else {
                    LOAD + CONSTANT_LOAD * f32::from(circuit.is_constant(operands[i]))
                }
            };
            let output = |width: usize| {
                let vectors = width.div_ceil(VECTOR) as f32;
                circuit.entries(summed) as f32 * TERM.max(vectors * (load(0) + load(1))) + OUTPUT + vectors
            };
            let len = circuit.entries(along) * circuit.lanes;
            let narrower =
                (0..WIDEST_STRIP.ilog2()).filter(|bit| len >> bit & 1 == 1).map(|bit| output(1 << bit));
            let row = (len / WIDEST_STRIP) as f32 * output(WIDEST_STRIP) + narrower.sum::<f32>();
            Some(Strip { axes, splat, cost: row * circuit.entries(&out[axes..]) as f32 })
        };
        let is_short =
            |&axes: &usize| axes == 0 || circuit.entries(&out[..axes - 1]) * circuit.lanes < LONG_ENOUGH;
        let strips = (0..=out.len()).take_while(is_short).filter_map(strip);
        strips.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("single entries suit any sum")
    }
}
