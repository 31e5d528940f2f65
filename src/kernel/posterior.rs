//! From the two messages on a variable's edge to its distribution, and from findings to messages.

use fearless_simd::{f64x4, prelude::*};

use super::{
    LANES, Reduce, Table,
    lanes::{Vector, pair},
    range::{self, MAX_SPREAD},
    start_of,
};

/// Writes `own * incoming` over its total to `out`, and returns the total.
///
/// The tables are equally many whole vectors, whose product is narrow. With a total of zero, `out` gets zeros.
#[inline(always)]
pub(crate) fn normalise<S: Simd>(simd: S, own: &Table, incoming: &Table, out: &Table) -> f64 {
    let len = own.len();
    assert!(len >= LANES && len.is_multiple_of(LANES) && incoming.len() == len && out.len() == len);
    // SAFETY: the three tables hold `len` numbers, and every `at` is a whole vector short of that.
    unsafe { normalise_at(simd, start_of(own), start_of(incoming), start_of(out), len) }
}

#[inline(always)]
unsafe fn normalise_at<S: Simd>(
    simd: S,
    own: *const f64,
    incoming: *const f64,
    out: *mut f64,
    len: usize,
) -> f64 {
    // SAFETY: the caller promises `len` numbers at each place, a positive multiple of the vector width.
    unsafe {
        let first = f64x4::load(simd, own) * f64x4::load(simd, incoming);
        if len == LANES {
            let (total, divisor) = total_of(simd, first);
            (first / divisor).store(out);
            return total;
        }
        let mut sums = first;
        for at in (LANES..len).step_by(LANES) {
            sums += f64x4::load(simd, own.add(at)) * f64x4::load(simd, incoming.add(at));
        }
        let (total, divisor) = total_of(simd, sums);
        for at in (0..len).step_by(LANES) {
            (f64x4::load(simd, own.add(at)) * f64x4::load(simd, incoming.add(at)) / divisor)
                .store(out.add(at));
        }
        total
    }
}

/// The lanes' total, and what to divide by. Unlike multiplying by the inverse, that gives a certain state exactly 1.
#[inline(always)]
fn total_of<S: Simd>(simd: S, sums: f64x4<S>) -> (f64, f64x4<S>) {
    let [a, b, c, d] = sums.to_array();
    let halves = sums + f64x4::load_array(simd, [c, d, a, b]);
    let [a, b, c, d] = halves.to_array();
    let total = halves + f64x4::load_array(simd, [b, a, d, c]);
    (total[0], total.max(f64x4::splat(simd, f64::MIN_POSITIVE)))
}

/// Turns stored entries into a distribution, in place. Returns their total, which is zero or narrow.
pub(crate) fn normalise_stored(table: &Table, exponent: i64) -> (f64, i64) {
    let scale = range::settle(table, exponent);
    if scale.is_wide() {
        table.iter().for_each(|entry| entry.set(range::plain(entry.get(), MAX_SPREAD)));
    }
    let total: f64 = table.iter().map(|entry| entry.get()).sum();
    let exponent = scale.exponent() - if scale.is_wide() { MAX_SPREAD } else { 0 };
    if total > 0.0 {
        let least = if scale.is_wide() { total * range::power_of_two(-1020) } else { 0.0 };
        table.iter().for_each(|entry| entry.set(if entry.get() > least { entry.get() / total } else { 0.0 }));
    }
    (total, exponent)
}

/// Copies one row of a matrix whose rows are whole vectors.
#[inline(always)]
pub(crate) fn copy_row<S: Simd>(simd: S, rows: &[f64], row: u32, out: &Table) {
    let row = &rows[row as usize * out.len()..][..out.len()];
    for (from, to) in row.chunks_exact(LANES).zip(out.chunks_exact(LANES)) {
        // SAFETY: the chunk holds a whole vector of cells.
        unsafe { f64x4::from_slice(simd, from).store(start_of(to)) };
    }
}

/// Reduces rows to `out`, each times its weight.
pub(crate) fn mix_rows<'a>(reduce: Reduce, rows: impl Iterator<Item = (f64, &'a [f64])>, out: &Table) {
    out.iter().for_each(|entry| entry.set(0.0));
    for (weight, row) in rows {
        for (entry, &value) in out.iter().zip(row) {
            let term = weight * value;
            entry.set(if reduce == Reduce::Sum { entry.get() + term } else { entry.get().max(term) });
        }
    }
}

/// The first and last stage of a whole propagation in one piece: rows picked by findings, and posteriors.
#[derive(Default)]
pub(crate) struct Ends {
    picks: Vec<Pick>,
    posteriors: Vec<Posterior>,
    /// How many findings, constants and arena entries the lists reach.
    reach: [usize; 3],
}

/// Pairs, for [`pair`].
struct Pick {
    finding_and_last_row: [u32; 2],
    from_and_row_len: [u32; 2],
    to: u32,
}

struct Posterior {
    own_and_incoming: [u32; 2],
    out_and_len: [u32; 2],
}

impl Ends {
    fn reaches(&mut self, ends: [usize; 3]) {
        self.reach = std::array::from_fn(|i| self.reach[i].max(ends[i]));
    }

    /// Has a finding's number pick one of `rows` rows of constants for the arena.
    pub fn add_pick(&mut self, finding: usize, rows: usize, from: usize, row_len: usize, to: usize) {
        assert!(rows > 0 && row_len.is_multiple_of(LANES));
        self.reaches([finding + 1, from + rows * row_len, to + row_len]);
        let [finding, last_row, from, row_len, to] = [finding, rows - 1, from, row_len, to].map(|n| n as u32);
        let vector = |at| Pick {
            finding_and_last_row: [finding, last_row],
            from_and_row_len: [from + at, row_len],
            to: to + at,
        };
        self.picks.extend((0..row_len).step_by(LANES).map(vector));
    }

    /// Outputs must be added in ascending order, because each one's padding runs into the next.
    pub fn add_posterior(&mut self, own: usize, incoming: usize, out: usize, len: usize) {
        assert!(len > 0 && len.is_multiple_of(LANES));
        self.reaches([0, 0, own.max(incoming).max(out) + len]);
        let [own, incoming, out, len] = [own, incoming, out, len].map(|n| n as u32);
        self.posteriors.push(Posterior { own_and_incoming: [own, incoming], out_and_len: [out, len] });
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.picks) + size_of_val(&*self.posteriors)
    }

    /// A finding beyond the last row picks the last, and with `MAX` so does zero.
    #[inline(always)]
    pub fn pick<S: Simd, const MAX: bool>(
        &self,
        simd: S,
        findings: &[std::cell::Cell<impl Copy + Into<u32>>],
        constants: &[f64],
        arena: &Table,
    ) {
        assert!(
            findings.len() >= self.reach[0]
                && constants.len() >= self.reach[1]
                && arena.len() >= self.reach[2]
        );
        for pick in &self.picks {
            // SAFETY: `reach` covers the finding, all of its rows and the target.
            unsafe {
                let [finding, last_row] = pair(pick.finding_and_last_row.as_ptr());
                let [from, row_len] = pair(pick.from_and_row_len.as_ptr());
                let finding = findings.get_unchecked(finding).get().into() as usize;
                let row = if MAX { finding.wrapping_sub(1).saturating_add(1) } else { finding }.min(last_row);
                let from = constants.as_ptr().add(from + row * row_len);
                f64x4::load(simd, from).store(start_of(arena).add(pick.to as usize));
            }
        }
    }

    /// Writes every posterior, and returns the total of the last.
    #[inline(always)]
    pub fn normalise<S: Simd>(&self, simd: S, arena: &Table) -> f64 {
        assert!(arena.len() >= self.reach[2]);
        let (arena, mut total) = (start_of(arena), 0.0);
        for posterior in &self.posteriors {
            // SAFETY: `reach` covers the three tables.
            total = unsafe {
                let [own, incoming] = pair(posterior.own_and_incoming.as_ptr());
                let [out, len] = pair(posterior.out_and_len.as_ptr());
                normalise_at(simd, arena.add(own), arena.add(incoming), arena.add(out), len)
            };
        }
        total
    }
}
