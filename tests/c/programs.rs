//! Every program at the top of ffi-tests and examples-c is built and run, and must exit with 0.

use crate::{
    common::{files, repository, scratch, stdout},
    toolchain::{build, compiler, library_folder, runner},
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

#[test]
fn examples_run() {
    run_all("examples-c");
}

#[test]
fn the_static_library_links() {
    let program = scratch("static").join("program");
    let mut command = compiler(false);
    command.arg(repository("examples-c/minimal.c")).arg(library_folder().join("libsepset.a"));
    stdout(command.args(["-lm", "-ldl", "-pthread", "-o"]).arg(&program));
    assert_eq!(stdout(&mut runner(&program)), "P(lung cancer) = 0.645991\n");
}
