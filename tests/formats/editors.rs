//! Files as editors save them.

use std::fs;

use sepset::{FileFormat, Network};

use crate::{FORMATS, assert_refused, common::scratch, edited, read};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(unit).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

#[test]
fn every_saved_form_gives_the_same_network() {
    let path = scratch("forms").join("réseau 网络.TXT");
    for format in FORMATS {
        let text = edited(format, "\n", "\n").replace("clay", "größe");
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \n\n").into_bytes(),
            text.replace(' ', "\t").into_bytes(),
            text.trim_end().into(),
            utf16(&text, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
        ] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(Network::load(&path).unwrap(), read(&text), "{format:?}");
        }
    }
}

#[test]
fn invisible_causes_are_named() {
    assert_refused("\u{feff} \r\n", "it is empty");
    assert_refused(&edited(FileFormat::Bif, "type discrete", "type\u{a0}discrete"), "`type<U+00A0>discrete`");
    let unmarked = &utf16(&edited(FileFormat::Xdsl, "UTF-8", "UTF-16"), u16::to_le_bytes)[2..];
    assert!(Network::from_bytes(unmarked).unwrap_err().to_string().contains("UTF-16"));
}

#[test]
fn xml_may_declare_its_encoding() {
    let text = edited(FileFormat::Xdsl, "UTF-8", "ISO-8859-1").replace("clay", "größe");
    assert_eq!(Network::from_bytes(&latin1(&text)).unwrap().state_name(0, 1), "größe");
}

#[test]
fn stray_bytes_matter_only_in_names() {
    let text = edited(FileFormat::Bif, "network", "// größe\nnetwork");
    assert_eq!(Network::from_bytes(&latin1(&text)).unwrap(), read(&text));
    let error = Network::from_bytes(&latin1(&text.replace("clay", "größe"))).unwrap_err();
    assert!(error.to_string().contains("another encoding"), "{error}");
}
