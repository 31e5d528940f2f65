//! Structure from data with missing cells.

use sepset::learn::{CherryTree, Data, Search, SearchOptions};
use sepset::{Network, UNOBSERVED};

use crate::{random_network, sample_cases, sample_data};

const SEARCHES: [Search; 3] = [Search::Regrow, Search::Greedy, Search::Lookahead(2)];

/// A number below `bound` that looks unrelated to those of other rows and streams.
fn draw(stream: usize, row: usize, bound: u64) -> u64 {
    let mix = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix((stream as u64 + 1) << 32 | row as u64))) >> 24) % bound
}

/// Cases of a network that hold only the cells for which `is_kept(row, variable)`.
fn sample_with(network: &Network, rows: usize, is_kept: impl Fn(usize, usize) -> bool) -> Data {
    let (mut cases, width) = (sample_cases(network, rows, None), network.variable_count());
    (0..cases.len()).filter(|at| !is_kept(at / width, at % width)).for_each(|at| cases[at] = UNOBSERVED);
    Data::from_cases(network, &cases).unwrap()
}

fn add_noise(data: &mut Data, percent_kept: u64) -> usize {
    let column = data.column_count();
    let cell = |row| {
        if draw(column, row, 100) < percent_kept { draw(99 + column, row, 3) as u32 } else { UNOBSERVED }
    };
    data.add_column(&format!("noise{column}"), &["a", "b", "c"], (0..data.row_count()).map(cell)).unwrap()
}

fn learn(data: &Data, order: usize, search: Search) -> CherryTree {
    CherryTree::learn(data, &SearchOptions { order, search, effort: 0.1, ..Default::default() }).unwrap()
}

fn neighbours(tree: &CherryTree, variable: usize) -> Vec<usize> {
    let joined = |other: &usize| tree.cliques().iter().any(|c| c.contains(&variable) && c.contains(other));
    (0..tree.variable_count()).filter(|&other| other != variable).filter(joined).collect()
}

/// Binary variables, each but the first a noisy copy of its `parent`.
fn copies(count: usize, parent: impl Fn(usize) -> usize) -> Network {
    let mut network = Network::new();
    for variable in 0..count {
        network.add_variable(&format!("v{variable}"), &["no", "yes"]).unwrap();
        if variable > 0 {
            network.set_table(variable, &[parent(variable)], &[0.9, 0.1, 0.1, 0.9]).unwrap();
        }
    }
    network
}

#[test]
fn sparse_noise_is_a_leaf_and_leaves_the_rest_alone() {
    let whole = sample_data(&random_network(12, 3, 11), 1000, None);
    for (percent_kept, columns) in [(1, 1), (20, 1), (5, 3)] {
        let mut data = whole.clone();
        let noise = Vec::from_iter((0..columns).map(|_| add_noise(&mut data, percent_kept)));
        for (order, search) in (2..5).flat_map(|order| SEARCHES.map(|search| (order, search))) {
            let (tree, plain) = (learn(&data, order, search), learn(&whole, order, search));
            let network = tree.to_network(&data, 0).unwrap();
            assert!(noise.iter().all(|&column| network.children(column).is_empty()), "{order} {search:?}");
            assert!((tree.weight() - plain.weight()).abs() < 0.1, "{order} {search:?}");
            if search == Search::Greedy {
                let real_edges = |tree: &CherryTree, data| {
                    let thinned = tree.thin(data, 0.05, 0.1).unwrap();
                    (0..12).flat_map(|v| neighbours(&thinned, v)).filter(|&v| v < 12).count() / 2
                };
                assert!(real_edges(&tree, &data).abs_diff(real_edges(&plain, &whole)) <= 2);
            }
        }
    }
}

#[test]
fn weights_of_any_size_do_not_make_noise_believable() {
    let mut data = sample_data(&random_network(12, 3, 11), 1000, None);
    let noise = add_noise(&mut data, 1);
    for scale in [1e-250, 0.37, 1000.0, 1e99] {
        data.set_weights((0..1000).map(|row| scale * (2 + row % 2) as f64).collect()).unwrap();
        let options = SearchOptions { smooth: 0.1 * scale, effort: 0.1, ..Default::default() };
        let (network, fit) = Network::learn(&data, &options).unwrap();
        assert!(network.children(noise).is_empty() && fit.converged, "{scale}");
    }
}

#[test]
fn a_sparse_column_that_tells_much_takes_its_true_place() {
    let star = sample_with(&copies(7, |_| 0), 4000, |row, v| v != 0 || row % 5 == 0);
    let chain = sample_with(&copies(7, |v| v - 1), 6000, |row, v| v != 6 || row % 100 == 0);
    for search in SEARCHES {
        assert_eq!(neighbours(&learn(&star, 2, search), 0), [1, 2, 3, 4, 5, 6]);
        assert!(neighbours(&learn(&chain, 3, search).thin(&chain, 0.01, 0.1).unwrap(), 6).contains(&5));
    }
}

#[test]
fn a_chain_is_found_and_survives_thinning_when_most_cells_are_missing() {
    let data = sample_with(&copies(8, |v| v - 1), 10_000, |row, v| draw(v, row, 5) == 0);
    for (order, search) in (2..6).flat_map(|order| SEARCHES.map(|search| (order, search))) {
        let thinned = learn(&data, order, search).thin(&data, 0.05, 0.1).unwrap();
        assert!((1..8).all(|v| neighbours(&thinned, v).contains(&(v - 1))), "{order} {search:?}");
    }
}

#[test]
fn columns_that_are_never_seen_together_are_not_joined() {
    let is_kept = |row: usize, v: usize| (3..5).contains(&v) || (v < 3) == row.is_multiple_of(2);
    let data = sample_with(&copies(8, |v| v - 1), 2000, is_kept);
    for search in SEARCHES {
        let tree = learn(&data, 3, search);
        assert!((0..3).all(|v| neighbours(&tree, v).iter().all(|&other| other < 5)), "{search:?}");
        assert!((1..8).all(|v| neighbours(&tree, v).contains(&(v - 1))), "{search:?}");
    }
}

#[test]
fn one_gap_in_each_column_hardly_changes_the_weight() {
    let network = random_network(9, 3, 12);
    let (whole, data) = (sample_data(&network, 3000, None), sample_with(&network, 3000, |row, v| row != v));
    for order in [2, 3, 5, 9] {
        let weight = |data| learn(data, order, Search::Greedy).weight();
        assert!((weight(&data) - weight(&whole)).abs() < 0.01, "{order}");
    }
}
