//! `sepset shell`, on a pseudo-terminal and from a script.

#![cfg(unix)]

use std::{fs, path::Path, process::Command};

use rexpect::session::{PtySession, spawn_command};
use sepset::Network;

use crate::common::{repository, scratch, sepset, stderr, stdout};

fn in_folder(folder: &Path, arguments: &[&str]) -> Command {
    fs::copy(repository("networks/asia.bif"), folder.join("asia.bif")).unwrap();
    let mut command = sepset(arguments);
    command.current_dir(folder).env("SEPSET_HISTORY", folder.join("history"));
    command.env("TERM", "xterm").env_remove("NO_COLOR");
    command
}

struct Terminal(PtySession);

impl Terminal {
    fn open(command: Command) -> Terminal {
        let mut terminal = Terminal(spawn_command(command, Some(60_000)).unwrap());
        terminal.press("");
        terminal
    }

    /// Presses keys, and returns what is shown up to the end of the next new prompt.
    fn press(&mut self, keys: &str) -> String {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        // The editor turns bracketed paste on whenever it starts on a line.
        let answer = self.0.exp_string("\x1b[?2004h").unwrap();
        let (start, end) = self.0.exp_regex(r"> |N\] ").unwrap();
        answer + &start + &end
    }

    #[track_caller]
    fn expect(&mut self, keys: &str, text: &str) {
        let shown = self.press(keys);
        assert!(shown.contains(text), "{keys:?} showed {shown:?}");
    }

    fn leave(mut self, keys: &str) {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self.0.exp_eof().unwrap();
    }
}

#[test]
fn lines_are_edited_completed_and_remembered() {
    let folder = scratch("shell/editing");
    let mut terminal = Terminal::open(in_folder(&folder, &["shell"]));
    terminal.expect("lo\tas\t\r", "loaded 8 variables");
    terminal.expect("ob\tsm\ty\txr\ty\t\r", "findings: smoke=yes xray=yes");
    terminal.expect("arginals lunk\x7fg\x01m\r", "0.645991");
    terminal.expect("half a line\x03", "sepset> ");
    terminal.press("variables\rtable lung\r");
    terminal.expect("", "lung=yes");
    terminal.expect("retract xray\r", "findings: smoke=yes\r");
    terminal.expect("\x1b[A\x1b[A\x1b[A\x1b[A\r", "0.100000");
    terminal.press("add \"it's wet\" 'very much' no\r");
    terminal.expect("observe it\tv\t\r", "it's wet=very much");
    terminal.leave("quit --force\r");

    let mut terminal = Terminal::open(in_folder(&folder, &["shell", "asia.bif"]));
    terminal.expect("\x12ginals\r", "0.055000");
    terminal.leave("\x04");
}

#[test]
fn mistakes_and_leaving_lose_nothing() {
    let folder = scratch("shell/mistakes");
    let mut terminal = Terminal::open(in_folder(&folder, &["shell", "asia.bif"]));
    terminal.expect("add cough yes no --parents bronc --table 0.8,0.2 0.1,0.9\r", "sepset*> ");
    terminal.press("observe lung=yes\r");
    for (keys, message) in [
        ("obsreve\r", "similar"),
        ("observe smoke=yes lugn=no\r", "`lung`"),
        ("observe either=no\r", "impossible"),
        ("add fever yes no --table 0.5 0.9\r", "error: "),
        ("set smoke --parents lung --table 1 0 0 1\r", "cycle"),
        ("load --force absent.bif\r", "absent.bif: "),
        ("save absent/asia.bif\r", "error: "),
        ("table 'cough\r", "quotation"),
    ] {
        terminal.expect(keys, message);
    }
    fs::write(folder.join("other.bif"), "kept").unwrap();
    for keys in ["quit\r", "\x04", "new\r", "load asia.bif\r", "save other.bif\r"] {
        terminal.expect(keys, "[y/N]");
        terminal.expect("\r", "sepset*> ");
    }
    terminal.expect("findings\r", "findings: lung=yes\r");
    terminal.expect("save\r", "comments");
    terminal.expect("y\r", "sepset> ");
    terminal.expect("save\r", "saved asia.bif");
    terminal.press("add dropped a b\r");
    terminal.expect("quit\r", "unsaved");
    terminal.leave("y\r");

    let saved = Network::load(folder.join("asia.bif")).unwrap();
    assert_eq!((saved.variable_count(), saved.table(8)), (9, &[0.8, 0.2, 0.1, 0.9][..]));
    assert_eq!(fs::read_to_string(folder.join("other.bif")).unwrap(), "kept");
}

#[test]
fn no_color_turns_colour_off() {
    for no_color in ["", "1"] {
        let mut command = in_folder(&scratch("shell/colour"), &["shell", "asia.bif"]);
        command.env("NO_COLOR", no_color);
        let mut terminal = Terminal::open(command);
        assert_eq!(terminal.press("marginals lung\r").contains("\x1b[36m"), no_color.is_empty());
        terminal.leave("quit\r");
    }
}

fn script(folder: &Path, text: &str) -> Command {
    fs::write(folder.join("script"), text).unwrap();
    let mut command = in_folder(folder, &["shell"]);
    command.stdin(fs::File::open(folder.join("script")).unwrap());
    command
}

#[test]
fn the_manuals_session_runs() {
    let page = fs::read_to_string(repository("docs/shell.md")).unwrap();
    let lines = page.split("```").nth(1).unwrap().lines().skip(1);
    let (typed, shown): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("sepset"));
    let commands: Vec<_> = typed.iter().map(|line| line.split_once("> ").unwrap().1).collect();
    let output = stdout(&mut script(&scratch("shell/manual"), &commands.join("\n")));
    assert_eq!(output.lines().collect::<Vec<_>>(), shown);
}

#[test]
fn a_script_builds_a_network_and_asks_every_question() {
    let folder = scratch("shell/script");
    let text = "\u{feff}# A lawn\r\nADD rain yes no --table 0.2 0.8\r\n
        add grass wet dry --parents rain --table 0.5 0.5 0.5 0.5
        set grass --table 0.9 0.1 0.25 0.75
        table grass
        observe grass=wet
        joint rain grass
        mpe
        probability rain=yes grass=dry
        draw lawn.svg
        save lawn.net";
    let shown = stdout(&mut script(&folder, text)).split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "rain grass=wet grass=dry yes 0.900000 0.100000 no 0.250000 0.750000",
        "yes wet 0.473684 yes dry 0.000000 no wet 0.526316",
        "rain no grass wet probability given the findings: 0.526316",
        "probability 0.020000",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    assert!(fs::read_to_string(folder.join("lawn.svg")).unwrap().contains("47.4%"));
    assert!(stderr(&mut script(&folder, "load lawn.net\nadd sun a b")).contains("not saved"));
    assert!(stderr(&mut script(&folder, "\nmpe")).starts_with("line 2: there is no network yet"));
}
