//! Contingency tables, for one set of columns joined with each of many others.
//!
//! Small tables come from a bit per row and state, 64 rows to an operation. Large or weighted ones come from
//! a pass over the rows. A table leaves out the rows that miss any of its cells.

use crate::cases::data::{Column, Data, GAP};
use crate::kernel::{Processor, vectorised};

/// A column with more bit planes would cost over three quarters of a byte a cell.
const MAX_PLANES: usize = 6;
/// With more pairs of mask and plane than this, a pass over the rows is faster.
const MAX_INTERSECTIONS: usize = 256;
/// The masks of a block of rows stay in cache while every candidate's planes pass by.
const BLOCK_WORDS: usize = 256;
const BLOCK_ROWS: usize = 4096;
/// How many cells the tables that are counted together may hold.
const BATCH_CELLS: usize = 1 << 16;

pub(super) struct Counter<'a> {
    data: &'a Data,
    /// For each column that has them: its planes for the first block of rows, then for the next, and so on.
    planes: Vec<Option<Vec<u64>>>,
    processor: Processor,
    masks: Vec<u64>,
    tables: Vec<f64>,
}

/// In a column without gaps the last state needs no plane: it is what the others leave.
fn plane_count(column: &Column) -> usize {
    column.states.len().saturating_sub(usize::from(column.missing == 0))
}

impl<'a> Counter<'a> {
    /// A counter for a few tables.
    pub fn new(data: &'a Data) -> Counter<'a> {
        let planes = vec![None; data.columns.len()];
        Counter { data, planes, processor: Processor::best(), masks: Vec::new(), tables: Vec::new() }
    }

    /// A counter for many tables, which first builds the bit planes.
    pub fn indexed(data: &'a Data) -> Counter<'a> {
        let index = |column: &Column| {
            (data.weights.is_none() && plane_count(column) <= MAX_PLANES).then(|| bit_planes(column))
        };
        Counter { planes: data.columns.iter().map(index).collect(), ..Counter::new(data) }
    }

    /// Visits each candidate with the table over `prefix` and then that candidate, in any order.
    pub fn count(&mut self, prefix: &[usize], candidates: &[usize], mut visit: impl FnMut(usize, &[f64])) {
        let columns = &self.data.columns;
        let prefix_cells: usize = prefix.iter().map(|&column| columns[column].states.len()).product();
        let prefix_has_planes = prefix.iter().all(|&column| self.planes[column].is_some());
        let (narrow, wide): (Vec<usize>, Vec<usize>) = candidates.iter().partition(|&&column| {
            prefix_has_planes
                && self.planes[column].is_some()
                && prefix_cells * plane_count(&columns[column]).max(1) <= MAX_INTERSECTIONS
        });
        let table_len = |column: usize| prefix_cells * columns[column].states.len();
        for (group, by_planes) in [(narrow, true), (wide, false)] {
            let largest = group.iter().map(|&column| table_len(column)).max().unwrap_or(1).max(1);
            for batch in group.chunks(BATCH_CELLS.div_ceil(largest)) {
                self.tables.clear();
                self.tables.resize(batch.len() * largest, 0.0);
                if by_planes {
                    vectorised!(self.processor, _simd => self.count_planes(prefix, batch, largest));
                } else {
                    self.count_rows(prefix, batch, largest);
                }
                for (&column, table) in batch.iter().zip(self.tables.chunks_exact(largest)) {
                    visit(column, &table[..table_len(column)]);
                }
            }
        }
    }

    /// The table over a set of columns that is not empty, with the last one fastest.
    pub fn table(&mut self, columns: &[usize]) -> Vec<f64> {
        let (prefix, last) = columns.split_at(columns.len() - 1);
        let mut counts = Vec::new();
        self.count(prefix, last, |_, table| counts = table.to_vec());
        counts
    }

    #[inline(always)]
    fn count_planes(&mut self, prefix: &[usize], candidates: &[usize], spacing: usize) {
        let Counter { data, planes, masks, tables, .. } = self;
        let mut totals = Vec::new();
        for first_row in (0..data.rows).step_by(BLOCK_WORDS * 64) {
            let rows = (data.rows - first_row).min(BLOCK_WORDS * 64);
            let words = rows.div_ceil(64);
            let block = |column: usize| {
                let count = plane_count(&data.columns[column]);
                let all = planes[column].as_deref().expect("the column has planes");
                &all[first_row / 64 * count..][..words * count]
            };

            // One mask for each configuration of the prefix: the rows that have it.
            masks.clear();
            masks.resize(words, u64::MAX);
            masks[words - 1] >>= words * 64 - rows;
            for &column in prefix.iter().rev() {
                split_masks(masks, block(column), data.columns[column].states.len(), words);
            }
            totals.clear();
            for mask in masks.chunks_exact(words) {
                totals.push(common_bits(mask, mask));
            }

            for (&column, table) in candidates.iter().zip(tables.chunks_exact_mut(spacing)) {
                let (own, states) = (block(column), data.columns[column].states.len());
                let rows = masks.chunks_exact(words).zip(&totals).zip(table.chunks_exact_mut(states));
                for ((mask, &total), counts) in rows.filter(|((_, total), _)| **total > 0) {
                    let mut rest = total;
                    for (plane, count) in own.chunks_exact(words).zip(counts.iter_mut()) {
                        let shared = common_bits(mask, plane);
                        *count += f64::from(shared);
                        rest -= shared;
                    }
                    if own.len() < states * words {
                        counts[states - 1] += f64::from(rest);
                    }
                }
            }
        }
    }

    fn count_rows(&mut self, prefix: &[usize], candidates: &[usize], spacing: usize) {
        const INCOMPLETE: u32 = u32::MAX;
        let Counter { data, tables, .. } = self;
        let ones = [1.0; BLOCK_ROWS];
        for first in (0..data.rows).step_by(BLOCK_ROWS) {
            let rows = first..data.rows.min(first + BLOCK_ROWS);
            let mut configurations = vec![0u32; rows.len()];
            for column in prefix.iter().map(|&column| &data.columns[column]) {
                let states = column.states.len() as u32;
                for (at, &cell) in configurations.iter_mut().zip(&column.cells[rows.clone()]) {
                    let next = at.wrapping_mul(states).wrapping_add(u32::from(cell));
                    *at = if *at == INCOMPLETE || cell == GAP { INCOMPLETE } else { next };
                }
            }
            let weights = data.weights.as_ref().map_or(&ones[..], |weights| &weights[rows.clone()]);
            for (&column, table) in candidates.iter().zip(tables.chunks_exact_mut(spacing)) {
                let Column { states, cells, .. } = &data.columns[column];
                for ((&at, &cell), weight) in configurations.iter().zip(&cells[rows.clone()]).zip(weights) {
                    if at != INCOMPLETE && cell != GAP {
                        table[at as usize * states.len() + usize::from(cell)] += weight;
                    }
                }
            }
        }
    }
}

fn bit_planes(column: &Column) -> Vec<u64> {
    let mut planes = Vec::with_capacity(column.cells.len().div_ceil(64) * plane_count(column));
    for block in column.cells.chunks(BLOCK_WORDS * 64) {
        for state in 0..plane_count(column) as u8 {
            planes.extend(block.chunks(64).map(|cells| {
                let mut flags = [0u8; 64];
                flags.iter_mut().zip(cells).for_each(|(flag, &cell)| *flag = u8::from(cell == state));
                // The product gathers the low bits of eight bytes in the top byte.
                let gather =
                    |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                flags.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | gather(eight))
            }));
        }
    }
    planes
}

/// Splits the masks by one more column, which becomes their slowest axis.
#[inline(always)]
fn split_masks(masks: &mut Vec<u64>, planes: &[u64], states: usize, words: usize) {
    let len = masks.len();
    for _ in 1..states {
        masks.extend_from_within(..len);
    }
    for (state, plane) in planes.chunks_exact(words).enumerate() {
        for mask in masks[state * len..][..len].chunks_exact_mut(words) {
            mask.iter_mut().zip(plane).for_each(|(word, bits)| *word &= bits);
        }
        if planes.len() < states * words {
            for mask in masks[(states - 1) * len..].chunks_exact_mut(words) {
                mask.iter_mut().zip(plane).for_each(|(word, bits)| *word &= !bits);
            }
        }
    }
}

#[inline(always)]
fn common_bits(first: &[u64], second: &[u64]) -> u32 {
    let mut count = 0;
    for (a, b) in first.iter().zip(second) {
        count += u64::from((a & b).count_ones());
    }
    count as u32
}
