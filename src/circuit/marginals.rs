//! The marginals of a joint distribution, by halving it again and again.

use super::{Circuit, Known, Value};
use crate::kernel::{Reduce, strips::VECTOR};

impl Circuit<'_> {
    /// The distribution of each of `variables` in `joint`, which must be a [`distribution`](Self::distribution).
    pub fn marginals(&mut self, joint: Value, variables: &[usize]) -> Vec<Value> {
        let (axes, mut found) = (self.axes(joint).clone(), Vec::new());
        let wanted: Vec<u32> = axes.iter().copied().filter(|&v| variables.contains(&(v as usize))).collect();
        if let [only] = axes[..] {
            found.push((only, joint));
        } else {
            self.halve(joint, &axes, &wanted, &mut found);
        }
        let marginal = |&variable: &usize| match found.iter().find(|at| at.0 as usize == variable) {
            Some(&(_, value)) => value,
            None => self.distribution(Value::UNIT, &[]),
        };
        variables.iter().map(marginal).collect()
    }

    fn halve(&mut self, table: Value, axes: &[u32], wanted: &[u32], found: &mut Vec<(u32, Value)>) {
        if let [only] = *axes {
            return found.push((only, self.distribution(table, axes)));
        }
        // Summing an innermost axis goes entry by entry, so those stay until the table is small.
        let fill_a_vector =
            (0..axes.len()).find(|&count| self.lanes * self.entries(&axes[..count]) >= VECTOR);
        let inner = fill_a_vector.filter(|count| axes.len() - count >= 2).unwrap_or(0);
        let middle = inner + (axes.len() - inner) / 2;
        for (own, summed) in [(&axes[..middle], &axes[middle..]), (&axes[middle..], &axes[inner..middle])] {
            let wanted: Vec<u32> = wanted.iter().copied().filter(|v| own.contains(v)).collect();
            if !wanted.is_empty() {
                let kept: Vec<u32> = axes.iter().copied().filter(|v| !summed.contains(v)).collect();
                let half = self.add_sum([Value::UNIT, table], summed, Reduce::Sum, None);
                // Sums of a distribution's entries cannot leave the range, and nothing asks for their factor.
                self.tables[half.index()].known = Known::default();
                self.halve(half, &kept, &wanted, found);
            }
        }
    }
}
