//! What the command writes: it fails early, leaves nothing behind, and reads back whole.

use std::{fs, path::Path};

use sepset::Network;
use serde_json::Value;

use crate::common::{scratch, sepset, stderr, stdout};

fn run(folder: &Path, line: &str) -> std::process::Command {
    let mut command = sepset(&line.split(' ').collect::<Vec<_>>());
    command.current_dir(folder);
    command
}

fn save(folder: &Path, variables: &[(&str, &[&str])]) {
    let mut network = Network::new();
    variables.iter().for_each(|(name, states)| _ = network.add_variable(name, states).unwrap());
    network.save(folder.join("model.xmlbif")).unwrap();
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_input_is_read() {
    let folder = scratch("unwritable");
    for (line, name) in [
        ("learn absent -o", "out.bif"),
        ("fit absent absent -o", "out.bif"),
        ("convert absent", "out.bif"),
        ("draw absent -o", "out.svg"),
        ("sample absent -o", "out.csv"),
        ("predict absent absent -o", "out.csv"),
        ("filter absent absent -p a=b -o", "out.csv"),
    ] {
        fs::create_dir_all(folder.join(name)).unwrap();
        for output in [name.into(), format!("nowhere/{name}")] {
            let message = stderr(run(&folder, line).arg(&output));
            assert!(message.contains(&output) && !message.contains("absent"), "{message}");
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_the_old_file_and_no_other() {
    use std::{os::unix::process::ExitStatusExt, process::Stdio, time::Duration};

    let folder = scratch("interrupted");
    save(&folder, &[("coin", &["heads", "tails"])]);
    fs::write(folder.join("out.csv"), "old").unwrap();
    let files = || fs::read_dir(&folder).unwrap().count();
    // It waits for its cases with the new file open.
    let mut child = run(&folder, "predict model.xmlbif - -o out.csv").stdin(Stdio::piped()).spawn().unwrap();
    let _cases = child.stdin.take();
    let mut sightings = 0;
    // The check that the folder can be written also makes a file, for a moment.
    while sightings < 10 && child.try_wait().unwrap().is_none() {
        sightings = if files() == 3 { sightings + 1 } else { 0 };
        std::thread::sleep(Duration::from_millis(20));
    }
    // SAFETY: the process is this test's own child.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!((files(), fs::read_to_string(folder.join("out.csv")).unwrap()), (2, "old".into()));
}

#[test]
fn a_sample_reads_back_whole() {
    let folder = scratch("read-back");
    let networks: [&[(&str, &[&str])]; 5] = [
        &[("0", &["0", "1"]), ("1", &["0", "1"])],
        &[("rain", &["rain", "NA"]), ("wind", &["wind", "calm"])],
        &[("blood type", &["A pos", "B neg"])],
        &[("dose", &["0,5", "1,5"])],
        &[("#", &["+", "-", "=1"]), ("a;b", &["\"x", "None", "1\n2"])],
    ];
    for variables in networks {
        save(&folder, variables);
        stdout(&mut run(&folder, "sample model.xmlbif -n 300 -o cases.csv"));
        for line in ["score model.xmlbif cases.csv", "learn cases.csv"] {
            let report: Value =
                serde_json::from_str(&stdout(run(&folder, line).args(["--format", "json"]))).unwrap();
            assert!(report["rows"] == 300 && report["missing_cells"] == 0, "{variables:?}: {report}");
        }
    }
}

#[test]
fn tsv_keeps_text_as_text() {
    let folder = scratch("tsv");
    save(&folder, &[("@home", &["=2*3", "\"open", "-1"])]);
    let table = stdout(&mut run(&folder, "query model.xmlbif --format tsv"));
    let starts = ["variable\tstate\t", "'@home\t'=2*3\t", "'@home\t\"\"\"open\"\t", "'@home\t-1\t"];
    assert!(
        table.lines().count() == 4 && table.lines().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{table}"
    );
    assert!(stdout(&mut run(&folder, "joint model.xmlbif -t @home --format tsv")).starts_with("'@home\t"));
}

#[test]
fn learning_tells_of_states_that_look_like_gaps_and_gives_its_matrix() {
    let folder = scratch("gap-like");
    fs::write(folder.join("cases.txt"), "sex size\nf 1\nNA NA\nm 2\nf 2\n").unwrap();
    let output = run(&folder, "learn cases.txt --separator space --format json").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().ends_with("as gaps: sex=NA\n"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&report["missing_cells"], report["adjacency_matrix"].to_string()),
        (&1.into(), "[[0,1],[1,0]]".into())
    );
}

#[test]
fn a_name_that_other_programs_refuse_is_written_and_told_of() {
    let folder = scratch("keywords");
    for (name, file) in [("class", "out.net"), ("type", "out.bif")] {
        save(&folder, &[(name, &["a", "b"])]);
        let output = run(&folder, "convert model.xmlbif").arg(file).output().unwrap();
        assert!(output.status.success() && String::from_utf8(output.stderr).unwrap().contains(name));
        assert_eq!(Network::load(folder.join(file)).unwrap().variable_name(0), name);
    }
}
