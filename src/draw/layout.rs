//! Places boxes in their rows and routes the edges between them, after Sugiyama.

use super::{Drawing, ordering::Grid};

const MARGIN: f64 = 12.0;
/// The free space on each side of a box, and of an edge that passes a row.
const BOX_CLEARANCE: f64 = 10.0;
const EDGE_CLEARANCE: f64 = 5.0;
const ROW_GAP: f64 = 26.0;
/// An edge over more rows than this gets no lane of its own, which keeps the work linear.
const LONGEST_LANE: usize = 48;
const RELAXATIONS: usize = 60;

pub(super) type Point = [f64; 2];

pub(super) struct Layout {
    pub size: Point,
    /// The top left corner of each box.
    pub corners: Vec<Point>,
    /// Each edge from its upper end: pairs of points, each a vertical stretch, with a curve from one to the next.
    pub routes: Vec<Vec<[Point; 2]>>,
}

impl Layout {
    pub fn new(drawing: &Drawing, sizes: &[Point]) -> Layout {
        let (mut grid, layers) = (Grid::default(), &drawing.layers);
        for &layer in layers {
            grid.add_slot(layer);
        }
        let lanes: Vec<Vec<usize>> =
            drawing.edges.iter().map(|edge| add_lane(&mut grid, layers, edge.ends)).collect();
        grid.untangle();
        let (mut xs, width) = place_across(&grid, sizes);
        straighten(&grid, &lanes, sizes, &mut xs, width);
        let (bands, height) = place_down(&grid, sizes, &xs);
        let mut slot_bands = vec![[0.0; 2]; xs.len()];
        grid.rows
            .iter()
            .zip(bands)
            .for_each(|(row, band)| row.iter().for_each(|&slot| slot_bands[slot] = band));

        let corner = |node: usize| {
            let ([top, bottom], [width, height]) = (slot_bands[node], sizes[node]);
            [(xs[node] - width / 2.0).round(), ((top + bottom - height) / 2.0).round()]
        };
        let corners: Vec<Point> = (0..sizes.len()).map(corner).collect();
        let is_level = |lane: &[usize]| layers[lane[0]] == layers[lane[lane.len() - 1]];
        let route = |(lane, [start, end]): (&Vec<usize>, [f64; 2])| {
            let (first, last) = (lane[0], lane[lane.len() - 1]);
            let underside = |node: usize| corners[node][1] + sizes[node][1];
            let mut route = vec![[[start, underside(first)], [start, slot_bands[first][1]]]];
            route.extend(lane[1..lane.len() - 1].iter().map(|&slot| slot_bands[slot].map(|y| [xs[slot], y])));
            route.push(if is_level(lane) {
                [[end, slot_bands[last][1]], [end, underside(last)]]
            } else {
                [[end, slot_bands[last][0]], [end, corners[last][1]]]
            });
            route
        };
        let routes = lanes.iter().zip(ports(&lanes, is_level, sizes, &xs)).map(route).collect();
        let overhang = if lanes.iter().any(|lane| is_level(lane)) { ROW_GAP } else { 0.0 };
        Layout { size: [width.ceil(), (height + overhang).ceil()], corners, routes }
    }
}

/// The slots of an edge from top to bottom, with a new one in each row that it passes.
fn add_lane(grid: &mut Grid, layers: &[usize], mut ends: [usize; 2]) -> Vec<usize> {
    ends.sort_by_key(|&end| layers[end]);
    let [top, bottom] = ends.map(|end| layers[end]);
    let mut lane = ends.to_vec();
    if (1..=LONGEST_LANE).contains(&(bottom - top)) {
        lane.splice(1..1, (top + 1..bottom).map(|layer| grid.add_slot(layer)));
        lane.windows(2).for_each(|pair| grid.join(pair[0], pair[1]));
    }
    lane
}

/// How far from its centre a slot keeps others.
fn reach(sizes: &[Point], slot: usize) -> f64 {
    sizes.get(slot).map_or(EDGE_CLEARANCE, |size| size[0] / 2.0 + BOX_CLEARANCE)
}

/// Each slot's centre and the total width. Row by row, slots move as near their neighbours as order and size allow.
fn place_across(grid: &Grid, sizes: &[Point]) -> (Vec<f64>, f64) {
    let reach = |slot| reach(sizes, slot);
    let mut packed = vec![0.0; grid.neighbours.len()];
    for row in &grid.rows {
        let mut x = -row.iter().map(|&slot| reach(slot)).sum::<f64>();
        for &slot in row {
            packed[slot] = x + reach(slot);
            x += 2.0 * reach(slot);
        }
    }
    let mut xs = packed.clone();
    let rounds = grid.affordable(RELAXATIONS);
    for round in 0..rounds {
        for row in grid.rows.iter().chain(grid.rows.iter().rev()) {
            // Pooling adjacent violators. A run is its length, weight and weighted shift from the packed row.
            let mut runs: Vec<(usize, f64, f64)> = Vec::new();
            for &slot in row {
                let mut run = (1, 1e-6, 0.0);
                for &other in grid.neighbours[slot].iter().flatten() {
                    let lanes = [slot, other].iter().filter(|&&end| end >= sizes.len()).count();
                    // The later rounds favour edges that are nearly upright, which straightens them.
                    let slack = if 2 * round < rounds { 0.0 } else { (xs[other] - xs[slot]).abs() };
                    let weight = [1.0, 1.5, 6.0][lanes] / (40.0 + slack);
                    run = (1, run.1 + weight, run.2 + weight * (xs[other] - packed[slot]));
                }
                while let Some(last) = runs.pop_if(|last| last.2 / last.1 > run.2 / run.1) {
                    run = (run.0 + last.0, run.1 + last.1, run.2 + last.2);
                }
                runs.push(run);
            }
            let shifts = runs.iter().flat_map(|run| std::iter::repeat_n(run.2 / run.1, run.0));
            row.iter().zip(shifts).for_each(|(&slot, shift)| xs[slot] = packed[slot] + shift);
        }
    }
    let left = (0..xs.len()).map(|slot| xs[slot] - reach(slot)).reduce(f64::min).unwrap_or(0.0);
    xs.iter_mut().for_each(|x| *x += MARGIN - BOX_CLEARANCE - left);
    let right = (0..xs.len()).map(|slot| xs[slot] + reach(slot)).fold(MARGIN, f64::max);
    (xs, right + MARGIN - BOX_CLEARANCE)
}

/// Makes each lane upright for as many rows at a time as its neighbours leave room.
fn straighten(grid: &Grid, lanes: &[Vec<usize>], sizes: &[Point], xs: &mut [f64], width: f64) {
    let mut beside = vec![[None; 2]; xs.len()];
    for pair in grid.rows.iter().flat_map(|row| row.windows(2)) {
        (beside[pair[0]][1], beside[pair[1]][0]) = (Some(pair[1]), Some(pair[0]));
    }
    for lane in lanes.iter().chain(lanes.iter().rev()) {
        let mut rest = &lane[1..lane.len() - 1];
        while let Some(&first) = rest.first() {
            let (mut low, mut high, mut length) = (0.0_f64, width, 0);
            for &slot in rest {
                let [left, right] = beside[slot];
                let from = left.map_or(0.0, |left| xs[left] + reach(sizes, left)) + EDGE_CLEARANCE;
                let to = right.map_or(width, |right| xs[right] - reach(sizes, right)) - EDGE_CLEARANCE;
                if length > 0 && low.max(from) > high.min(to) + 0.01 {
                    break;
                }
                (low, high, length) = (low.max(from), high.min(to), length + 1);
            }
            let x = xs[first].max(low).min(high);
            rest[..length].iter().for_each(|&slot| xs[slot] = x);
            rest = &rest[length..];
        }
    }
}

/// The top and bottom of each row, and the total height. Edges that go far sideways get a wider gap.
fn place_down(grid: &Grid, sizes: &[Point], xs: &[f64]) -> (Vec<[f64; 2]>, f64) {
    let (mut bands, mut bottom) = (Vec::new(), MARGIN - ROW_GAP);
    for row in &grid.rows {
        let sideways =
            |&slot: &usize| grid.neighbours[slot][0].iter().map(move |&up| (xs[up] - xs[slot]).abs());
        let top =
            bottom + ROW_GAP + (row.iter().flat_map(sideways).fold(0.0, f64::max) / 7.0).min(200.0).round();
        bottom = top + row.iter().filter_map(|&slot| sizes.get(slot)).map(|size| size[1]).fold(0.0, f64::max);
        bands.push([top, bottom]);
    }
    (bands, bottom.max(0.0) + MARGIN)
}

/// Where each edge meets its two boxes: spread along the side, in the order of where the edges lead.
fn ports(
    lanes: &[Vec<usize>],
    is_level: impl Fn(&[usize]) -> bool,
    sizes: &[Point],
    xs: &[f64],
) -> Vec<[f64; 2]> {
    let mut sides = vec![[Vec::new(), Vec::new()]; sizes.len()];
    for (edge, lane) in lanes.iter().enumerate() {
        let last = lane.len() - 1;
        sides[lane[0]][1].push((xs[lane[1]], edge, 0));
        sides[lane[last]][usize::from(is_level(lane))].push((xs[lane[last - 1]], edge, 1));
    }
    let mut ports = vec![[0.0; 2]; lanes.len()];
    for (node, sides) in sides.iter_mut().enumerate() {
        for side in sides {
            side.sort_by(|a, b| a.0.total_cmp(&b.0));
            let step = (sizes[node][0] - 12.0) / side.len() as f64;
            let middle = (side.len() as f64 - 1.0) / 2.0;
            for (place, &(_, edge, end)) in side.iter().enumerate() {
                ports[edge][end] = xs[node] + (place as f64 - middle) * step.min(28.0);
            }
        }
    }
    // An end that has a side to itself slides along it, towards where the edge leads.
    for (node, sides) in sides.iter().enumerate() {
        for side in sides {
            if let [(next, edge, end)] = side[..] {
                let goal = if lanes[edge].len() == 2 { ports[edge][1 - end] } else { next };
                let play = sizes[node][0] / 2.0 - 12.0;
                ports[edge][end] = goal.clamp(xs[node] - play, xs[node] + play);
            }
        }
    }
    ports
}
