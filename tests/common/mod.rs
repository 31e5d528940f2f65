//! Helpers for all test binaries. Each includes this file with `#[path = "../common/mod.rs"] mod common;`.

#![allow(dead_code, reason = "each binary uses its own part")]

pub mod reference;

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the folder of reference data.
pub fn shared(path: &str) -> PathBuf {
    repository("")
        .join(env::var_os("SEPSET_SHARED").expect("SEPSET_SHARED names the reference data"))
        .join(path)
}

/// An empty folder for one test's files.
pub fn scratch(test: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME")).join(test);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The files of a folder whose names end so, sorted.
pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    assert!(!paths.is_empty(), "{} holds no *{ending}", folder.display());
    paths.sort();
    paths
}

/// A file's text, unpacked if its name ends in `.gz`.
pub fn read_text(path: &Path) -> String {
    let mut file = fs::File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut text = String::new();
    if path.extension().is_some_and(|extension| extension == "gz") {
        flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    } else {
        file.read_to_string(&mut text).unwrap();
    }
    text
}

/// The `sepset` command, run from the top of the repository.
#[cfg(feature = "cli")]
pub fn sepset(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sepset"));
    command.args(arguments).current_dir(repository(""));
    command
}

fn run(command: &mut Command, should_succeed: bool) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let as_expected = output.status.code().is_some_and(|code| (code == 0) == should_succeed && code != 101);
    assert!(as_expected, "{command:?}: {}\n{out}{err}", output.status);
    output
}

/// Runs a command that must succeed, and returns its standard output.
pub fn stdout(command: &mut Command) -> String {
    String::from_utf8(run(command, true).stdout).unwrap()
}

/// Runs a command that must fail without a panic or signal, and returns its standard error.
pub fn stderr(command: &mut Command) -> String {
    String::from_utf8(run(command, false).stderr).unwrap()
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: lengths");
    for (index, (a, e)) in actual.iter().zip(expected).enumerate() {
        assert!((a - e).abs() <= tolerance, "{what}: value {index} is {a}, not {e}");
    }
}
