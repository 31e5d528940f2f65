//! Names that may be slips for one another: an abbreviation, or a letter or two apart.

const LONGEST: usize = 64;
const MOST_EDITS: usize = 2;
/// A name needs this many letters to count as an abbreviation, and for each edit.
const LETTERS_PER_EDIT: usize = 3;

type Entry<'a> = (Vec<char>, &'a str);
/// The edit distance from the letters walked so far to each start of the name that is looked for.
type Distances = [u8; LONGEST + 1];

/// Sorted names, walked as a trie, so that a search visits only those that start much like its own.
pub(super) struct Slips<'a>(Vec<Entry<'a>>);

impl<'a> Slips<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        let mut entries: Vec<Entry> = names.map(|name| (letters(name), name)).collect();
        entries.sort_unstable();
        Slips(entries)
    }

    pub fn find(&self, name: &str) -> Option<&'a str> {
        let start = std::array::from_fn(|length| length as u8);
        walk(&self.0, &letters(name), 0, [&start, &start])
    }
}

fn letters(name: &str) -> Vec<char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).take(LONGEST).collect()
}

fn allowed_edits(length: usize) -> u8 {
    (length / LETTERS_PER_EDIT).min(MOST_EDITS) as u8
}

/// Searches entries that share their first `depth` letters.
fn walk<'a>(
    entries: &[Entry<'a>],
    name: &[char],
    depth: usize,
    [before, last]: [&Distances; 2],
) -> Option<&'a str> {
    let (first, ending) = (entries.first()?, entries.partition_point(|entry| entry.0.len() == depth));
    let abbreviates = depth >= LETTERS_PER_EDIT && last[depth] == 0 && (ending > 0 || depth == name.len());
    if abbreviates || (ending > 0 && last[name.len()] <= allowed_edits(depth.min(name.len()))) {
        return Some(first.1);
    }
    let mut rest = &entries[ending..];
    while let Some((letters, _)) = rest.first() {
        let letter = letters[depth];
        let branch = rest.split_off(..rest.partition_point(|entry| entry.0[depth] == letter))?;
        let mut next = [depth as u8 + 1; LONGEST + 1];
        for (at, &own) in name.iter().enumerate() {
            next[at + 1] = (last[at] + u8::from(own != letter)).min(last[at + 1] + 1).min(next[at] + 1);
            if at > 0 && depth > 0 && own == letters[depth - 1] && name[at - 1] == letter {
                next[at + 1] = next[at + 1].min(before[at - 1] + 1);
            }
        }
        if next[..=name.len()].iter().any(|&edits| edits <= allowed_edits(name.len()))
            && let Some(found) = walk(branch, name, depth + 1, [last, &next])
        {
            return Some(found);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Slips;

    fn is_slip(first: &str, second: &str) -> bool {
        let shorter = first.len().min(second.len());
        (shorter >= 3 && (first.starts_with(second) || second.starts_with(first)))
            || strsim::osa_distance(first, second) <= (shorter / 3).min(2)
    }

    proptest! {
        #[test]
        fn the_walk_agrees_with_comparing_every_pair(
            names in prop::collection::vec("[abc]{0,8}", 0..6),
            name in "[abc]{0,8}",
        ) {
            match Slips::new(names.iter().map(String::as_str)).find(&name) {
                Some(found) => prop_assert!(is_slip(found, &name)),
                None => prop_assert!(!names.iter().any(|other| is_slip(other, &name))),
            }
        }
    }
}
