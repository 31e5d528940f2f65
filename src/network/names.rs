//! A variable's name and its states' names, and hints for mistyped ones.

#[cfg(feature = "capi")]
use std::ffi::CStr;

use smallvec::SmallVec;

use crate::error::{Error, Result};

/// Up to this many states, a scan finds a name faster than a binary search.
const SCANNED_STATES: usize = 8;

/// The variable's name and then each state's, in one buffer. Each ends in a NUL so that C can borrow it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Names {
    text: Box<str>,
    /// Where each name starts, then the length of the text.
    starts: SmallVec<[u32; 8]>,
    /// The states ordered by name. Empty when they are few enough to scan.
    sorted_states: Box<[u32]>,
}

impl Names {
    pub(super) fn new(variable: &str, states: &[impl AsRef<str>]) -> Result<Self> {
        let invalid = |message| Err(Error::InvalidNetwork(message));
        if variable.is_empty() {
            return invalid("a variable's name is empty".into());
        }
        if states.is_empty() {
            return invalid(format!("`{variable}` has no states"));
        }
        let all = || std::iter::once(variable).chain(states.iter().map(AsRef::as_ref));
        let length: usize = all().map(|name| name.len() + 1).sum();
        if u32::try_from(length).is_err() {
            return Err(Error::TooLarge("the names of one variable take more than 4 GiB".into()));
        }
        let mut text = String::with_capacity(length);
        let mut starts = SmallVec::with_capacity(states.len() + 2);
        starts.push(0);
        for name in all() {
            if name.is_empty() {
                return invalid(format!("a state of `{variable}` has an empty name"));
            }
            if name.contains('\0') {
                return invalid(format!("the name `{}` holds a NUL character", name.escape_debug()));
            }
            text.push_str(name);
            text.push('\0');
            starts.push(text.len() as u32);
        }
        let mut names = Self { text: text.into(), starts, sorted_states: Box::default() };
        if states.len() > SCANNED_STATES {
            let mut sorted: Box<[u32]> = (0..states.len() as u32).collect();
            sorted.sort_unstable_by_key(|&state| names.state(state as usize));
            names.sorted_states = sorted;
        }
        match (0..states.len()).find(|&state| names.find_state(names.state(state)) != Some(state)) {
            Some(state) => invalid(format!("`{variable}` has two states named `{}`", names.state(state))),
            None => Ok(names),
        }
    }

    #[inline]
    pub(super) fn state_count(&self) -> usize {
        self.starts.len() - 2
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.starts) + size_of_val(&*self.sorted_states)
    }

    pub(super) fn variable(&self) -> &str {
        self.get(0)
    }

    pub(super) fn state(&self, state: usize) -> &str {
        self.get(state.saturating_add(1))
    }

    #[cfg(feature = "capi")]
    pub(super) fn c_variable(&self) -> &CStr {
        self.get_c(0)
    }

    #[cfg(feature = "capi")]
    pub(super) fn c_state(&self, state: usize) -> &CStr {
        assert!(state < self.state_count(), "state {state} is out of range");
        self.get_c(state + 1)
    }

    pub(super) fn find_state(&self, name: &str) -> Option<usize> {
        if self.sorted_states.is_empty() {
            return (0..self.state_count()).find(|&state| self.state(state) == name);
        }
        let place = self.sorted_states.binary_search_by_key(&name, |&state| self.state(state as usize));
        place.ok().map(|place| self.sorted_states[place] as usize)
    }

    fn get(&self, index: usize) -> &str {
        &self.text[self.starts[index] as usize..self.starts[index + 1] as usize - 1]
    }

    #[cfg(feature = "capi")]
    fn get_c(&self, index: usize) -> &CStr {
        let rest = &self.text.as_bytes()[self.starts[index] as usize..];
        CStr::from_bytes_until_nul(rest).expect("every name ends in a NUL")
    }
}

/// The end of a message about an unknown name: ``; did you mean `x`?``, or nothing without candidates.
pub(crate) fn suggestion<'a>(wrong: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    // Edit distance is quadratic in the length, and a file can hold a name of any length.
    let fold = |name: &str| name.chars().take(64).map(|c| c.to_ascii_lowercase()).collect::<String>();
    let wrong = fold(wrong);
    let nearest = candidates.min_by_key(|candidate| {
        let candidate = fold(candidate);
        let distance = strsim::osa_distance(&wrong, &candidate);
        // An abbreviation is nearer than anything but a single slip.
        if wrong.len() > 1 && candidate.starts_with(&wrong) { (2 * distance).min(3) } else { 2 * distance }
    });
    nearest.map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}
