//! Says what git tracks. The index is parsed only when a search of its bytes cannot tell.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use gix_index::entry::{Flags, Mode};
use gix_index::hash::Kind as HashKind;
use memmap2::Mmap;
use rustc_hash::FxHashSet;
use skillmap_abi::path;

use crate::fs::disk;

/// One search costs about a twentieth of a parse.
const MOST_SEARCHES: usize = 16;

#[derive(Debug)]
pub(crate) struct GitIndex {
    file: PathBuf,
    config_file: PathBuf,
    search: Mutex<Search>,
    /// `None` inside for a repository that has no index yet.
    parsed: OnceLock<Result<Option<gix_index::State>, String>>,
}

#[derive(Debug, Default)]
struct Search {
    /// `None` inside if the index cannot be searched.
    bytes: Option<Option<Mmap>>,
    /// The names that no tracked path holds.
    absent_names: FxHashSet<String>,
}

impl GitIndex {
    pub(super) fn new(file: PathBuf, config_file: PathBuf) -> Self {
        Self { file, config_file, search: Mutex::default(), parsed: OnceLock::new() }
    }

    /// Whether git tracks `path` or, for a folder, anything in it.
    pub(crate) fn tracks(&self, path: &str) -> bool {
        if self.parsed.get().is_none() && self.lacks_name(path::file_name(path)) {
            return false;
        }
        let Some(state) = self.state() else { return false };
        state.entry_index_by_path(path.into()).is_ok() || state.path_is_directory(path.into())
    }

    /// Whether a sparse checkout skips `path`, or `path` lies in a submodule.
    pub(super) fn is_sparse_or_in_submodule(&self, path: &str) -> bool {
        let Some(state) = self.state() else { return false };
        let own = state.entry_by_path(path.into());
        let first_inside = state.entry_closest_to_directory_or_directory(path.into());
        if own.or(first_inside).is_some_and(is_skipped) {
            return true;
        }
        // A sparse index has one entry, such as `apps/web/`, for a whole folder that it skips.
        path::ancestors(path).any(|folder| {
            // A folder on the way has an entry of its own if it is a submodule or a link.
            let entry = state.entry_by_path(folder.into());
            state.entry_by_path(format!("{folder}/").as_str().into()).is_some()
                || entry.is_some_and(|entry| entry.mode == Mode::COMMIT || is_skipped(entry))
        })
    }

    /// Whether a sparse checkout skips anything.
    pub(super) fn skips_any(&self) -> bool {
        self.state().is_some_and(|state| state.entries().iter().any(is_skipped))
    }

    pub(super) fn submodules(&self) -> impl Iterator<Item = &Path> {
        self.state().into_iter().flat_map(|state| {
            let submodules = state.entries().iter().filter(|entry| entry.mode == Mode::COMMIT);
            submodules.filter_map(|entry| str::from_utf8(entry.path(state)).ok().map(Path::new))
        })
    }

    /// The index file and why it could not be read, if it was needed.
    pub(crate) fn failure(&self) -> Option<(&PathBuf, &str)> {
        Some((&self.file, self.parsed.get()?.as_ref().err()?))
    }

    /// Nearly every ignored name, such as `dist`, is in no tracked path at all.
    fn lacks_name(&self, name: &str) -> bool {
        let mut search = self.search.lock().expect("no panic under the lock");
        if search.absent_names.contains(name) {
            return true;
        }
        if search.absent_names.len() == MOST_SEARCHES {
            return false;
        }
        let Some(bytes) = search.bytes.get_or_insert_with(|| self.searchable_bytes()) else {
            return false;
        };
        if holds_name(bytes, name) {
            return false;
        }
        search.absent_names.insert(name.to_owned());
        true
    }

    /// The index as it is stored, if that spells out every path.
    #[expect(unsafe_code, reason = "mapping a file")]
    fn searchable_bytes(&self) -> Option<Mmap> {
        disk::regular(&self.file).ok()?;
        // SAFETY: git replaces the index by renaming a new file over it, and never edits it.
        let bytes = unsafe { Mmap::map(&File::open(&self.file).ok()?) }.ok()?;
        // Version 4 drops what a path shares with the one before.
        let has_whole_paths = matches!(bytes.get(..8)?, b"DIRC\0\0\0\x02" | b"DIRC\0\0\0\x03");
        (has_whole_paths && !self.may_be_split()).then_some(bytes)
    }

    /// A split index keeps most of its entries in a second file.
    fn may_be_split(&self) -> bool {
        let Some(git_dir) = self.file.parent() else { return true };
        let mut has_shared_index = false;
        let listed = disk::list(git_dir, |name, _| {
            has_shared_index |= name.as_encoded_bytes().starts_with(b"sharedindex.");
        });
        has_shared_index || listed.is_err()
    }

    fn state(&self) -> Option<&gix_index::State> {
        self.parsed.get_or_init(|| self.parse()).as_ref().ok()?.as_ref()
    }

    fn parse(&self) -> Result<Option<gix_index::State>, String> {
        match disk::regular(&self.file) {
            Err(error) if disk::is_absent(&error) => return Ok(None),
            Err(error) => return Err(error.to_string()),
            Ok(_) => {}
        }
        // Git itself skips the checksum when it only reads the index.
        let skips_checksum = true;
        gix_index::File::at(&self.file, self.hash_kind(), skips_checksum, Default::default())
            .map(|file| Some(file.into()))
            .map_err(|error| error.to_string())
    }

    fn hash_kind(&self) -> HashKind {
        match read_config(&self.config_file)
            .and_then(|config| config.string("extensions.objectFormat"))
        {
            Some(format) if format.eq_ignore_ascii_case(b"sha256") => HashKind::Sha256,
            _ => HashKind::Sha1,
        }
    }
}

/// A repository's own config, without the files that it includes.
pub(super) fn read_config(file: &Path) -> Option<gix_config::File> {
    let metadata = gix_config::file::Metadata::api();
    gix_config::File::from_bytes_no_includes(&disk::read(file).ok()?, metadata, Default::default())
        .ok()
}

fn is_skipped(entry: &gix_index::Entry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}

/// Whether `name` stands anywhere before a `/`, or before the NUL that ends a path.
fn holds_name(mut bytes: &[u8], name: &str) -> bool {
    let finder = memchr::memmem::Finder::new(name);
    while let Some(start) = finder.find(bytes) {
        if matches!(bytes.get(start + name.len()), Some(b'/' | 0) | None) {
            return true;
        }
        bytes = &bytes[start + 1..];
    }
    false
}
