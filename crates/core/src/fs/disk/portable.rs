//! Listing and opening through the standard library.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use super::FileKind;

/// Stands in for Linux's folders held open.
#[derive(Default)]
pub(crate) struct OpenFolders {}

impl OpenFolders {
    pub(crate) fn at(_: &Path) -> Self {
        Self {}
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn open_file(&self, file: &Path) -> io::Result<std::fs::File> {
        std::fs::File::open(file)
    }

    pub(crate) fn list(
        &mut self,
        folder: &Path,
        mut visit: impl FnMut(&OsStr, FileKind),
    ) -> io::Result<()> {
        for entry in folder.read_dir()? {
            let entry = entry?;
            visit(&entry.file_name(), entry.file_type()?.into());
        }
        Ok(())
    }
}
