//! Names that a format holds, but that the programs which read it refuse.

use super::{FileFormat, fault::excerpt, xdsl};
use crate::{
    error::{Error, Result},
    network::Network,
};

/// The keywords of pyAgrum's BIF reader, which also refuses quotes.
const BIF_WORDS: &str = "default discrete network probability property table type variable";
/// The keywords of SamIam's and pyAgrum's NET readers.
const NET_WORDS: &str = "NaN class continuous data decision discrete experience net node potential utility";
/// So many names are enough for a message.
const MOST_NAMED: usize = 8;

impl Network {
    /// Whether other programs can read this network in a format. sepset reads whatever it writes.
    ///
    /// If not, the message of [`Error::Unsupported`] gives the names, and the programs that refuse them. It also
    /// tells of [pairs](Self::pairs) that UAI drops, or that GeNIe will not see.
    pub fn check_portable(&self, format: FileFormat) -> Result<()> {
        let refuse = |message: String| Err(Error::Unsupported { line: 0, column: 0, message });
        if format == FileFormat::Uai && !self.pairs().is_empty() {
            return refuse("UAI holds no pairs, so they are lost; every other format keeps them".into());
        }
        if format == FileFormat::Xdsl && xdsl::hides_pairs(self) {
            return refuse("GeNIe has no plate that means these pairs, so it will see a plain network; sepset keeps them".into());
        }
        type Rule = fn(&str) -> bool;
        let (readers, takes_variable, takes_state): (_, Rule, Rule) = match format {
            FileFormat::Bif => ("pyAgrum will not read this BIF", is_bif_word, is_bif_state),
            FileFormat::Net => ("SamIam or pyAgrum will not read this NET", is_net_word, is_net_state),
            FileFormat::Xdsl => ("GeNIe may not read this XDSL", is_genie_id, is_genie_id),
            FileFormat::XmlBif | FileFormat::Uai => return Ok(()),
        };
        let refused = (0..self.variable_count()).flat_map(|variable| {
            let name = Some(self.variable_name(variable)).filter(|name| !takes_variable(name));
            name.into_iter().chain(self.state_names(variable).filter(|state| !takes_state(state)))
        });
        let mut names = Vec::new();
        for name in refused {
            if names.len() <= MOST_NAMED && !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() {
            return Ok(());
        }
        let list: Vec<String> =
            names.iter().take(MOST_NAMED).map(|name| format!("`{}`", excerpt(name))).collect();
        let more = if names.len() > MOST_NAMED { " and others" } else { "" };
        refuse(format!("{readers} file, because of {}{more}; XMLBIF has no rules for names", list.join(", ")))
    }
}

fn is_made_of(name: &str, marks: &[u8]) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

fn starts_as_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn is_among(name: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// Digits may lead, as in `2nd`, unless they start what looks like a number, as in `1e5` or `1east`.
fn is_bif_word(name: &str) -> bool {
    let rest = name.trim_start_matches(|first: char| first.is_ascii_digit());
    let is_number = rest.len() < name.len() && rest.starts_with(['e', 'E']);
    starts_as_word(rest) && is_made_of(rest, b"_-.") && !is_number && !is_among(name, BIF_WORDS)
}

fn is_bif_state(name: &str) -> bool {
    let digits = name.strip_prefix('-').unwrap_or(name);
    is_bif_word(name) || (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_net_word(name: &str) -> bool {
    starts_as_word(name) && is_made_of(name, b"_") && !is_among(name, NET_WORDS)
}

/// Other programs do not undo the escapes in a string.
fn is_net_state(name: &str) -> bool {
    name.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte))
}

fn is_genie_id(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|each| each.is_alphanumeric() || each == '_')
}
