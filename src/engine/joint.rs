//! Joint posteriors and expected counts, read from the three messages that meet at a clique.

use smallvec::SmallVec;

use super::{
    Engine,
    findings::hard_state,
    marginals::possible,
    sweep::{Mode, Sweep},
};
use crate::{
    Error, Result,
    compile::plan::{NO_SLOT, NONE, Plan, Work},
    kernel::{
        Reduce,
        nest::{Axes, Axis, MAX_AXES, advance},
        range::{self, quotient},
        wide::Product,
    },
};

/// Where a set of variables lies together: at a node, or on one of its edges.
#[derive(Clone, Copy)]
pub(super) struct Site {
    node: u32,
    edge: Option<usize>,
}

/// A variable of the answer, as the walk over its states sees it.
struct Kept<'a> {
    states: &'a [u32],
    strides: [u32; 3],
    out_stride: usize,
}

impl Engine {
    /// Writes the joint posterior of variables that share a clique, in their order, the last fastest.
    ///
    /// A variable and its parents always share one, and so does each of the
    /// [`sets`](crate::CompileOptions::sets) declared when compiling. Other sets get
    /// [`Error::NotCompiled`]; [`joint_of_any`](Self::joint_of_any) takes them all.
    pub fn joint(&mut self, variables: &[usize], out: &mut [f64]) -> Result<()> {
        self.joint_of(variables.iter().copied(), true, out)
    }

    /// Like [`joint`](Self::joint), but writes P(x, e), which sums to P(e).
    pub fn joint_with_evidence(&mut self, variables: &[usize], out: &mut [f64]) -> Result<()> {
        self.joint_of(variables.iter().copied(), false, out)
    }

    pub(crate) fn joint_of(
        &mut self,
        variables: impl Variables,
        normalised: bool,
        out: &mut [f64],
    ) -> Result<()> {
        let out = Error::check_buffer(out, self.table_len(variables.clone())?)?;
        let site = site_of(self.plan(), variables.clone()).ok_or(Error::NotCompiled(APART))?;
        let evidence = self.evidence()?;
        out.fill(0.0);
        self.sweep(Mode::Sum).add_joint(site, variables, if normalised { evidence } else { (1.0, 0) }, out);
        Ok(())
    }

    /// Adds to `counts` how often each entry of every variable's table is expected, given the findings.
    ///
    /// The tables come one after the other: [`Tree::tables_len`](crate::Tree::tables_len) numbers. The
    /// findings count as `weight` cases, or that many times the total of a table of counts.
    pub fn add_expected_counts(&mut self, weight: f64, counts: &mut [f64]) -> Result<()> {
        crate::weights::check_weights(&[weight], "a case's weight must be finite and not negative")?;
        self.require_whole_tree()?;
        let (plan, mut counts) = (self.plan(), Error::check_buffer(counts, self.tree.tables_len())?);
        let (total, exponent) = self.evidence()?;
        if range::is_zero(weight) {
            return Ok(());
        }
        let sweep = self.sweep(Mode::Sum);
        let (total, exponent) = if sweep.header.counted.get() == NONE { (total, exponent) } else { (1.0, 0) };
        let ((total, above), (weight, below)) = (range::split(total), range::split(weight.abs()));
        for (scope, table) in plan.network.factors() {
            let own;
            (own, counts) = counts.split_at_mut(table.len());
            let site = site_of(plan, scope.iter().copied()).expect("a factor's variables share a clique");
            sweep.add_joint(site, scope.iter().copied(), (total / weight, exponent + above - below), own);
        }
        Ok(())
    }

    /// P(e) as a number and a power of two, if it is not zero.
    pub(super) fn evidence(&self) -> Result<(f64, i64)> {
        let (header, plan) = (self.header(), self.plan());
        let (total, exponent) = if header.answered.get() != 0 {
            (header.total.get(), header.exponent.get())
        } else {
            self.sweep(Mode::Sum).posterior(&plan.variables[plan.anchor()])
        };
        possible(total).map(|()| (total, exponent))
    }

    /// The number of configurations of some readable variables, none of them named twice.
    pub(super) fn table_len(&self, variables: impl Variables) -> Result<usize> {
        let mut len = 1usize;
        for (index, variable) in variables.clone().enumerate() {
            len = len.saturating_mul(self.readable(variable)?.states as usize);
            if variables.clone().take(index).any(|earlier| earlier == variable) {
                return Err(Error::InvalidArgument("a variable is named twice"));
            }
        }
        Ok(len)
    }

    /// Refuses a tree that its hints have pruned.
    pub(super) fn require_whole_tree(&self) -> Result<()> {
        if !self.plan().whole {
            return Err(Error::NotCompiled("this needs a tree on which every variable can be read"));
        }
        Ok(())
    }
}

/// A list of variables that can be walked again, whatever its integers.
pub(crate) trait Variables: DoubleEndedIterator<Item = usize> + Clone {}

impl<T: DoubleEndedIterator<Item = usize> + Clone> Variables for T {}

const APART: &str = "these variables share no clique; declare them as a set when compiling";

/// The smallest table that holds the variables. Those with one live state are in none and need none.
pub(super) fn site_of(plan: &Plan, variables: impl Variables) -> Option<Site> {
    let open = variables.filter(|&v| plan.variables[v].live.len > 1);
    let Some(rarest) = open.clone().map(|v| plan.variables[v].nodes).min_by_key(|nodes| nodes.len) else {
        return Some(Site { node: NONE, edge: None });
    };
    let is_used = |message: u32| !matches!(plan.step(message).work, Work::Unused);
    let mut best = (f64::INFINITY, None);
    for &node in &plan.inner_nodes[rarest.range()] {
        // The last place stands for the node itself.
        let (mut sizes, mut held) = ([1.0; 4], [0; 4]);
        for of in plan.loops_of(node) {
            let wanted = open.clone().any(|wanted| wanted == of.variable as usize);
            for place in (0..4).filter(|&place| of.slots.get(place) != Some(&NO_SLOT)) {
                sizes[place] *= f64::from(plan.card(of.variable));
                held[place] += usize::from(wanted);
            }
        }
        let inbound = plan.nodes[node as usize].inbound;
        for place in (0..4).filter(|&place| held[place] == open.clone().count()) {
            let used = inbound
                .get(place)
                .map_or(inbound.iter().all(|&m| is_used(m)), |&m| is_used(m) && is_used(m ^ 1));
            if used && sizes[place] < best.0 {
                best = (sizes[place], Some(Site { node, edge: (place < 3).then_some(place) }));
            }
        }
    }
    best.1
}

impl Sweep<'_> {
    /// Adds P(x, e), over `divisor.0 * 2^divisor.1`, to a table over all states of the variables.
    pub(super) fn add_joint(
        &self,
        site: Site,
        variables: impl Variables,
        divisor: (f64, i64),
        out: &mut [f64],
    ) {
        let plan = self.plan;
        let (messages, sides, loops) = match (plan.nodes.get(site.node as usize), site.edge) {
            (Some(node), None) => (node.inbound, [0, 1, 2], plan.loops_of(site.node)),
            (Some(node), Some(side)) => {
                ([node.inbound[side], node.inbound[side] ^ 1, NONE], [side; 3], plan.loops_of(site.node))
            }
            (None, _) => {
                let (total, exponent) = self.posterior(&plan.variables[plan.anchor()]);
                let only = |at: usize, v: usize| {
                    at * plan.variables[v].states as usize
                        + plan.live_states[plan.variables[v].live.range()][0] as usize
                };
                return out[variables.fold(0, only)] += quotient(total, exponent, divisor);
            }
        };
        messages.into_iter().for_each(|message| self.ensure(message));
        let mut operands =
            messages.map(|message| if message == NONE { self.one() } else { self.query_operand(message) });

        let (mut kept, mut summed, mut start) = (SmallVec::<[Kept; MAX_AXES]>::new(), Axes::<3>::new(), 0);
        let out_stride = |variable: usize| {
            variables
                .clone()
                .rev()
                .take_while(|&v| v != variable)
                .map(|v| plan.variables[v].states as usize)
                .product::<usize>()
        };
        for of in loops.iter().filter(|of| site.edge.is_none_or(|side| of.slots[side] != NO_SLOT)) {
            let ([first, len], variable) = (self.window(of.variable), of.variable as usize);
            let strides = [0, 1, 2].map(|i| self.stride(&mut operands[i], sides[i], of, first));
            let states =
                &plan.live_states[plan.variables[variable].live.range()][first as usize..][..len as usize];
            // Flat trees have no windows, so an observed variable is narrowed here.
            let observed = hard_state(self.findings[variable].get())
                .and_then(|state| states.binary_search(&(state as u32)).ok());
            let states = observed.map_or(states, |at| &states[at..=at]);
            operands.iter_mut().zip(strides).for_each(|(operand, stride)| {
                operand.place += observed.unwrap_or(0) as u64 * u64::from(stride)
            });
            if variables.clone().any(|wanted| wanted == variable) {
                kept.push(Kept { states, strides, out_stride: out_stride(variable) });
            } else if states.len() > 1 {
                summed.push(Axis { len: states.len() as u32, strides });
            }
        }
        for variable in variables.clone().filter(|&v| plan.variables[v].live.len == 1) {
            start +=
                plan.live_states[plan.variables[variable].live.range()][0] as usize * out_stride(variable);
        }
        summed.sort_unstable_by_key(|axis| std::cmp::Reverse(axis.len));

        let product = Product::new(operands.map(|operand| (self.source(operand.place), operand.scale)));
        let mut add = |at: [usize; 3], cell: usize| {
            out[cell] += quotient(product.reduce(Reduce::Sum, &summed, at), product.exponent(), divisor);
        };
        walk(&kept, [0; 3], start, &mut add);
    }
}

fn walk(kept: &[Kept], at: [usize; 3], cell: usize, body: &mut impl FnMut([usize; 3], usize)) {
    let Some((outer, inner)) = kept.split_first() else { return body(at, cell) };
    for (turn, &state) in outer.states.iter().enumerate() {
        let (at, cell) = (advance(at, outer.strides, turn), cell + state as usize * outer.out_stride);
        if inner.is_empty() { body(at, cell) } else { walk(inner, at, cell, body) }
    }
}
