//! The results of the R package tcherry.

use sepset::learn::{CherryTree, Data, Search, SearchOptions};
use serde_json::Value;

use crate::{shared, shared_data};

fn columns(data: &Data, names: &Value) -> Vec<usize> {
    names.as_array().unwrap().iter().map(|name| data.column(name.as_str().unwrap()).unwrap()).collect()
}

fn sets(data: &Data, names: &Value) -> Vec<Vec<usize>> {
    names.as_array().unwrap().iter().map(|set| columns(data, set)).collect()
}

fn sorted(sets: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut sets = sets.to_vec();
    sets.iter_mut().for_each(|set| set.sort());
    sets.sort();
    sets
}

fn check_data_set(name: &str) {
    let data = shared_data(&format!("{name}.csv"));
    let text = std::fs::read(shared(&format!("tcherry/{name}.json"))).unwrap();
    let reference: Value = serde_json::from_slice(&text).unwrap();
    let learn = |order, search, raise: Option<&CherryTree>| {
        CherryTree::learn(&data, &SearchOptions { order, search, raise, ..Default::default() }).unwrap()
    };
    let greedy = |order| learn(order, Search::Greedy, None);

    for (key, expected) in reference["results"].as_object().unwrap() {
        let order = || usize::from(key.as_bytes()[key.len() - 1] - b'0');
        let tree = match key.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "mi" => {
                for entry in expected.as_array().unwrap() {
                    let found = data.mutual_information(&columns(&data, &entry["variables"]), 0.1).unwrap();
                    assert!((found - entry["value"].as_f64().unwrap()).abs() < 1e-9, "{name} {entry}");
                }
                continue;
            }
            "tcherry_step" => greedy(3),
            "chow_liu" => greedy(2),
            "k_tcherry_step_" => greedy(order()),
            "thin_edges_" => greedy(order()).thin(&data, 0.05, 0.1).unwrap(),
            "lookahead_3_p" => learn(3, Search::Lookahead(2), None),
            "increase_order_complete_search_2_to_" => learn(3, Search::Complete, Some(&greedy(2))),
            _ => learn(order(), Search::Greedy, Some(&greedy(order() - 1))),
        };
        assert!((tree.weight() - expected["weight"].as_f64().unwrap()).abs() < 1e-9, "{name} {key}");
        if key == "chow_liu" {
            let network =
                tree.to_network(&data, data.column(expected["root"].as_str().unwrap()).unwrap()).unwrap();
            let arcs = sets(&data, &expected["arcs"]);
            assert!(arcs.iter().all(|arc| network.parents(arc[1]) == [arc[0]]), "{name}");
            assert_eq!(network.arc_count(), arcs.len());
            continue;
        }
        let (cliques, separators) = (sets(&data, &expected["cliques"]), sets(&data, &expected["separators"]));
        assert_eq!(sorted(tree.cliques()), sorted(&cliques), "{name} {key}");
        assert_eq!(sorted(tree.separators()), sorted(&separators), "{name} {key}");
        if key.starts_with("k_tcherry_step") || key.starts_with("thin_edges") {
            assert_eq!((tree.cliques(), tree.separators()), (&cliques[..], &separators[..]), "{name} {key}");
        }
        assert_eq!(tree.edge_count(), expected["n_edges"], "{name} {key}");
        if let Some(models) = expected["n_models"].as_u64() {
            assert_eq!(tree.trees_compared(), models, "{name} {key}");
        }
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn every_search_gives_the_packages_tree() {
    ["seed", "seed_r35", "asia", "child", "alarm"].into_iter().for_each(check_data_set);
}
