use crate::{
    common::{
        assert_close,
        reference::{answers, network_names, network_path},
        repository, stdout,
    },
    toolchain::{build, runner},
};

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn the_reference_networks_match_their_answers() {
    let program = build(&repository("ffi-tests/drivers/answers.c"), "answers");
    for name in network_names() {
        let answers = answers(&name);
        let cases = answers.iter().map(|answer| {
            answer.findings.iter().map(|(variable, state)| format!("{variable}={state} ")).collect::<String>()
        });
        let output = stdout(runner(&program).arg(network_path(&name)).args(cases));
        assert_eq!(output.lines().count(), answers.len());
        for (line, answer) in output.lines().zip(&answers) {
            let actual: Vec<f64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
            assert_close(&actual, &[&[answer.log_evidence], &answer.marginals[..]].concat(), 1e-9, &name);
        }
    }
}
