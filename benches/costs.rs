//! `cargo bench --bench costs` times random steps, fits the cost models' coefficients to them by least squares, and
//! prints the fitted values beside those in use.
//!
//! The values in use are constants, so that every machine finds the same trees and gives the same bits.

use std::{hint::black_box, time::Instant};

use sepset::SimdLevel;

/// Each model gets this many steps, or as many as fit in this many seconds.
const TRIALS: usize = 400;
const SECONDS_PER_MODEL: f64 = 1.5;

/// The best of a few timings, each long enough for the clock.
fn seconds(run: &mut dyn FnMut()) -> f64 {
    let mut time = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| run());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    let calls = (1e-4 / time(1).max(1e-8)).ceil() as u32;
    (0..3).map(|_| time(calls)).fold(f64::INFINITY, f64::min)
}

/// From a chain of instructions that take a cycle each and wait for each other.
fn seconds_per_cycle() -> f64 {
    const LINKS: u64 = 10_000_000;
    let step = black_box(3);
    let mut chain =
        || _ = black_box((0..black_box(LINKS)).fold(1u64, |x, _| x.rotate_left(7).wrapping_add(step)));
    seconds(&mut chain) / (2 * LINKS) as f64
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The non-negative coefficients that bring each row's dot product with them nearest to 1, by coordinate descent.
fn fit(rows: &[Vec<f64>]) -> Vec<f64> {
    let columns: Vec<Vec<f64>> =
        (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
    let gram: Vec<Vec<f64>> = columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    let sums: Vec<f64> = columns.iter().map(|column| column.iter().sum()).collect();
    let mut fitted = vec![0.0; columns.len()];
    for at in (0..columns.len()).cycle().take(200_000).filter(|&at| gram[at][at] > 0.0) {
        fitted[at] = (fitted[at] + (sums[at] - dot(&gram[at], &fitted)) / gram[at][at]).max(0.0);
    }
    fitted
}

fn main() {
    let cycle = seconds_per_cycle();
    println!("A cycle takes {:.3} ns.", cycle * 1e9);
    for mut model in SimdLevel::cost_models() {
        // Counts per measured cycle, so that the errors that are fitted are relative ones.
        let (mut rows, start) = (Vec::<Vec<f64>>::new(), Instant::now());
        while rows.len() < TRIALS && start.elapsed().as_secs_f64() < SECONDS_PER_MODEL {
            let mut trial = (model.trial)();
            let cycles = seconds(&mut trial.run) / cycle;
            rows.push(trial.counts.iter().map(|count| count / cycles).collect());
        }
        let fitted = fit(&rows);
        let mut errors: Vec<f64> = rows.iter().map(|row| (dot(row, &fitted) - 1.0).abs()).collect();
        errors.sort_by(f64::total_cmp);
        let (unit, unit_name) =
            if model.is_relative { (fitted[0], "multiply-adds") } else { (1.0, "cycles") };
        let error = 100.0 * errors[errors.len() / 2];
        println!("\n{}, in {unit_name}: {} steps, median error {error:.0}%", model.title, rows.len());
        println!("  {:22}{:>9}{:>9}", "", "fitted", "used");
        for ((name, used), fitted) in model.coefficients.iter().zip(fitted) {
            let used = used.map_or_else(String::new, |used| format!("{used:9.2}"));
            println!("  {name:22}{:9.2}{used}", fitted / unit);
        }
    }
}
