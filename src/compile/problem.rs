//! The compiler's input: a list of factors, without the variables and states that cannot matter.

use std::borrow::Cow;

use super::{
    CompileOptions,
    search::{self, LeafKind, shape::Scope},
};
use crate::{Error, Network, Result, kernel::range::is_zero};

/// What a leaf of the tree holds. All but constants are *ports*, whose table each engine owns.
pub(super) enum Content<'a> {
    Constant(Cow<'a, [f64]>),
    Finding(usize),
    /// A declared set, by its place in the options; an empty one if there is no such place.
    Set(usize),
    Adjustable(usize),
}

pub(super) struct Leaf<'a> {
    /// In the table's order, slowest first, without the variables that have one live state.
    pub scope: Scope,
    pub content: Content<'a>,
    /// The variable whose conditional distribution this is.
    pub child: Option<usize>,
    /// The share of entries that may be non-zero.
    pub density: f64,
}

pub(super) struct Problem<'a> {
    /// Per variable, its *live* states: those that some assignment gives a non-zero probability.
    /// One more variable follows the network's, to give ln P(e) a home when none is read.
    pub live_states: Vec<Vec<u32>>,
    pub cards: Vec<usize>,
    pub readable: Vec<bool>,
    pub observable: Vec<bool>,
    pub leaves: Vec<Leaf<'a>>,
}

impl<'a> Problem<'a> {
    pub fn new(network: &'a Network, options: &CompileOptions) -> Result<Self> {
        check(network, options)?;
        let count = network.variable_count();
        let flags = |chosen: Option<&Vec<usize>>| {
            let mut flags = vec![chosen.is_none(); count];
            chosen.into_iter().flatten().for_each(|&variable| flags[variable] = true);
            flags.push(false);
            flags
        };
        let (mut readable, observable) = (flags(options.reads.as_ref()), flags(options.observes.as_ref()));
        options.sets.iter().flatten().for_each(|&variable| readable[variable] = true);
        readable[count] = !readable.contains(&true);
        let adjustable = flags(Some(&options.adjustable));

        let order = if network.is_markov() { Vec::new() } else { network.topological_order() };
        let mut kept: Vec<bool> = (0..count)
            .map(|v| network.is_markov() || readable[v] || observable[v] || adjustable[v])
            .collect();
        for &variable in order.iter().rev() {
            if kept[variable] {
                network.parents(variable).iter().for_each(|&parent| kept[parent] = true);
            }
        }

        let every_state = |v| (0..if v < count { network.state_count(v) as u32 } else { 1 }).collect();
        let live_states = (0..=count).map(every_state).collect();
        let mut problem =
            Problem { live_states, cards: Vec::new(), readable, observable, leaves: Vec::new() };
        for &variable in order.iter().filter(|&&v| kept[v] && !adjustable[v]) {
            problem.drop_dead_states(network, variable);
        }
        problem.cards = problem.live_states.iter().map(Vec::len).collect();

        for (index, (scope, values)) in network.factors().enumerate() {
            let child = (!network.is_markov()).then_some(index);
            let content = match child {
                Some(child) if !kept[child] => continue,
                Some(child) if adjustable[child] => Content::Adjustable(child),
                _ => Content::Constant(problem.live_entries(network, scope, values)),
            };
            problem.add_leaf(scope, content, child);
        }
        for (index, set) in options.sets.iter().enumerate() {
            problem.add_leaf(set, Content::Set(index), None);
        }
        problem.add_findings(&kept);
        // The message to a lone port would be a constant, but ports expect theirs in the arena.
        if problem.leaves.iter().filter(|leaf| !leaf.is_constant()).count() < 2 {
            problem.add_leaf(&[], Content::Set(options.sets.len()), None);
        }
        Ok(problem)
    }

    /// The leaves as the search sees them.
    pub fn outline(&self) -> Vec<search::Leaf> {
        let kind = |leaf: &Leaf| match leaf.content {
            Content::Constant(_) => LeafKind::Constant { density: leaf.density },
            Content::Finding(_) => LeafKind::Finding,
            Content::Set(_) | Content::Adjustable(_) => LeafKind::Port,
        };
        self.leaves.iter().map(|leaf| search::Leaf { scope: leaf.scope.clone(), kind: kind(leaf) }).collect()
    }

    fn add_leaf(&mut self, scope: &[usize], content: Content<'a>, child: Option<usize>) {
        let scope = scope.iter().filter(|&&v| self.cards[v] > 1).map(|&v| v as u32).collect();
        let density = match &content {
            Content::Constant(values) => {
                values.iter().filter(|&&v| !is_zero(v)).count() as f64 / values.len() as f64
            }
            _ => 1.0,
        };
        self.leaves.push(Leaf { scope, content, child, density });
    }

    fn add_findings(&mut self, kept: &[bool]) {
        let mut mentions = vec![0; self.cards.len()];
        let factors = self.leaves.iter().filter(|leaf| !matches!(leaf.content, Content::Set(_)));
        factors.flat_map(|leaf| &leaf.scope).for_each(|&v| mentions[v as usize] += 1);
        // The tree is grown from the other leaves, and needs two of them and one for each variable.
        for variable in (0..kept.len()).filter(|&v| kept[v] && mentions[v] == 0) {
            if self.cards[variable] > 1 {
                self.add_leaf(&[variable], Content::Constant(vec![1.0; self.cards[variable]].into()), None);
            }
        }
        while self.leaves.len() < 2 {
            self.add_leaf(&[], Content::Constant(Cow::Borrowed(&[1.0])), None);
        }
        for (variable, mentions) in mentions.into_iter().enumerate() {
            // A variable is summed out where two of its leaves meet, so it needs a second one.
            let alone = kept.get(variable) == Some(&true) && mentions < 2 && self.cards[variable] > 1;
            if self.readable[variable] || self.observable[variable] || alone {
                self.add_leaf(&[variable], Content::Finding(variable), None);
            }
        }
    }

    fn drop_dead_states(&mut self, network: &Network, variable: usize) {
        let (table, states) = (network.table(variable), network.state_count(variable));
        let mut live = vec![false; states];
        let mut missing = states;
        for row in self.live_offsets(network, network.parents(variable)) {
            for (live, &entry) in live.iter_mut().zip(&table[row * states..]) {
                missing -= usize::from(!*live && !is_zero(entry));
                *live |= !is_zero(entry);
            }
            if missing == 0 {
                return;
            }
        }
        self.live_states[variable].retain(|&state| live[state as usize]);
    }

    /// Where a table over all states of `scope` keeps the entries for live states, last variable fastest.
    pub fn live_offsets(&self, network: &Network, scope: &[usize]) -> Vec<usize> {
        scope.iter().fold(vec![0], |offsets, &variable| {
            let (states, live) = (network.state_count(variable), &self.live_states[variable]);
            offsets
                .iter()
                .flat_map(|offset| live.iter().map(move |&s| offset * states + s as usize))
                .collect()
        })
    }

    fn live_entries(&self, network: &Network, scope: &[usize], values: &'a [f64]) -> Cow<'a, [f64]> {
        if scope.iter().all(|&v| self.cards[v] == network.state_count(v)) {
            return values.into();
        }
        self.live_offsets(network, scope).into_iter().map(|offset| values[offset]).collect()
    }
}

impl Leaf<'_> {
    pub fn is_constant(&self) -> bool {
        matches!(self.content, Content::Constant(_))
    }
}

fn check(network: &Network, options: &CompileOptions) -> Result<()> {
    let lists =
        options.reads.iter().chain(&options.observes).chain(&options.sets).chain([&options.adjustable]);
    for &variable in lists.flatten() {
        Error::check_index("variable", variable, network.variable_count())?;
    }
    for set in &options.sets {
        let mut sorted = set.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::InvalidArgument("a declared set names a variable twice"));
        }
        let needed = set.iter().map(|&v| network.state_count(v) as f64).product::<f64>() * 8.0;
        if needed > options.memory_limit as f64 {
            return Err(Error::MemoryLimit { needed, limit: options.memory_limit });
        }
    }
    if !(options.effort.is_finite() && options.effort >= 0.0) {
        return Err(Error::InvalidArgument("the effort must be finite and not negative"));
    }
    if options.adjustable.is_empty() { Ok(()) } else { network.require_dag("an adjustable variable") }
}
