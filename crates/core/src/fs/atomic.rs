//! Writes that leave a file either old or new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use crate::fs::disk;

/// How the name of a half-written file starts.
pub const TEMPORARY: &str = ".skillmap-tmp-";

/// Waits for other runs that write in `folder`. Where folders cannot be locked, runs may
/// interleave, and each file is still whole.
pub fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Whether `name` is that of something half-written.
pub fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY)
}

/// Writes the contents beside `destination`, to be renamed over it or else deleted on drop.
pub(crate) fn stage(destination: &Path, contents: &[u8]) -> io::Result<TempPath> {
    let mut file = beside(destination)?;
    file.as_file_mut().write_all(contents)?;
    Ok(file.into_temp_path())
}

/// Replaces a file that could not be made again, so it keeps its owner and permissions and
/// reaches the disk before the rename. The caller holds the folder's lock.
pub fn replace(destination: &Path, contents: &[u8]) -> io::Result<()> {
    sweep(destination.parent().unwrap_or(destination))?;
    let mut file = beside(destination)?;
    if let Ok(old) = destination.metadata() {
        // Only root may give a file away, and only root's edits would otherwise take one.
        #[cfg(unix)]
        let _ = {
            use std::os::unix::fs::MetadataExt;
            std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()))
        };
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(destination)?;
    Ok(())
}

/// Deletes what a killed run left in `folder`.
fn sweep(folder: &Path) -> io::Result<()> {
    disk::list(folder, |name, _| {
        if name.to_str().is_some_and(is_temporary) {
            let _ = fs::remove_file(folder.join(name));
        }
    })
}

fn beside(destination: &Path) -> io::Result<NamedTempFile> {
    let folder = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // tempfile's own files are private to their owner; ours follow the umask.
    tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))
}
