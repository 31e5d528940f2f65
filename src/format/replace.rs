//! Writing a file: atomically, and gzipped if its name ends in `.gz`.

use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    path::{Path, PathBuf, is_separator},
};

use flate2::{Compression, write::GzEncoder};

use crate::error::{Error, Result};

/// Writes a new file beside the old one and renames it into place. Links are followed, and permissions kept.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let failed = Error::io(path);
    let write = |file: &mut File| {
        if !is_gzip(path) {
            return write(file);
        }
        let mut encoder = GzEncoder::new(file, Compression::default());
        let outcome = write(&mut encoder)?;
        encoder.try_finish().map_err(failed)?;
        Ok(outcome)
    };
    let Destination::File { target, permissions } = Destination::of(path).map_err(failed)? else {
        return write(&mut File::options().write(true).open(path).map_err(failed)?);
    };
    let (mut file, temporary) = create_beside(&target).map_err(failed)?;
    let replace = || {
        permissions.map_or(Ok(()), |old| file.set_permissions(old)).map_err(failed)?;
        let outcome = write(&mut file)?;
        file.sync_all().map_err(failed)?;
        drop(file);
        fs::rename(&temporary, target).map_err(failed)?;
        Ok(outcome)
    };
    replace().inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// Fails now if `replace_file` could not start. Returns the temporary file that it would write, if any.
#[cfg(feature = "cli")]
pub fn check_replaceable(path: &Path) -> Result<Option<PathBuf>> {
    let check = || {
        let Destination::File { target, .. } = Destination::of(path)? else { return Ok(None) };
        let (_, temporary) = create_beside(&target)?;
        fs::remove_file(&temporary).map(|()| Some(temporary))
    };
    check().map_err(Error::io(path))
}

enum Destination {
    /// A device or a pipe, which cannot be replaced.
    Stream,
    /// The file that any links lead to, with its permissions if it exists.
    File { target: PathBuf, permissions: Option<Permissions> },
}

impl Destination {
    fn of(path: &Path) -> io::Result<Destination> {
        let permissions = match fs::metadata(path) {
            Ok(old) if !old.is_file() && !old.is_dir() => return Ok(Destination::Stream),
            // Opening proves that it is a file, and may be written.
            Ok(old) => File::options().write(true).open(path).map(|_| Some(old.permissions()))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // `canonicalize` would refuse a link to a file that is yet to be made. A loop of links has failed above.
        let mut target = path.to_path_buf();
        while let Ok(next) = fs::read_link(&target) {
            target.pop();
            target.push(next);
        }
        if target.file_name().is_none() || target.to_string_lossy().ends_with(is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        Ok(Destination::File { target, permissions })
    }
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
