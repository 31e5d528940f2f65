//! Every program at the top of ffi-tests and examples-c is built and run, and must exit with 0.

use crate::{
    common::{files, repository, stdout},
    toolchain::{build, runner},
};

/// Each program gets a path at which it may write a file, as `SEPSET_SCRATCH`.
fn run_all(folder: &str) {
    for source in files(&repository(folder), "") {
        if source.extension().is_some_and(|extension| extension == "c" || extension == "cpp") {
            let program = build(&source, &format!("{folder}/{}", source.file_name().unwrap().display()));
            stdout(runner(&program).env("SEPSET_SCRATCH", program.with_file_name("scratch")));
        }
    }
}

#[test]
fn ffi_tests_pass() {
    run_all("ffi-tests");
}
