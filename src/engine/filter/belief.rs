//! The belief over the interface, and how it moves from one step to the next.
//!
//! A step's tree has two declared sets. The engine holds the belief as the table of the first, over the
//! previous variables. The message to the second, over the current ones, is the next belief. It stays in
//! stored form and is only ever scaled by powers of two, so nothing is lost however far its entries drift apart.

use crate::{
    CompileOptions, Engine, Error, Network, Result, Tree,
    engine::messages::Mode,
    image::{Image, PortEntry},
    kernel::range::{self, Scale, is_zero},
    network::slices::{Role, roles},
};

const PREVIOUS: usize = 0;
const CURRENT: usize = 1;

/// What filters on one model share.
pub(super) struct Model {
    /// The two-slice network as it was given.
    pub network: Network,
    /// One step.
    pub tree: Tree,
    /// For each entry that can be non-zero, its place in the next belief and in the held one.
    moves: Vec<[u32; 2]>,
    /// The first belief: each entry's place in the held table and its stored value, and their exponent.
    first: (Vec<(u32, f64)>, i64),
}

impl Model {
    pub fn new(network: &Network, pairs: &[(usize, usize)], options: &CompileOptions) -> Result<Model> {
        let roles = roles(network, pairs)?;
        if !options.adjustable.is_empty() {
            return Err(Error::InvalidArgument("a filter has no adjustable variables"));
        }
        Error::check_room(network.factors().map(|(_, table)| 2.0 * size_of_val(table) as f64).sum())?;
        let (previous, current): (Vec<usize>, Vec<usize>) = pairs.iter().copied().unzip();
        let tree = compile_step(network, &roles, [previous.clone(), current], options)?;
        let (reads, observes) = (Some(Vec::new()), Some(Vec::new()));
        let options = CompileOptions { reads, observes, sets: vec![previous], ..options.clone() };
        let prior = Engine::new(&Tree::compile_with(network, &options)?)?;

        Error::check_room(32.0 * f64::from(tree.image().ports.sets[PREVIOUS].given.len))?;
        let places = held_places(tree.image());
        let moves = entries(tree.image(), CURRENT).iter().map(|at| [at.incoming, places[at.given as usize]]);
        let moves = moves.collect();
        let (sweep, incoming) =
            (prior.current(Mode::Sum), prior.image().ports.sets[PREVIOUS].message.reverse());
        sweep.ensure(incoming);
        let entry =
            |at: &PortEntry| (places[at.given as usize], sweep.table(incoming)[at.incoming as usize].get());
        let first =
            (entries(prior.image(), PREVIOUS).iter().map(entry).collect(), sweep.scale(incoming).exponent());
        Ok(Model { network: network.clone(), tree, moves, first })
    }

    /// Gives an engine the first belief. Returns the power of two that the engine's P(e) is short by.
    pub fn start(&self, engine: &Engine) -> i64 {
        hold_belief(engine, self.first.0.iter().copied(), Scale::TOO_WIDE) + self.first.1
    }

    /// Gives `to` the belief that follows from the findings of `from`, which may be the same engine.
    /// Returns the power of two that this takes out of P(e). Impossible findings change nothing.
    #[inline]
    pub fn carry(&self, from: &Engine, to: &Engine) -> Result<i64> {
        let (sweep, incoming) = (from.current(Mode::Sum), from.image().ports.sets[CURRENT].message.reverse());
        sweep.ensure(incoming);
        let (next, scale) = (sweep.table(incoming), sweep.scale(incoming));
        let entries = self.moves.iter().map(|&[from, to]| (to, next[from as usize].get()));
        if entries.clone().all(|(_, entry)| is_zero(entry)) {
            return Err(Error::ImpossibleEvidence);
        }
        Ok(hold_belief(to, entries, scale) + scale.exponent())
    }
}

/// Holds entries from a table of this scale, and returns the power of two that settling them took out.
#[inline]
fn hold_belief(engine: &Engine, entries: impl Iterator<Item = (u32, f64)>, scale: Scale) -> i64 {
    let (state, port) = (engine.state(Mode::Sum), &engine.image().ports.sets[PREVIOUS]);
    let table = state.table(port.message);
    table.iter().for_each(|entry| entry.set(0.0));
    entries.for_each(|(place, value)| table[place as usize].set(value));
    let settled = if scale.is_narrow() {
        range::settle_products(state.processor, table, 0)
    } else {
        range::settle(table, 0)
    };
    state.announce(port, true, Scale::new(0, settled.spread()));
    settled.exponent()
}

/// The belief takes the place of the previous variables' tables, so those become all ones. That also keeps
/// alive the states that are impossible before the first step.
fn compile_step(
    network: &Network,
    roles: &[Role],
    interface: [Vec<usize>; 2],
    options: &CompileOptions,
) -> Result<Tree> {
    let mut step = network.clone();
    for variable in (0..roles.len()).filter(|&v| roles[v] != Role::Repeated) {
        step.install_table(variable, &[], vec![1.0; network.state_count(variable)]);
    }
    let named = options.reads.iter().chain(&options.observes).chain(&options.sets).flatten();
    if let Some(&variable) = named.into_iter().find(|&&v| roles.get(v) == Some(&Role::Initial)) {
        let name = network.variable_name(variable);
        return Err(Error::InvalidNetwork(format!(
            "`{name}` comes before the first step, because it is or depends on an unpaired ancestor of a \
             previous variable"
        )));
    }
    let or_all = |chosen: &Option<Vec<usize>>| {
        chosen.clone().or_else(|| Some((0..roles.len()).filter(|&v| roles[v] != Role::Initial).collect()))
    };
    let sets = interface.into_iter().chain(options.sets.iter().cloned()).collect();
    let (reads, observes) = (or_all(&options.reads), or_all(&options.observes));
    Tree::compile_with(&step, &CompileOptions { reads, observes, sets, ..options.clone() })
}

fn entries(plan: &Image, set: usize) -> &[PortEntry] {
    plan.ports.entries(&plan.ports.sets[set])
}

/// Where the held table keeps each configuration of the previous variables.
fn held_places(plan: &Image) -> Vec<u32> {
    let mut places = vec![0; plan.ports.sets[PREVIOUS].given.len as usize];
    entries(plan, PREVIOUS).iter().for_each(|at| places[at.given as usize] = at.outgoing);
    places
}
