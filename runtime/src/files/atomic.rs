//! Writes beside the destination and then renames, so that a failure leaves what was there.

use crate::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tempfile::{Builder, TempPath};

const PREFIX: &str = ".saving-";

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A complete file on disk, which is removed unless it is committed.
pub(super) struct Staged(TempPath);

impl Staged {
    pub fn new(
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Error> {
        let stage = || {
            // `create_new` gives the usual permissions, where a temporary file would be private.
            let mut file =
                Builder::new().prefix(PREFIX).make_in(folder_of(path), |p| File::create_new(p))?;
            if let Ok(old) = fs::metadata(path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            fill(file.as_file_mut(), write)?;
            Ok(Self(file.into_temp_path()))
        };
        stage().map_err(|cause: io::Error| Error::writing(path, cause))
    }

    pub fn commit(self, path: &Path) -> Result<(), Error> {
        self.0.persist(path).map_err(|failure| Error::writing(path, failure.error))
    }
}

/// Writes a file through to the disk, where a lack of space shows itself.
pub(super) fn fill(
    file: &mut File,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    write(&mut out)?;
    out.into_inner()?.sync_all()
}

pub(crate) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    Staged::new(path, write)?.commit(path)
}

/// Replaces the folder at `path` by the one that `write` creates.
pub(super) fn write_folder(
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), Error> {
    let replace = || {
        let stage = Builder::new().prefix(PREFIX).tempdir_in(folder_of(path))?;
        let (new, old) = (stage.path().join("new"), stage.path().join("old"));
        write(&new)?;
        // One rename cannot replace a folder that holds anything.
        if path.exists() {
            fs::rename(path, &old)?;
        }
        fs::rename(&new, path).inspect_err(|_| {
            if old.exists() && fs::rename(&old, path).is_err() {
                let _ = stage.keep();
            }
        })
    };
    replace().map_err(|cause| Error::writing(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_keeps_the_old_file_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fit.csv");
        fs::write(&path, "old").unwrap();
        let error = write_file(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("fit.csv: no storage space"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
