//! Where the shell's commands come from: a line editor on a terminal, or else plain standard input.

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::Result;
use rustyline::{CompletionType, Config, Editor, error::ReadlineError, history::FileHistory};

use super::{completion::Names, session::Session};

/// Set while a command runs that Ctrl-C could not end without losing edits.
static WOULD_LOSE_EDITS: AtomicBool = AtomicBool::new(false);

pub struct Console {
    editor: Option<Editor<Names, FileHistory>>,
    history: Option<PathBuf>,
    lines_read: usize,
}

impl Console {
    pub fn new() -> Result<Console> {
        let mut console = Console { editor: None, history: None, lines_read: 0 };
        if io::stdin().is_terminal() {
            let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
            let editor = console.editor.insert(Editor::with_config(config.build())?);
            let at_home = || env::home_dir().map(|home| home.join(".sepset_history"));
            console.history = env::var_os("SEPSET_HISTORY").map(PathBuf::from).or_else(at_home);
            // The shell is usable without a history, and there is none the first time.
            let _ = console.history.as_ref().map(|path| editor.load_history(path));
            ctrlc::set_handler(interrupt)?;
        }
        Ok(console)
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// The next line, or `None` at the end of the input. Ctrl-C gives an empty one.
    pub fn read_command(&mut self, session: &Session) -> Result<Option<String>> {
        let Some(editor) = &mut self.editor else {
            self.lines_read += 1;
            let line = io::stdin().lines().next().transpose()?;
            return Ok(line.map(|line| line.trim_start_matches('\u{feff}').into()));
        };
        editor.set_helper(Some(Names(session.network.clone())));
        let line = match editor.readline(if session.is_edited { "sepset*> " } else { "sepset> " }) {
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                self.complain("that was not UTF-8 text")?;
                return Ok(Some(String::new()));
            }
            line => line?,
        };
        editor.add_history_entry(&line)?;
        let _ = self.history.as_ref().map(|path| editor.append_history(path));
        WOULD_LOSE_EDITS.store(session.is_edited, Relaxed);
        Ok(Some(line))
    }

    /// Asks on the terminal. Only a yes agrees.
    pub fn confirm(&mut self, question: &str) -> Result<bool> {
        let Some(editor) = &mut self.editor else { return Ok(false) };
        match editor.readline(&format!("{question} [y/N] ")) {
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(false),
            answer => Ok(matches!(answer?.trim().to_lowercase().as_str(), "y" | "yes")),
        }
    }

    pub fn complain(&self, message: &str) -> io::Result<()> {
        let place = if self.is_interactive() { "error".into() } else { format!("line {}", self.lines_read) };
        writeln!(io::stderr(), "{place}: {message}")
    }
}

fn interrupt() {
    if !WOULD_LOSE_EDITS.swap(false, Relaxed) {
        process::exit(130);
    }
    let _ = writeln!(io::stderr(), "\nThere are unsaved edits. Ctrl-C again leaves without them.");
}
