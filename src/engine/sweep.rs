//! Keeps messages up to date: a changed finding spoils those that lead away from it, and a read redoes those it needs.

use std::cell::Cell;

use fearless_simd::Simd;

use super::{
    Engine, Header, RECENT,
    findings::{LIKELIHOOD, UNOBSERVED, hard_state},
};
use crate::{
    compile::plan::{FINDINGS_BEHIND, NONE, Plan, Step, Variable, Work},
    kernel::{
        Helpers, Processor, Reduce, Table,
        posterior::{copy_row, mix_rows},
        range::{self, Scale, is_zero},
        vectorised,
    },
};

/// What the messages mean. They share one arena, so a change of mode spoils them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Sums, over only the states that the findings leave.
    Sum = 1,
    /// Sums over all states, so that the message to a finding is right for the states it rules out too.
    SumAllStates,
    Max,
}

/// An engine's state, borrowed for one call.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub plan: &'a Plan,
    pub header: &'a Header,
    pub processor: Processor,
    pub mode: Mode,
    pub helpers: Option<&'a dyn Helpers>,
    pub arena: &'a Table,
    pub given: &'a Table,
    pub findings: &'a [Cell<u32>],
    pub scales: &'a [Cell<Scale>],
    pub valid: &'a [Cell<u8>],
    pub stack: &'a [Cell<u32>],
    pub windows: &'a [Cell<[u32; 2]>],
    pub informed: &'a [Cell<u64>],
    pub places: &'a [Cell<u64>],
    pub strides: &'a [Cell<u32>],
}

impl Engine {
    /// The state as it is, whether or not its messages are up to date.
    #[inline(always)]
    pub(super) fn state(&self, mode: Mode) -> Sweep<'_> {
        let (block, regions) = (&self.block, &self.plan().regions);
        Sweep {
            plan: self.plan(),
            header: self.header(),
            processor: self.processor,
            mode,
            helpers: None,
            arena: block.get(regions.arena),
            given: block.get(regions.given),
            findings: block.get(regions.findings),
            scales: block.get(regions.scales),
            valid: block.get(regions.valid),
            stack: block.get(regions.stack),
            windows: block.get(regions.windows),
            informed: block.get(regions.informed),
            places: block.get(regions.places),
            strides: block.get(regions.strides),
        }
    }

    /// The state, with every message that the latest changes spoil marked so.
    #[inline(always)]
    pub(super) fn sweep(&self, mode: Mode) -> Sweep<'_> {
        let sweep = self.state(mode);
        sweep.take_in_changes(self.block.get(self.plan().regions.applied));
        sweep
    }
}

impl<'a> Sweep<'a> {
    pub fn reduce(&self) -> Reduce {
        if self.mode == Mode::Max { Reduce::Max } else { Reduce::Sum }
    }

    #[inline(always)]
    pub fn table(&self, message: u32) -> &'a Table {
        &self.arena[self.plan.step(message).table.range()]
    }

    #[inline(always)]
    pub fn scale(&self, message: u32) -> Scale {
        self.scales.get(message as usize).map_or_else(|| self.plan.step(message).growth, Cell::get)
    }

    fn take_in_changes(&self, applied: &[Cell<u32>]) {
        let changes = self.header.changes.replace(0) as usize;
        let apply = |variable: usize| {
            let finding = self.findings[variable].get();
            if applied[variable].replace(finding) != finding {
                self.finding_changed(variable);
            }
        };
        if self.header.mode.replace(self.mode as u32) != self.mode as u32 {
            applied.iter().zip(self.findings).for_each(|(applied, finding)| applied.set(finding.get()));
            self.start_afresh();
        } else if changes >= RECENT {
            (0..applied.len()).for_each(apply);
        } else {
            self.header.recent[..changes].iter().for_each(|variable| apply(variable.get() as usize));
        }
        if self.header.counted.get() != NONE {
            self.weigh_counts();
        }
    }

    fn start_afresh(&self) {
        self.valid.iter().for_each(|valid| valid.set(0));
        let held = self.plan.sets.iter().chain(&self.plan.adjustable).map(|port| port.message);
        let constant = self.plan.constant_scales.iter().map(|&(message, _)| message);
        held.chain(constant)
            .filter_map(|message| self.valid.get(message as usize))
            .for_each(|valid| valid.set(1));
        self.windows.iter().enumerate().for_each(|(variable, window)| window.set(self.window_for(variable)));
    }

    fn finding_changed(&self, variable: usize) {
        let of = &self.plan.variables[variable];
        self.spoil(of.message);
        if !self.windows.is_empty() {
            self.move_window(variable);
            self.plan.narrowed[of.narrows.range()]
                .iter()
                .for_each(|&parent| self.move_window(parent as usize));
        }
    }

    fn move_window(&self, variable: usize) {
        let of = &self.plan.variables[variable];
        if of.dense_nodes.len == 0 {
            return self.windows[variable].set(self.window_for(variable));
        }
        let window = self.window_for(variable);
        if self.windows[variable].replace(window) != window {
            for &node in &self.plan.inner_nodes[of.dense_nodes.range()] {
                self.plan.nodes[node as usize]
                    .inbound
                    .into_iter()
                    .for_each(|inbound| self.spoil(inbound ^ 1));
            }
        }
    }

    /// The first live state that the findings on a variable and its children leave, and how many follow.
    fn window_for(&self, variable: usize) -> [u32; 2] {
        let of = &self.plan.variables[variable];
        let [mut first, mut end] = match self.findings[variable].get() {
            _ if self.mode == Mode::SumAllStates => return [0, of.live.len],
            UNOBSERVED => [0, of.live.len],
            LIKELIHOOD => {
                let (weights, live) =
                    (&self.given[of.first_state as usize..], &self.plan.live_states[of.live.range()]);
                let left = |&state: &u32| !is_zero(weights[state as usize].get());
                [live.iter().position(left), live.iter().rposition(left).map(|last| last + 1)]
                    .map(|at| at.unwrap_or(0) as u32)
            }
            observed => match self.plan.live_numbers[(of.first_state + observed - 1) as usize] {
                NONE => [0, 0],
                live => [live, live + 1],
            },
        };
        for &(child, limits) in &self.plan.narrowed_by[of.narrowed_by.range()] {
            if let Some(state) = hard_state(self.findings[child as usize].get()) {
                let [least, most] = self.plan.limits[limits as usize + state];
                (first, end) = (first.max(least), end.min(most));
            }
        }
        // Where nothing is left, every state gives zero, and one is enough to show it.
        if first < end { [first, end - first] } else { [0, 1] }
    }

    #[inline(always)]
    pub fn is_valid(&self, message: u32) -> Option<bool> {
        self.valid.get(message as usize).map(|valid| valid.get() != 0)
    }

    /// Marks a message and all that are made from it. No valid message is made from a spoilt one.
    pub fn spoil(&self, mut message: u32) {
        let mut waiting = 0;
        loop {
            if self.is_valid(message) == Some(true) {
                self.valid[message as usize].set(0);
                let users = self.plan.step(message).users;
                self.stack[waiting].set(users[1]);
                waiting += usize::from(self.is_valid(users[1]) == Some(true));
                message = users[0];
                if self.is_valid(message) == Some(true) {
                    continue;
                }
            }
            let Some(top) = waiting.checked_sub(1) else { return };
            (message, waiting) = (self.stack[top].get(), top);
        }
    }

    /// Brings a message up to date.
    pub fn ensure(&self, message: u32) {
        if self.is_valid(message) == Some(false) {
            vectorised!(self.processor, simd => self.redo(simd, message));
        }
    }

    #[inline(always)]
    fn redo<S: Simd>(&self, simd: S, mut message: u32) {
        let mut waiting = 0;
        loop {
            let step = self.plan.step(message);
            if let Some(input) = step.inputs.into_iter().find(|&input| self.is_valid(input) == Some(false)) {
                self.stack[waiting].set(message);
                (message, waiting) = (input, waiting + 1);
                continue;
            }
            self.scales[message as usize].set(self.compute(simd, message, step));
            self.valid[message as usize].set(1);
            let Some(top) = waiting.checked_sub(1) else { return };
            (message, waiting) = (self.stack[top].get(), top);
        }
    }

    #[inline(always)]
    fn compute<S: Simd>(&self, simd: S, message: u32, step: &Step) -> Scale {
        if let Work::Finding { variable } = step.work {
            return self.write_finding(variable as usize);
        }
        if !self.informed.is_empty() {
            self.inform(message, step);
        }
        let product = self.scale(step.inputs[0]) + self.scale(step.inputs[1]) + step.growth;
        match step.work {
            Work::Dense { room } => return self.dense_step(message, room),
            _ if product.is_wide() => return self.wide_step(message),
            Work::Flat(program) if self.mode == Mode::Max => {
                self.plan.programs.run_max(
                    self.processor,
                    program,
                    self.plan.constants(),
                    self.arena,
                    &mut || true,
                );
            }
            Work::Flat(program) => {
                self.plan.programs.run::<S, false>(simd, program, self.plan.constants(), self.arena, || true);
            }
            Work::Pick { variable, rows } => {
                let (rows, out) = (&self.plan.constants()[rows as usize..], self.table(message));
                let of = &self.plan.variables[variable as usize];
                match self.findings[variable as usize].get() {
                    LIKELIHOOD => self.mix_pick(of, rows, out),
                    UNOBSERVED if self.mode == Mode::Max => copy_row(simd, rows, of.states + 1, out),
                    finding => copy_row(simd, rows, finding, out),
                }
            }
            _ => unreachable!("no step reads an unused message, and constants are always valid"),
        }
        if product.is_narrow() {
            product
        } else {
            range::settle_products(self.processor, self.table(message), product.exponent())
        }
    }

    /// Notes which of a message's variables have findings below them.
    #[inline(always)]
    fn inform(&self, message: u32, step: &Step) {
        let relevance = &self.plan.relevance[message as usize];
        let below =
            self.informed[step.inputs[0] as usize].get() | self.informed[step.inputs[1] as usize].get();
        let ancestors = self.plan.ancestors[relevance.ancestors.range()].iter();
        let all = ancestors
            .fold(below, |all, &(colour, ancestors)| all | if below & colour != 0 { ancestors } else { 0 });
        self.informed[message as usize].set(all & (relevance.scope | FINDINGS_BEHIND));
    }

    /// Notes whether a leaf's message says anything.
    #[inline(always)]
    pub fn inform_leaf(&self, message: u32, informative: bool) {
        if let Some(informed) = self.informed.get(message as usize) {
            informed.set(if informative {
                self.plan.relevance[message as usize].scope | FINDINGS_BEHIND
            } else {
                0
            });
        }
    }

    #[inline]
    pub fn write_finding(&self, variable: usize) -> Scale {
        let (of, finding) = (&self.plan.variables[variable], self.findings[variable].get());
        let entries = self.table(of.message).iter().zip(&self.plan.live_states[of.live.range()]);
        self.inform_leaf(of.message, finding != UNOBSERVED);
        if finding != LIKELIHOOD {
            entries.for_each(|(entry, &state)| {
                entry.set(f64::from((finding == UNOBSERVED) | (finding == state + 1)))
            });
            return Scale::default();
        }
        entries.for_each(|(entry, &state)| entry.set(self.given[(of.first_state + state) as usize].get()));
        range::settle(self.table(of.message), 0)
    }

    /// A [`Work::Pick`] step whose variable has a likelihood.
    pub fn mix_pick(&self, of: &Variable, rows: &[f64], out: &Table) {
        let (weights, live_numbers) =
            (self.table(of.message), &self.plan.live_numbers[of.first_state as usize..]);
        let weight = |&live: &u32| weights.get(live as usize).map_or(0.0, Cell::get);
        mix_rows(
            self.reduce(),
            live_numbers[..of.states as usize].iter().map(weight),
            &rows[out.len()..],
            out,
        );
    }
}
