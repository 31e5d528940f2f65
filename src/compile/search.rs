//! Finds a cheap binary junction tree: greedy orders first, then annealing, with effort in proportion to cost.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};

use super::{
    CompileOptions,
    anneal::Annealer,
    order::{Order, OrderSearch},
    problem::{Content, Problem},
    shape::{Scope, Shape},
};
use crate::{Error, Result};

/// How much dearer a move may typically make its two nodes, as a share, when annealing starts.
const HEAT: f64 = 0.5;
const SMALL_COST: f64 = 1e6;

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
    // No message goes to a constant, which saves one product in three, and its zeros are skipped.
    let share =
        |leaf: &super::problem::Leaf| if leaf.is_constant() { 0.15 + 0.52 * leaf.density() } else { 1.0 };
    let shares: Vec<f64> = leaves.iter().map(share).collect();
    let mut annealer = Annealer::new(cards, &shares);
    let mut shapes: Vec<(f64, Shape)> = (orders.iter())
        .map(|order| Shape::from_order(&scopes, cards, &order.variables))
        .map(|shape| (annealer.cost(&shape), shape))
        .collect();

    let cheapest = shapes.iter().map(|shape| shape.0).fold(f64::INFINITY, f64::min);
    let moves = options.effort * moves_for(cheapest, leaves.len());
    if shapes.len() > 1 {
        let share = moves * 0.4 / shapes.len() as f64;
        for (cost, shape) in &mut shapes {
            *cost = annealer.run(shape, share, HEAT, &mut random);
        }
    }
    let (_, mut shape) = shapes.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is an order");
    let cost = annealer.run(&mut shape, moves * 0.6, HEAT, &mut random);
    shape.attach_all(&late, &owner, cards);
    // In a small tree the findings are much of the work, so their places are worth searching too.
    if cost < SMALL_COST {
        annealer.run(&mut shape, moves * 0.5, HEAT, &mut random);
    }
    Ok(shape)
}

/// Annealing moves for a tree of this cost. A move takes as long as several hundred multiply-adds.
fn moves_for(cost: f64, leaves: usize) -> f64 {
    (150.0 * cost.sqrt()).min(cost).clamp(4.0 * leaves as f64, 1.5e6_f64.max(4.0 * leaves as f64))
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
            best.truncate(if best[0].entries > 1e5 { 4 } else { 1 });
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
