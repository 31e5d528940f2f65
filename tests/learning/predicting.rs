use sepset::learn::{PredictOptions, Predictions};
use sepset::{Finding, Network, QueryOptions};

use crate::{assert_close, random_network, sample_cases};

fn predict(network: &Network, text: &str, targets: &[usize]) -> (String, Predictions) {
    let mut output = Vec::new();
    let summary =
        network.predict(text.as_bytes(), &mut output, &PredictOptions { targets, ..Default::default() });
    (String::from_utf8(output).unwrap(), summary.unwrap())
}

#[test]
fn each_row_gets_the_posteriors_given_its_other_cells() {
    let (network, options) = (random_network(5, 3, 8), QueryOptions::default());
    let cases = sample_cases(&network, 512, Some(3));
    let cell = |&state: &u32| if state == sepset::UNOBSERVED { "?".into() } else { format!("s{state}") };
    let lines = cases.chunks(5).map(|case| Vec::from_iter(case.iter().map(cell)).join(",") + "\n");
    let (output, summary) =
        predict(&network, &format!("X0,X1,X2,X3,X4\n{}", String::from_iter(lines)), &[3, 1]);
    assert_eq!((summary.rows, summary.impossible_rows, output.lines().count()), (512, 0, 513));

    for (line, case) in output.lines().skip(1).zip(cases.chunks(5)) {
        let observed = [0, 2, 4].into_iter().filter(|&variable| case[variable] != sepset::UNOBSERVED);
        let findings =
            Vec::from_iter(observed.map(|variable| Finding::State(variable, case[variable] as usize)));
        let mut cells = line.split(',');
        case.iter().for_each(|state| assert_eq!(cells.next().unwrap(), cell(state)));
        for target in [3, 1] {
            let posterior = network.posterior(&[target], &findings, &options).unwrap();
            let best = posterior.values()[network.state(target, cells.next().unwrap()).unwrap()];
            for &probability in posterior.values() {
                assert_close(cells.next().unwrap().parse().unwrap(), probability);
                assert!(probability <= best + 1e-12);
            }
        }
        assert_close(
            cells.next().unwrap().parse().unwrap(),
            network.log_evidence(&findings, &options).unwrap(),
        );
    }
}

#[test]
fn text_stays_text_and_an_impossible_case_has_no_answers() {
    let mut network = Network::new();
    network.add_variable("sign", &["+", "a,b"]).unwrap();
    network.set_table(0, &[], &[1.0, 0.0]).unwrap();
    let (output, summary) = predict(&network, "note\tsign\n=cmd()\t\nx\ta,b\n", &[]);
    let header = "note,sign,best(sign),P(sign=+),\"P(sign=a,b)\",ln P(e)";
    assert_eq!(output, format!("{header}\n'=cmd(),,'+,1.0,0.0,0.0\nx,\"a,b\",,,,\n"));
    assert_eq!((summary.rows, summary.impossible_rows, summary.unknown_columns), (2, 1, vec!["note".into()]));
    assert!(predict(&network, "sign\n?\n", &[0]).0.ends_with("\n?,'+,1.0,0.0,0.0\n"));
}
