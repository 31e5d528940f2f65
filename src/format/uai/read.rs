//! `BAYES` and `MARKOV` files.

use smallvec::SmallVec;

use super::{SYNTAX, count, next_token};
use crate::{
    error::Error,
    factor::reserve,
    format::{
        agrum,
        budget::Budget,
        draft::{Draft, Order, from_child_slowest},
        fault::{At, Parsed, unsupported, wrong},
        scanner::Scanner,
    },
    network::{Network, Rescale, row_divisor},
};

struct Function {
    scope: SmallVec<[usize; 4]>,
    scope_at: usize,
    /// The state count of the last variable.
    width: usize,
    values: Vec<f64>,
    values_at: usize,
}

/// Whether the header says `BAYES`, or `None` if there is no header.
fn read_header(scanner: &mut Scanner) -> Option<bool> {
    next_token(scanner);
    let word = scanner.word();
    let is_bayes = word.eq_ignore_ascii_case("BAYES");
    (is_bayes || word.eq_ignore_ascii_case("MARKOV")).then_some(is_bayes)
}

/// Whether the text starts with a header, and not with a title that has the same first word.
pub(in crate::format) fn recognises(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &SYNTAX);
    read_header(&mut scanner).is_some()
        && !text.as_bytes().get(next_token(&mut scanner)).is_some_and(u8::is_ascii_alphabetic)
}

pub(in crate::format) fn read(text: &str, mut draft: Draft) -> Parsed<Network> {
    let mut scanner = Scanner::new(text, &SYNTAX);
    let is_bayes = read_header(&mut scanner) == Some(true);
    let (variable_count, variables_at) = count(&mut scanner, "the number of variables")?;
    let mut is_agrum_markov = comment(&scanner) == "nbr Nodes";
    let mut state_counts = Vec::new();
    for variable in 0..variable_count {
        let (states, at) = count(&mut scanner, "a number of states")?;
        draft.budget.check_list(&state_counts, at)?;
        if states == 0 {
            return wrong(at, format!("variable {variable} has no states"));
        }
        state_counts.push(states);
    }

    let mut functions = Vec::new();
    let mut looks_like_agrum = true;
    let (function_count, _) = count(&mut scanner, "the number of functions")?;
    is_agrum_markov |= comment(&scanner) == "nbr Factors";
    for _ in 0..function_count {
        draft.budget.declare(2.0 * size_of::<Function>() as f64, scanner.offset)?;
        functions.push(read_scope(&mut scanner, &state_counts)?);
        looks_like_agrum &= scanner.rest().starts_with(b"   # ");
    }
    for (index, function) in functions.iter_mut().enumerate() {
        read_values(&mut scanner, &state_counts, index, function, is_agrum_markov && !is_bayes)?;
    }
    let variables: f64 = state_counts.iter().map(|&states| Budget::variable_bytes(states)).sum();
    let tables: usize = functions.iter().map(|function| size_of_val(&*function.values)).sum();
    draft.budget.check_claim(variables + tables as f64, variables_at)?;
    let most_states = state_counts.iter().copied().max().unwrap_or(0);
    // The states' numbers are spelled out once, each in a string of its own.
    Error::check_room(variables + tables as f64 + 64.0 * most_states as f64).at(variables_at)?;

    if !is_bayes || is_product_of_factors(&functions)? {
        draft.network = Network::new_markov();
    }
    let numbers: Vec<String> = (0..most_states).map(|state| state.to_string()).collect();
    for (variable, &states) in state_counts.iter().enumerate() {
        draft.declare(&variable.to_string(), &numbers[..states], variables_at)?;
    }
    for Function { scope, scope_at, width, values, values_at } in functions {
        if draft.network.is_markov() {
            draft.budget.table(values.len(), values_at)?;
            draft.network.scope_size(&scope).at(scope_at)?;
            draft.network.add_factor(&scope, &values).at(values_at)?;
            continue;
        }
        let Some((&child, parents)) = scope.split_last() else {
            return wrong(scope_at, "this scope is empty");
        };
        let family = draft.family(child, parents, scope_at)?;
        if looks_like_agrum {
            let writer = "aGrUM, to judge by the `# name` after each scope (if it does not, remove those)";
            agrum::require_any_order(&draft.network, &family, scope_at, writer)?;
        }
        scanner.offset = values_at;
        draft.set_table(&family, values, Order::Standard, &|row| scanner.offset_of_number(row * width))?;
    }
    draft.finish()
}

/// The comment that follows on this line, if any.
fn comment<'a>(scanner: &Scanner<'a>) -> &'a str {
    let rest = scanner.text[scanner.offset..].trim_start_matches([' ', '\t']);
    rest.strip_prefix('#').and_then(|comment| comment.split(['\n', '\r']).next()).unwrap_or_default().trim()
}

fn read_scope(scanner: &mut Scanner, state_counts: &[usize]) -> Parsed<Function> {
    let (length, scope_at) = count(scanner, "the size of a scope")?;
    if length > state_counts.len() {
        return wrong(scope_at, format!("this scope has {length} of only {} variables", state_counts.len()));
    }
    let mut scope = SmallVec::<[usize; 4]>::new();
    for _ in 0..length {
        let (variable, at) = count(scanner, "a variable")?;
        Error::check_index("variable", variable, state_counts.len()).at(at)?;
        scope.push(variable);
    }
    let width = scope.last().map_or(1, |&last| state_counts[last]);
    Ok(Function { scope, scope_at, width, values: Vec::new(), values_at: 0 })
}

fn read_values(
    scanner: &mut Scanner,
    state_counts: &[usize],
    index: usize,
    function: &mut Function,
    is_agrum_markov: bool,
) -> Parsed<()> {
    let (size, at) = count(scanner, "the size of a table")?;
    let needed: f64 = function.scope.iter().map(|&variable| state_counts[variable] as f64).product();
    if size as f64 != needed {
        return wrong(
            at,
            format!("the table of function {index} has {size} numbers, but its scope needs {needed}"),
        );
    }
    if is_agrum_markov {
        agrum::order_factor(&mut function.scope, comment(scanner), state_counts, at)?;
    }
    function.values_at = next_token(scanner);
    function.values = reserve(scanner.room_for_numbers().min(size)).at(at)?;
    while function.values.len() < size {
        match scanner.number()? {
            Some(value) => function.values.push(value),
            None if scanner.offset < next_token(scanner) => {}
            None => return scanner.expected(&format!("another number for function {index}")),
        }
    }
    Ok(())
}

/// Whether a `BAYES` file holds plain factors, as pedigrees do whose findings were absorbed into the tables.
fn is_product_of_factors(functions: &[Function]) -> Parsed<bool> {
    let are_distributions = |values: &[f64], width| {
        values.chunks_exact(width).all(|row| row_divisor(row, Rescale::Rounded).is_ok())
    };
    let Some(first_bad) = functions.iter().find(|f| !are_distributions(&f.values, f.width)) else {
        return Ok(false);
    };
    if functions.iter().all(|f| are_distributions(&from_child_slowest(&f.values, f.width), f.width)) {
        let cause = "the rows sum to 1 only with the child slowest, as pgmpy writes UAI against the format";
        return unsupported(
            first_bad.values_at,
            format!("{cause}; save the network from pgmpy as BIF instead"),
        );
    }
    let is_zero = |row: &[f64]| row.iter().all(|&value| value == 0.0);
    Ok(functions.iter().any(|function| function.values.chunks_exact(function.width).any(is_zero)))
}
