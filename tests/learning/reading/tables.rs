//! A table in memory reads as the file with the same cells.

use sepset::UNOBSERVED;
use sepset::learn::{Cells, CsvOptions, Data, FindingsOptions, Table};

use super::layouts::{network, rows};

const FILE: &str =
    " Sign ,class,dose,ratio,alive,port,n\n'+,3,1,0.1,True,S,2\n - ,1,,0.25,,,0.5\n?,,0.5,,False,C,1\n";

fn table() -> Table<'static> {
    let columns = [
        (" Sign ", Cells::text([Some("'+"), Some(" - "), Some("?")])),
        ("class", Cells::integers([Some(3u8), Some(1), None])),
        ("dose", Cells::floats([1.0, f64::NAN, 0.5].map(Some))),
        ("ratio", Cells::singles([Some(0.1), Some(0.25), None])),
        ("alive", Cells::booleans([Some(true), None, Some(false)])),
        ("port", Cells::dictionary(Cells::text(["S", "unused", "C"].map(Some)), [0, UNOBSERVED, 2])),
        ("n", Cells::floats([2.0, 0.5, 1.0].map(Some))),
    ];
    Table::from_columns(3, columns).unwrap()
}

fn ship() -> sepset::Network {
    network(&[
        ("sign", &["+", "-"]),
        ("class", &["1", "2", "3"]),
        ("dose", &["0.50", "1.0"]),
        ("alive", &["FALSE", "TRUE"]),
        ("port", &["C", "S"]),
        ("weather", &["calm", "storm"]),
    ])
}

#[test]
fn a_table_makes_the_data_of_its_file() {
    let ship = ship();
    for network in [None, Some(&ship)] {
        let options = CsvOptions { network, weights: Some("n"), ..Default::default() };
        let data = table().into_data(&options).unwrap();
        assert_eq!(data, Data::read(FILE.as_bytes(), &options).unwrap());
        assert_eq!((data.total_weight(), data.variables_without_column(&ship).unwrap()), (3.5, vec![5]));
    }
}

#[test]
fn categories_keep_their_order_and_unused_states() {
    let sizes = Cells::categorical(Cells::text(["small", "?", "medium", "big"].map(Some)), [3, 1, 0]);
    let data = Table::from_columns(3, [("size", sizes)]).unwrap().into_data(&CsvOptions::default()).unwrap();
    assert_eq!(data.states(0), ["small", "medium", "big"]);
    assert_eq!(rows(&data), ["big", "-", "small"]);
}

#[test]
fn findings_leave_out_labels_and_report_the_rest() {
    const NONE: u32 = UNOBSERVED;
    let found =
        table().into_findings(&ship(), &FindingsOptions { targets: &[3], ..Default::default() }).unwrap();
    assert_eq!(
        (found.variables, found.unknown_columns),
        (vec![0, 1, 2, 4], vec!["ratio".into(), "n".into()])
    );
    assert_eq!(found.cases, [0, 2, 1, 1, 1, 0, NONE, NONE, NONE, NONE, 0, 0]);

    let options = FindingsOptions { variables: Some(&[5, 3]), ..Default::default() };
    let found = table().into_findings(&ship(), &options).unwrap();
    assert_eq!((found.cases, found.unread_variables), (vec![NONE, 1, NONE, NONE, NONE, 0], vec![0, 1, 2, 4]));
    let refusal = table().into_findings(&ship(), &FindingsOptions { require_columns: true, ..options });
    assert_eq!(refusal.unwrap_err().to_string(), "there is no column `weather`");
    assert_eq!(ship().match_state(2, " 0,5").unwrap(), 0);
}

#[test]
fn only_needed_columns_are_fetched_and_bad_ones_are_refused() {
    let read = |rows, classes: Vec<u32>| {
        let table = Table::new(rows, ["time", "class"], move |column| {
            assert_eq!(column, 1);
            Ok(Cells::dictionary(Cells::integers([1, 2, 3, 4].map(Some)), classes.clone()))
        });
        table?.into_findings(&ship(), &FindingsOptions::default()).map(|found| found.cases)
    };
    let classes: Vec<u32> = (0..2000).map(|row| row % 3).collect();
    assert_eq!(read(2000, classes.clone()).unwrap(), classes);
    for (rows, last, cause) in [
        (2001, 3, "row 2001 of column `class`: `class` has no state `4`"),
        (2001, 4, "row 2001 of column `class`: code 4"),
        (2002, 0, "one cell for each row"),
        (2000, 0, "one cell for each row"),
        (0, 0, "one cell for each row"),
    ] {
        let message = read(rows, [&classes[..], &[last]].concat()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Table::from_columns(0, [("a", Cells::text([])), (" a", Cells::text([]))]).is_err());
}
