//! The Rust column of features.py, which describes the work and the protocol.

#[allow(dead_code, reason = "each benchmark uses a part")]
mod support;

use std::fs::File;
use std::hint::black_box;
use std::io::stdin;

use sepset::learn::{CsvOptions, Data, FitOptions, LogOptions, PredictOptions, Search, SearchOptions};
use sepset::{Batch, BatchOptions, CompileOptions, Drawing, Engine, Filter, Finding, Network};
use sepset::{QueryOptions, Result, Sampler, Tree, UNOBSERVED};

const CASES: usize = 1000;

fn main() -> Result<()> {
    let [target] = &support::arguments()[..] else { return Ok(()) };
    let target: usize = target.parse().expect("a number");
    let network = Network::load("network.bif")?;
    let (width, tree) = (network.variable_count(), Tree::compile(&network)?);
    let observed: Vec<usize> = (4..width).step_by(5).collect();
    let (mut sampler, mut states) = (Sampler::new(&network, 1)?, vec![0; CASES * width]);
    sampler.sample(CASES, &mut states)?;
    let cells: Vec<u32> =
        states.iter().enumerate().map(|(at, &state)| if at % 5 == 4 { state } else { UNOBSERVED }).collect();
    let case = |turn: usize| {
        let row = &cells[turn % CASES * width..];
        observed.iter().map(move |&variable| (variable, row[variable] as usize))
    };
    let enter = |engine: &mut Engine, turn| {
        engine.retract_all();
        case(turn).try_for_each(|(variable, state)| engine.observe(variable, state))
    };

    let adjustable = CompileOptions { adjustable: vec![target], ..Default::default() };
    let mut adaptive = Engine::new(&Tree::compile_with(&network, &adjustable)?)?;
    let (mut engine, mut batch) = (Engine::new(&tree)?, Batch::new(&tree, &BatchOptions::default())?);
    let mut filter = Filter::new(&network, &[(0, target)])?;
    let mut out = vec![0.0; (CASES * tree.marginals_len()).max(tree.tables_len())];
    let (csv, mut fitted) = (CsvOptions::default(), network.clone());
    let (data, gaps) = (Data::load("cases.csv", &csv)?, Data::load("gaps.csv", &csv)?);
    let greedy = SearchOptions { search: Search::Greedy, ..Default::default() };
    let em = FitOptions { max_iterations: 3, ..Default::default() };
    let predict = PredictOptions { targets: &[target], ..Default::default() };
    let log = LogOptions { pairs: &[(0, target)], ..Default::default() };
    let open = |path| File::open(path).expect("the driver's file");
    let pair = [network.parents(target)[0], target];

    let mut turn = 0;
    for line in stdin().lines().map_while(std::io::Result::ok) {
        let (calls, feature) = line.split_once(' ').expect("a count and a feature");
        let calls: usize = calls.parse().expect("a number");
        macro_rules! time {
            ($($step:expr),+) => {{
                let start = support::cpu_seconds();
                for _ in 0..calls {
                    turn += 1;
                    $(black_box($step?);)+
                }
                support::cpu_seconds() - start
            }};
        }
        macro_rules! ask {
            ($question:expr) => {
                time!(enter(&mut engine, turn), $question)
            };
        }
        let seconds = match feature {
            "Load" => time!(Network::load("network.bif")),
            "Save" => time!(network.save("saved.bif")),
            "Compile and propagate" => time!(Engine::new(&Tree::compile(&network)?)?.propagate()),
            "All marginals" => ask!(engine.marginals(&mut out)),
            "Tick" => {
                enter(&mut engine, 0)?;
                time!(engine.observe(4, turn % 2), engine.marginal(target, &mut out))
            }
            "Batch" => time!(batch.run(&cells, CASES, &mut out, &mut [])),
            "Joint" => ask!(engine.joint(&pair, &mut out)),
            "MPE" => ask!(engine.mpe(&mut states)),
            "10 best" => ask!(engine.best_explanations(10)),
            "Marginal MAP" => ask!(engine.marginal_map(&[0, 1, 2])),
            "Posterior samples" => ask!(engine.sample(CASES, 0, &mut states)),
            "Conflict" => ask!(engine.conflict()),
            "Value of information" => ask!(engine.value_of_information(target)),
            "Sensitivity" => ask!(engine.sensitivity(target, 0)),
            "Expected counts" => ask!(engine.add_expected_counts(1.0, &mut out)),
            "Replace a table" => time!(
                enter(&mut adaptive, turn),
                adaptive.set_table(target, network.table(target)),
                adaptive.marginal(0, &mut out)
            ),
            "Adapt" => time!(enter(&mut adaptive, turn), adaptive.adapt(1.0)),
            "Filter step" => time!(
                case(turn).try_for_each(|(variable, state)| filter.observe(variable, state)),
                filter.marginal(target, &mut out),
                filter.advance()
            ),
            "One-off query" => time!({
                let findings: Vec<_> = case(turn).map(|(v, state)| Finding::State(v, state)).collect();
                network.posterior(&[target], &findings, &QueryOptions::default())
            }),
            "d-separation" => time!(network.is_d_separated(&[0], &[target], &observed)),
            "Forward samples" => time!(sampler.sample(CASES, &mut states)),
            "Read CSV" => time!(Data::load("cases.csv", &csv)),
            "Learn a structure" => time!(Network::learn(&data, &SearchOptions::default())),
            "Learn greedily" => time!(Network::learn(&data, &greedy)),
            "Fit" => time!(fitted.fit(&data, &FitOptions::default())),
            "EM" => time!(fitted.fit(&gaps, &em)),
            "Predict" => time!(network.predict_to_file(open("gaps.csv"), "out.csv", &predict)),
            "Filter a log" => time!(network.filter_log_to_file(open("log.csv"), "out.csv", &log)),
            "Draw" => time!(Result::Ok(Drawing::network(&network).to_svg())),
            _ => f64::NAN,
        };
        println!("{seconds}");
    }
    Ok(())
}
