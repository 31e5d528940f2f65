//! Flat index programs, for small or sparse steps: every address is listed, and zero terms are left out.
//!
//! A program is a list of runs. A run computes output vectors that all have the same form and
//! number of terms; its code is, per output, the output's place and then each term's places.

use fearless_simd::{f64x4, prelude::*};

use super::{
    LANES, Processor, Table,
    lanes::{GATHER, SPLAT, VECTOR, Vector, gather, pair, totals},
    start_of, vectorised,
};

/// How a term reads its two operands. The second is always in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    VectorVector,
    VectorSplat,
    VectorGather,
    GatherSplat,
    GatherGather,
    /// Two vectors, whose lanes are then summed. A term lists this for each of two output entries.
    Dot2,
    /// The same for four output entries.
    Dot4,
}

#[inline(always)]
const fn words_of(access: u8) -> usize {
    if access == GATHER { LANES } else { 1 }
}

impl Form {
    /// The code words that name the first and the second operand.
    pub fn words(self) -> (usize, usize) {
        match self {
            Form::VectorGather => (1, LANES),
            Form::GatherSplat => (LANES, 1),
            Form::GatherGather => (LANES, LANES),
            _ => (1, 1),
        }
    }

    /// How many dot products an output holds.
    pub fn dots(self) -> usize {
        match self {
            Form::Dot2 => 2,
            Form::Dot4 => 4,
            _ => 0,
        }
    }
}

/// What the outputs of one run have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    pub form: Form,
    /// The first operand is among the constants, not in the arena.
    pub constant: bool,
    pub terms: u32,
}

impl Class {
    /// Code words per output.
    pub fn words(self) -> usize {
        let (first, second) = self.form.words();
        1 + self.terms as usize * (first + second) * self.form.dots().max(1)
    }
}

#[derive(Clone, Copy)]
struct Run {
    class: Class,
    /// The form and the number of terms in one, so that a run costs one jump.
    routine: u8,
    start: u32,
    end: u32,
}

/// Sums of up to this many terms have unrolled loops of their own.
const UNROLLED: u32 = 4;

/// Zero terms stands for any longer sum.
const fn routine(form: Form, terms: u32) -> u8 {
    form as u8 * (UNROLLED as u8 + 1) + if terms > UNROLLED { 0 } else { terms as u8 }
}

/// Expands to one jump on a run's routine. Each form names the loop that runs it.
macro_rules! jump {
    ($run:expr, $unrolled:expr, $terms:ident, $($form:ident => $call:expr,)*) => {
        if !$unrolled {
            let $terms = $run.class.terms as usize;
            match $run.class.form {
                $(Form::$form => $call,)*
            }
        } else { match $run.routine {
            $(
                routine_ if routine_ == const { routine(Form::$form, 1) } => { let $terms = 1; $call }
                routine_ if routine_ == const { routine(Form::$form, 2) } => { let $terms = 2; $call }
                routine_ if routine_ == const { routine(Form::$form, 3) } => { let $terms = 3; $call }
                routine_ if routine_ == const { routine(Form::$form, 4) } => { let $terms = 4; $call }
                routine_ if routine_ == const { routine(Form::$form, 0) } => { let $terms = $run.class.terms as usize; $call }
            )*
            _ => unreachable!("each form has a routine for every number of terms"),
        } }
    };
}

/// A range of runs in a [`Programs`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Program {
    first: u32,
    end: u32,
}

/// The code of many programs over one arena and one list of constants.
#[derive(Default)]
pub(crate) struct Programs {
    runs: Vec<Run>,
    code: Vec<u32>,
    finished: usize,
    /// The runs that take no more outputs.
    ended: usize,
    /// The highest places that the code names among the constants and in the arena.
    highest: [u32; 2],
}

impl Programs {
    /// Adds outputs to the program under way.
    pub fn push(&mut self, class: Class, code: &[u32]) {
        assert!(class.terms > 0 && !code.is_empty() && code.len().is_multiple_of(class.words()));
        let (first, second) = class.form.words();
        let [constants, arena] = &mut self.highest;
        for output in code.chunks_exact(class.words()) {
            *arena = output[0].max(*arena);
            for term in output[1..].chunks_exact(first + second) {
                let (of_constants, of_arena) = term.split_at(if class.constant { first } else { 0 });
                *constants = of_constants.iter().fold(*constants, |a, &b| a.max(b));
                *arena = of_arena.iter().fold(*arena, |a, &b| a.max(b));
            }
        }
        let start = self.code.len() as u32;
        self.code.extend_from_slice(code);
        let end = u32::try_from(self.code.len()).expect("flat programs are capped far below this");
        match self.runs[self.ended..].last_mut() {
            Some(run) if run.class == class => run.end = end,
            _ => self.runs.push(Run { class, routine: routine(class.form, class.terms), start, end }),
        }
    }

    /// Keeps what is pushed next from joining the last run.
    pub fn end_run(&mut self) {
        self.ended = self.runs.len();
    }

    /// Ends the program under way.
    pub fn finish(&mut self) -> Program {
        self.end_run();
        let first = std::mem::replace(&mut self.finished, self.runs.len());
        Program { first: first as u32, end: self.finished as u32 }
    }

    pub fn runs(&self, program: Program) -> impl Iterator<Item = (Class, &[u32])> {
        let runs = &self.runs[program.first as usize..program.end as usize];
        runs.iter().map(|run| (run.class, &self.code[run.start as usize..run.end as usize]))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.runs) + size_of_val(&*self.code)
    }

    /// Whether every place in the code, read as a vector of `width`, lies in buffers of these lengths.
    #[inline(always)]
    pub fn fit(&self, constants: usize, arena: usize, width: usize) -> bool {
        self.highest[0] as usize + width <= constants && self.highest[1] as usize + width <= arena
    }

    #[inline(always)]
    fn reader(&self, constants: &[f64], arena: &Table, width: usize) -> RunReader {
        assert!(self.fit(constants.len(), arena.len(), width));
        RunReader {
            code: self.code.as_ptr(),
            end: self.code.as_ptr(),
            first: constants.as_ptr(),
            arena: start_of(arena),
        }
    }

    /// Runs a program whose vectors are neighbouring entries of one case's tables.
    ///
    /// It stops, and returns false, when `after_run` does.
    #[inline(always)]
    pub fn run<S: Simd, const MAX: bool>(
        &self,
        simd: S,
        program: Program,
        constants: &[f64],
        arena: &Table,
        mut after_run: impl FnMut() -> bool,
    ) -> bool {
        let whole = self.reader(constants, arena, LANES);
        for run in &self.runs[program.first as usize..program.end as usize] {
            let at = whole.at(run);
            // SAFETY: `reader` checked the places, and `push` checked that the run holds whole outputs.
            unsafe {
                jump!(run, !MAX, terms,
                    VectorVector => at.sums::<S, f64x4<S>, VECTOR, VECTOR, MAX>(simd, terms),
                    VectorSplat => at.sums::<S, f64x4<S>, VECTOR, SPLAT, MAX>(simd, terms),
                    VectorGather => at.sums::<S, f64x4<S>, VECTOR, GATHER, MAX>(simd, terms),
                    GatherSplat => at.sums::<S, f64x4<S>, GATHER, SPLAT, MAX>(simd, terms),
                    GatherGather => at.sums::<S, f64x4<S>, GATHER, GATHER, MAX>(simd, terms),
                    Dot2 => at.dots::<S, 2, MAX>(simd, terms),
                    Dot4 => at.dots::<S, 4, MAX>(simd, terms),
                );
            }
            if !after_run() {
                return false;
            }
        }
        true
    }

    /// [`run`](Self::run) with maxima for sums, as a call of its own.
    pub fn run_max(
        &self,
        processor: Processor,
        program: Program,
        constants: &[f64],
        arena: &Table,
        after_run: &mut dyn FnMut() -> bool,
    ) -> bool {
        vectorised!(processor, simd => self.run::<_, true>(simd, program, constants, arena, after_run))
    }
}

#[derive(Clone, Copy)]
struct RunReader {
    code: *const u32,
    end: *const u32,
    /// Where first operands are.
    first: *const f64,
    arena: *mut f64,
}

/// Every method needs `code..end` to hold whole outputs of its form, and their places to be in bounds.
impl RunReader {
    #[inline(always)]
    fn at(self, run: &Run) -> RunReader {
        RunReader {
            code: self.code.wrapping_add(run.start as usize),
            end: self.code.wrapping_add(run.end as usize),
            first: if run.class.constant { self.first } else { self.arena },
            arena: self.arena,
        }
    }

    #[inline(always)]
    unsafe fn next(&mut self) -> usize {
        // SAFETY: the code holds another word.
        unsafe {
            let word = self.code.read();
            self.code = self.code.add(1);
            word as usize
        }
    }

    #[inline(always)]
    unsafe fn operand<S: Simd, V: Vector<S>, const ACCESS: u8>(simd: S, from: *const f64, at: &[usize]) -> V {
        // SAFETY: the places are in `from`.
        unsafe {
            match ACCESS {
                VECTOR => V::load(simd, from.add(at[0])),
                SPLAT => V::splat(simd, *from.add(at[0])),
                _ => V::from_slice(simd, gather(simd, from, [at[0], at[1], at[2], at[3]]).as_slice()),
            }
        }
    }

    #[inline(always)]
    unsafe fn term<S: Simd, V: Vector<S>, const X: u8, const Y: u8>(&mut self, simd: S) -> V {
        let mut at = [0; 2 * LANES];
        // SAFETY: the code holds another term.
        unsafe {
            for at in at[..words_of(X) + words_of(Y)].chunks_mut(2) {
                match at {
                    [only] => *only = self.next(),
                    _ => {
                        at.copy_from_slice(&pair(self.code));
                        self.code = self.code.add(2);
                    }
                }
            }
            Self::operand::<S, V, X>(simd, self.first, &at)
                * Self::operand::<S, V, Y>(simd, self.arena, &at[words_of(X)..])
        }
    }

    #[inline(always)]
    unsafe fn sums<S: Simd, V: Vector<S>, const X: u8, const Y: u8, const MAX: bool>(
        mut self,
        simd: S,
        terms: usize,
    ) {
        // SAFETY: each round consumes exactly one output's words.
        unsafe {
            loop {
                let out = self.arena.add(self.next());
                let mut even = self.term::<S, V, X, Y>(simd);
                if terms > 1 {
                    // Two chains of additions hide each other's latency.
                    let mut odd = self.term::<S, V, X, Y>(simd);
                    for _ in 1..terms / 2 {
                        even = even.join::<MAX>(self.term::<S, V, X, Y>(simd));
                        odd = odd.join::<MAX>(self.term::<S, V, X, Y>(simd));
                    }
                    even = even.join::<MAX>(odd);
                    if terms % 2 == 1 {
                        even = even.join::<MAX>(self.term::<S, V, X, Y>(simd));
                    }
                }
                even.store(out);
                if self.code >= self.end {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn dots<S: Simd, const ROWS: usize, const MAX: bool>(mut self, simd: S, terms: usize) {
        // SAFETY: each round consumes exactly one output's words.
        unsafe {
            while self.code < self.end {
                let out = self.arena.add(self.next());
                let mut rows = [f64x4::splat(simd, 0.0); LANES];
                for row in &mut rows[..ROWS] {
                    *row = self.term::<S, f64x4<S>, VECTOR, VECTOR>(simd);
                }
                for _ in 1..terms {
                    for row in &mut rows[..ROWS] {
                        *row = row.join::<MAX>(self.term::<S, f64x4<S>, VECTOR, VECTOR>(simd));
                    }
                }
                totals::<S, MAX>(simd, rows).store(out);
            }
        }
    }
}
