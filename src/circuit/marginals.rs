//! The marginals of a joint distribution, by halving it again and again.

use super::{Assurance, Circuit, TableId};
use crate::kernel::{Reduce, strips::VECTOR};

/// Adding this many entries one by one costs less than the tables between would.
const FEW_TERMS: usize = 32;

impl Circuit<'_> {
    /// The distribution of each of `variables` in `joint`, which must be a [`distribution`](Self::distribution).
    pub fn marginals(&mut self, joint: TableId, variables: &[usize]) -> Vec<TableId> {
        let (axes, mut found) = (self.axes(joint).clone(), Vec::new());
        let wanted: Vec<u32> = axes.iter().copied().filter(|&v| variables.contains(&(v as usize))).collect();
        if let [only] = axes[..] {
            found.push((only, joint));
        } else {
            self.halve(joint, &axes, &wanted, &mut found);
        }
        let marginal = |&variable: &usize| match found.iter().find(|at| at.0 as usize == variable) {
            Some(&(_, value)) => value,
            None => self.distribution(TableId::UNIT, &[]),
        };
        variables.iter().map(marginal).collect()
    }

    /// Such sums cannot leave the range, and nothing asks for their factor.
    fn sum_of_distribution(&mut self, table: TableId, summed: &[u32]) -> TableId {
        let sum = self.add_sum([TableId::UNIT, table], summed, Reduce::Sum, None);
        self.tables[sum.index()].known = Assurance::default();
        sum
    }

    fn halve(&mut self, table: TableId, axes: &[u32], wanted: &[u32], found: &mut Vec<(u32, TableId)>) {
        if let [only] = *axes {
            return found.push((only, self.distribution(table, axes)));
        }
        if self.lanes * self.entries(axes) * wanted.len() <= FEW_TERMS {
            for &variable in wanted {
                let others: Vec<u32> = axes.iter().copied().filter(|&v| v != variable).collect();
                let marginal = self.sum_of_distribution(table, &others);
                found.push((variable, self.distribution(marginal, &[variable])));
            }
            return;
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
                let half = self.sum_of_distribution(table, summed);
                self.halve(half, &kept, &wanted, found);
            }
        }
    }
}
