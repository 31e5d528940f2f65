//! How a posterior moves with each table entry.

use super::{Engine, sweep::Mode};
use crate::{Error, Result, kernel::range};

/// At a zero that nearly impossible findings hinge on, a derivative can overflow, and would then spoil its row.
const STEEPEST: f64 = 1e300;
/// Two terms that differ by less than this share differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// A number and a power of two.
type Scaled = (f64, i64);

impl Engine {
    /// The derivative of P(`target` = `state` | e) by every entry of every variable's table, zeros included.
    ///
    /// The result is laid out as the tables are, one after the other. As an entry rises, the others of its
    /// row fall in proportion, or equally if they are all zero. Unless every variable is
    /// [`adjustable`](crate::CompileOptions::adjustable), the first call on a tree compiles one on which they
    /// are, and the tree keeps it.
    pub fn sensitivity(&mut self, target: usize, state: usize) -> Result<Vec<f64>> {
        let (plan, network) = (self.plan(), &self.plan().network);
        network.require_dag("sensitivity analysis")?;
        self.require_no_counts()?;
        Error::check_index("state", state, self.readable(target)?.states as usize)?;
        if plan.adjustable.len() == network.variable_count() {
            return self.derivatives(target, state);
        }
        let mut twin = Engine::new(self.tree.all_adjustable()?)?;
        for (port, &variable) in plan.adjustable.iter().zip(&plan.options.adjustable) {
            twin.replace_table(&twin.plan().adjustable[variable], self.table_in_force(port));
        }
        for variable in 0..network.variable_count() {
            twin.set_likelihood(variable, &self.weights(variable))?;
        }
        twin.derivatives(target, state)
    }

    fn derivatives(&mut self, target: usize, state: usize) -> Result<Vec<f64>> {
        let mut marginal = vec![0.0; self.plan().variables[target].states as usize];
        self.marginal(target, &mut marginal)?;
        let (total, exponent) = self.evidence()?;
        let of_evidence = self.gradient((total, exponent));
        let weight = self.weight(target, state);
        let mut of_both = vec![(0.0, 0); of_evidence.len()];
        if !range::is_zero(weight) {
            let ((total, above), (weight, below)) = (range::split(total), range::split(weight));
            of_both = self.supposing(target, state, |engine| {
                engine.gradient((total / weight, exponent + above - below))
            });
        }
        let of_posterior =
            |(both, (evidence, exponent))| difference(both, (marginal[state] * evidence, exponent));
        let mut derivatives: Vec<f64> = of_both.into_iter().zip(of_evidence).map(of_posterior).collect();

        let mut rest = &mut derivatives[..];
        for (port, of) in self.plan().adjustable.iter().zip(&self.plan().variables) {
            let (table, own): (Vec<f64>, _) =
                (self.table_in_force(port).collect(), rest.split_off_mut(..port.given.len as usize));
            let rows = own.into_iter().flat_map(|own| own.chunks_mut(of.states as usize));
            rows.zip(table.chunks(of.states as usize))
                .for_each(|(derivatives, row)| vary_in_proportion(derivatives, row));
        }
        Ok(derivatives)
    }

    /// The derivative of P(e) by each entry on its own, over `divisor`. That is the message to each table.
    fn gradient(&self, divisor: Scaled) -> Vec<Scaled> {
        let (mantissa, below) = range::split(divisor.0);
        let (sweep, mut gradient) = (self.sweep(Mode::Sum), Vec::new());
        for port in &self.plan().adjustable {
            let (start, incoming) = (gradient.len(), port.message ^ 1);
            gradient.resize(start + port.given.len as usize, (0.0, 0));
            sweep.ensure(incoming);
            for entry in &self.plan().port_entries[port.entries.range()] {
                let value = sweep.table(incoming)[entry.incoming as usize].get();
                if !range::is_zero(value) {
                    let (value, above) = range::split(value);
                    let exponent = sweep.scale(incoming).exponent() + above - below - divisor.1;
                    gradient[start + entry.given as usize] = (value / mantissa, exponent);
                }
            }
        }
        gradient
    }
}

/// Where the findings hinge on an entry that the target does not, both terms are huge and must cancel exactly.
fn difference(first: Scaled, second: Scaled) -> f64 {
    let terms = [first, second];
    let Some(shared) = terms.iter().filter(|term| !range::is_zero(term.0)).map(|term| term.1).max() else {
        return 0.0;
    };
    let [first, second] = terms.map(|(value, exponent)| range::plain(value, exponent - shared));
    let gap = (first - second).abs();
    if gap <= ROUNDING * first {
        return 0.0;
    }
    let size = range::plain(gap, shared).min(STEEPEST);
    if first > second { size } else { 0.0 - size }
}

/// Turns derivatives by free entries into those along which the row keeps its sum.
fn vary_in_proportion(derivatives: &mut [f64], row: &[f64]) {
    // Per entry, the others' total, weighted derivative and plain derivative. Subtracting its own from the whole would cancel.
    let mut others = vec![[0.0; 3]; row.len()];
    for backward in [false, true] {
        let mut sums = [0.0; 3];
        for at in (0..row.len()).map(|at| if backward { row.len() - 1 - at } else { at }) {
            let own = [row[at], row[at] * derivatives[at], derivatives[at]];
            others[at] = std::array::from_fn(|i| others[at][i] + sums[i]);
            sums = std::array::from_fn(|i| sums[i] + own[i]);
        }
    }
    for (derivative, [total, weighted, plain]) in derivatives.iter_mut().zip(others) {
        *derivative = match row.len() {
            1 => 0.0,
            _ if total > 0.0 => *derivative - weighted / total,
            states => *derivative - plain / (states - 1) as f64,
        };
    }
}
