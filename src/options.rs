//! What the option structs have in common.

/// The type of each option struct's hidden last field. Callers cannot name it, so they end their struct with
/// `..Default::default()`, and a new option breaks none of them. `#[non_exhaustive]` would forbid that form too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extensible(());
