//! Orders each row so that few edges cross.

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use smallvec::SmallVec;

const SWEEPS: usize = 12;
/// Small graphs get more starts, up to about this many slots in all.
const SLOT_BUDGET: usize = 12_000;
/// Nobody follows the edges of a larger picture by eye, so it gets fewer passes.
const READABLE_SLOTS: usize = 50_000;
const MOST_STARTS: usize = 64;
/// Neighbours in a row are compared only if their edges make no more pairs than this.
const MOST_PAIRS: usize = 256;

/// Slots in rows, with edges only between adjacent rows. A slot is a node, or a place where an edge passes a row.
#[derive(Default)]
pub(super) struct Grid {
    pub rows: Vec<Vec<usize>>,
    /// Each slot's neighbours in the row above and the row below.
    pub neighbours: Vec<[SmallVec<[usize; 2]>; 2]>,
    /// Each slot's place in its row.
    places: Vec<usize>,
}

impl Grid {
    pub fn add_slot(&mut self, layer: usize) -> usize {
        self.rows.resize(self.rows.len().max(layer + 1), Vec::new());
        self.places.push(self.rows[layer].len());
        self.rows[layer].push(self.neighbours.len());
        self.neighbours.push(Default::default());
        self.neighbours.len() - 1
    }

    pub fn join(&mut self, upper: usize, lower: usize) {
        self.neighbours[upper][1].push(lower);
        self.neighbours[lower][0].push(upper);
    }

    /// How many of some passes over the slots to make.
    pub fn affordable(&self, passes: usize) -> usize {
        (passes * READABLE_SLOTS / self.places.len().max(1)).clamp(2, passes)
    }

    /// Barycentre sweeps from several seeded starts, of which the best is kept.
    pub fn untangle(&mut self) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut best = (self.crossings(), self.rows.clone());
        for _ in 0..(SLOT_BUDGET / self.places.len().max(1)).clamp(1, MOST_STARTS) {
            for sweep in 0..self.affordable(SWEEPS) {
                if best.0 == 0 {
                    break;
                }
                let (side, count) = (sweep % 2, self.rows.len());
                (0..count)
                    .for_each(|step| self.sort_row(if side == 0 { step } else { count - 1 - step }, side));
                (0..2 * count).for_each(|step| self.swap_neighbours(step % count));
                let crossings = self.crossings();
                if crossings < best.0 {
                    best = (crossings, self.rows.clone());
                }
            }
            for layer in 0..self.rows.len() {
                self.rows[layer].shuffle(&mut random);
                self.number(layer);
            }
        }
        self.rows = best.1;
    }

    fn number(&mut self, layer: usize) {
        self.rows[layer].iter().enumerate().for_each(|(place, &slot)| self.places[slot] = place);
    }

    /// Slots with no neighbour on that side keep their places.
    fn sort_row(&mut self, layer: usize, side: usize) {
        let centre = |&slot: &usize| {
            let others = &self.neighbours[slot][side];
            let sum: usize = others.iter().map(|&other| self.places[other]).sum();
            (!others.is_empty()).then(|| (sum as f64 / others.len() as f64, slot))
        };
        let mut movers: Vec<(f64, usize)> = self.rows[layer].iter().filter_map(centre).collect();
        movers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let open = self.rows[layer].iter_mut().filter(|slot| !self.neighbours[**slot][side].is_empty());
        open.zip(movers).for_each(|(slot, (_, mover))| *slot = mover);
        self.number(layer);
    }

    fn swap_neighbours(&mut self, layer: usize) {
        for place in 1..self.rows[layer].len() {
            let [left, right] = [place - 1, place].map(|place| &self.neighbours[self.rows[layer][place]]);
            if (0..2).any(|side| left[side].len() * right[side].len() > MOST_PAIRS) {
                continue;
            }
            let mut gain = 0;
            for (lefts, rights) in left.iter().zip(right) {
                for &a in lefts {
                    gain += rights.iter().map(|&b| self.places[a].cmp(&self.places[b]) as i32).sum::<i32>();
                }
            }
            if gain > 0 {
                self.rows[layer].swap(place - 1, place);
            }
        }
        self.number(layer);
    }

    /// Counts inversions with a Fenwick tree over each lower row.
    fn crossings(&self) -> usize {
        let mut total = 0;
        for pair in self.rows.windows(2) {
            let length = pair[1].len();
            let mut counts = vec![0; length + 1];
            for &slot in &pair[0] {
                let from_right = self.neighbours[slot][1].iter().map(|&lower| length - self.places[lower]);
                for mut index in from_right.clone().map(|index| index - 1) {
                    while index > 0 {
                        total += counts[index];
                        index &= index - 1;
                    }
                }
                for mut index in from_right {
                    while index <= length {
                        counts[index] += 1;
                        index += index & index.wrapping_neg();
                    }
                }
            }
        }
        total
    }
}
