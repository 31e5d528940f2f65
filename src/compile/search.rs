//! Finds a cheap binary junction tree: greedy orders first, then annealing, with effort in proportion to cost.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};

use super::{
    CompileOptions,
    anneal::Annealer,
    cost::Prices,
    order::{Order, OrderSearch},
    problem::{Content, Problem},
    shape::{Scope, Shape},
};
use crate::{Error, Result};

/// How much dearer a move may typically make its two nodes, as a share, when annealing starts.
const HEAT: f32 = 0.25;
/// A tree whose cliques have more entries than this has dense steps.
const LARGE: f64 = 1e5;

pub(super) fn search(problem: &Problem, options: &CompileOptions) -> Result<Shape> {
    let Problem { cards, leaves, .. } = problem;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);

    // Findings join last, each on the smallest table that holds its variable.
    let (mut late, mut owner) = (Vec::new(), vec![0; cards.len()]);
    let mut scopes: Vec<Option<Scope>> = Vec::new();
    for (index, leaf) in leaves.iter().enumerate() {
        if let (Content::Finding(_), &[variable]) = (&leaf.content, &*leaf.scope) {
            late.push((index, variable));
            scopes.push(None);
        } else {
            leaf.scope.iter().for_each(|&v| owner[v as usize] = index as u32);
            let mut scope = leaf.scope.clone();
            scope.sort_unstable();
            scopes.push(Some(scope));
        }
    }

    let orders = best_orders(cards, &scopes, options, &mut random)?;
    let large = orders[0].entries > LARGE;
    let rough = |shape| Annealer::new(problem, shape, Prices::rough(large));
    let mut starts: Vec<Annealer> =
        orders.iter().map(|order| rough(Shape::from_order(&scopes, cards, &order.variables))).collect();
    let cheapest = starts.iter().map(Annealer::cost).fold(f64::INFINITY, f64::min);
    let moves = options.effort * moves_for(cheapest, leaves.len());
    if starts.len() > 1 {
        let share = moves * 0.4 / starts.len() as f64;
        let results = starts.into_iter().map(|start| start.run(share, HEAT, &mut random));
        starts = Vec::from_iter(results.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| rough(best.1)));
    }
    let (_, mut shape) = starts.remove(0).run(moves * 0.6, HEAT, &mut random);

    shape.attach_all(&late, &owner, cards);
    let prices = Prices::fine(large, leaves.iter().filter(|leaf| !leaf.is_constant()).count());
    // In a small tree the findings are much of the work, so their places get a search of their own.
    let moves = moves * 0.5 + options.effort * 60.0 * leaves.len().min(200) as f64;
    Ok(Annealer::new(problem, shape, prices)
        .keeping_width()
        .run(moves, if large { 0.1 } else { 0.4 }, &mut random)
        .1)
}

/// Annealing moves for a tree of this cost. A move takes as long as a few hundred multiply-adds.
fn moves_for(cost: f64, leaves: usize) -> f64 {
    (120.0 * cost.sqrt()).min(cost).clamp(4.0 * leaves as f64, 1.5e6_f64.max(4.0 * leaves as f64))
}

/// The few best of many greedy orders.
fn best_orders(
    cards: &[usize],
    scopes: &[Option<Scope>],
    options: &CompileOptions,
    random: &mut Xoshiro256PlusPlus,
) -> Result<Vec<Order>> {
    let mut search =
        OrderSearch::new(cards, scopes.iter().flatten().map(|scope| scope.iter().map(|&v| v as usize)));
    let mut best = vec![search.next(random)];
    let mut tries = 1.0;
    while search.core_size() > 0 && !best[0].hopeless {
        let placements = options.effort * (5.0 * best[0].entries.sqrt()).min(30_000.0);
        if tries >= (placements / search.core_size() as f64).max(options.effort.min(1.0) * 2.0) {
            break;
        }
        tries += 1.0;
        let order = search.next(random);
        if !order.hopeless && best.iter().all(|known| known.entries != order.entries) {
            best.insert(best.partition_point(|known| known.entries < order.entries), order);
            best.truncate(if best[0].entries > LARGE { 4 } else { 1 });
        }
    }
    if best[0].hopeless {
        // Some separator of a clique holds at least two thirds of its variables.
        let needed = 8.0 * libm::pow(best[0].entries.min(f64::MAX), 2.0 / 3.0);
        return Err(too_large(needed, options));
    }
    Ok(best)
}

/// The refusal of a tree that is over the memory limit, or over what its indices can count.
pub(super) fn too_large(needed: f64, options: &CompileOptions) -> Error {
    if needed > options.memory_limit as f64 {
        return Error::MemoryLimit { needed, limit: options.memory_limit };
    }
    Error::TooLarge(format!(
        "the junction tree needs {}, and a tree holds at most 32 GiB",
        crate::error::Bytes(needed)
    ))
}
