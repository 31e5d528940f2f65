//! The tree for a question with one answer: messages only go towards its root.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};

use super::{
    Hopeless,
    buckets::{Fate, Join, join_in_order},
    cost::UNCACHED_ENTRY,
    order::{HOPELESS_ENTRIES, Order, OrderSearch, first_order},
    shape::{Scope, table_size},
};

/// How many of a bucket's tables are considered as a partner, so that a huge bucket is not quadratic.
const PARTNERS: usize = 8;
/// A tree earns another attempt for each so many multiply-adds per input, which take longer than an attempt does.
const TERMS_PER_ATTEMPT: f64 = 20_000.0;
/// More multiply-adds than these earn nothing, so that a refusal comes quickly.
const MOST_COUNTED_TERMS: f64 = 2e9;

/// The steps, in order, of a cheap tree that multiplies tables over `scopes` and gives each variable its fate.
///
/// The last step yields the table over the kept variables that some scope has. Without scopes there are no steps.
/// Scopes may be in any order. More trees are tried for as long as that is cheap beside `runs` runs of the best.
pub(crate) fn rooted_tree(
    cards: &[usize],
    scopes: &[Scope],
    fates: &[Fate],
    runs: f64,
) -> Result<Vec<Join>, Hopeless> {
    let kept = cards.iter().zip(fates).filter(|(_, fate)| **fate == Fate::Kept);
    let result_size: f64 = kept.map(|(&card, _)| card as f64).product();
    let order = first_order(cards, scopes, fates);
    if order.hopeless || result_size > HOPELESS_ENTRIES {
        return Err(Hopeless { bytes: size_of::<f64>() as f64 * order.entries.max(result_size) });
    }
    let tree_of =
        |order: Order| Candidate::new(cards, join_in_order(cards, scopes, fates, &order.variables, PARTNERS));
    let mut best = tree_of(order);
    let price = TERMS_PER_ATTEMPT * scopes.len() as f64;
    let earns =
        |tree: &Candidate, attempts: f64| attempts * price < (tree.terms * runs).min(MOST_COUNTED_TERMS);
    if !earns(&best, 1.0) {
        return Ok(best.steps);
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut search, mut attempts) = (OrderSearch::new(cards, scopes, fates).after_first(), 1.0);
    while search.has_choices() && earns(&best, attempts) {
        attempts += 1.0;
        let other = Some(search.next(&mut random)).filter(|order| !order.hopeless).map(tree_of);
        best = other.filter(|other| other.cost() < best.cost()).unwrap_or(best);
    }
    Ok(best.steps)
}

/// Puts the steps in another order, a branch at a time, so that few results wait for their step.
pub(crate) fn depth_first(cards: &[usize], input_count: usize, steps: &mut [Join]) {
    // Per table: its entries, and how many more its branch holds on the way. The branch with more goes first.
    let mut needs = vec![(0.0, 0.0); input_count];
    let in_turn = |step: &Join, needs: &[(f64, f64)]| match step.second {
        Some(second) if needs[second].1 > needs[step.first].1 => [Some(second), Some(step.first)],
        second => [Some(step.first), second],
    };
    for step in &*steps {
        let [early, late] = in_turn(step, &needs).map(|table| table.map_or((0.0, 0.0), |table| needs[table]));
        let size = table_size(&step.kept, cards);
        needs.push((size, early.0 + early.1.max(late.0 + late.1.max(size)) - size));
    }
    // Steps are met last first, so each knows its new place.
    let (mut places, mut place) = (vec![0; steps.len()], steps.len());
    let mut waiting = Vec::from_iter(steps.len().checked_sub(1));
    while let Some(step) = waiting.pop() {
        place -= 1;
        places[step] = place;
        let operands = in_turn(&steps[step], &needs).into_iter().flatten();
        waiting.extend(operands.filter_map(|table| table.checked_sub(input_count)));
    }
    let renumber =
        |table: usize| table.checked_sub(input_count).map_or(table, |step| input_count + places[step]);
    steps
        .iter_mut()
        .for_each(|step| (step.first, step.second) = (renumber(step.first), step.second.map(renumber)));
    for at in 0..steps.len() {
        while places[at] != at {
            let to = places[at];
            steps.swap(at, to);
            places.swap(at, to);
        }
    }
}

struct Candidate {
    steps: Vec<Join>,
    /// The multiply-adds of all steps, and the entries of their results.
    terms: f64,
    entries: f64,
}

impl Candidate {
    fn new(cards: &[usize], steps: Vec<Join>) -> Candidate {
        let (mut terms, mut entries) = (0.0, 0.0);
        for step in &steps {
            let size = table_size(&step.kept, cards);
            (terms, entries) = (terms + size * table_size(&step.eliminated, cards), entries + size);
        }
        Candidate { steps, terms, entries }
    }

    fn cost(&self) -> f64 {
        self.terms + f64::from(UNCACHED_ENTRY) * self.entries
    }
}
