//! A network under construction by a reader: the checks and limits that all formats share.

use smallvec::SmallVec;

use super::{
    LoadOptions,
    budget::Budget,
    fault::{At, NOWHERE, Parsed, excerpt, unsupported, wrong},
    pairs,
    scanner::Scanner,
};
use crate::{
    error::Error,
    network::{Network, Rescale, normalise_row},
};

/// A variable and its parents, as a file lists them.
pub(super) struct Family {
    pub child: usize,
    pub parents: SmallVec<[usize; 8]>,
    /// The number of entries in the table.
    pub size: usize,
}

/// The order of a table's numbers in a file.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// First parent slowest, child fastest.
    Standard,
    /// The child slowest, then the parents from first to last.
    ChildSlowest,
    /// Last parent slowest, child fastest.
    FirstParentFastest,
}

pub(super) struct Draft {
    pub network: Network,
    pub rescale: Rescale,
    pub budget: Budget,
    broken_encoding: Option<&'static str>,
    declared_at: Vec<usize>,
    table_at: Vec<Option<usize>>,
    /// The value of the property that holds the pairs, and its offset.
    pairs: Option<(String, usize)>,
}

impl Draft {
    pub(super) fn new(options: &LoadOptions, budget: Budget, broken_encoding: Option<&'static str>) -> Self {
        Self {
            network: Network::new(),
            rescale: if options.rescale_rows { Rescale::Always } else { Rescale::Rounded },
            budget,
            broken_encoding,
            declared_at: Vec::new(),
            table_at: Vec::new(),
            pairs: None,
        }
    }

    pub(super) fn refuse_node<T>(name: &str, kind: &str, at: usize) -> Parsed<T> {
        unsupported(
            at,
            format!("`{name}` is of the kind `{kind}`, but only discrete chance nodes are supported"),
        )
    }

    pub(super) fn declare(&mut self, name: &str, states: &[impl AsRef<str>], at: usize) -> Parsed<usize> {
        self.budget.declare(Budget::variable_bytes(states.len()), at)?;
        if let Some(encoding) = self.broken_encoding {
            let mut names = std::iter::once(name).chain(states.iter().map(AsRef::as_ref));
            if let Some(name) = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER)).map(excerpt) {
                let advice = "the file has another encoding; save it as UTF-8";
                return wrong(at, format!("the name `{name}` is not valid {encoding}: {advice}"));
            }
        }
        self.declared_at.push(at);
        self.table_at.push(None);
        self.network.add_variable(name, states).at(at)
    }

    /// Takes the text of a property of the whole network.
    pub(super) fn property(&mut self, text: &str, at: usize) -> Parsed<()> {
        match pairs::value_in(text).and_then(|value| self.pairs.replace((value.into(), at))) {
            Some(_) => wrong(at, format!("the network has a second `{}`", pairs::KEY)),
            None => Ok(()),
        }
    }

    /// Starts the table of `child`, which must be its first and fit the memory limit.
    pub(super) fn family(&mut self, child: usize, parents: &[usize], at: usize) -> Parsed<Family> {
        if self.table_at[child].replace(at).is_some() {
            return wrong(at, format!("`{}` has two tables", self.network.variable_name(child)));
        }
        let size = self.network.table_size(child, parents).at(at)?;
        self.budget.table(size, at)?;
        Ok(Family { child, parents: parents.into(), size })
    }

    /// Lets a variable get another table.
    pub(super) fn reopen(&mut self, variable: usize) {
        self.table_at[variable] = None;
    }

    pub(super) fn check_length(&self, family: &Family, length: usize, at: usize) -> Parsed<()> {
        self.network.check_table_size(family.child, &family.parents, length).at(at)
    }

    /// Reads a whole table, which runs up to one of `ends` or the end of the text.
    pub(super) fn read_table(
        &mut self,
        family: &Family,
        scanner: &mut Scanner,
        order: Order,
        ends: &[u8],
    ) -> Parsed<()> {
        let (start, mut values) = (scanner.clone(), Vec::new());
        let count = scanner.numbers_until(ends, family.size, &mut values)?;
        self.check_length(family, count, start.offset_of_number(0))?;
        let step = match order {
            Order::Standard => self.network.state_count(family.child),
            Order::ChildSlowest => 1,
            Order::FirstParentFastest => 0,
        };
        self.set_table(family, values, order, &|row| start.offset_of_number(row * step))
    }

    /// Checks and rescales a table's rows. `locate` gives the offset of a row in the text.
    pub(super) fn set_table(
        &mut self,
        family: &Family,
        values: Vec<f64>,
        order: Order,
        locate: &dyn Fn(usize) -> usize,
    ) -> Parsed<()> {
        let width = self.network.state_count(family.child);
        let mut table = match order {
            Order::Standard => values,
            Order::ChildSlowest => from_child_slowest(&values, width),
            Order::FirstParentFastest => self.reverse_parents(family, &values),
        };
        for (index, row) in table.chunks_exact_mut(width).enumerate() {
            if let Err(fault) = normalise_row(row, self.rescale) {
                return wrong(locate(index), format!("{} {fault}", self.describe_row(family, index)));
            }
        }
        self.network.install_table(family.child, &family.parents, table);
        Ok(())
    }

    fn reverse_parents(&self, family: &Family, values: &[f64]) -> Vec<f64> {
        let width = self.network.state_count(family.child);
        let counts = family.parents.iter().map(|&parent| self.network.state_count(parent));
        let counts: Vec<usize> = counts.filter(|&count| count > 1).rev().collect();
        let source = |row| {
            counts.iter().fold((row, 0), |(rest, sum), count| (rest / count, sum * count + rest % count)).1
        };
        (0..family.size / width).flat_map(|row| &values[source(row) * width..][..width]).copied().collect()
    }

    pub(super) fn describe_row(&self, family: &Family, row: usize) -> String {
        self.network.describe_row(family.child, &family.parents, row)
    }

    pub(super) fn finish(self) -> Parsed<Network> {
        self.budget.check_claim(0.0, NOWHERE)?;
        let mut network = self.network;
        if network.variable_count() == 0 {
            return wrong(NOWHERE, "the file declares no variables");
        }
        if network.is_markov() {
            return Ok(network);
        }
        if let Some(variable) = self.table_at.iter().position(Option::is_none) {
            return wrong(
                self.declared_at[variable],
                format!("`{}` has no table", network.variable_name(variable)),
            );
        }
        if let Some((value, at)) = &self.pairs {
            pairs::read(value, *at, &mut network)?;
        }
        let Some(cycle) = network.find_cycle() else { return Ok(network) };
        let mut names: Vec<&str> =
            cycle.iter().take(8).map(|&variable| network.variable_name(variable)).collect();
        names.extend((cycle.len() > 8).then_some("..."));
        let message = format!("the arcs form a cycle: {} -> {}", names.join(" -> "), names[0]);
        wrong(self.table_at[cycle[0]].unwrap_or(NOWHERE), message)
    }
}

/// A table of zeros, or an error if the system has no room for it.
pub(super) fn zeros(size: usize) -> Parsed<Vec<f64>> {
    let mut table = Vec::new();
    table.try_reserve_exact(size).map_err(|_| Error::OutOfMemory { bytes: size * 8 }).at(NOWHERE)?;
    table.resize(size, 0.0);
    Ok(table)
}

/// Reorders a table that lists the child slowest, so that it is fastest.
pub(super) fn from_child_slowest(values: &[f64], state_count: usize) -> Vec<f64> {
    let rows = values.len() / state_count;
    (0..rows).flat_map(|row| values[row..].iter().step_by(rows).copied()).collect()
}
