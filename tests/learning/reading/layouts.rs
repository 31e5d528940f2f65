//! No row or cell is lost or misread, however the file is laid out.

use sepset::Network;
use sepset::learn::{CsvOptions, Data, FitOptions, PredictOptions};

use super::{read, refusal};

pub fn network(variables: &[(&str, &[&str])]) -> Network {
    let mut network = Network::new();
    variables.iter().for_each(|(name, states)| _ = network.add_variable(name, states).unwrap());
    network
}

fn options(network: &Network) -> CsvOptions<'_> {
    CsvOptions { network: Some(network), ..Default::default() }
}

/// Each row's states, with `-` for a gap.
pub fn rows(data: &Data) -> Vec<String> {
    let cell = |row, column| data.cell(row, column).map_or("-", |state| &data.states(column)[state]);
    let row = |row| Vec::from_iter((0..data.column_count()).map(|column| cell(row, column))).join(" ");
    (0..data.row_count()).map(row).collect()
}

fn rows_for(network: &Network, text: &str) -> Vec<String> {
    rows(&Data::read(text.as_bytes(), &options(network)).unwrap())
}

fn door() -> Network {
    network(&[("door", &["open", "shut"]), ("lamp", &["on", "off"])])
}

#[track_caller]
fn assert_refused(text: &str, options: &CsvOptions, cause: &str) {
    let message = refusal(text, options);
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_case_may_look_like_the_header() {
    let numbered = network(&[("0", &["0", "1"]), ("1", &["0", "1"])]);
    let text = "0,1\n0,1\n1,1\n0,1\n0,0\n";
    assert_eq!(rows_for(&numbered, text), ["0 1", "1 1", "0 1", "0 0"]);
    assert_eq!(rows(&read(text)), rows_for(&numbered, text));
    assert_eq!(read(format!("0,1\n{}", "0,1\n1,1\n0,0\n".repeat(9))).row_count(), 27);
    assert_eq!(rows(&read("rain,wet\ndry,dry\nrain,wet\nrain,wet\n")), ["dry dry", "rain wet", "rain wet"]);
    assert_eq!(rows(&read("x,yz\nxy,z\nxyz,\nw,w\nw,z\n")), ["xy z", "xyz -", "w w", "w z"]);
    let doubtful = "0,1,2\n0,0,0\n0,1,2\n1,1,1\n";
    assert_refused(doubtful, &CsvOptions::default(), "line 3: this row may repeat the header");
}

#[test]
fn joined_files_lose_only_their_headers() {
    let (text, cases) = ("door,lamp\nopen,on\n\u{feff}door,lamp\r\nshut,off\r\n", ["open on", "shut off"]);
    assert_eq!(
        (rows(&read(text)), rows_for(&door(), text)),
        (cases.map(String::from).into(), cases.map(String::from).into())
    );
    assert_eq!(rows_for(&door(), "door\nopen\ndoor\nshut\n"), ["open", "shut"]);
    let weighted = CsvOptions { weights: Some("n"), ..Default::default() };
    assert_eq!(
        Data::read("a;n\nx;2\na;n\na;0,5\n".as_bytes(), &weighted).unwrap().weights(),
        Some(&[2.0, 0.5][..])
    );
    assert_refused("a;n\nx;1,000\n", &weighted, "decimals or thousands");
}

#[test]
fn an_empty_case_is_a_case() {
    for (text, cases) in [
        ("door,lamp\nopen,on\n,\n\nshut,off\n", &["open on", "- -", "shut off"][..]),
        ("door,lamp\r\n,\r\nopen,on\r\n,\r\n,\r\n", &["- -", "open on", "- -", "- -"]),
        ("door,lamp\nopen,on\n,\n", &["open on", "- -"]),
        ("door,lamp\nopen,on\n,\n,\n", &["open on"]),
        ("door\nopen\n\"\"\nshut\n\"\"\n\"\"\n\n", &["open", "-", "shut", "-", "-"]),
        ("door\r\nopen\r\n\r\nshut\r\n\r\n", &["open", "-", "shut"]),
        ("door\ropen\r\rshut\r", &["open", "-", "shut"]),
    ] {
        // A blank line is owed an answer, but is no row of a data set.
        let is_blank = text.contains("\r\r") || text.contains("\n\r\n");
        let kept = Vec::from_iter(cases.iter().copied().filter(|&case| !(is_blank && case == "-")));
        assert_eq!(rows_for(&door(), text), kept, "{text:?}");
        assert_eq!(rows(&read(text)), kept, "{text:?}");
        let (mut output, options) = (Vec::new(), PredictOptions::default());
        let summary = door().predict(text.as_bytes(), &mut output, &options).unwrap();
        let output = String::from_utf8(output).unwrap();
        assert_eq!((summary.rows as usize, summary.padding_rows > 0), (cases.len(), cases.len() == 1));
        assert_eq!(rows_for(&door(), &output), cases);
        for (line, case) in output.lines().skip(1).zip(cases) {
            assert_eq!(line.ends_with("open,0.5,0.5,on,0.5,0.5,0.0"), case.starts_with('-'), "{line}");
        }
    }
}

#[test]
fn lines_above_one_column_are_skipped_or_asked_about() {
    let (column, cases) = ("door\nopen\nshut\nopen\n", ["open", "shut", "open"]);
    for above in ["Hall report\n\n", "# exported\n# by hand\n"] {
        assert_eq!(rows_for(&door(), &format!("{above}{column}")), cases);
        assert_refused(&format!("{above}{column}"), &CsvOptions::default(), "may be a title");
    }
    for text in
        [format!("sep=,\n{column}"), format!("```csv\n{column}```\n"), column.replace("door", "# of doors")]
    {
        assert_eq!(rows(&read(text)), cases);
    }
    assert_eq!(rows(&read(format!("{}door,lamp\nopen,on\n", "# a, b, c\n".repeat(80)))), ["open on"]);
}

#[test]
fn other_separators_are_read_or_asked_about() {
    let (spaced, cases) =
        (CsvOptions { separator: Some(b' '), ..Default::default() }, ["open on", "shut off"]);
    for text in [
        "door lamp\nopen on\nshut off\n",
        "door   lamp\nopen     on\n shut   off\n",
        "\"door\" \"lamp\"\n\"1\" \"open\" \"on\"\n\"2\" \"shut\" \"off\"\n",
    ] {
        assert_refused(text, &CsvOptions::default(), "--separator");
        assert_eq!(rows(&Data::read(text.as_bytes(), &spaced).unwrap()), cases, "{text:?}");
        assert_eq!(rows_for(&door(), text), cases, "{text:?}");
    }
    assert_refused("door|lamp\nopen|on\n", &CsvOptions::default(), "`|` for several");
    assert_eq!(rows_for(&door(), "door|lamp\nopen|on\nshut|off\n"), cases);
    assert_eq!(rows(&read("size\nvery big\nvery small\n")), ["very big", "very small"]);
    assert_eq!(rows_for(&network(&[("a b", &["c d", "e f"])]), "a b\nc d\ne f\n"), ["c d", "e f"]);
}

#[test]
fn a_decimal_comma_is_no_separator() {
    let doses = network(&[("dose", &["0.5", "1", "2.5", "1000"])]);
    assert_eq!(rows_for(&doses, "dose\n0,5\n2,50\n1,0\n"), ["0.5", "2.5", "1"]);
    assert_eq!(rows_for(&doses, "id;dose\n7;0,5\n"), ["0.5"]);
    assert_refused("id;dose\n7;1,000\n", &options(&doses), "decimals or thousands");
    for text in ["dose\n0,5\n2,5\n1,0\n", "city\nLyon, FR\nTurin, IT\nLyon, FR\n"] {
        assert_refused(text, &CsvOptions::default(), "may be a title");
    }
    assert_eq!(read("a;b\n10,5;x\n9,5;y\n").states(0), ["9,5", "10,5"]);
    let sorted = ["\u{2212}1", "1.5", "12", "1,200", "1 300", "2,000,000"];
    assert_eq!(read("a;b\n1,200;x\n12;x\n2,000,000;x\n\u{2212}1;x\n1 300;x\n1.5;x\n").states(0), sorted);
}

#[test]
fn words_for_no_value_are_gaps_among_numbers_and_states_among_words() {
    let data = read("n,word\n1,NA\nNaN,None\nnan,EU\nn/a,EU\n#DIV/0!,NA\n#WERT!,EU\n2,EU\n");
    assert_eq!(rows(&data), ["1 NA", "- None", "- EU", "- EU", "- NA", "- EU", "2 EU"]);
    assert_eq!(Vec::from_iter(data.gap_like_states()), [(1, "NA")]);
    assert_eq!(read("n\n1\nNone\n2\n").states(0), ["1", "2", "None"]);

    let regions =
        network(&[("region", &["NA", "EU", "?"]), ("salt", &["Na", "K"]), ("door", &["open", "shut"])]);
    assert_eq!(rows_for(&regions, "region,door\nNA,NA\n#N/A,null\n?,?\n"), ["NA -", "- -", "? -"]);
    assert_refused("salt\nNA\n", &options(&regions), "may be a gap or the state `Na`");
    assert_refused("door\nNone\n", &options(&regions), "no state `None`");
    let marked = CsvOptions { missing: &["NA", "-999"], ..options(&regions) };
    assert_eq!(Data::read("region\nNA\n-999.0\nEU\n".as_bytes(), &marked).unwrap().missing_count(), 2);
}

#[test]
fn a_gap_word_is_a_gap_to_a_network_that_comes_later() {
    let (text, mut fitted) = ("door,lamp\nopen,NA\nNA,on\nshut,off\n", door());
    let score = door().score(&read(text)).unwrap();
    assert_eq!(score.missing_cells, 2);
    assert!((score.log_likelihood - 4.0 * 0.5f64.ln()).abs() < 1e-12);
    fitted
        .fit(&read("door,lamp\nopen,on\nNA,on\n"), &FitOptions { smooth: 0.0, ..Default::default() })
        .unwrap();
    assert!(fitted.table(0)[0] > 0.999);
}

#[test]
fn tables_from_r_are_read() {
    let csv = "\"\",\"region\",\"door\"\n\"1\",\"NA\",NA\n\"2\",NA,\"open\"\n\"3\",\"EU\",\"open\"\n";
    let regions = network(&[("region", &["NA", "EU"]), ("door", &["open", "shut"])]);
    let table = csv.replacen("\"\",", "", 1);
    for text in [csv, &table, &table.replace(',', "\t"), &table.replace(',', ";").replace('\n', "\r\n")] {
        assert_eq!(rows(&read(text)), ["NA -", "- open", "EU open"], "{text:?}");
        assert_eq!(rows_for(&regions, text), rows(&read(text)));
    }
    assert_eq!(rows_for(&door(), "\"door\"\n\"1\"\t\"open\"\n\"2\"\t\"shut\"\n"), ["open", "shut"]);
    assert_eq!(rows_for(&door(), "door\tlamp\n1\topen\ton\n4\tshut\toff\n"), ["open on", "shut off"]);
    assert_refused(
        "dose,lamp\n1,5,on\n2,5,off\n",
        &CsvOptions::default(),
        "names 2 columns, but this row has 3",
    );
}

#[test]
fn a_quote_may_hold_lines_but_not_swallow_rows() {
    assert_eq!(rows_for(&door(), "door,note\nopen,\"a, \"\"b\"\"\n\"\r\nshut,\"\n,\n\""), ["open", "shut"]);
    for text in
        ["door,note\nopen,\"a\nshut,b\n", "door,note\nopen,\"a\nshut,\"b\nopen,c\n", "door,note\nopen,\"a"]
    {
        assert_refused(text, &options(&door()), "line 2, column 2: a quote is left open");
    }
}

#[test]
fn one_message_names_every_identifier() {
    let rows: String = (0..900).map(|row| format!("{row},x,N{},n{}\n", row / 2, row / 4)).collect();
    let text = format!("id,kind,name,ticket\n0,x,n0,n0\n{rows}");
    assert_refused(&text, &CsvOptions::default(), "`id`, `name`, `ticket` has over 199");
}

#[test]
fn answers_can_be_answered_again() {
    let predict = |text: &[u8]| {
        let mut output = Vec::new();
        door().predict(text, &mut output, &PredictOptions { targets: &[1], ..Default::default() }).unwrap();
        output
    };
    let twice = String::from_utf8(predict(&predict(b"door\nshut\n"))).unwrap();
    assert!(twice.contains("ln P(e),best(lamp).1,"), "{twice}");
    assert_eq!(rows_for(&door(), &twice), ["shut"]);
}
