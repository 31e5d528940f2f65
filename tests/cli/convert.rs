use std::{fs, process::Command};

use sepset::Network;

use crate::common::{repository, scratch, sepset, stderr, stdout};

#[test]
fn a_network_survives_a_tour_of_the_formats() {
    let folder = scratch("tour");
    let mut path = repository("networks/asia.bif");
    let original = Network::load(&path).unwrap();
    for name in ["a.net", "a.XDSL", "a.xml.gz", "a.bif"] {
        stdout(sepset(&["convert"]).arg(&path).arg(folder.join(name)));
        path = folder.join(name);
    }
    assert_eq!(Network::load(&path).unwrap(), original);
    assert!(
        stdout(sepset(&["convert", "-", "-", "--to", "uai"]).stdin(fs::File::open(path).unwrap()))
            .starts_with("BAYES")
    );
    assert!(stderr(&mut sepset(&["convert", "networks/asia.bif", "a.txt"])).contains(".xdsl"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file() {
    let folder = scratch("halfway");
    fs::write(folder.join("a.xml"), "old").unwrap();
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" convert \"$1\" a.xml";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_sepset")]).arg(repository("networks/asia.bif"));
    assert!(stderr(shell.current_dir(&folder)).starts_with("sepset: a.xml: "));
    assert_eq!(fs::read_to_string(folder.join("a.xml")).unwrap(), "old");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}
