use std::io::Write;

use sepset::learn::{CsvOptions, Data, LetterCase};
use sepset::{Network, internal::csv_cell};

mod layouts;
mod tables;

const CLEAN: &str = "size,kind,n\nbig,None,10\n?,NA,9\nsmall,,10\n";

fn read(text: impl AsRef<[u8]>) -> Data {
    Data::read(text.as_ref(), &CsvOptions::default()).unwrap()
}

fn read_as(text: &str, letter_case: LetterCase) -> Data {
    Data::read(text.as_bytes(), &CsvOptions { letter_case, ..Default::default() }).unwrap()
}

fn refusal(text: impl AsRef<[u8]>, options: &CsvOptions) -> String {
    Data::read(text.as_ref(), options).unwrap_err().to_string()
}

#[test]
fn only_empty_cells_and_question_marks_are_missing() {
    let data = read(CLEAN);
    assert_eq!((data.row_count(), data.missing_count()), (3, 2));
    assert_eq!(
        (data.states(1), data.states(2)),
        (&["NA", "None"].map(String::from)[..], &["9", "10"].map(String::from)[..])
    );
    assert_eq!([data.cell(0, 1), data.cell(1, 0), data.cell(2, 1)], [Some(1), None, None]);

    let options = CsvOptions { missing: &["", "NA"], weights: Some("n"), ..Default::default() };
    let data = Data::read(CLEAN.as_bytes(), &options).unwrap();
    assert_eq!((data.states(0).len(), data.states(1).len(), data.total_weight()), (3, 1, 29.0));
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(CLEAN.as_bytes()).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        format!("{CLEAN},,\n,,\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("None", " \"None\" ").replace("big", "\"big\""),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("Survey results\n\n{CLEAN}"),
        format!("Survey results,,\n# exported today, by hand\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace("?,", "size,kind,n\n?,"),
        "\"\",size,kind,n\n1,big,None,10\n2,?,NA,9\n3,small,,10\n".into(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([zipped.finish().unwrap(), utf16]) {
        assert_eq!(read(&bytes), read(CLEAN), "{}", String::from_utf8_lossy(&bytes));
    }
    assert_eq!(read("a;b\n1,5;x\n2,5;y\n").states(0), ["1,5", "2,5"]);
}

#[test]
fn a_bad_file_is_refused_with_its_place() {
    let identifiers: String = (0..300).map(|row| format!("{row},x\n")).collect();
    let cases: [(Vec<u8>, &str); 9] = [
        (
            "a,b\r\n1,2\r\n\r\n1\r\n".into(),
            "line 4: the header on line 1 names 2 columns, but this row has 1",
        ),
        ("a,b\n1,2\n\n1,2,3".into(), "line 4: the header"),
        ("a,b,a\n1,2,3\n".into(), "line 1, column 3: column 1 is also named `a`"),
        ("a,,b\n1,2,3\n".into(), "line 2, column 2: this column has no name"),
        (format!("id,b\n{identifiers}").into(), "column `id` has over 199 distinct values"),
        ("a,b\n1,\"2\n1,3\n".into(), "line 2, column 2: a quote is left open"),
        (b"a,b\n1,caf\xe9\n".into(), "line 2, column 2: the text is not UTF-8"),
        ("a,b\n".into(), "no rows"),
        ("\n".into(), "empty"),
    ];
    for (text, cause) in cases {
        let message = refusal(text, &CsvOptions::default());
        assert!(message.contains(cause), "{message}");
    }
    let weighted = CsvOptions { weights: Some("kind"), ..Default::default() };
    assert!(refusal(CLEAN, &weighted).starts_with("line 2, column 2: the weight `None`"));
    assert!(refusal(CLEAN, &CsvOptions { ignore: &["sise"], ..Default::default() }).contains("`size`?"));
}

#[test]
fn values_that_differ_in_case_alone_are_not_guessed_at() {
    let text = "drink\nCaf\u{e9}\ntea\ncafe\u{301}\n";
    assert!(refusal(text, &CsvOptions::default()).starts_with("line 4, column 1: column `drink` holds both"));
    assert_eq!(read_as(text, LetterCase::Merge).states(0), ["Caf\u{e9}", "tea"]);
    assert_eq!(read_as(text, LetterCase::Keep).states(0).len(), 3);
}

#[test]
fn a_final_period_makes_no_state_of_its_own() {
    for (text, merged) in [("a\nyes\nno\nyes.\n", ["no", "yes"]), ("a\n1\n2.0\n1.00\n", ["1", "2.0"])] {
        assert!(refusal(text, &CsvOptions::default()).starts_with("line 4, column 1: column `a` holds both"));
        assert_eq!(read_as(text, LetterCase::Merge).states(0), merged);
    }
    assert_eq!(read("a\n1.1\n1.10\n01\n1\n.\n1\n").states(0).len(), 5);

    // A data frame writes whole numbers like this once a cell is missing.
    let mut network = Network::new();
    network.add_variable("a", &["0", "1"]).unwrap();
    let options = CsvOptions { network: Some(&network), ..Default::default() };
    assert_eq!(Data::read("a\n1.0\n?\n0E+00\n".as_bytes(), &options).unwrap(), read("a\n1\n?\n0\n"));
}

#[test]
fn units_and_totals_are_not_taken_for_cases() {
    let (header, rows) = ("kind,length\n", "ant,1\nbee,2\n".repeat(6));
    for (text, line) in [
        (format!("{header},mm\nant,1\nbee,1\n"), 2),
        (format!("Animal,Size\n{header}{rows}"), 2),
        (format!("{header}{rows}Total,18\n"), 14),
        (format!("{header}{rows}Source: a survey,\n\n"), 14),
    ] {
        let message = refusal(text, &CsvOptions::default());
        assert!(message.starts_with(&format!("line {line}: this row shares no value")), "{message}");
    }
    let headless = refusal(format!("ant,2\n{rows}"), &CsvOptions::default());
    assert!(headless.starts_with("line 1: this row holds values"), "{headless}");
    for rare in ["wasp,2\n", ",3\n", "wasp,3\nfly,4\n"] {
        assert_eq!(read(format!("{header}{rows}{rare}")).row_count(), 12 + rare.lines().count());
    }
}

#[test]
fn a_network_decides_the_columns_and_states() {
    let mut network = Network::new();
    network.add_variable("smoker", &["true", "false"]).unwrap();
    network.add_variable("gene", &["AA", "Aa", "aa"]).unwrap();
    let options = CsvOptions { network: Some(&network), ..Default::default() };
    let data = Data::read("id,Gene,SMOKER\n1,Aa,TRUE\n2,aa,true\n".as_bytes(), &options).unwrap();
    assert_eq!(data, read_as("gene,smoker\nAa,true\naa,true\n", LetterCase::Keep));
    assert!(
        refusal("gene,smoker\nAA,true\nAA,flase\n", &options)
            .starts_with("line 3, column 2: `smoker` has no state `flase`; did you mean `false`?")
    );
    assert!(refusal("gene,smoker\naA,true\n", &options).contains("no state `aA`"));
    assert!(refusal("gene,smokes\nAA,true\n", &options).contains("if it is `smoker`"));
}

#[test]
fn written_text_is_no_formula_and_reads_back() {
    for text in ["=1+2", "@sum", "-x", "+3", "'=a", "'tis", "a,\"b\"", "-1.5", "a;b\nc"] {
        let cell = csv_cell(text);
        assert!(text == "-1.5" || !cell.trim_start_matches('"').starts_with(['=', '+', '-', '@']));
        let data = read(format!("{cell},other\n{cell},x\n"));
        assert_eq!((data.column_name(0), data.states(0)[0].as_str()), (text, text));
    }
}

#[test]
fn arrays_are_checked() {
    let mut data = Data::new(2);
    assert!(data.add_column("a", &["x"], [0, 1]).unwrap_err().to_string().starts_with("row 2 of column `a`"));
    assert!(data.add_column("a", &["x"], [0]).is_err());
    assert!(data.add_column("a", &["x", "x"], [0, 0]).is_err());
    data.add_column("a", &["x"], [0, sepset::UNOBSERVED]).unwrap();
    assert!(data.add_column("a", &["x"], [0, 0]).is_err());
    assert!(data.set_weights(vec![1.0, -1.0]).is_err());
    assert_eq!((data.column_count(), data.missing_count()), (1, 1));
}
