//! The promises of docs/embedding.md, each checked by a program in ffi-tests/guest.

use std::{collections::BTreeSet, path::PathBuf, process::Command};

use crate::{
    common::{read_text, repository, scratch, shared, stderr, stdout},
    toolchain::{build, compiler, library_folder},
};

fn program(name: &str) -> PathBuf {
    build(&repository(&format!("ffi-tests/guest/{name}.c")), &format!("guest/{name}"))
}

/// These programs watch their own process, so they never run under `SEPSET_C_RUNNER`.
fn command(program: impl Into<PathBuf>) -> Command {
    let mut command = Command::new(program.into());
    command.current_dir(repository("")).env_remove("LD_LIBRARY_PATH");
    command
}

fn has_tool(name: &str) -> bool {
    let found = Command::new(name).arg("--version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "CI needs {name}");
    found
}

#[test]
fn loop_calls_use_neither_the_heap_nor_the_system() {
    let program = program("loop");
    let trace = program.with_file_name("trace");
    let run = || {
        if !has_tool("strace") {
            return stdout(&mut command(&program));
        }
        let counts = stdout(command("strace").args(["-f", "-o"]).arg(&trace).arg(&program));
        let trace = read_text(&trace);
        let calls: Vec<&str> = trace.lines().skip_while(|line| !line.contains("getppid")).take(2).collect();
        assert!(calls[1].contains("getppid"), "{calls:?}");
        counts
    };
    // A system that is short of memory may take pages back at any time, so faults get two more chances.
    let runs = std::iter::repeat_with(run).take(3);
    let mut runs = runs.inspect(|counts| assert!(counts.starts_with("0 heap calls"), "{counts}"));
    assert!(runs.any(|counts| dbg!(counts).ends_with(" 0 page faults\n")));
}

#[test]
fn each_loop_call_is_exercised_and_listed() {
    let header = read_text(&repository("include/sepset.h"));
    let declarations = header.split("/**").filter(|part| part.contains("Safe in the loop")).skip(1);
    let name =
        |part: &str| part.split("*/").nth(1)?.split('(').next()?.rsplit([' ', '*']).next().map(str::to_owned);
    let safe: BTreeSet<String> = declarations.filter_map(name).collect();
    let (program, manual) =
        (read_text(&repository("ffi-tests/guest/loop.c")), read_text(&repository("docs/embedding.md")));
    let rows = manual.lines().filter(|line| line.starts_with("| `sepset_"));
    let listed = rows.flat_map(|row| {
        let mut words = row.split('`').skip(1).step_by(2);
        let prefix = words.next().unwrap();
        words.map(move |word| format!("{prefix}{word}"))
    });
    assert_eq!(listed.collect::<BTreeSet<_>>(), safe, "docs/embedding.md must list what the header marks");
    for function in safe {
        assert!(program.contains(&format!("{function}(")), "ffi-tests/guest/loop.c must call {function}");
    }
}

#[test]
fn a_filter_runs_ten_million_steps() {
    stdout(&mut command(program("long_run")));
}

#[test]
fn a_failed_large_allocation_is_a_status() {
    stdout(&mut command(program("out_of_memory")));
}

#[test]
fn answers_have_the_same_bits_at_every_level_and_with_flush_to_zero() {
    stdout(&mut command(program("hash")));
}

#[test]
fn reloading_leaves_nothing_behind() {
    let host = scratch("guest/reload").join("host");
    let source = repository("ffi-tests/guest/reload.c");
    stdout(compiler(false).arg(source).arg("-o").arg(&host).args(["-ldl", "-pthread"]));
    for threads in if cfg!(feature = "threads") { &["0", "3"][..] } else { &["0"] } {
        let mut command = command(&host);
        // Blocks in the allocator's per-thread cache would count as in use.
        command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
        let growth = stdout(command.arg(library_folder().join("libsepset.so")).arg(threads));
        let bytes: i64 = growth.split(' ').next().unwrap().parse().unwrap();
        assert!(bytes <= 0, "with {threads} threads: {growth}");
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn threads_share_a_tree_without_races() {
    let (program, files) = (program("threads"), ["network.bif", "expected.tsv"]);
    let files = files.map(|file| shared("cases/threads").join(file));
    stdout(command(&program).args(&files));
    if has_tool("valgrind") {
        let mut detector = command("valgrind");
        detector.args(["--tool=helgrind", "--quiet", "--error-exitcode=9"]).arg(&program).args(&files);
        stdout(&mut detector);
        assert!(stderr(detector.arg("race")).contains("Possible data race"));
    }
}
