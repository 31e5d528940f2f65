//! Small files that claim to be huge.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use sepset::{Error, FileFormat, LoadOptions, Network};

use crate::{FORMATS, assert_refused, edited, read};

/// A BIF file in which `c` has so many two-state parents, and these entries.
fn fan(parents: usize, entries: &str) -> String {
    let names: Vec<String> = (0..parents).map(|index| format!("p{index}")).collect();
    let root = |name| {
        format!("variable {name} {{ type discrete [2] {{ a b }} }} probability ({name}) {{ table 1 0 }}")
    };
    let roots: String = names.iter().map(root).collect();
    format!(
        "{roots} variable c {{ type discrete [2] {{ a b }} }} probability (c | {}) {{ {entries} }}",
        names.join(" ")
    )
}

fn load_within(text: &str, memory_limit: u64) -> sepset::Result<Network> {
    Network::from_bytes_with(text.as_bytes(), &LoadOptions { memory_limit, ..Default::default() })
}

#[test]
fn the_figure_in_a_refusal_is_enough() {
    let mut chain = Network::new();
    for index in 0..2000 {
        chain.add_variable(&format!("v{index}"), &["a", "b"]).unwrap();
    }
    let parents: String = (0..16).map(|index| format!(" p{index}")).collect();
    let second =
        format!("variable d {{ type discrete [2] {{ a b }} }} probability (d |{parents}) {{ default 1 0; }}");
    let texts = FORMATS.map(|format| chain.to_text(format).unwrap());
    for text in texts.iter().chain([&(fan(16, "default 1 0;") + &second)]) {
        let Err(Error::MemoryLimit { needed, .. }) = load_within(text, 850_000) else { panic!("{text:.80}") };
        load_within(text, needed.ceil() as u64).unwrap();
    }
}

#[test]
fn the_default_limit_grows_with_the_file() {
    let small = fan(26, "");
    assert_refused(&small, "over the limit of 1.0 GiB");
    assert_refused(&(small + &" ".repeat(5 << 20)), "is missing");
    assert_eq!(LoadOptions { memory_limit: 7, ..Default::default() }.limit_for(1 << 40), 7);
}

#[test]
fn counts_are_bounded_only_by_memory() {
    let network = read("MARKOV 1 1100000 0");
    assert_eq!(read(&network.to_text(FileFormat::Uai).unwrap()).state_count(0), 1_100_000);
}

#[test]
fn claimed_counts_are_refused() {
    let huge = "99999999999999999999999";
    assert_refused(&edited(FileFormat::Bif, "[ 2 ]", &format!("[ {huge} ]")), "but lists 2");
    assert_refused(&format!("MARKOV {huge} 2"), "the text ends");
    assert_refused(&format!("MARKOV 1 2 {huge} 1 0"), "the text ends");
    assert_refused(&format!("MARKOV 1 2 1 {huge} 0"), "of only 1 variables");
    assert_refused("MARKOV 2 1000000 1000000 1 2 0 1 1000000000000 1 2 3", "the text ends");
    assert_refused(&format!("MARKOV 100 {} 0", "1000000 ".repeat(100)), "over the limit of 1.0 GiB");
    assert_refused(&fan(40, "default 1 0;"), "needs 16.1 TiB");
    assert_refused(&fan(70, "default 1 0;"), "too large");
    assert_refused(&fan(25, ""), "is missing");
    assert_refused(&format!("MARKOV 2 {huge} {huge} 0"), "over the limit");
    let long_list = edited(FileFormat::Bif, "sand,", &"a ".repeat(1 << 18));
    assert!(matches!(load_within(&long_list, 1 << 20), Err(Error::MemoryLimit { .. })));
    assert_refused(&fan(16, &format!("({}) 1 0;", "* ".repeat(16)).repeat(3000)), "over the limit");
}

#[test]
fn decompression_stops_at_the_limit() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
    let member = encoder.finish().unwrap();
    let options = LoadOptions { memory_limit: 8 << 20, ..Default::default() };
    assert!(matches!(Network::from_bytes_with(&member.repeat(1000), &options), Err(Error::TooLarge(_))));
    assert!(Network::from_bytes(&member[..member.len() / 2]).unwrap_err().to_string().contains("gzip"));
}

#[test]
fn xml_nesting_and_entities() {
    assert_refused(&format!("<BIF>{}", "<a>".repeat(100_000)), "limit of 256");
    let doctype = "<!DOCTYPE BIF [<!ENTITY a 'aaaa'><!ENTITY b SYSTEM 'b.txt'>]><BIF";
    for entity in ["&a;", "&b;"] {
        assert_refused(&edited(FileFormat::XmlBif, "<BIF", doctype).replace("sand", entity), "not expanded");
        assert_refused(&edited(FileFormat::Xdsl, "sand", entity), "not expanded");
    }
}

#[test]
fn a_long_chain_declared_backwards_needs_little_stack() {
    let job = || {
        let mut network = Network::new();
        for index in 0..100_000 {
            network.add_variable(&format!("v{index}"), &["a", "b"]).unwrap();
        }
        (1..100_000)
            .for_each(|parent| network.set_table(parent - 1, &[parent], &[0.9, 0.1, 0.2, 0.8]).unwrap());
        for format in FORMATS {
            assert_eq!(read(&network.to_text(format).unwrap()).arc_count(), 99_999);
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(job).unwrap().join().unwrap();
}
