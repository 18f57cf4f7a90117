//! The two reads that a scan spends its time in: listing a folder and reading a file.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod portable;

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::Path;

use crate::model::limits;

#[cfg(target_os = "linux")]
pub(crate) use self::linux::OpenFolders;
#[cfg(not(target_os = "linux"))]
pub(crate) use self::portable::OpenFolders;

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

pub(crate) fn list(folder: &Path, visit: impl FnMut(&OsStr, FileKind)) -> io::Result<()> {
    OpenFolders::default().list(folder, visit)
}

/// Appends a file's contents to `buffer`, up to the size limit.
pub(crate) fn read_into(
    open_folders: &OpenFolders,
    file: &Path,
    buffer: &mut Vec<u8>,
) -> io::Result<()> {
    let most = limits::FILE_BYTES;
    if open_folders.open_file(file)?.take(most as u64 + 1).read_to_end(buffer)? > most {
        let message = format!("it passes the file size limit of {} MiB", most >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// What [`read_start_into`] has read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// The first lines, each with its line end.
    Start,
}

/// Appends the first lines of a file to `buffer`, or all of a file that is small. A file so large that
/// it may pass a scanner's limit is also read whole.
pub(crate) fn read_start_into(
    open_folders: &OpenFolders,
    path: &Path,
    buffer: &mut Vec<u8>,
) -> io::Result<Extent> {
    /// Nearly all frontmatter ends within one page.
    const START_BYTES: usize = 4 << 10;
    const LARGE_BYTES: u64 = 1 << 20;
    let mut file = open_folders.open_file(path)?;
    let mut start = [0; START_BYTES];
    let length = file.read(&mut start)?;
    // A read of a regular file comes up short only at its end.
    if length < START_BYTES && start[..length].ends_with(b"\n") {
        buffer.extend_from_slice(&start[..length]);
        return Ok(Extent::Whole);
    }
    if file.metadata()?.len() > LARGE_BYTES {
        return read_into(open_folders, path, buffer).map(|()| Extent::Whole);
    }
    let lines = memchr::memrchr(b'\n', &start[..length]).map_or(0, |last| last + 1);
    buffer.extend_from_slice(&start[..lines]);
    Ok(Extent::Start)
}

/// Reads a file whose kind is not known yet. Opening a pipe would hang, so that is checked first.
pub(crate) fn read(file: &Path) -> io::Result<Vec<u8>> {
    let size = regular(file)?.len().min(limits::FILE_BYTES as u64);
    let mut bytes = Vec::with_capacity(size as usize + 1);
    read_into(&OpenFolders::default(), file, &mut bytes)?;
    Ok(bytes)
}

/// The metadata of `file`, if it is a regular file.
pub(crate) fn regular(file: &Path) -> io::Result<std::fs::Metadata> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(metadata)
}

/// Whether an error means that nothing is at the path.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}
