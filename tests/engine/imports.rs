//! Imports point one way, and go to where a thing lives.

use std::path::{Path, PathBuf};

/// The crate's modules, lowest first. Each may import only from the rows before its own.
const LAYERS: &[&[&str]] = &[
    &["error", "options"],
    &["kernel", "wire"],
    &["weights"],
    &["factor"],
    &["network"],
    &["format", "image"],
    &["compile", "engine"],
    &["oneoff", "circuit"],
    &["questions", "batch"],
    &["time"],
    &["cases", "draw"],
    &["learn"],
    &["ffi", "internal", "testing"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        path.read_dir().unwrap().flat_map(|entry| files(entry.unwrap().path())).collect()
    } else {
        vec![path]
    }
}

/// The first name of each path that starts with `root`.
fn imported<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let word =
        |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut names = Vec::new();
    for rest in code.split(root).skip(1) {
        let mut depth = 0;
        names.push(word(rest));
        for (at, letter) in rest.char_indices().take_while(|_| rest.starts_with('{')) {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn offences(file: &Path, text: &str) -> Vec<String> {
    let module = file.with_extension("").iter().next().unwrap().to_str().unwrap().to_owned();
    let own = layer(&module).unwrap_or_else(|| panic!("`{module}` needs a place among the layers"));
    let code =
        text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let code = code.replace("\n#[cfg(test)]\nmod tests {", "\0");
    let to_root = "super::".repeat(file.iter().count() - usize::from(file.ends_with("mod.rs")));
    let mut found = Vec::new();
    for (part, code) in code.split('\0').enumerate() {
        // Tests may use any module.
        let is_test = part > 0 || file.with_extension("").iter().any(|name| name == "tests");
        // In an inner module of the file, `super` is the file itself.
        let climbing =
            code.lines().filter(|line| line.starts_with("use ")).flat_map(|line| imported(line, &to_root));
        for name in imported(code, "crate::").into_iter().chain(climbing).filter(|&name| name != module) {
            match layer(name) {
                None => found.push(format!("{} imports `{name}` through lib.rs", file.display())),
                Some(other) if other >= own && !is_test => {
                    found.push(format!("{} imports `{name}`, which is not below it", file.display()))
                }
                Some(_) => {}
            }
        }
    }
    found
}

#[test]
fn the_crate_keeps_to_its_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for path in files(source.clone()) {
        let file = path.strip_prefix(&source).unwrap();
        if !["bin", "lib.rs"].iter().any(|start| file.starts_with(start)) {
            found.extend(offences(file, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_kind_of_offence_is_seen() {
    let count = |text| offences(Path::new("engine/reads/joint.rs"), text).len();
    assert_eq!(count("use crate::{engine::Engine, image::{Graph, Tree}};\n/// [`Tree`](crate::Tree)"), 0);
    assert_eq!(count("use crate::{\n    image::{Graph, Tree},\n    compile::search,\n    Error,\n};"), 2);
    assert_eq!(count("use super::super::super::Network;\nfn f() { crate::oneoff::g() }"), 2);
}
