//! The one policy on which files may be listed for an agent, handed to it or copied for it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use skillmap_abi::path;

use super::credentials::{has_credential_name, holds_private_key};
use super::git::Repository;
use super::ignores::{DOT_IGNORE, GITIGNORE, IgnoreFile, Ignores, Sources};
use super::patterns::Patterns;
use crate::fs::disk::FileKind;
use crate::fs::{atomic, disk};
use crate::model::{limits, paths};

/// A file with a NUL byte in this many bytes is searched no further for a private key. Any other is
/// searched up to the file size limit.
const BINARY_SEARCH_BYTES: u64 = 64 << 10;

/// Python's virtual environments, and caches that follow the Cache Directory Tagging Specification.
pub(crate) const VIRTUAL_ENVIRONMENT_MARKER: &str = "pyvenv.cfg";
pub(crate) const CACHE_MARKER: &str = "CACHEDIR.TAG";

const LITTER: &[&str] = &[
    ".DS_Store",
    ".git",
    ".hg",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svn",
    ".venv",
    "Thumbs.db",
    "__MACOSX",
    "__pycache__",
    "desktop.ini",
    "node_modules",
];

/// Why a file is not served.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// Nothing is there.
    Absent,
    /// It, or the folder named here, has the name of a credential.
    Credential(String),
    /// It holds a private key.
    PrivateKey,
    /// It, or the folder named here, was left by a tool.
    Litter(String),
    /// An ignore rule, which is described here, hides it.
    Ignored(String),
    /// This pattern of `exclude` hides it.
    Excluded(String),
    /// It is a link to a place outside the skill and the project.
    LinkLeadsAway,
    /// It is a link to a folder that holds the link or the skill.
    LinkLeadsUp,
    /// It is a pipe, a socket or a device.
    NotRegular,
    /// It belongs to a skill that only people may invoke.
    ForPeopleOnly,
    /// It lies beside a skill at the root, which does not link to it.
    NotLinked,
    /// It, or a rule that might hide it, cannot be read.
    Unreadable(String),
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => write!(f, "the skill has no such file"),
            Self::Credential(name) => write!(f, "`{name}` is a usual name for credentials"),
            Self::PrivateKey => write!(f, "it holds a private key"),
            Self::Litter(name) => write!(f, "`{name}` is a tool's own file or folder"),
            Self::Ignored(rule) => write!(f, "it is ignored by {rule}"),
            Self::Excluded(pattern) => write!(f, "it is excluded by `{pattern}` in skills.toml"),
            Self::LinkLeadsAway => write!(f, "its link leads out of the skill and the project"),
            Self::LinkLeadsUp => write!(f, "its link leads to a folder above itself"),
            Self::NotRegular => write!(f, "it is not a regular file"),
            Self::ForPeopleOnly => write!(f, "it belongs to a skill for people only"),
            Self::NotLinked => write!(f, "a skill at the root has only the files that it links to"),
            Self::Unreadable(error) => write!(f, "it cannot be read: {error}"),
        }
    }
}

impl std::error::Error for Withheld {}

impl From<io::Error> for Withheld {
    fn from(error: io::Error) -> Self {
        if disk::is_absent(&error) { Self::Absent } else { Self::Unreadable(error.to_string()) }
    }
}

/// What the policy needs to know of the project.
#[derive(Clone, Copy)]
pub(crate) struct Policy<'a> {
    /// `None` for loose folders of skills.
    pub(crate) root: Option<&'a Path>,
    pub(crate) exclude: &'a Patterns,
    pub(crate) sources: Sources<'a>,
}

/// Applies the policy to the files under one folder. Links are the caller's to resolve.
pub(crate) struct Servable {
    /// Absolute, with links resolved.
    pub(crate) base: PathBuf,
    root: PathBuf,
    /// `exclude`, and the base relative to the root, where its patterns start.
    exclude: Option<(Patterns, String)>,
    folders: Mutex<FxHashMap<String, Result<Arc<ServableFolder>, Withheld>>>,
}

/// A folder that may be served.
pub(crate) struct ServableFolder {
    pub(crate) entries: BTreeMap<String, FileKind>,
    ignores: Ignores,
}

impl Servable {
    /// `skill_file` names the file in `base` that makes it a skill's folder.
    pub(crate) fn new(base: PathBuf, skill_file: Option<&str>, policy: Policy<'_>) -> Self {
        let in_root = policy.root.and_then(|root| paths::relative(root, &base));
        let top = Ignores::above(&base, policy.sources).and_then(|above| {
            let mut folder = ServableFolder::read(&base, "", above)?;
            if let Some(file) = skill_file {
                folder.ignores = folder.ignores.sparing(file);
            }
            Ok(Arc::new(folder))
        });
        Self {
            base,
            root: policy.root.map(Path::to_owned).unwrap_or_default(),
            exclude: in_root.map(|prefix| (policy.exclude.clone(), prefix)),
            folders: Mutex::new([(String::new(), top.map_err(Into::into))].into_iter().collect()),
        }
    }

    /// For a folder of an installed package. The project's ignore rules do not apply there, since
    /// they hide all of `node_modules`, and often `dist` too.
    pub(crate) fn installed(base: PathBuf, root: Option<&Path>) -> Self {
        let top = ServableFolder::read(&base, "", Ignores::default()).map(Arc::new);
        Self {
            base,
            root: root.map(Path::to_owned).unwrap_or_default(),
            exclude: None,
            folders: Mutex::new([(String::new(), top.map_err(Into::into))].into_iter().collect()),
        }
    }

    /// What `path` is, if it may be served. No folder above it may be a link.
    pub(crate) fn kind(&self, path: &str) -> Result<FileKind, Withheld> {
        let (folder, name) = path::split(path);
        let folder = self.folder(folder)?;
        // A file system that ignores case would open `SECRET.TXT` for an ignored `secret.txt`.
        let kind = *folder.entries.get(name).ok_or(Withheld::Absent)?;
        match kind {
            FileKind::Special => return Err(Withheld::NotRegular),
            FileKind::Folder => drop(self.folder(path)?),
            FileKind::Link => drop(self.check_name(&folder, path, false)?),
            FileKind::File => {
                self.check_name(&folder, path, false)?;
                check_contents(&self.base.join(path))?;
            }
        }
        Ok(kind)
    }

    /// The folder at `path`, if it and every folder above it may be served.
    pub(crate) fn folder(&self, path: &str) -> Result<Arc<ServableFolder>, Withheld> {
        let folders = || self.folders.lock().expect("no panic under the lock");
        let mut folder = folders()[""].clone()?;
        let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        for step in ends.map(|end| &path[..end]) {
            let known = folders().get(step).cloned();
            folder = known.unwrap_or_else(|| {
                let entered = self.enter(&folder, step);
                folders().insert(step.to_owned(), entered.clone());
                entered
            })?;
        }
        Ok(folder)
    }

    fn enter(&self, parent: &ServableFolder, path: &str) -> Result<Arc<ServableFolder>, Withheld> {
        let name = path::file_name(path);
        if parent.entries.get(name) != Some(&FileKind::Folder) {
            return Err(Withheld::Absent);
        }
        let ignores = self.check_name(parent, path, true)?.unwrap_or(parent.ignores.clone());
        let folder = ServableFolder::read(&self.base.join(path), path, ignores)?;
        let markers = [VIRTUAL_ENVIRONMENT_MARKER, CACHE_MARKER];
        if markers.iter().any(|&marker| folder.entries.contains_key(marker)) {
            return Err(Withheld::Litter(name.to_owned()));
        }
        Ok(Arc::new(folder))
    }

    /// Gives the ignore rules for the inside of `path`, if they differ from its parent's.
    fn check_name(
        &self,
        parent: &ServableFolder,
        path: &str,
        is_folder: bool,
    ) -> Result<Option<Ignores>, Withheld> {
        let name = path::file_name(path);
        if is_litter(name) {
            return Err(Withheld::Litter(name.to_owned()));
        }
        if has_credential_name(path, is_folder) {
            return Err(Withheld::Credential(name.to_owned()));
        }
        if let Some((exclude, prefix)) = &self.exclude
            && let Some(pattern) = exclude.hides(&path::child(prefix, path), is_folder)
        {
            return Err(Withheld::Excluded(pattern.to_string()));
        }
        let passed = parent.ignores.pass(path, is_folder);
        passed.map_err(|hit| Withheld::Ignored(hit.describe(&self.root)))
    }
}

impl ServableFolder {
    fn read(absolute: &Path, path: &str, mut ignores: Ignores) -> io::Result<Self> {
        let mut entries = BTreeMap::new();
        disk::list(absolute, |name, kind| {
            entries.extend(name.to_str().map(|name| (name.to_owned(), kind)));
        })?;
        if entries.contains_key(".git") && !path.is_empty() {
            ignores.enter_repository(path, Repository::at(absolute).into())?;
        }
        let read = |name: &str| match entries.get(name) {
            Some(FileKind::File) => IgnoreFile::read(&absolute.join(name)),
            _ => Ok(None),
        };
        ignores.add(path, read(GITIGNORE)?, read(DOT_IGNORE)?);
        Ok(Self { entries, ignores })
    }
}

fn check_contents(path: &Path) -> Result<(), Withheld> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::with_capacity(16 << 10));
    let length = (&mut file).take(BINARY_SEARCH_BYTES).read_to_end(&mut bytes)?;
    if length as u64 == BINARY_SEARCH_BYTES && !bytes.contains(&0) {
        file.take(limits::FILE_BYTES as u64).read_to_end(&mut bytes)?;
    }
    if holds_private_key(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes) {
        return Err(Withheld::PrivateKey);
    }
    Ok(())
}

pub(crate) fn is_litter(name: &str) -> bool {
    LITTER.contains(&name)
        || name.starts_with("._")
        || [".pyc", ".swp", "~"].iter().any(|ending| name.ends_with(ending))
        || atomic::is_temporary(name)
}
