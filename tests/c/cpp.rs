use crate::common::{files, read_text, repository};

#[test]
fn the_wrapper_calls_every_c_function() {
    let parts: String =
        files(&repository("include/sepset"), ".hpp").iter().map(|part| read_text(part)).collect();
    let used: Vec<&str> = parts.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let header = read_text(&repository("include/sepset.h"));
    // `Options` does the work of the initialisers, and a twin with a message stands for the call without.
    let is_missing = |name: &&str| {
        !name.ends_with("_options_init")
            && !used.contains(name)
            && !used.contains(&&*format!("{name}_with_error"))
    };
    let missing: Vec<&str> = crate::header::functions(&header).filter(is_missing).collect();
    assert!(missing.is_empty(), "add to include/sepset/*.hpp: {missing:?}");
}

#[test]
fn the_manual_shows_the_examples() {
    for example in ["examples-c/clinic.cpp", "examples-c/guards.cpp"] {
        assert!(read_text(&repository("docs/cpp.md")).contains(&read_text(&repository(example))));
    }
}
