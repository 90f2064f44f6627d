//! Writes a file whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::read::io_problem;
use crate::base::Problem;

pub fn save(path: &Path, text: &str) -> Result<(), Problem> {
    replace(path, text).map_err(|error| io_problem(path, "cannot save it", &error))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // A link stays a link, and the file behind it changes.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let existing = path.metadata().ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        // A device or a pipe, such as /dev/stdout, is written to and never replaced.
        return fs::write(path, text);
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let permissions = existing.map(|existing| existing.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut draft = tempfile::Builder::new()
        .prefix(".cutline-")
        .permissions(permissions.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder)?;
    // The umask is for new files. One that a group could write to stays so.
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_file_keeps_its_permissions() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for mode in [0o666, 0o600] {
            fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
            save(file.path(), "saved").unwrap();
            let saved = file.path().metadata().unwrap();
            assert_eq!(saved.permissions().mode() & 0o777, mode);
        }
    }
}
