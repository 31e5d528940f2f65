//! Writing a file: atomically, and gzipped if its name ends in `.gz`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};

use crate::{Error, Result};

/// Writes a new file beside the old one and renames it into place. Links are followed, and permissions kept.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let (old, failed) = (fs::metadata(path).ok(), Error::io(path));
    let write = |file: &mut File| {
        if !is_gzip(path) {
            return write(file);
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        let outcome = write(&mut encoder)?;
        encoder.try_finish().map_err(failed)?;
        Ok(outcome)
    };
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

pub(super) fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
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
