use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use sepset::Error;
use sepset::learn::{CherryTree, Data, Progress, Search, SearchOptions, Stage};

use crate::{assert_close, random_network, sample_cases, sample_data};

/// Total correlation without smoothing, as a difference of entropies over the rows that have every column.
fn plain_information(data: &Data, columns: &[usize]) -> f64 {
    let row = |row| columns.iter().map(|&column| data.cell(row, column)).collect::<Option<Vec<usize>>>();
    let rows: Vec<Vec<usize>> = (0..data.row_count()).filter_map(row).collect();
    let entropy = |from: usize, to: usize| {
        let mut shares = BTreeMap::<_, f64>::new();
        rows.iter().for_each(|row| *shares.entry(&row[from..to]).or_default() += 1.0);
        shares.values().map(|count| count / rows.len() as f64).map(|p| -p * p.log2()).sum::<f64>()
    };
    (0..columns.len()).map(|at| entropy(at, at + 1)).sum::<f64>() - entropy(0, columns.len())
}

fn learn(data: &Data, order: usize, search: Search) -> CherryTree {
    CherryTree::learn(data, &SearchOptions { order, search, smooth: 0.0, effort: 0.1, ..Default::default() })
        .unwrap()
}

#[track_caller]
fn assert_is_tree_with_its_weight(data: &Data, tree: &CherryTree, order: usize) {
    assert_eq!(tree.cliques().len(), data.column_count() + 1 - order);
    for (at, separator) in tree.separators().iter().enumerate() {
        let (earlier, clique) = (&tree.cliques()[..=at], &tree.cliques()[at + 1]);
        assert_eq!(clique[..order - 1], separator[..]);
        assert!(earlier.iter().any(|other| separator.iter().all(|v| other.contains(v))));
        assert!(!earlier.concat().contains(&clique[order - 1]));
    }
    let sum = |sets: &[Vec<usize>]| sets.iter().map(|set| plain_information(data, set)).sum::<f64>();
    if data.missing_count() == 0 {
        assert_close(tree.weight(), sum(tree.cliques()) - sum(tree.separators()));
    }
    // Thinning that keeps every edge adds up the same sets afresh, in another order.
    let thinned = tree.thin(data, 1.0 - 1e-15, 0.0).unwrap();
    if thinned.edge_count() == tree.edge_count() {
        assert_close(tree.weight(), thinned.weight());
    }
}

#[test]
fn every_search_builds_a_tree_and_reports_its_weight() {
    for (seed, (max_states, rows, gaps)) in
        [(2, 64, None), (4, 17_000, None), (3, 333, Some(5)), (12, 4200, Some(9))].into_iter().enumerate()
    {
        let data = sample_data(&random_network(6, max_states, seed as u64), rows, gaps);
        assert_close(data.mutual_information(&[4, 0, 2], 0.0).unwrap(), plain_information(&data, &[4, 0, 2]));
        for order in [1, 2, 3, 4, 6] {
            let trees = [Search::Greedy, Search::Regrow, Search::Lookahead(2), Search::Complete]
                .map(|search| learn(&data, order, search));
            for tree in &trees {
                assert_is_tree_with_its_weight(&data, tree, order);
                assert!(tree.weight() <= trees[3].weight() + 1e-9);
            }
            assert!(trees[1].weight() >= trees[0].weight() - 1e-9);
            assert_eq!(learn(&data, order, Search::Lookahead(1)).cliques(), trees[0].cliques());
        }
    }
}

#[test]
fn the_complete_search_meets_each_tree_once_and_the_default_finds_its_best() {
    for seed in 0..4 {
        let data = sample_data(&random_network(7, 3, seed), 500, None);
        for (order, trees) in [(2, 16807), (3, 27951), (4, 5915)] {
            let complete = learn(&data, order, Search::Complete);
            assert_eq!(complete.trees_compared(), trees);
            let default =
                CherryTree::learn(&data, &SearchOptions { order, smooth: 0.0, ..Default::default() });
            assert_close(default.unwrap().weight(), complete.weight());
        }
    }
}

#[test]
fn the_default_search_beats_the_greedy_one_reproducibly() {
    let data = sample_data(&random_network(30, 3, 1), 1000, None);
    let tree = learn(&data, 3, Search::Regrow);
    assert!(tree.weight() > learn(&data, 3, Search::Greedy).weight() + 0.01);
    assert_eq!(tree, learn(&data, 3, Search::Regrow));
    // Too many first cliques to score them all.
    assert_is_tree_with_its_weight(&data, &learn(&data, 5, Search::Regrow), 5);
}

#[test]
fn a_raised_tree_keeps_its_edges() {
    let data = sample_data(&random_network(8, 3, 2), 500, None);
    let low = learn(&data, 2, Search::Greedy);
    for search in [Search::Greedy, Search::Regrow, Search::Lookahead(2), Search::Complete] {
        let options =
            SearchOptions { order: 4, search, smooth: 0.0, raise: Some(&low), ..Default::default() };
        let high = CherryTree::learn(&data, &options).unwrap();
        assert_is_tree_with_its_weight(&data, &high, 4);
        let mut matrix = [0; 64];
        high.adjacency_matrix(&mut matrix).unwrap();
        assert!(low.cliques().iter().all(|edge| matrix[edge[0] * 8 + edge[1]] == 1));
        assert_eq!(matrix.iter().filter(|&&entry| entry == 1).count(), 2 * high.edge_count());
    }
}

#[test]
fn a_weight_counts_as_repeated_rows() {
    let network = random_network(7, 3, 3);
    let cases = sample_cases(&network, 300, Some(10));
    let repeated: Vec<u32> =
        cases.chunks(7).enumerate().flat_map(|(row, case)| case.repeat(row % 3)).collect();
    let mut weighted = Data::from_cases(&network, &cases).unwrap();
    weighted.set_weights((0..300).map(|row| f64::from(row % 3)).collect()).unwrap();
    let expected = learn(&Data::from_cases(&network, &repeated).unwrap(), 3, Search::Greedy);
    assert_eq!(learn(&weighted, 3, Search::Greedy), expected);
}

#[test]
fn thinning_can_remove_every_edge() {
    let mut data = Data::new(80);
    for bit in 0..3 {
        data.add_column(&format!("bit{bit}"), &["0", "1"], (0..80).map(|row| row >> bit & 1)).unwrap();
    }
    let thinned = learn(&data, 3, Search::Greedy).thin(&data, 0.05, 0.0).unwrap();
    assert_eq!((thinned.cliques().len(), thinned.edge_count()), (3, 0));
    assert_eq!(thinned.to_network(&data, 0).unwrap().arc_count(), 0);
}

#[test]
fn impossible_jobs_are_refused_and_long_ones_can_be_cancelled() {
    let data = sample_data(&random_network(20, 2, 0), 100, None);
    let refusal = |options| CherryTree::learn(&data, &options).unwrap_err();
    assert!(refusal(SearchOptions { order: 21, ..Default::default() }).to_string().contains("has 20"));
    assert!(matches!(
        refusal(SearchOptions { search: Search::Complete, ..Default::default() }),
        Error::TooLarge(_)
    ));
    assert!(matches!(
        refusal(SearchOptions { smooth: f64::NAN, ..Default::default() }),
        Error::InvalidArgument(_)
    ));

    for last in [Stage::Starting, Stage::Growing, Stage::Improving] {
        let stopped = Cell::new(false);
        let callback = |stage, done| {
            assert!(!stopped.replace(stage == last) && (0.0..=1.0).contains(&done));
            if stage == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = SearchOptions { progress: Progress(Some(&callback)), ..Default::default() };
        assert!(matches!(CherryTree::learn(&data, &options), Err(Error::Cancelled)));
    }
}
