//! Replacing a file atomically.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// Writes a new file beside the old one and renames it into place. Links are followed, and permissions kept.
pub(crate) fn replace_file<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let (old, failed) = (fs::metadata(path).ok(), Error::io(path));
    if let Some(old) = &old {
        // Opening proves that the file may be written. A device or a pipe cannot be replaced.
        let mut file = File::options().write(true).open(path).map_err(failed)?;
        if !old.is_file() {
            return write(&mut file);
        }
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let (mut file, temporary) = create_beside(&target).map_err(failed)?;
    let replace = || {
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions())).map_err(failed)?;
        let outcome = write(&mut file)?;
        file.sync_all().map_err(failed)?;
        drop(file);
        fs::rename(&temporary, target).map_err(failed)?;
        Ok(outcome)
    };
    replace().inspect_err(|_| drop(fs::remove_file(&temporary)))
}

fn create_beside(target: &Path) -> io::Result<(File, PathBuf)> {
    let mut attempt = 0u32;
    loop {
        let path = target.with_file_name(format!(".sepset-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            outcome => return outcome.map(|file| (file, path)),
        }
    }
}
