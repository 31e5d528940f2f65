use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    sync::mpsc,
    time::Duration,
};

use crate::common::{assert_close, scratch, sepset, stderr, stdout};

const MODEL: [&str; 3] = ["networks/umbrella.bif", "--pair", "rain_before=rain"];

fn filter(test: &str, log: &str, more: &[&str]) -> std::process::Command {
    let path = scratch(test).join("log.csv");
    fs::write(&path, log).unwrap();
    let mut command = sepset(&["filter"]);
    command.args(MODEL).arg(path).args(more);
    command
}

/// The last three cells of each row below the header.
fn answers(output: &str) -> Vec<f64> {
    let row = |line: &str| line.rsplit(',').take(3).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    output.lines().skip(1).flat_map(|line| row(line).into_iter().rev()).collect()
}

/// The forward algorithm for the umbrella network.
fn forward(umbrellas: &[Option<bool>], ahead: usize) -> Vec<f64> {
    let next = |rain: f64| 0.75 * rain + 0.2 * (1.0 - rain);
    let (mut rain, mut log) = (0.4, 0.0);
    let step = |seen: &Option<bool>| {
        let [wet, dry] = seen.map_or([1.0; 2], |seen| if seen { [0.85, 0.1] } else { [0.15, 0.9] });
        let total = next(rain) * wet + (1.0 - next(rain)) * dry;
        (rain, log) = (next(rain) * wet / total, log + total.ln());
        let later = (0..ahead).fold(rain, |rain, _| next(rain));
        [later, 1.0 - later, log]
    };
    umbrellas.iter().flat_map(step).collect()
}

#[test]
fn filters_and_predicts_a_log() {
    let (log, seen) = ("day;Umbrella\r\n=Mon;yes\r\nTue;\r\nWed;NO\r\n", [Some(true), None, Some(false)]);
    let output = stdout(&mut filter("filter-log", log, &[]));
    assert!(output.starts_with("day,Umbrella,P(rain=yes),P(rain=no),ln P(e)\n'=Mon,yes,"), "{output}");
    assert_close(&answers(&output), &forward(&seen, 0), 1e-12, "filtered");
    let output = stdout(&mut filter("filter-log", log, &["--ahead", "3"]));
    assert_close(&answers(&output), &forward(&seen, 3), 1e-12, "predicted");
}

#[test]
fn an_empty_row_is_a_step_or_not_as_the_user_says() {
    for log in ["umbrella\nyes\n\nno\n\n", "umbrella\r\nyes\r\n\r\nno\r\n", "t,umbrella\n1,yes\n,\n3,no\n"] {
        assert!(stderr(&mut filter("filter-empty", log, &[])).contains("line 4: an empty row"), "{log:?}");
        for (choice, seen) in
            [("step", &[Some(true), None, Some(false)][..]), ("skip", &[Some(true), Some(false)])]
        {
            let output = stdout(&mut filter("filter-empty", log, &["--empty-rows", choice]));
            assert_close(&answers(&output), &forward(seen, 0), 1e-12, choice);
        }
    }
    for log in ["umbrella\r\nyes\r\nno", "umbrella\ryes\rno\r", "t,umbrella\n1,yes\n\n2,no\n"] {
        let output = stdout(&mut filter("filter-empty", log, &[]));
        assert_close(&answers(&output), &forward(&[Some(true), Some(false)], 0), 1e-12, log);
    }
}

#[test]
fn a_last_step_may_have_no_findings() {
    for (log, more) in
        [("t,umbrella\n1,yes\n,\n", &["--empty-rows", "step"][..]), ("umbrella\nyes\n\"\"\n", &[])]
    {
        let output = stdout(&mut filter("filter-last", log, more));
        assert_close(&answers(&output), &forward(&[Some(true), None], 0), 1e-12, log);
    }
}

#[test]
fn names_the_line_of_a_bad_row() {
    assert!(stderr(&mut filter("filter-bad", "umbrella\nyes\nmaybe\n", &[])).contains("line 3"));
    let contradiction = "rain_before,rain\n?,yes\nno,?\n";
    assert!(stderr(&mut filter("filter-bad", contradiction, &[])).contains("line 3: the network makes"));
}

#[test]
fn an_unrolled_network_smooths() {
    let path = scratch("unroll").join("days.bif");
    stdout(sepset(&["unroll", "--steps", "2", "-o"]).arg(&path).args(MODEL));
    let output = stdout(sepset(&["query"]).arg(&path).args(["umbrella@1=yes", "--format", "tsv"]));
    let smoothed = output.lines().find_map(|line| line.strip_prefix("rain@0\tyes\t")).unwrap();
    let (wet, dry) = (0.42 * (0.75 * 0.85 + 0.25 * 0.1), 0.58 * (0.2 * 0.85 + 0.8 * 0.1));
    assert_close(&[smoothed.parse().unwrap()], &[wet / (wet + dry)], 1e-12, "smoothed");
}

#[test]
fn the_memory_that_unrolling_asks_for_is_enough() {
    let unroll = |limit: &str| {
        let mut command = sepset(&["unroll", "--steps", "500", "--memory-limit", limit]);
        command.args(MODEL);
        command
    };
    let refusal = stderr(&mut unroll("10KiB"));
    let needed = refusal.split_once("needs ").and_then(|(_, rest)| rest.split_once(" of memory")).unwrap().0;
    assert!(refusal.contains("--memory-limit"), "{refusal}");
    let days = sepset::Network::from_bytes(stdout(&mut unroll(needed)).as_bytes()).unwrap();
    assert_eq!(days.variable_count(), 1001);
}

#[test]
fn answers_each_row_of_a_pipe_before_the_next_arrives() {
    let mut command = sepset(&["filter"]);
    let mut child =
        command.args(MODEL).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap() + "\n")));
    let mut output = String::new();
    for (sent, expected_lines) in [("day;Umbrella\r\nMon;yes\r\n", 2), ("Tue;no\r\n", 1)] {
        input.write_all(sent.as_bytes()).unwrap();
        output.extend((0..expected_lines).map(|_| lines.recv_timeout(Duration::from_secs(60)).unwrap()));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_close(&answers(&output), &forward(&[Some(true), Some(false)], 0), 1e-12, "filtered");
}

#[test]
fn a_file_that_remembers_its_pairs_needs_none() {
    let folder = scratch("remembered");
    let (plain, log) = (MODEL[0], "networks/umbrella.csv");
    assert!(stderr(&mut sepset(&["smooth", plain, log])).contains("--pair PREVIOUS=CURRENT"));
    for name in ["paired.bif", "paired.xdsl"] {
        stdout(sepset(&["convert"]).args(MODEL).arg(folder.join(name)));
        for command in ["filter", "smooth", "path", "score"] {
            let expected = stdout(sepset(&[command]).args(MODEL).arg(log));
            assert_eq!(stdout(sepset(&[command]).arg(folder.join(name)).arg(log)), expected, "{command}");
        }
    }
    let output = sepset(&["convert"]).args(MODEL).arg(folder.join("paired.uai")).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("UAI holds no pairs"));
}

#[test]
fn a_temporal_file_is_filtered_and_fitted_in_its_own_terms() {
    let folder = scratch("temporal");
    let [model, log, fitted] = ["wear.xdsl", "log.csv", "fitted.xdsl"].map(|name| folder.join(name));
    let text = "<smile><nodes><cpt id='part' dynamic='plate'><state id='good'/><state id='worn'/>\
                <probabilities>1 0</probabilities></cpt></nodes><dynamic><cpt id='part' order='1'>\
                <parents>part</parents><probabilities>0.5 0.5 0 1</probabilities></cpt></dynamic></smile>";
    fs::write(&model, text).unwrap();
    fs::write(&log, "part\n?\n?\n").unwrap();
    let output = stdout(sepset(&["filter"]).arg(&model).arg(&log));
    assert!(output.starts_with("part,P(part=good),P(part=worn),ln P(e)\n"), "{output}");
    assert_close(&answers(&output), &[1.0, 0.0, 0.0, 0.5, 0.5, 0.0], 1e-12, "filtered");

    fs::write(&log, "unit,part\n1,good\n2,worn\n1,good\n2,worn\n1,worn\n").unwrap();
    stdout(sepset(&["fit", "--sequence", "unit", "--smooth", "0", "-o"]).arg(&fitted).arg(&model).arg(&log));
    let text = fs::read_to_string(fitted).unwrap();
    assert!(
        text.contains(">0.5 0.5<") && text.contains(">0.5 0.5 0.0 1.0<") && !text.contains("clock"),
        "{text}"
    );
}
