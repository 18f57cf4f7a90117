//! What the walk keeps of a folder: only the entries that can matter.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::WalkSettings;
use crate::config;
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::ignores::{DOT_IGNORE, GITIGNORE, IgnoreFile};
use crate::fs::servable::{CACHE_MARKER, VIRTUAL_ENVIRONMENT_MARKER};
use crate::fs::synced::{COPY_RECORD, CopyRecord, FOLDER_RECORD, FolderRecord};
use crate::fs::{atomic, disk, git, ignores};
use crate::model::Siblings;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Listing {
    /// Folders, links, and files whose name some scanner may want.
    pub(super) entries: Vec<ListedEntry>,
    pub(super) gitignore: Option<Arc<IgnoreFile>>,
    pub(super) dot_ignore: Option<Arc<IgnoreFile>>,
    /// Set if the folder holds something other than the project's own files.
    pub(super) foreign: Option<Foreign>,
    pub(super) has_git: bool,
    /// Whether that `.git` is a folder, as in a clone.
    pub(super) has_git_folder: bool,
    pub(super) has_package: bool,
    pub(super) has_config: bool,
    /// Whether the folder has more than one entry of any kind.
    has_several: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct ListedEntry {
    pub(super) name: Box<str>,
    pub(super) kind: FileKind,
    pub(super) may_match: bool,
    pub(super) is_utf8: bool,
}

/// A kind of folder that is known by a file in it, and is never scanned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Foreign {
    LinkedWorktree,
    VirtualEnvironment,
    Cache,
    SyncedCopy,
}

impl Foreign {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::LinkedWorktree => "a linked git worktree",
            Self::VirtualEnvironment => "a Python virtual environment (it has a pyvenv.cfg)",
            Self::Cache => "a cache (it has a CACHEDIR.TAG)",
            Self::SyncedCopy => "a copy that `skillmap sync` made",
        }
    }
}

impl Listing {
    pub(crate) fn read(
        open_folders: &mut OpenFolders,
        folder: &Path,
        settings: &WalkSettings<'_>,
    ) -> io::Result<Self> {
        let mut listing = Self::default();
        let (mut has_git_file, mut has_gitignore, mut has_dot_ignore) = (false, false, false);
        let (mut has_folder_record, mut has_copy_record) = (false, false);
        let mut count = 0;
        open_folders.list(folder, |name, kind| {
            count += 1;
            let bytes = name.as_encoded_bytes();
            if bytes.starts_with(b".") {
                listing.has_git |= name == ".git";
                listing.has_git_folder |= name == ".git" && kind == FileKind::Folder;
                has_git_file |= name == ".git" && kind == FileKind::File;
                has_gitignore |= name == GITIGNORE && kind == FileKind::File;
                has_dot_ignore |= name == DOT_IGNORE && kind == FileKind::File;
                has_folder_record |= name == FOLDER_RECORD;
                has_copy_record |= name == COPY_RECORD;
            } else if name == VIRTUAL_ENVIRONMENT_MARKER {
                listing.foreign = Some(Foreign::VirtualEnvironment);
            } else if name == CACHE_MARKER {
                listing.foreign.get_or_insert(Foreign::Cache);
            }
            listing.has_package |= name == "package.json" && kind != FileKind::Folder;
            listing.has_config |= name == config::FILE_NAME;
            let may_match =
                settings.filters.iter().any(|filter| filter.globs.may_match_name(bytes));
            if may_match || matches!(kind, FileKind::Folder | FileKind::Link) {
                let (name, is_utf8) = match name.to_str() {
                    Some(name) => (name.into(), true),
                    None => (name.to_string_lossy().into(), false),
                };
                listing.entries.push(ListedEntry { name, kind, may_match, is_utf8 });
            }
        })?;
        listing.has_several = count > 1;
        if has_gitignore {
            listing.gitignore = Some(read_ignore_file(open_folders, folder, GITIGNORE)?);
        }
        if has_dot_ignore {
            listing.dot_ignore = Some(read_ignore_file(open_folders, folder, DOT_IGNORE)?);
        }
        if has_git_file && git::is_linked_worktree(folder) {
            listing.foreign = Some(Foreign::LinkedWorktree);
        }
        // In another project's folder, the entries are the only way to its skills.
        let is_in_project = || settings.root.is_absolute() && folder.starts_with(settings.root);
        if has_folder_record && is_in_project() {
            listing.drop_synced_entries(folder);
        }
        if has_copy_record && is_in_project() && CopyRecord::read(folder).is_some() {
            listing.foreign = Some(Foreign::SyncedCopy);
        }
        Ok(listing)
    }

    /// What `sync` made must change no id and no finding, even where it is committed.
    fn drop_synced_entries(&mut self, folder: &Path) {
        let record = FolderRecord::read(folder).unwrap_or_default();
        let is_synced = |entry: &ListedEntry| match entry.kind {
            _ if atomic::is_temporary(&entry.name) => true,
            FileKind::Link => record.own_link(folder, &entry.name).is_some(),
            // A copy is known by its own listing, which a rescan watches.
            FileKind::Folder | FileKind::File | FileKind::Special => false,
        };
        self.entries.retain(|entry| !is_synced(entry));
    }

    /// Whether the two listings make the walk treat everything below their folder alike.
    pub(crate) fn has_same_rules(&self, other: &Self) -> bool {
        (&self.gitignore, &self.dot_ignore) == (&other.gitignore, &other.dot_ignore)
            && (self.foreign, self.has_git) == (other.foreign, other.has_git)
    }

    /// What lies beside any source file of this folder.
    pub(super) fn siblings(&self) -> Siblings {
        let is_folder =
            |entry: &&ListedEntry| matches!(entry.kind, FileKind::Folder | FileKind::Link);
        let mut names: Box<[_]> =
            self.entries.iter().filter(is_folder).map(|entry| entry.name.clone()).collect();
        names.sort_unstable();
        Siblings { has_anything: self.has_several, subfolders: names }
    }
}

fn read_ignore_file(
    open_folders: &OpenFolders,
    folder: &Path,
    name: &str,
) -> io::Result<Arc<IgnoreFile>> {
    let file = folder.join(name);
    let mut bytes = Vec::with_capacity(4096);
    disk::read_into(open_folders, &file, &mut bytes)
        .map_err(|error| ignores::naming(&file, &error))?;
    Ok(IgnoreFile::parse(file, &bytes))
}
