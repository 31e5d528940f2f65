//! What Tab offers in the shell: commands, options, files, variables and states.

use std::rc::Rc;

use clap::{CommandFactory, ValueEnum};
use rustyline::{
    Context, Helper,
    completion::{Completer, FilenameCompleter, Pair},
    highlight::Highlighter,
    hint::Hinter,
    validate::Validator,
};
use sepset::Network;

use super::commands::Command;
use crate::commands::{draw::View, info::Part};

pub struct Names(pub Rc<Network>);

impl Helper for Names {}
impl Highlighter for Names {}
impl Validator for Names {}
impl Hinter for Names {
    type Hint = String;
}

impl Completer for Names {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, before, typed) = last_word(&line[..cursor]);
        let before: Vec<&str> = before.iter().map(String::as_str).collect();
        let mut commands = Command::command();
        commands.build();
        let words: Vec<String> = match before[..] {
            [] | ["help"] => commands.get_subcommands().map(|command| command.get_name().into()).collect(),
            [name, ..] if typed.starts_with("--") => {
                let options = commands.find_subcommand(name).into_iter().flat_map(|of| of.get_arguments());
                options.filter_map(|option| Some(format!("--{}", option.get_long()?))).collect()
            }
            ["draw", .., "--show"] => values::<View>(),
            ["info"] => values::<Part>(),
            ["load" | "save" | "draw", ..] | [.., "--evidence"] => {
                return FilenameCompleter::new().complete_path(line, cursor);
            }
            ["observe" | "probability", ..] => return Ok((start, self.findings(&typed))),
            _ => self.variables().map(|(_, name)| name.into()).collect(),
        };
        Ok((start, words.iter().filter_map(|word| offer(&typed, word, " ")).collect()))
    }
}

impl Names {
    fn variables(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.0.variable_count()).map(|variable| (variable, self.0.variable_name(variable)))
    }

    /// A variable as far as its `=`, and after that its states.
    fn findings(&self, typed: &str) -> Vec<Pair> {
        let mut offers = Vec::new();
        for (variable, name) in self.variables() {
            offers.extend(offer(typed, name, "="));
            let rest = typed.strip_prefix(name).unwrap_or_default();
            if let Some(sign) = ["=", "!="].into_iter().find(|sign| rest.starts_with(sign)) {
                let states = self.0.state_names(variable);
                offers.extend(states.filter_map(|state| offer(typed, &format!("{name}{sign}{state}"), " ")));
            }
        }
        offers
    }
}

fn values<T: ValueEnum>() -> Vec<String> {
    T::value_variants()
        .iter()
        .filter_map(|value| Some(value.to_possible_value()?.get_name().into()))
        .collect()
}

/// Where the word being typed starts, the words before it, and its text without quoting.
fn last_word(line: &str) -> (usize, Vec<String>, String) {
    // A space ends a word unless it is quoted or escaped, and then the text before it does not parse.
    let whole_words = |(at, _)| Some((at + 1, shlex::split(&line[..at])?));
    let (start, before) = line.rmatch_indices(' ').find_map(whole_words).unwrap_or_default();
    let word = ["", "'", "\""].iter().find_map(|close| shlex::split(&format!("{}{close}", &line[start..])));
    (start, before, word.unwrap_or_default().concat())
}

/// Backslashes, unlike quotation marks, leave the offers with a common start that the editor can fill in.
fn offer(typed: &str, word: &str, ending: &str) -> Option<Pair> {
    let escape = |c| if " '\"\\#".contains(c) { format!("\\{c}") } else { String::from(c) };
    (word.starts_with(typed) && !word.contains(char::is_control)).then(|| Pair {
        display: word.into(),
        replacement: word.chars().map(escape).collect::<String>() + ending,
    })
}
