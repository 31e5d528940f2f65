//! What every subcommand shares.

use std::{fs::File, io, process::Command};

use flate2::read::GzDecoder;

use crate::common::{scratch, sepset, stdout};

#[test]
fn every_subcommand_has_examples_and_is_completed() {
    let (help, script) = (stdout(&mut sepset(&["--help"])), stdout(&mut sepset(&["completions", "bash"])));
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    for name in names.filter(|&name| name != "help") {
        let help = stdout(&mut sepset(&[name, "--help"]));
        assert!(help.split_once("\nExample").is_some_and(|(_, rest)| rest.contains(name)), "{help}");
        assert!(script.contains(&format!("sepset,{name})")), "{name}");
    }
    if cfg!(target_os = "linux") {
        let ask = "COMP_WORDS=(sepset draw --sh); COMP_CWORD=2; _sepset sepset --sh draw; echo $COMPREPLY";
        let mut bash = Command::new("bash");
        bash.args(["-c", &format!("source <(\"$0\" completions bash); {ask}"), env!("CARGO_BIN_EXE_sepset")]);
        assert_eq!(stdout(&mut bash), "--show\n");
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for arguments in ["--help", "completions zsh", "draw networks/asia.bif", "sample networks/asia.bif"] {
        let (_, writer) = io::pipe().unwrap();
        let output = sepset(&arguments.split(' ').collect::<Vec<_>>()).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn a_written_table_is_gzipped_if_its_name_says_so() {
    let (folder, network) = (scratch("gzipped"), "networks/asia.bif");
    let (cases, answers) = (folder.join("cases.csv.gz"), folder.join("answers.csv.gz"));
    stdout(sepset(&["sample", network, "-o"]).arg(&cases));
    stdout(sepset(&["predict", network]).arg(&cases).arg("-o").arg(&answers));
    let unpacked = |path| io::read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap();
    assert_eq!(unpacked(&cases), stdout(&mut sepset(&["sample", network])));
    assert_eq!(unpacked(&answers), stdout(sepset(&["predict", network]).arg(&cases)));
}
