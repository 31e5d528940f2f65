//! The files that the command writes.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use sepset::{
    Error,
    internal::{check_replaceable, replace_file},
};

/// Fails before any work if the command's output could not be written, and sees to it that an interrupted run
/// leaves nothing behind.
pub fn claim(path: &Path) -> Result<()> {
    if let Some(temporary) = check_replaceable(path)? {
        remove_when_interrupted(temporary);
    }
    Ok(())
}

/// Replaces a file as the library does: atomically, and gzipped if its name ends in `.gz`.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let failed = |cause: anyhow::Error| Error::Io { path: path.into(), cause: io::Error::other(cause) };
    Ok(replace_file(path, |file| write(file).map_err(failed))?)
}

/// The process still dies of the signal, which is how a shell knows to stop its script.
#[cfg(unix)]
fn remove_when_interrupted(path: PathBuf) {
    use std::{ffi::CString, os::unix::ffi::OsStrExt, sync::OnceLock};

    static PATH: OnceLock<CString> = OnceLock::new();

    extern "C" fn remove_and_die(signal: libc::c_int) {
        // SAFETY: the path lives for ever, and these calls are allowed in a signal handler.
        unsafe {
            if let Some(path) = PATH.get() {
                libc::unlink(path.as_ptr());
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }

    PATH.get_or_init(|| CString::new(path.as_os_str().as_bytes()).unwrap_or_default());
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler has the right type, and is safe to run at any time.
        unsafe {
            // A signal that the caller has set aside, as nohup does, stays so.
            if libc::signal(signal, remove_and_die as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

#[cfg(not(unix))]
fn remove_when_interrupted(path: PathBuf) {
    // Without a handler the work can still be done.
    let _ = ctrlc::set_handler(move || {
        let _ = std::fs::remove_file(&path);
        std::process::exit(130);
    });
}
