//! Runs the C and shell examples of the README and docs/, each page in order in a folder of its own.
//!
//! A `c` block with a `main` is built and run. An `sh` block is run if it calls `sepset` or `cc`. In a
//! `console` block the lines after `$ ` are run, and the others are their output. Any other tag is skipped.

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

use crate::{
    common::{files, read_text, repository, scratch, stdout},
    toolchain::{build, library_folder, runner},
};

/// Stands in for cargo, which has built everything already.
const CARGO: &str =
    r#"cargo() { [ "$1" = run ] || return 0; while [ "$1" != -- ]; do shift; done; shift; sepset "$@"; }"#;

/// The tag and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

fn shell(folder: &Path, script: &str) -> String {
    let commands = Path::new(env!("CARGO_BIN_EXE_sepset")).parent().unwrap();
    let path = format!("{}:{}", commands.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{CARGO}\n{script}")]).current_dir(folder);
    stdout(shell.env("PATH", path).env_remove("LD_LIBRARY_PATH"))
}

fn run_page(page: &Path) {
    let name = format!("docs/{}", page.file_name().unwrap().display());
    let folder = scratch(&name);
    for part in ["networks", "include", "examples-c"] {
        stdout(Command::new("cp").arg("-R").arg(repository(part)).arg(&folder));
    }
    fs::create_dir(folder.join("target")).unwrap();
    symlink(library_folder(), folder.join("target/release")).unwrap();
    let is_ours = |line: &str| ["sepset ", "cc ", "cargo run "].iter().any(|start| line.starts_with(start));
    for (tag, text) in blocks(&read_text(page)) {
        match tag {
            "c" if text.contains("int main(") => {
                fs::write(folder.join("example.c"), format!("{text}\n")).unwrap();
                stdout(
                    runner(&build(&folder.join("example.c"), &format!("{name}/build"))).current_dir(&folder),
                );
            }
            "sh" if text.lines().any(is_ours) => drop(shell(&folder, text)),
            "console" => {
                let script: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
                let expected: Vec<&str> = text.lines().filter(|line| !line.starts_with("$ ")).collect();
                let output = shell(&folder, &format!("exec 2>&1; set +e\n{}\ntrue", script.join("\n")));
                assert_eq!(output.trim_end(), expected.join("\n").trim_end(), "in {name}");
            }
            _ => {}
        }
    }
}

#[test]
fn examples_in_the_docs_run() {
    run_page(&repository("README.md"));
    files(&repository("docs"), ".md").iter().for_each(|page| run_page(page));
}

#[test]
fn the_readme_shows_the_minimal_example() {
    assert!(read_text(&repository("README.md")).contains(&read_text(&repository("examples-c/minimal.c"))));
}
