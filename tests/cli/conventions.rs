//! What every subcommand shares.

use std::{io, process::Command};

use crate::common::{sepset, stdout};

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
