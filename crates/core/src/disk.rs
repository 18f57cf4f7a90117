//! The two reads that a scan spends its time in: listing a folder and reading a file.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
use {
    rustix::fs::{FileType, Mode, OFlags, RawDir},
    std::{mem::MaybeUninit, os::fd::AsFd, os::unix::ffi::OsStrExt},
};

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

/// A folder held open, which spares the kernel that much of each path below it. The default holds
/// none.
#[derive(Default)]
pub(crate) struct Anchor {
    #[cfg(target_os = "linux")]
    held: Option<(PathBuf, std::os::fd::OwnedFd)>,
}

#[cfg(not(target_os = "linux"))]
impl Anchor {
    pub(crate) fn at(_: &Path) -> Self {
        Self {}
    }

    fn open_file(&self, file: &Path) -> io::Result<File> {
        File::open(file)
    }

    pub(crate) fn list(
        &self,
        folder: &Path,
        visit: impl FnMut(&OsStr, FileKind),
    ) -> io::Result<()> {
        list_portably(folder, visit)
    }
}

#[cfg(target_os = "linux")]
impl Anchor {
    pub(crate) fn at(folder: &Path) -> Self {
        let opened = Self::default().open(folder, OFlags::PATH);
        Self { held: opened.ok().map(|descriptor| (folder.join(""), descriptor)) }
    }

    fn open(&self, path: &Path, flags: OFlags) -> io::Result<std::os::fd::OwnedFd> {
        let path = path.as_os_str().as_bytes();
        let below = self.held.as_ref().and_then(|(folder, descriptor)| {
            let rest = path.strip_prefix(folder.as_os_str().as_bytes())?;
            (!rest.is_empty()).then(|| (descriptor.as_fd(), rest))
        });
        let (from, rest) = below.unwrap_or((rustix::fs::CWD, path));
        Ok(rustix::fs::openat(from, rest, flags | OFlags::CLOEXEC, Mode::empty())?)
    }

    fn open_file(&self, file: &Path) -> io::Result<File> {
        self.open(file, OFlags::RDONLY).map(File::from)
    }

    /// Calls `visit` for each entry of a folder, allocating nothing and making no `stat` call.
    pub(crate) fn list(
        &self,
        folder: &Path,
        mut visit: impl FnMut(&OsStr, FileKind),
    ) -> io::Result<()> {
        let descriptor = self.open(folder, OFlags::RDONLY | OFlags::DIRECTORY)?;
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut entries = RawDir::new(descriptor, &mut buffer);
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let kind = match entry.file_type() {
                _ if name == "." || name == ".." => continue,
                FileType::RegularFile => FileKind::File,
                FileType::Directory => FileKind::Folder,
                FileType::Symlink => FileKind::Link,
                // Some file systems do not say.
                FileType::Unknown => folder.join(name).symlink_metadata()?.file_type().into(),
                _ => FileKind::Special,
            };
            visit(name, kind);
        }
        Ok(())
    }
}

pub(crate) fn list(folder: &Path, visit: impl FnMut(&OsStr, FileKind)) -> io::Result<()> {
    Anchor::default().list(folder, visit)
}

#[cfg(any(test, not(target_os = "linux")))]
pub(crate) fn list_portably(
    folder: &Path,
    mut visit: impl FnMut(&OsStr, FileKind),
) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        visit(&entry.file_name(), entry.file_type()?.into());
    }
    Ok(())
}

/// Replaces the contents of `buffer` with a file's, up to the size limit.
pub(crate) fn read_into(anchor: &Anchor, file: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    anchor.open_file(file)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(buffer)?;
    if buffer.len() > limits::FILE_BYTES {
        let message = format!("it passes the file size limit of {} MiB", limits::FILE_BYTES >> 20);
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_listing_agree() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..1000 {
            File::create(folder.path().join(format!("enough-to-refill-the-buffer-{number}")))
                .unwrap();
        }
        std::fs::create_dir(folder.path().join(".hidden")).unwrap();
        std::os::unix::fs::symlink("nowhere", folder.path().join("link")).unwrap();
        std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();

        let (mut native, mut portable) = (Vec::new(), Vec::new());
        Anchor::at(folder.path().parent().unwrap())
            .list(folder.path(), |name, kind| native.push((name.to_owned(), kind)))
            .unwrap();
        list_portably(folder.path(), |name, kind| portable.push((name.to_owned(), kind))).unwrap();
        native.sort();
        portable.sort();
        assert_eq!(native.len(), 1003);
        assert_eq!(native, portable);
    }
}
