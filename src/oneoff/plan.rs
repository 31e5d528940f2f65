//! The steps of a variable elimination, worked out on scopes alone so that its memory is known ahead.

use smallvec::SmallVec;

use crate::{
    compile::search::order::{HOPELESS_ENTRIES, greedy_order},
    factor::cell_count,
    kernel::Reduce,
};

/// How many of a bucket's tables are considered as a partner, so that a huge bucket is not quadratic.
const MAX_PARTNERS: usize = 8;
/// A plan earns another attempt for each so many operations per table, which take longer than an attempt does.
const OPERATIONS_PER_ATTEMPT: f64 = 20_000.0;
/// More operations than these earn nothing, so that a refusal comes quickly.
const MOST_COUNTED_OPERATIONS: f64 = 2e9;

pub(super) type Scope = SmallVec<[usize; 6]>;

/// Multiplies two tables, uses them up, and appends the result to the list of tables.
pub(super) struct Step {
    /// Absent when the step has only one operand.
    pub left: Option<usize>,
    pub right: usize,
    pub kept: Scope,
    pub summed: Scope,
    pub reduce: Reduce,
}

pub(super) struct Plan<'a> {
    /// A result with no variables is used by no later step.
    pub steps: Vec<Step>,
    /// The most entries that the steps' results hold at one time. Those that maxima are taken of stay to the end.
    pub peak_entries: f64,
    /// Of each table.
    pub sizes: Vec<f64>,
    operations: f64,
    state_counts: &'a [usize],
    scopes: Vec<Scope>,
    /// For each variable, how many unused tables hold it. A target has one more until its turn comes.
    holders: Vec<usize>,
    input_count: usize,
    live_entries: f64,
    reduce: Reduce,
}

impl<'a> Plan<'a> {
    /// Plans to sum all but the first `targets` variables out of the product of `inputs`.
    ///
    /// Then it takes the maximum over those, if asked to. Otherwise the last step yields their table.
    /// It tries more orders for as long as that is cheap beside running the best so far.
    pub fn search(state_counts: &'a [usize], inputs: &[Scope], targets: usize, maximise: bool) -> Plan<'a> {
        let plan = |attempt| Plan::new(state_counts, inputs, targets, maximise, attempt);
        let mut best = plan(0);
        let price = OPERATIONS_PER_ATTEMPT * inputs.len() as f64;
        for attempt in 1.. {
            if best.is_hopeless() || best.operations.min(MOST_COUNTED_OPERATIONS) <= attempt as f64 * price {
                break;
            }
            best = std::cmp::min_by(best, plan(attempt), |a, b| a.operations.total_cmp(&b.operations));
        }
        best
    }

    /// A plan that outgrows every memory is left unfinished, since its scopes would take long to list.
    fn new(
        state_counts: &'a [usize],
        inputs: &[Scope],
        targets: usize,
        maximise: bool,
        attempt: usize,
    ) -> Plan<'a> {
        let mut order = greedy_order(state_counts, inputs, targets, attempt);
        let sums = order.len() - targets;
        order.truncate(if maximise { order.len() } else { sums });
        let last = order.len();
        let mut rank = vec![last; state_counts.len()];
        order.iter().enumerate().for_each(|(at, &variable)| rank[variable] = at);

        let input_count = inputs.len();
        let mut sizes = Vec::with_capacity(3 * input_count);
        sizes.extend(inputs.iter().map(|scope| cell_count(scope.iter().map(|&v| state_counts[v]))));
        let mut holders = vec![0; state_counts.len()];
        inputs.iter().flatten().copied().chain(0..targets).for_each(|variable| holders[variable] += 1);
        let mut scopes = Vec::with_capacity(3 * input_count);
        scopes.extend_from_slice(inputs);
        let mut plan = Plan {
            steps: Vec::with_capacity(2 * input_count),
            peak_entries: 0.0,
            sizes,
            operations: 0.0,
            state_counts,
            scopes,
            holders,
            input_count,
            live_entries: 0.0,
            reduce: Reduce::Sum,
        };

        // A table waits in the bucket of its first variable to go.
        let mut buckets = vec![SmallVec::<[usize; 4]>::new(); last + 1];
        let bucket_of = |scope: &Scope| scope.iter().map(|&v| rank[v]).min();
        for (table, scope) in plan.scopes.iter().enumerate() {
            buckets[bucket_of(scope).unwrap_or(last)].push(table);
        }
        for at in 0..=last {
            if maximise && at == sums {
                plan.holders[..targets].iter_mut().for_each(|holders| *holders -= 1);
                plan.reduce = Reduce::Max;
            }
            if let Some((left, right)) = plan.reduce_to_pair(&mut buckets[at]) {
                let table = plan.combine(left, right);
                if let Some(bucket) = bucket_of(&plan.scopes[table]) {
                    buckets[bucket].push(table);
                }
            }
        }
        plan
    }

    /// Multiplies a bucket down to its last two tables, smaller first: always the smallest table with the
    /// partner that makes it grow least.
    fn reduce_to_pair(&mut self, bucket: &mut SmallVec<[usize; 4]>) -> Option<(Option<usize>, usize)> {
        bucket.sort_by(|&a, &b| self.sizes[b].total_cmp(&self.sizes[a]));
        while bucket.len() > 2 && !self.is_hopeless() {
            let left = bucket.pop()?;
            let product_size = |right: usize| {
                let extra = self.scopes[left].iter().filter(|v| !self.scopes[right].contains(v));
                self.sizes[right] * cell_count(extra.map(|&v| self.state_counts[v]))
            };
            let partners =
                (0..bucket.len()).rev().take(MAX_PARTNERS).map(|at| (at, product_size(bucket[at])));
            let right = bucket.remove(partners.min_by(|a, b| a.1.total_cmp(&b.1))?.0);
            let product = self.combine(Some(left), right);
            let place = bucket.partition_point(|&table| self.sizes[table] >= self.sizes[product]);
            bucket.insert(place, product);
        }
        Some((bucket.get(1).copied(), *bucket.first()?)).filter(|_| !self.is_hopeless())
    }

    fn is_hopeless(&self) -> bool {
        self.peak_entries > HOPELESS_ENTRIES
    }

    /// Multiplies two tables, and eliminates the variables that no third one holds.
    fn combine(&mut self, left: Option<usize>, right: usize) -> usize {
        let (operands, mut kept, mut summed) = (left.into_iter().chain([right]), Scope::new(), Scope::new());
        let held = operands.clone().flat_map(|table| &self.scopes[table]).copied();
        held.clone().for_each(|v| self.holders[v] -= 1);
        for variable in held {
            let list = if self.holders[variable] == 0 { &mut summed } else { &mut kept };
            if !list.contains(&variable) {
                list.push(variable);
            }
        }
        kept.iter().for_each(|&v| self.holders[v] += 1);

        let size = cell_count(kept.iter().map(|&v| self.state_counts[v]));
        self.operations += size * cell_count(summed.iter().map(|&v| self.state_counts[v]));
        self.peak_entries = self.peak_entries.max(self.live_entries + size);
        let freed = operands.filter(|&table| table >= self.input_count && self.reduce == Reduce::Sum);
        self.live_entries += size - freed.map(|table| self.sizes[table]).sum::<f64>();
        self.scopes.push(kept.clone());
        self.sizes.push(size);
        self.steps.push(Step { left, right, kept, summed, reduce: self.reduce });
        self.scopes.len() - 1
    }
}
