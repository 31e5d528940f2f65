//! Logs of several sequences: answers for their rows, and tables tied over time.

use sepset::learn::{Cells, Data, FindingsOptions, FitOptions, LetterCase, Log, LogOptions, Table};
use sepset::{Engine, Error, Network, Sampler, Tree, UNOBSERVED};

use crate::{assert_close, common};

const NAMES: [&str; 6] = ["a_before", "b_before", "kind", "a", "b", "sign"];

/// Two coupled chains, a constant and a sensor.
fn machine(seed: u64) -> Network {
    let mut network = Network::new();
    for (name, states) in NAMES.iter().zip([3, 2, 2, 3, 2, 3]) {
        network.add_variable(name, &["x", "y", "z"][..states]).unwrap();
    }
    for (child, parents) in [(1, &[0][..]), (3, &[0, 2]), (4, &[3, 1]), (5, &[3, 4])] {
        let (states, rows) =
            (network.state_count(child), parents.iter().map(|&v| network.state_count(v)).product::<usize>());
        network.set_table(child, parents, &vec![1.0 / states as f64; states * rows]).unwrap();
    }
    network.randomise_tables(1.0, seed).unwrap();
    network.set_pairs(&[(0, 3), (1, 4), (2, 2)]).unwrap();
    network
}

/// Sequences of equal length that take turns. Each row has its sequence and the states of `variables`.
fn simulate(network: &Network, variables: &[usize], sequences: usize, steps: usize) -> (Vec<u32>, Vec<u32>) {
    let unrolled = network.unroll(&[], steps).unwrap();
    let width = unrolled.network.variable_count();
    let mut cases = vec![0; sequences * width];
    Sampler::new(&unrolled.network, 3).unwrap().sample(sequences, &mut cases).unwrap();
    let rows = (0..steps).flat_map(|step| (0..sequences).map(move |sequence| (step, sequence)));
    let (cases, unrolled) = (&cases, &unrolled);
    let row = |(step, sequence)| {
        variables.iter().map(move |&v| cases[sequence * width + unrolled.variable(step, v)])
    };
    (rows.clone().map(|row| row.1 as u32).collect(), rows.flat_map(row).collect())
}

fn signs_as_csv(sequences: &[u32], signs: &[u32]) -> String {
    let row = |(row, (who, &sign)): (usize, (&u32, &u32))| {
        format!("{row},\"unit {who}, old\",{}\n", ["x", "y", "z"][sign as usize])
    };
    "time,Who,sign\n".to_string() + &sequences.iter().zip(signs).enumerate().map(row).collect::<String>()
}

fn last_cells(output: &[u8], count: usize) -> Vec<Vec<&str>> {
    let lines = str::from_utf8(output).unwrap().lines().skip(1);
    lines
        .map(|line| line.split(',').collect::<Vec<_>>())
        .map(|cells| cells[cells.len() - count..].into())
        .collect()
}

#[test]
fn interleaved_rows_get_the_answers_of_the_unrolled_network() {
    let (network, steps) = (machine(1), 4);
    let (sequences, signs) = simulate(&network, &[5], 3, steps);
    let (csv, unrolled) = (signs_as_csv(&sequences, &signs), network.unroll(&[], steps).unwrap());
    let options = LogOptions { sequence: Some("who"), targets: &[3], ..Default::default() };
    let [mut filtered, mut lagged, mut smoothed, mut path] = [const { Vec::new() }; 4];
    assert_eq!(network.filter_log(csv.as_bytes(), &mut filtered, &options).unwrap(), ["time"]);
    network.filter_log(csv.as_bytes(), &mut lagged, &LogOptions { lag: 2, ..options.clone() }).unwrap();
    network.smooth_log(csv.as_bytes(), &mut smoothed, &options).unwrap();
    network.path_log(csv.as_bytes(), &mut path, &LogOptions { targets: &[], ..options }).unwrap();
    assert!(path.starts_with(b"time,Who,sign,best(a),best(b),best(kind)\n0,\"unit 0, old\","));

    let mut engine = Engine::new(&Tree::compile(&unrolled.network).unwrap()).unwrap();
    let compare = |engine: &mut Engine, step, cells: &[&str]| {
        let mut expected = [0.0; 3];
        engine.marginal(unrolled.variable(step, 3), &mut expected).unwrap();
        cells.iter().zip(expected).for_each(|(cell, expected)| assert_close(cell.parse().unwrap(), expected));
    };
    let [filtered, lagged, smoothed] = [&filtered, &lagged, &smoothed].map(|output| last_cells(output, 4));
    for sequence in 0..3 {
        let row = |step: usize| step * 3 + sequence;
        engine.retract_all();
        for step in 0..steps {
            engine.observe(unrolled.variable(step, 5), signs[row(step)] as usize).unwrap();
            compare(&mut engine, step, &filtered[row(step)]);
            match step.checked_sub(2) {
                Some(earlier) => compare(&mut engine, earlier, &lagged[row(step)]),
                None => assert_eq!(lagged[row(step)][..3], [""; 3]),
            }
            assert_close(filtered[row(step)][3].parse().unwrap(), engine.log_evidence().unwrap());
            assert_eq!(smoothed[row(step)][3], filtered[row(step)][3]);
        }
        (0..steps).for_each(|step| compare(&mut engine, step, &smoothed[row(step)]));

        let tracked = (0..steps).flat_map(|step| [3, 4].map(|v| (step, v))).chain([(0, 2)]);
        let mut probability = |states: &mut dyn Iterator<Item = usize>| {
            tracked
                .clone()
                .zip(states)
                .for_each(|((step, v), state)| engine.observe(unrolled.variable(step, v), state).unwrap());
            engine.log_evidence().unwrap()
        };
        let digits = |mut rest: usize| {
            tracked.clone().map(|(_, v)| network.state_count(v)).map(move |count| {
                let state = rest % count;
                rest /= count;
                state
            })
        };
        let best =
            (0..2 * 6usize.pow(4)).map(|number| probability(&mut digits(number))).fold(f64::MIN, f64::max);
        let path = last_cells(&path, 3);
        let state = |(step, v): (usize, usize)| network.state(v, path[row(step)][v % 3]).unwrap();
        assert_close(probability(&mut tracked.clone().map(state)), best);
    }
}

#[test]
fn a_small_memory_limit_changes_no_answer() {
    let network = machine(2);
    let (sequences, signs) = simulate(&network, &[5], 500, 60);
    let smooth = |memory_limit| {
        let (mut options, mut output) =
            (LogOptions { sequence: Some("Who"), ..Default::default() }, Vec::new());
        options.compile.memory_limit = memory_limit;
        network.smooth_log(signs_as_csv(&sequences, &signs).as_bytes(), &mut output, &options).map(|_| output)
    };
    // The posteriors of all rows take 1.7 MB.
    assert!(smooth(1_500_000).unwrap() == smooth(1 << 30).unwrap());
    assert!(matches!(smooth(100_000), Err(Error::MemoryLimit { needed, .. }) if needed > 500_000.0));
}

#[test]
fn the_first_impossible_row_is_named() {
    let mut network = machine(3);
    let csv = "who,kind\n1,x\n\n2,x\n,\n2,y\n1,y\n";
    let options = LogOptions { sequence: Some("who"), ..Default::default() };
    let log = Log::read(csv.as_bytes(), &network, &options).unwrap();
    assert_eq!(network.score_log(&log, &[]).unwrap().log_likelihood, f64::NEG_INFINITY);
    for error in [
        network.filter_log(csv.as_bytes(), Vec::new(), &options).unwrap_err(),
        network.smooth_log(csv.as_bytes(), Vec::new(), &options).unwrap_err(),
        network.path_log(csv.as_bytes(), Vec::new(), &options).unwrap_err(),
        network.fit_log(&log, &[], &FitOptions::default()).unwrap_err(),
    ] {
        assert!(error.to_string().contains("line 6: the network makes"), "{error}");
    }
    assert_eq!(network, machine(3));
}

#[test]
fn sequences_are_named_alike_in_files_and_in_memory() {
    let network = machine(4);
    let read = |csv: &str, letter_case| {
        let mut options = LogOptions { sequence: Some("who"), ..Default::default() };
        options.csv.letter_case = letter_case;
        Log::read(csv.as_bytes(), &network, &options)
            .map(|log| log.sequence_count())
            .map_err(|error| error.to_string())
    };
    let csv = "who;sign\nAnn;x\n?;y\n Ann ;z\nann;x\n";
    assert!(read(csv, LetterCase::Ask).unwrap_err().contains("both `Ann` and `ann`"));
    assert_eq!((read(csv, LetterCase::Merge), read(csv, LetterCase::Keep)), (Ok(2), Ok(3)));
    assert_eq!(read("who,sign\nZo\u{eb},x\nZoe\u{308},y\n", LetterCase::Ask), Ok(1));
    assert!(read("who,sign\nAnn,x\n,y\n", LetterCase::Ask).unwrap_err().contains("names no sequence"));

    // A variable's column may name the sequences too.
    let columns = [("kind", ["y", "x", "y"]), ("sign", ["z", "?", "x"])]
        .map(|(name, cells)| (name, Cells::text(cells.map(Some))));
    let options = FindingsOptions { sequence: Some("kind"), ..Default::default() };
    let findings = Table::from_columns(3, columns).unwrap().into_findings(&network, &options).unwrap();
    assert_eq!((&findings.sequences[..], findings.sequence_names.concat()), (&[0, 1, 0][..], "yx".into()));
    let log = Log::from_findings(&network, findings).unwrap();
    assert_eq!((log.sequence(0).states, log.sequence(1).states), (&[1, 2, 1, 0][..], &[0, UNOBSERVED][..]));
    assert_eq!(log.row(0, 1), 2);
}

#[test]
fn an_iteration_adds_up_the_counts_of_the_unrolled_network() {
    let (count, steps) = (12, 5);
    for (variables, gap_period) in
        [(&[5][..], 4), (&[2, 3, 4, 5], 11), (&[2, 3, 4, 5], usize::MAX), (&[0, 1, 2, 3, 4, 5], 23)]
    {
        let (start, (sequences, mut cases)) = (machine(6), simulate(&machine(5), variables, count, steps));
        cases.iter_mut().step_by(gap_period).skip(1).for_each(|cell| *cell = UNOBSERVED);
        let unrolled = start.unroll(&[], steps).unwrap();
        let width = unrolled.network.variable_count();
        let mut whole = vec![UNOBSERVED; count * width];
        for (place, &state) in cases.iter().enumerate().filter(|cell| *cell.1 != UNOBSERVED) {
            let (row, variable) = (place / variables.len(), variables[place % variables.len()]);
            whole[row % count * width + unrolled.variable(row / count, variable)] = state;
        }
        let (data, mut counts) =
            (Data::from_cases(&unrolled.network, &whole).unwrap(), vec![0.0; unrolled.network.tables_len()]);
        let log_likelihood = unrolled.network.add_expected_counts(&data, &mut counts).unwrap();
        let mut tied = Vec::new();
        for variable in 0..NAMES.len() {
            let copies =
                (0..if variable < 3 { 1 } else { steps }).map(|step| unrolled.variable(step, variable));
            let first = |copy| (0..copy).map(|v| unrolled.network.table(v).len()).sum::<usize>();
            let total = |entry| copies.clone().map(|copy| counts[first(copy) + entry]).sum::<f64>();
            tied.extend((0..start.table(variable).len()).map(total));
        }
        let (mut expected, mut fitted) = (start.clone(), start.clone());
        expected.set_tables_from_counts(&tied, 0.1).unwrap();

        let log = Log::new(&start, variables, count * steps, cases, &sequences).unwrap();
        assert_close(start.score_log(&log, &[]).unwrap().log_likelihood, log_likelihood);
        let fit = fitted
            .fit_log(&log, &[], &FitOptions { warm_start: true, max_iterations: 1, ..Default::default() })
            .unwrap();
        (0..NAMES.len())
            .for_each(|v| common::assert_close(fitted.table(v), expected.table(v), 1e-10, NAMES[v]));
        assert_close(fit.score.log_likelihood, fitted.score_log(&log, &[]).unwrap().log_likelihood);
        assert_eq!(fitted.pairs(), start.pairs());
    }
}

#[test]
fn a_log_without_unknown_states_is_only_counted() {
    let mut network = Network::load(common::repository("networks/umbrella.bif")).unwrap();
    let [before, rain] = ["rain_before", "rain"].map(|name| network.variable(name).unwrap());
    let (umbrella, csv) =
        (network.variable("umbrella").unwrap(), "rain_before,rain\nno,yes\n,yes\n,yes\n,no\n");
    let (sensor, log) =
        (network.table(umbrella).to_vec(), Log::read(csv.as_bytes(), &network, &Default::default()).unwrap());
    let fit =
        network.fit_log(&log, &[(before, rain)], &FitOptions { smooth: 0.0, ..Default::default() }).unwrap();
    assert_eq!(
        (fit.iterations(), network.table(before), network.table(umbrella)),
        (0, &[0.0, 1.0][..], &sensor[..])
    );
    assert_eq!(network.table(rain), [2.0 / 3.0, 1.0 / 3.0, 1.0, 0.0]);
}

#[test]
fn hidden_states_are_recovered_from_their_signs() {
    let mut truth = Network::new();
    ["before", "now", "sign"].iter().for_each(|name| _ = truth.add_variable(name, &["x", "y", "z"]).unwrap());
    truth.set_table(2, &[1], &[0.85, 0.1, 0.05, 0.1, 0.8, 0.1, 0.05, 0.15, 0.8]).unwrap();
    let (sticky, circling) = (
        [0.9, 0.07, 0.03, 0.1, 0.8, 0.1, 0.05, 0.1, 0.85],
        [0.1, 0.85, 0.05, 0.05, 0.15, 0.8, 0.9, 0.05, 0.05],
    );
    for moves in [sticky, circling] {
        truth.set_table(1, &[0], &moves).unwrap();
        truth.set_pairs(&[(0, 1)]).unwrap();
        let (sequences, signs) = simulate(&truth, &[2], 40, 200);
        let (log, mut fitted) = (Log::new(&truth, &[2], 8000, signs, &sequences).unwrap(), truth.clone());
        fitted.randomise_tables(1.0, 0).unwrap();
        let fit = fitted.fit_log(&log, &[], &FitOptions::default()).unwrap();
        assert!(
            fit.converged && fit.score.log_likelihood > truth.score_log(&log, &[]).unwrap().log_likelihood
        );
        let shown_as =
            |sign: usize| (0..3).find(|&state| fitted.row(2, &[state]).unwrap()[sign] > 0.6).unwrap();
        let found = (0..9).map(|entry| fitted.row(1, &[shown_as(entry / 3)]).unwrap()[shown_as(entry % 3)]);
        common::assert_close(&found.collect::<Vec<_>>(), &moves, 0.04, "moves");
    }
}
