//! Builds and runs C and C++ programs against the library that cargo built for this test.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use crate::common::{repository, scratch, stdout};

/// The folder with `libsepset.so` and `libsepset.a`.
pub fn library_folder() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().into()
}

/// A strict C99 or C++17 compiler that finds the header. `CC` and `CXX` choose it.
pub fn compiler(is_cpp: bool) -> Command {
    let (variable, default, standard) =
        if is_cpp { ("CXX", "c++", "-std=c++17") } else { ("CC", "cc", "-std=c99") };
    let mut command = Command::new(env::var_os(variable).unwrap_or(default.into()));
    command.args([standard, "-g", "-O1", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I"]);
    command.arg(repository("include"));
    command
}

/// Builds a program in a folder of this name, linked to the shared library.
pub fn build(source: &Path, folder: &str) -> PathBuf {
    let program = scratch(folder).join("program");
    let libraries = library_folder();
    let mut command = compiler(source.extension().is_some_and(|extension| extension == "cpp"));
    command.arg(source).arg("-o").arg(&program).arg("-L").arg(&libraries);
    stdout(command.arg(format!("-Wl,-rpath,{}", libraries.display())).args(["-lsepset", "-lm", "-pthread"]));
    program
}

/// Runs a program from the top of the repository, under the command in `SEPSET_C_RUNNER` if that is set.
pub fn runner(program: &Path) -> Command {
    let wrapper = env::var("SEPSET_C_RUNNER").unwrap_or_default();
    let mut words = wrapper.split_whitespace().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    // Cargo's own search path may lead to a library from another build.
    command.args(words).current_dir(repository("")).env_remove("LD_LIBRARY_PATH");
    command
}
