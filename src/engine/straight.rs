//! Whole sweeps in one piece, for trees of small steps. They give the bits that single steps would.
//!
//! Each gives up if it meets a wide table, and leaves no message valid.

use super::{
    Engine,
    findings::LIKELIHOOD,
    sweep::{Mode, Sweep},
};
use crate::{
    compile::plan::{Check, NONE, Pass, Straight, Work},
    kernel::{
        range::{self, Scale},
        vectorised,
    },
};

impl Engine {
    /// Writes every posterior and P(e), or returns false.
    #[inline(always)]
    pub(super) fn propagate_straight(&self, straight: &Straight) -> bool {
        let header = self.header();
        if header.counted.get() != NONE {
            return false;
        }
        header.mode.set(0);
        header.changes.set(0);
        // A tiny tree would notice even the test for checks.
        if straight.scale.is_narrow() {
            self.run_sums::<false>(straight)
        } else {
            self.run_sums::<true>(straight)
        }
    }

    #[inline(always)]
    fn run_sums<const CHECKED: bool>(&self, straight: &Straight) -> bool {
        vectorised!(self.processor, simd => {
            let (plan, header, arena) = (self.plan(), self.header(), self.block.get(self.plan().regions.arena));
            straight.ends.pick::<_, false>(simd, self.findings(), plan.constants(), arena);
            let Some(scale) = self.add_own_tables(straight, Mode::Sum) else { return false };
            let (program, mut checker) = (straight.sums.program, CHECKED.then(|| Checker::new(self, &straight.sums)));
            let ran = checker.as_mut().is_none_or(Checker::catch_up)
                && plan.programs.run::<_, false>(simd, program, plan.constants(), arena, #[inline(always)] || match &mut checker {
                    Some(checker) => checker.catch_up(),
                    None => true,
                });
            let Some(scale) = ran.then(|| self.edge_scale(straight, scale, &plan.readable)).flatten() else { return false };
            header.total.set(straight.ends.normalise(simd, arena));
            header.exponent.set(scale.exponent());
            true
        })
    }

    /// Computes the maxima towards the anchor, and returns the scale of the product on its edge.
    pub(super) fn maximise_straight(&self, straight: &Straight) -> Option<Scale> {
        let (plan, arena) = (self.plan(), self.block.get(self.plan().regions.arena));
        self.header().mode.set(0);
        vectorised!(self.processor, simd => straight.ends.pick::<_, true>(simd, self.findings(), plan.constants(), arena));
        let scale = self.add_own_tables(straight, Mode::Max)?;
        let (mut checker, program) = (Checker::new(self, &straight.maxima), straight.maxima.program);
        let ran = checker.catch_up()
            && plan
                .programs
                .run_max(self.processor, program, plan.constants(), arena, &mut || checker.catch_up());
        ran.then(|| self.edge_scale(straight, scale, &[plan.anchor() as u32])).flatten()
    }

    /// Puts likelihoods in place, and returns the tree's scale with theirs and the held tables'.
    #[inline(always)]
    fn add_own_tables(&self, straight: &Straight, mode: Mode) -> Option<Scale> {
        let holds = !(self.plan().adjustable.is_empty() && self.plan().sets.is_empty());
        if holds || self.header().any_likelihood.get() != 0 || !straight.scale.is_narrow() {
            return self.state(mode).add_own_tables(straight);
        }
        Some(straight.scale)
    }

    /// The scale of the product on the anchor's edge, if those on all these variables' edges are narrow.
    #[inline(always)]
    fn edge_scale(&self, straight: &Straight, proven: Scale, variables: &[u32]) -> Option<Scale> {
        if straight.scale.is_narrow() {
            return Some(proven);
        }
        let (plan, scales) = (self.plan(), self.block.get(self.plan().regions.scales));
        let product = |&variable: &u32| {
            let message = plan.variables[variable as usize].message as usize;
            scales[message].get() + scales[message ^ 1].get()
        };
        let narrow =
            self.header().any_likelihood.get() == 0 || variables.iter().map(product).all(Scale::is_narrow);
        variables.last().map(product).filter(|_| narrow)
    }
}

impl Sweep<'_> {
    /// `None` if a pass without checks could then leave the narrow range.
    #[inline(never)]
    fn add_own_tables(&self, straight: &Straight) -> Option<Scale> {
        let (checked, mut scale) = (!straight.scale.is_narrow(), straight.scale);
        if checked {
            straight.findings.iter().for_each(|&message| self.scales[message as usize].set(Scale::default()));
        }
        let mut add = |own: Scale| {
            scale = if checked { own } else { scale + own };
            scale.is_narrow().then_some(())
        };
        self.plan
            .adjustable
            .iter()
            .chain(&self.plan.sets)
            .try_for_each(|port| add(self.scale(port.message)))?;
        let variables = if self.header.any_likelihood.get() == 0 { 0 } else { self.findings.len() };
        for variable in (0..variables).filter(|&v| self.findings[v].get() == LIKELIHOOD) {
            let (of, own) = (&self.plan.variables[variable], self.write_finding(variable));
            self.scales[of.message as usize].set(own);
            add(own)?;
            if let Some(&Work::Pick { rows, .. }) =
                self.plan.steps.get(of.pick as usize).map(|step| &step.work)
            {
                self.mix_pick(of, &self.plan.constants()[rows as usize..], self.table(of.pick));
            }
        }
        Some(scale)
    }
}

/// Works out the scales of a pass's messages as they are finished.
struct Checker<'a> {
    engine: &'a Engine,
    scales: &'a [std::cell::Cell<Scale>],
    checks: &'a [Check],
    due: std::slice::Iter<'a, u32>,
}

impl<'a> Checker<'a> {
    #[inline(always)]
    fn new(engine: &'a Engine, pass: &'a Pass) -> Self {
        Checker {
            engine,
            scales: engine.block.get(engine.plan().regions.scales),
            checks: &pass.checks,
            due: pass.due.iter(),
        }
    }

    /// Returns false at a wide table.
    #[inline(always)]
    fn catch_up(&mut self) -> bool {
        let Some(&due) = self.due.next() else { return true };
        for check in self.checks.split_off(..due as usize).unwrap_or_default() {
            let scale =
                |input: u32| self.scales.get(input as usize).map_or(Scale::default(), |scale| scale.get());
            let product = scale(check.inputs[0]) + scale(check.inputs[1]) + check.growth;
            self.scales[check.message as usize].set(product);
            if !product.is_narrow() && !settle(self.engine, check.message, product) {
                return false;
            }
        }
        true
    }
}

#[cold]
#[inline(never)]
fn settle(engine: &Engine, message: u32, product: Scale) -> bool {
    if product.is_wide() {
        return false;
    }
    let state = engine.state(Mode::Sum);
    let scale = range::settle_products(state.processor, state.table(message), product.exponent());
    state.scales[message as usize].set(scale);
    scale.is_narrow()
}
