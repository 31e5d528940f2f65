//! The steps of a variable elimination, worked out on scopes alone so that its memory is known ahead.

use smallvec::SmallVec;

use crate::compile::order::greedy_order;
use crate::factor::cell_count;
use crate::factor::contract::{Axes, Axis, BLOCK};

/// How many of a bucket's tables are considered as a partner, so that a huge bucket is not quadratic.
const MAX_PARTNERS: usize = 8;

/// A table's variables, slowest first, and the stride of each.
#[derive(Clone, Default)]
pub(super) struct Layout {
    pub variables: SmallVec<[usize; 6]>,
    pub strides: SmallVec<[usize; 6]>,
}

impl Layout {
    fn stride(&self, variable: usize) -> usize {
        self.variables.iter().position(|&v| v == variable).map_or(0, |at| self.strides[at])
    }
}

/// Multiplies two tables, uses them up, and appends the result to the list of tables.
pub(super) struct Step {
    /// Absent when the step has only one operand.
    pub left: Option<usize>,
    pub right: usize,
    pub kept: Axes,
    pub summed: SmallVec<[Axis; 2]>,
}

pub(super) struct Plan<'a> {
    /// The last one yields the table over the targets. A result with no variables is used by no later step.
    pub steps: Vec<Step>,
    /// The most entries that the steps' results hold at one time.
    pub peak_entries: f64,
    state_counts: &'a [usize],
    layouts: Vec<Layout>,
    sizes: Vec<f64>,
    /// For each variable, how many unused tables hold it. A target has one more, and so is never summed.
    holders: Vec<usize>,
    input_count: usize,
    live_entries: f64,
}

impl<'a> Plan<'a> {
    /// Plans to sum every variable but `targets` out of the product of `inputs`.
    pub fn new(state_counts: &'a [usize], mut inputs: Vec<Layout>, targets: &[usize]) -> Plan<'a> {
        let scopes: Vec<&[usize]> = inputs.iter().map(|layout| layout.variables.as_slice()).collect();
        let order = greedy_order(state_counts, &scopes, targets);
        let last = order.len();
        let mut rank = vec![last; state_counts.len()];
        order.iter().enumerate().for_each(|(at, &variable)| rank[variable] = at);

        let input_count = inputs.len();
        let mut sizes = Vec::with_capacity(3 * input_count);
        sizes.extend(scopes.iter().map(|scope| cell_count(scope.iter().map(|&v| state_counts[v]))));
        let mut holders = vec![0; state_counts.len()];
        scopes.iter().copied().flatten().chain(targets).for_each(|&variable| holders[variable] += 1);
        inputs.reserve(2 * input_count);
        let steps = Vec::with_capacity(2 * input_count);
        let mut plan = Plan {
            steps,
            peak_entries: 0.0,
            state_counts,
            layouts: inputs,
            sizes,
            holders,
            input_count,
            live_entries: 0.0,
        };

        // A table waits in the bucket of its first variable to go.
        let mut buckets = vec![SmallVec::<[usize; 4]>::new(); last + 1];
        let bucket_of = |layout: &Layout| layout.variables.iter().map(|&v| rank[v]).min();
        for (table, layout) in plan.layouts.iter().enumerate() {
            buckets[bucket_of(layout).unwrap_or(last)].push(table);
        }
        for (at, &variable) in order.iter().enumerate() {
            if let Some((left, right)) = plan.reduce_to_pair(&mut buckets[at]) {
                let table = plan.combine(left, right, Some(variable));
                if let Some(bucket) = bucket_of(&plan.layouts[table]) {
                    buckets[bucket].push(table);
                }
            }
        }
        if let Some((left, right)) = plan.reduce_to_pair(&mut buckets[last]) {
            plan.push(left, right, targets.into(), &[]);
        }
        plan
    }

    /// Multiplies a bucket down to its last two tables, smaller first: always the smallest table with the
    /// partner that makes it grow least.
    fn reduce_to_pair(&mut self, bucket: &mut SmallVec<[usize; 4]>) -> Option<(Option<usize>, usize)> {
        bucket.sort_by(|&a, &b| self.sizes[b].total_cmp(&self.sizes[a]));
        while bucket.len() > 2 {
            let left = bucket.pop()?;
            let product_size = |right: usize| {
                let extra = self.layouts[left]
                    .variables
                    .iter()
                    .filter(|v| !self.layouts[right].variables.contains(v));
                self.sizes[right] * cell_count(extra.map(|&v| self.state_counts[v]))
            };
            let partners =
                (0..bucket.len()).rev().take(MAX_PARTNERS).map(|at| (at, product_size(bucket[at])));
            let right = bucket.remove(partners.min_by(|a, b| a.1.total_cmp(&b.1))?.0);
            let product = self.combine(Some(left), right, None);
            let place = bucket.partition_point(|&table| self.sizes[table] >= self.sizes[product]);
            bucket.insert(place, product);
        }
        Some((bucket.get(1).copied(), *bucket.first()?))
    }

    /// Multiplies two tables and sums out `variable`, with any others that no third table holds.
    fn combine(&mut self, left: Option<usize>, right: usize, variable: Option<usize>) -> usize {
        let held =
            || left.into_iter().chain([right]).flat_map(|table| &self.layouts[table].variables).copied();
        held().for_each(|v| self.holders[v] -= 1);
        let mut summed = SmallVec::<[usize; 6]>::from_iter(variable);
        for v in held().filter(|&v| self.holders[v] == 0) {
            if !summed.contains(&v) && summed.iter().map(|&v| self.state_counts[v]).product::<usize>() < BLOCK
            {
                summed.push(v);
            }
        }
        let kept = self.union(left, right, &summed);
        kept.iter().for_each(|&v| self.holders[v] += 1);
        self.push(left, right, kept, &summed)
    }

    /// The variables of a step's result, in the order that `contract` is fastest with.
    fn union(&self, left: Option<usize>, right: usize, summed: &[usize]) -> SmallVec<[usize; 6]> {
        let mut variables = self.layouts[right].variables.clone();
        variables.retain(|variable| !summed.contains(variable));
        let Some(left) = left.map(|left| &self.layouts[left].variables) else { return variables };
        let extra = left.iter().filter(|v| !self.layouts[right].variables.contains(v) && !summed.contains(v));
        let (mut end, mut columns) = (variables.len(), 1);
        if extra.clone().next().is_some() {
            for at in (0..variables.len()).rev() {
                if columns < BLOCK && !left.contains(&variables[at]) {
                    columns *= self.state_counts[variables[at]];
                    variables[at..end].rotate_left(1);
                    end -= 1;
                }
            }
        }
        // Without enough columns for a matrix product, it is best to read the larger table in sequence.
        variables.insert_many(if columns < 4 { 0 } else { end }, extra.copied());
        variables
    }

    fn push(
        &mut self,
        left: Option<usize>,
        right: usize,
        variables: SmallVec<[usize; 6]>,
        summed: &[usize],
    ) -> usize {
        let axis = |variable: usize| Axis {
            len: self.state_counts[variable],
            left: left.map_or(0, |left| self.layouts[left].stride(variable)),
            right: self.layouts[right].stride(variable),
        };
        let kept: Axes = variables.iter().map(|&v| axis(v)).collect();
        let summed = summed.iter().map(|&v| axis(v)).collect();
        let mut strides = SmallVec::<[usize; 6]>::from_elem(1, kept.len());
        for at in (1..kept.len()).rev() {
            strides[at - 1] = strides[at].saturating_mul(kept[at].len);
        }
        let size = cell_count(kept.iter().map(|axis| axis.len));
        self.peak_entries = self.peak_entries.max(self.live_entries + size);
        let freed = left.into_iter().chain([right]).filter(|&table| table >= self.input_count);
        self.live_entries += size - freed.map(|table| self.sizes[table]).sum::<f64>();

        self.steps.push(Step { left, right, kept, summed });
        self.layouts.push(Layout { variables, strides });
        self.sizes.push(size);
        self.layouts.len() - 1
    }
}
