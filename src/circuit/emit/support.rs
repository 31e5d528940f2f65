//! Which entries of a tape's tables can be non-zero, and which of those are wanted.

use crate::{
    circuit::{Formula, TableId, TapePlan},
    compile::{Products, Support},
    kernel::{nest::visit, range::is_zero},
};

impl TapePlan<'_> {
    /// Where each table's flags start, and the flags. There are none if no constant is zero.
    pub(super) fn support(&self) -> (Vec<usize>, Option<Support>) {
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
}
