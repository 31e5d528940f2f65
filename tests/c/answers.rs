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
    check_driver("answers.c", network_names());
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs SEPSET_SHARED")]
fn the_cpp_wrapper_gives_the_same_answers() {
    check_driver(
        "answers.cpp",
        ["asia", "alarm", "hailfinder", "hepar2", "win95pts"].map(String::from).into(),
    );
}

fn check_driver(driver: &str, names: Vec<String>) {
    let program = build(&repository("ffi-tests/drivers").join(driver), driver);
    for name in names {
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
