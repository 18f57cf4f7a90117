//! The two reads that a scan spends its time in: listing a folder and reading a file.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
pub(crate) use self::linux::Anchor;
#[cfg(not(target_os = "linux"))]
pub(crate) use self::portable::Anchor;
use crate::limits;

/// What a folder's entry is, without following links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileKind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device. Reading one could hang.
    Special,
}

impl From<std::fs::FileType> for FileKind {
    fn from(kind: std::fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

/// `relative`, which uses `/` and may be empty, under `base`.
pub(crate) fn under(base: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(base.as_os_str().len() + relative.len() + 1);
    path.push(base);
    if !relative.is_empty() {
        path.push(relative);
    }
    path
}

/// `path` relative to `base`, with `/`, if it lies there and is UTF-8.
pub fn relative(base: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(base).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// An absolute path as users see it: relative to `root` if it lies there, and always with `/`.
pub(crate) fn label(root: &Path, path: &Path) -> String {
    relative(root, path)
        .unwrap_or_else(|| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

pub(crate) fn list(folder: &Path, visit: impl FnMut(&OsStr, FileKind)) -> io::Result<()> {
    Anchor::default().list(folder, visit)
}

/// Appends a file's contents to `buffer`, up to the size limit.
pub(crate) fn read_into(anchor: &Anchor, file: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    let most = limits::FILE_BYTES;
    if anchor.open_file(file)?.take(most as u64 + 1).read_to_end(buffer)? > most {
        let message = format!("it passes the file size limit of {} MiB", most >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// Reads a file that no listing has vouched for, and so may be a pipe.
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let size = regular(file)?.len().min(limits::FILE_BYTES as u64);
    let mut bytes = Vec::with_capacity(size as usize + 1);
    read_into(&Anchor::default(), file, &mut bytes)?;
    Ok(bytes)
}

/// The metadata of `file`, if it is a regular file.
pub(crate) fn regular(file: &Path) -> io::Result<std::fs::Metadata> {
    let metadata = file.metadata()?;
    metadata.is_file().then_some(metadata).ok_or_else(|| io::Error::other("not a regular file"))
}

/// Whether an error means that nothing is at the path.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}
