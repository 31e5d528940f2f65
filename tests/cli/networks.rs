use sepset::Network;

use crate::common::{scratch, sepset, stderr, stdout};

const ASIA: &str = "networks/asia.bif";

#[test]
fn the_graph_is_questioned() {
    assert_eq!(stdout(&mut sepset(&["blanket", ASIA, "lung"])), "tub\nsmoke\neither\n");
    assert_eq!(stdout(&mut sepset(&["separated", ASIA, "tub", "--from", "lung", "bronc"])), "true\n");
    assert_eq!(
        stdout(&mut sepset(&["separated", ASIA, "tub", "--from", "lung", "--given", "dysp"])),
        "false\n"
    );
    assert!(stderr(&mut sepset(&["blanket", ASIA, "lnug"])).contains("`lung`?"));
}

#[test]
fn an_assignment_has_its_probability() {
    let printed = stdout(&mut sepset(&["probability", ASIA, "smoke=yes", "lung=yes"]));
    assert!(printed.contains("0.050000") && printed.contains("-2.995732"), "{printed}");
    let printed = stdout(&mut sepset(&["probability", ASIA, "either=no", "lung=yes", "--format", "tsv"]));
    assert_eq!(printed, "probability\tlog_probability\n0.0\t-inf\n");
}

#[test]
fn an_intervention_is_written() {
    let network =
        Network::from_bytes(stdout(&mut sepset(&["intervene", ASIA, "lung=no"])).as_bytes()).unwrap();
    assert_eq!(network.table(network.variable("lung").unwrap()), [0.0, 1.0]);
}

#[test]
fn random_networks_are_written_and_sampled() {
    let path = scratch("random").join("random.xdsl");
    let path = path.to_str().unwrap();
    stdout(&mut sepset(&["random", "--variables", "3", "--states", "4-5", "--seed", "2", "-o", path]));
    let network = Network::load(path).unwrap();
    assert!(network.variable_count() == 3 && (4..=5).contains(&network.state_count(2)));
    let redrawn =
        Network::from_bytes(stdout(&mut sepset(&["random", "--structure", path])).as_bytes()).unwrap();
    assert!(redrawn.parents(2) == network.parents(2) && redrawn.table(2) != network.table(2));

    let cases = stdout(&mut sepset(&["sample", path, "-n", "20000"]));
    assert!(cases.starts_with("X0,X1,X2\ns") && cases.lines().count() == 20001);
    let share = cases.lines().filter(|line| line.starts_with("s0")).count() as f64 / 20000.0;
    assert!((share - network.table(0)[0]).abs() < 0.015);
    assert!(stderr(&mut sepset(&["random", "-o", "no/such/folder.bif"])).contains("no folder"));
}
