use std::fs;

use crate::common::{scratch, sepset, stderr, stdout};

#[test]
fn a_good_file_is_summed_up() {
    assert_eq!(
        stdout(&mut sepset(&["check", "networks/asia.bif"])),
        "networks/asia.bif: ok, 8 variables and 8 arcs\n"
    );
}

#[test]
fn a_caret_points_at_the_fault() {
    let folder = scratch("caret");
    let text = "variable é { type discrete [2] { a, b }; }\r\n\tprobability (é) { table 1, 3; }\r\n";
    fs::write(folder.join("bad.bif"), text).unwrap();
    let expected = [
        "sepset: bad.bif:2:20: the table of `é` sums to 4.0, not 1",
        "    2 |     probability (é) { table 1, 3; }",
        "      |                       ^\n",
    ];
    assert_eq!(stderr(sepset(&["check", "bad.bif"]).current_dir(&folder)), expected.join("\n"));
    assert!(stdout(sepset(&["check", "bad.bif", "--rescale-rows"]).current_dir(&folder)).contains("ok"));
}

#[test]
fn a_missing_or_oversized_file_is_named() {
    assert!(stderr(&mut sepset(&["check", "missing.bif"])).starts_with("sepset: missing.bif: "));
    let message = stderr(&mut sepset(&["check", "networks/asia.bif", "--load-limit", "1KiB"]));
    assert!(message.contains("larger than the limit of 1.0 KiB"), "{message}");
}
