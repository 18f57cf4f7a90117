//! Reads what one client's folder holds.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillmap_abi::path;
use skillmap_core::fs::atomic;
use skillmap_core::fs::synced::{CopyRecord, FolderRecord, Link};
use skillmap_core::model::{Diagnostic, RelPath};

use super::wanted::Wanted;
use super::{blocked, relative};

/// A folder as it is now.
pub(super) struct Target {
    /// Absolute, with links resolved. It need not exist.
    pub(super) folder: PathBuf,
    /// The same, relative to the root.
    pub(super) path: RelPath,
    /// False if it is only to be emptied of what `sync` made.
    pub(super) is_filled: bool,
    pub(super) record: Option<FolderRecord>,
    pub(super) entries: BTreeMap<String, Existing>,
}

pub(super) enum Existing {
    /// A link that `sync` made, with its target.
    Link(String),
    Copy(Box<CopyRecord>),
    /// What a killed run left.
    Leftover,
    /// Anything else, which is never touched.
    Foreign,
}

impl Target {
    /// `name` is the way by which the config reaches the real `folder`.
    pub(super) fn open(
        root: &Path,
        folder: PathBuf,
        name: &str,
        is_filled: bool,
    ) -> Result<Self, Box<Diagnostic>> {
        let is_writable =
            |path: &RelPath| !path.is_empty() && !path.split('/').any(|part| part == ".git");
        let Some(path) = RelPath::between(root, &folder).filter(is_writable) else {
            let message =
                "a link leads this folder out of the project's files, so nothing was written";
            let help = "replace the link with a folder, or take it out of `targets` under [sync]";
            return Err(blocked(name, message, help).into());
        };
        let names = match list(&folder) {
            Ok(names) => names,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
                let help = "move it away; if git checked a link out as text, `git rm` it";
                return Err(blocked(name, "a file is in the way of this folder", help).into());
            }
            Err(error) => {
                let message = format!("cannot list the folder: {error}");
                return Err(blocked(name, message, "fix its permissions").into());
            }
        };
        let record = FolderRecord::read(&folder);
        let classify = |(name, is_folder): (String, bool)| {
            let existing = if atomic::is_temporary(&name) {
                Some(Existing::Leftover)
            } else if is_folder {
                CopyRecord::read(&folder.join(&name)).map(|record| Existing::Copy(record.into()))
            } else {
                let link = record.as_ref().and_then(|record| record.own_link(&folder, &name));
                link.map(|link| Existing::Link(link.target.clone()))
            };
            (name, existing.unwrap_or(Existing::Foreign))
        };
        let entries = names.into_par_iter().map(classify).collect::<Vec<_>>().into_iter().collect();
        Ok(Self { folder, path, is_filled, record, entries })
    }

    pub(super) fn path_of(&self, name: &str) -> String {
        path::child(&self.path, name)
    }

    pub(super) fn link_to(&self, wanted: &Wanted<'_>) -> Link {
        Link { name: wanted.name.clone(), target: relative(&self.folder, &wanted.folder) }
    }
}

/// Each name, and whether it is a real folder's.
fn list(folder: &Path) -> io::Result<Vec<(String, bool)>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        names.push((entry.file_name().to_string_lossy().into_owned(), entry.file_type()?.is_dir()));
    }
    Ok(names)
}
