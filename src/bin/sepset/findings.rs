//! `VARIABLE=STATE` arguments.
#![allow(dead_code)]

use anyhow::{Result, bail};
use sepset::Network;

/// Reads `VARIABLE=STATE` arguments as pairs of indices. Two states of one variable are refused.
pub fn parse_observations(network: &Network, arguments: &[String]) -> Result<Vec<(usize, usize)>> {
    let mut observed = vec![None; network.variable_count()];
    let mut findings = Vec::new();
    for argument in arguments {
        let (variable, state) =
            split(network, argument, "=", |variable, name| Ok(network.state(variable, name)?))?;
        match observed[variable].replace(state) {
            None => findings.push((variable, state)),
            Some(earlier) if earlier == state => {}
            Some(_) => bail!("`{}` is given two different states", network.name(variable)),
        }
    }
    Ok(findings)
}

/// Splits `VARIABLE` `sign` `VALUE`. Names may hold the sign too, so every place is tried.
pub fn split<T>(
    network: &Network,
    argument: &str,
    sign: &str,
    read_value: impl Fn(usize, &str) -> Result<T>,
) -> Result<(usize, T)> {
    let halves =
        || argument.match_indices(sign).map(|(at, _)| (&argument[..at], &argument[at + sign.len()..]));
    let attempts = halves().filter_map(|(name, value)| {
        let variable = network.find_variable(name)?;
        Some(read_value(variable, value).map(|value| (variable, value)))
    });
    let (mut readings, mut failures): (Vec<_>, Vec<_>) = attempts.partition(Result::is_ok);
    if readings.len() > 1 {
        bail!("`{argument}` is ambiguous: it fits more than one variable");
    }
    match (readings.pop().or(failures.pop()), halves().next()) {
        (Some(outcome), _) => outcome,
        (None, Some((name, value))) => {
            let variable = network.variable(name)?;
            Ok((variable, read_value(variable, value)?))
        }
        (None, None) => bail!("`{argument}` is not of the form VARIABLE{sign}STATE"),
    }
}
