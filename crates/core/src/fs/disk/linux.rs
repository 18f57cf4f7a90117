//! Listing and opening on Linux, where a scan spends most of its time in the kernel.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode, OFlags, RawDir};

use super::FileKind;

/// Every thread holds this many descriptors at most.
const MOST_HELD: usize = 6;
const PATH_MAX: usize = 4096;
/// No entry can follow the highest position. ext4 ends each folder there, which spares the call
/// that would find nothing more.
const LAST_POSITION: u64 = i64::MAX as u64;

/// Nested folders held open, which spare the kernel that much of each path below them. Each task
/// has its own, since threads that share a descriptor queue up on its reference count.
#[derive(Default)]
pub(crate) struct OpenFolders {
    /// The innermost folder, with a `/` at the end.
    path: Vec<u8>,
    /// Each folder with its length in `path`, the innermost last.
    held: Vec<(usize, OwnedFd)>,
}

impl OpenFolders {
    pub(crate) fn at(folder: &Path) -> Self {
        let mut open_folders = Self::default();
        if let Ok(descriptor) = open_folders.open(folder, OFlags::PATH) {
            open_folders.hold(folder, descriptor);
        }
        open_folders
    }

    /// How many of the held folders lie above `path`.
    fn depth_above(&self, path: &[u8]) -> usize {
        let is_above = |&(end, _): &(usize, _)| path.len() > end && path[..end] == self.path[..end];
        self.held.iter().rposition(is_above).map_or(0, |innermost| innermost + 1)
    }

    fn hold(&mut self, folder: &Path, descriptor: OwnedFd) {
        let folder = folder.as_os_str().as_bytes();
        self.held.truncate(self.depth_above(folder).min(MOST_HELD - 1));
        self.path.clear();
        self.path.extend_from_slice(folder.strip_suffix(b"/").unwrap_or(folder));
        self.path.push(b'/');
        self.held.push((self.path.len(), descriptor));
    }

    fn open(&self, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        let path = path.as_os_str().as_bytes();
        let (from, rest) = match self.held[..self.depth_above(path)].last() {
            // A path that is too long must fail whichever folders happen to be held.
            Some((end, folder)) if path.len() < PATH_MAX => (folder.as_fd(), &path[*end..]),
            _ => (CWD, path),
        };
        Ok(rustix::fs::openat(from, rest, flags | OFlags::CLOEXEC, Mode::empty())?)
    }

    pub(super) fn open_file(&self, file: &Path) -> io::Result<File> {
        self.open(file, OFlags::RDONLY).map(File::from)
    }

    /// Calls `visit` for each entry of a folder, with no `stat` call, and holds the folder if there
    /// are more below it.
    pub(crate) fn list(
        &mut self,
        folder: &Path,
        mut visit: impl FnMut(&OsStr, FileKind),
    ) -> io::Result<()> {
        let descriptor = self.open(folder, OFlags::RDONLY | OFlags::DIRECTORY)?;
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut entries = RawDir::new(&descriptor, &mut buffer);
        let (mut position, mut has_folders) = (0, false);
        while !(position == LAST_POSITION && entries.is_buffer_empty())
            && let Some(entry) = entries.next()
        {
            let entry = entry?;
            position = entry.next_entry_cookie();
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let kind = match entry.file_type() {
                FileType::RegularFile => FileKind::File,
                _ if name == "." || name == ".." => continue,
                FileType::Directory => FileKind::Folder,
                FileType::Symlink => FileKind::Link,
                // Some file systems do not say.
                FileType::Unknown => folder.join(name).symlink_metadata()?.file_type().into(),
                _ => FileKind::Special,
            };
            has_folders |= kind == FileKind::Folder;
            visit(name, kind);
        }
        if has_folders {
            self.hold(folder, descriptor);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use super::super::portable;
    use super::*;

    fn assert_lists_as_std_does(open_folders: &mut OpenFolders, folder: &Path) -> usize {
        let (mut native, mut portable) = (Vec::new(), Vec::new());
        open_folders.list(folder, |name, kind| native.push((name.to_owned(), kind))).unwrap();
        portable::OpenFolders::at(folder)
            .list(folder, |name, kind| portable.push((name.to_owned(), kind)))
            .unwrap();
        native.sort();
        portable.sort();
        assert_eq!(native, portable, "{}", folder.display());
        native.len()
    }

    #[test]
    fn a_listing_is_whole_wherever_the_buffer_ends() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join(".hidden")).unwrap();
        std::os::unix::fs::symlink("nowhere", folder.path().join("link")).unwrap();
        std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
        for files in 1..200 {
            File::create(folder.path().join(format!("{files:0>200}"))).unwrap();
            assert_eq!(
                assert_lists_as_std_does(&mut OpenFolders::default(), folder.path()),
                files + 3
            );
        }
    }

    #[test]
    fn held_folders_never_change_what_a_path_means() {
        let top = tempfile::tempdir().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut folders = vec![top.path().to_owned()];
        for number in 0..200 {
            // Names that start alike, in chains deeper than what is held.
            let parent = &folders[random.usize(folders.len().saturating_sub(5)..folders.len())];
            let folder = parent.join(["a", "ab", "abc"][random.usize(..3)]);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(number.to_string()), "").unwrap();
            folders.push(folder);
        }
        let mut open_folders = OpenFolders::at(Path::new("/"));
        for _ in 0..1000 {
            assert_lists_as_std_does(&mut open_folders, &folders[random.usize(..folders.len())]);
            assert!(open_folders.held.len() <= MOST_HELD);
        }
    }

    #[test]
    fn a_path_that_is_too_long_fails_under_a_held_folder_too() {
        let top = tempfile::tempdir().unwrap();
        let (mut folder, name) = (PathBuf::from(top.path()), "x".repeat(200));
        while folder.join(&name).as_os_str().len() < PATH_MAX {
            folder.push(&name);
        }
        fs::create_dir_all(&folder).unwrap();
        let mut open_folders = OpenFolders::at(&folder);
        rustix::fs::mkdirat(&open_folders.held[0].1, &name, Mode::RWXU).unwrap();
        let error = open_folders.list(&folder.join(&name), |_, _| ()).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::InvalidFilename);
    }
}
