use sepset::Network;
use sepset::learn::{CsvOptions, Data, FitOptions, Search, SearchOptions};

use crate::common::{self, shared};
use crate::{assert_close, random_network, sample_cases, sample_data, shared_data};

#[test]
fn states_are_matched_by_name_and_unseen_ones_are_kept() {
    let mut network = Network::new();
    network.add_variable("Cover", &["None", "NA", "nan", "01", "1"]).unwrap();
    network.add_variable("Claim", &["TRUE", "FALSE"]).unwrap();
    network.set_table(1, &[0], &[0.5; 10]).unwrap();
    let text = "Claim,Cover\nTRUE,None\nTRUE,None\nTRUE,None\nFALSE,None\nTRUE,NA\nFALSE,NA\nFALSE,NA\n\
                FALSE,nan\nFALSE,nan\nTRUE,01\n";
    let data = Data::read(text.as_bytes(), &CsvOptions::default()).unwrap();
    for (smooth, cover, claim) in [
        (0.0, [4.0, 3.0, 2.0, 1.0, 0.0].map(|n| n / 10.0), [0.75, 1.0 / 3.0, 0.0, 1.0, 0.5]),
        (1.0, [5.0, 4.0, 3.0, 2.0, 1.0].map(|n| n / 15.0), [2.0 / 3.0, 0.4, 0.25, 2.0 / 3.0, 0.5]),
    ] {
        let fit = network.fit(&data, &FitOptions { smooth, ..Default::default() }).unwrap();
        assert_eq!((fit.score.missing_cells, fit.score.parameters), (0, 9));
        common::assert_close(network.table(0), &cover, 1e-15, "Cover");
        common::assert_close(network.table(1), &claim.map(|p| [p, 1.0 - p]).concat(), 1e-15, "Claim");
    }

    let before = network.clone();
    let data = Data::read("Cover,Claim\n1,TRUE\n2,TRUE\n".as_bytes(), &CsvOptions::default()).unwrap();
    let message = network.fit(&data, &FitOptions::default()).unwrap_err().to_string();
    assert!(message.starts_with("row 2: `Cover` has no state `2`"), "{message}");
    assert_eq!(network, before);
}

#[test]
fn the_reported_likelihood_is_the_datas() {
    let truth = random_network(9, 3, 4);
    let data = sample_data(&truth, 700, None);
    let (network, fit) = Network::learn(&data, &SearchOptions { effort: 0.1, ..Default::default() }).unwrap();
    let row =
        |case: &[u32]| network.log_probability(&Vec::from_iter(case.iter().map(|&s| s as usize))).unwrap();
    assert_close(fit.score.log_likelihood, sample_cases(&truth, 700, None).chunks(9).map(row).sum());
    assert_close(fit.score.bic, fit.score.log_likelihood - fit.score.parameters as f64 / 2.0 * 700f64.ln());
    assert_eq!(network.score(&data).unwrap(), fit.score);
}

#[test]
fn without_smoothing_the_likelihood_follows_from_the_weight() {
    let data = sample_data(&random_network(12, 3, 5), 900, None);
    let score = |order| {
        let options = SearchOptions { order, smooth: 0.0, search: Search::Greedy, ..Default::default() };
        let tree = sepset::learn::CherryTree::learn(&data, &options).unwrap().thin(&data, 0.01, 0.0).unwrap();
        let mut network = tree.to_network(&data, 7).unwrap();
        assert_eq!(network.arc_count(), tree.edge_count());
        let fit = network.fit(&data, &FitOptions { smooth: 0.0, ..Default::default() }).unwrap();
        fit.score.log_likelihood - 900.0 * tree.weight() * 2f64.ln()
    };
    (2..5).for_each(|order| assert_close(score(order), score(1)));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn the_default_search_generalises_on_alarm() {
    let (train, test) = (shared_data("alarm10k.csv.gz"), shared_data("alarm10k_test.csv.gz"));
    let per_row = |network: &Network| network.score(&test).unwrap().log_likelihood / 10_000.0;
    let learned = |search| Network::learn(&train, &SearchOptions { search, ..Default::default() }).unwrap().0;
    assert!((per_row(&Network::load(shared("networks/alarm.bif.gz")).unwrap()) + 10.389).abs() < 1e-3);
    assert!((per_row(&learned(Search::Greedy)) + 10.846).abs() < 1e-3);
    assert!(per_row(&learned(Search::Regrow)) >= -10.55);
}
