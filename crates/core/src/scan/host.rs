//! Answers scanners' questions about other files of a tree. Each path is looked up once a scan.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use abi_stable::std_types::{RArc, RString, RVec};
use rustc_hash::FxHashMap;
use skillmap_abi::{Entry, EntryKind, HostError, path};

use crate::discover::{Probe, Reached, Unreached, is_never_entered};
use crate::fs::credentials::has_credential_name;
use crate::fs::disk;
use crate::fs::disk::FileKind;
use crate::fs::links::route;
use crate::model::{SourceFile, Tree, paths};

/// What is known of one tree during one run.
pub(super) struct TreeHost<'a> {
    pub(super) probe: Probe<'a>,
    known_paths: Mutex<FxHashMap<String, Arc<PathInfo>>>,
    packages: OnceLock<RArc<RVec<RString>>>,
}

pub(super) type HostResult<T> = Result<T, HostFailure>;

/// Why a scanner gets no answer.
#[derive(Clone)]
pub(super) struct HostFailure {
    pub(super) error: HostError,
    /// The I/O error behind it, which makes the scan incomplete.
    pub(super) cause: Option<String>,
}

impl From<HostError> for HostFailure {
    fn from(error: HostError) -> Self {
        Self { error, cause: None }
    }
}

impl From<io::Error> for HostFailure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge => HostError::TooLarge.into(),
            _ => Self { error: HostError::Unreadable, cause: Some(error.to_string()) },
        }
    }
}

/// What is known of one path.
pub(super) struct PathInfo {
    /// For a rescan, each link on the way and the place where the way ends.
    pub(super) watched: Vec<PathBuf>,
    /// Whether git has the path, and has left it out of this checkout.
    pub(super) is_left_out: bool,
    found: HostResult<(PathBuf, EntryKind)>,
    bytes: OnceLock<HostResult<RArc<RVec<u8>>>>,
    entries: OnceLock<HostResult<RArc<RVec<Entry>>>>,
}

impl<'a> TreeHost<'a> {
    pub(super) fn new(probe: Probe<'a>) -> Self {
        Self { probe, known_paths: Mutex::default(), packages: OnceLock::new() }
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.probe.walker.tree
    }

    pub(super) fn info(&self, path: &str) -> Arc<PathInfo> {
        let known_paths = || self.known_paths.lock().expect("no panic under the lock");
        if let Some(known) = known_paths().get(path) {
            return known.clone();
        }
        let info = Arc::new(self.look_up(path));
        known_paths().entry(path.to_owned()).or_insert(info).clone()
    }

    fn look_up(&self, asked: &str) -> PathInfo {
        match plain_path(asked) {
            Some(path) => self.describe(&path, self.probe.reach(&path)),
            None => self.describe("", Err(Unreached::OutsideRoot)),
        }
    }

    /// The walk's rules hide an installed skill as a whole, yet it may read its own files.
    pub(super) fn look_up_installed(&self, asked: &str, file: &SourceFile) -> Option<PathInfo> {
        let path = plain_path(asked)?;
        let absolute = paths::under(&file.tree.base, &path);
        let real = route(&absolute).end;
        let inside = real.strip_prefix(file.real_path().parent()?).ok()?;
        if inside.iter().filter_map(|name| name.to_str()).any(is_never_entered) {
            return None;
        }
        let kind = real.metadata().map(|metadata| metadata.file_type().into());
        let reached = kind.map(|kind| Reached { absolute: real, kind });
        Some(self.describe(&path, reached.map_err(Unreached::from)))
    }

    fn describe(&self, path: &str, reached: Result<Reached, Unreached>) -> PathInfo {
        let is_left_out = matches!(reached, Err(Unreached::LeftOut));
        let found = match reached {
            Ok(Reached { absolute, kind: FileKind::Folder }) => Ok((absolute, EntryKind::Folder)),
            Ok(Reached { absolute, kind: FileKind::File }) => {
                // What a scanner reads can end up in the manifest or in a message.
                let name = absolute.file_name().unwrap_or_default().to_string_lossy();
                if has_credential_name(&name, false) {
                    Err(HostError::Hidden.into())
                } else {
                    Ok((absolute, EntryKind::File))
                }
            }
            Ok(_) | Err(Unreached::Absent) => Err(HostError::NotFound.into()),
            Err(Unreached::Barred { .. } | Unreached::OutsideRoot | Unreached::LeftOut) => {
                Err(HostError::Hidden.into())
            }
            Err(Unreached::Unreadable(cause)) => {
                Err(HostFailure { error: HostError::Unreadable, cause: Some(cause) })
            }
        };
        let walker = self.probe.walker;
        let watched = match walker.options.cache {
            Some(_) => route(&paths::under(&walker.tree.base, path)).into_paths().collect(),
            None => Vec::new(),
        };
        PathInfo { watched, is_left_out, found, bytes: OnceLock::new(), entries: OnceLock::new() }
    }

    /// A link that leads out of the tree stays as it is, since no path of the tree names its target.
    pub(super) fn real_path(&self, path: &str, info: &PathInfo) -> HostResult<RArc<RVec<u8>>> {
        let (absolute, _) = info.found.as_ref().map_err(Clone::clone)?;
        let real = paths::relative(&self.tree().base, absolute);
        Ok(RArc::new(real.as_deref().unwrap_or(path).as_bytes().into()))
    }

    pub(super) fn list(&self, path: &str, info: &PathInfo) -> HostResult<RArc<RVec<Entry>>> {
        let folder = info.of_kind(EntryKind::Folder)?;
        info.entries.get_or_init(|| Ok(self.children(path, folder)?)).clone()
    }

    fn children(&self, path: &str, absolute: &std::path::Path) -> io::Result<RArc<RVec<Entry>>> {
        let mut entries = Vec::new();
        // The walk does not reach the folder of an installed skill, and hides nothing in it.
        let folder = self.probe.folder(&path::join("", path).unwrap_or_default()).ok();
        disk::list(absolute, |name, kind| {
            let Some(name) = name.to_str() else { return };
            let child =
                path::child(folder.as_ref().map_or(path, |folder| folder.path.as_str()), name);
            let is_barred =
                |folder| self.probe.walker.pass(folder, &child, kind == FileKind::Folder).is_err();
            if folder.as_deref().is_some_and(is_barred) {
                return;
            }
            let kind = match kind {
                FileKind::File => Some(EntryKind::File),
                FileKind::Folder => Some(EntryKind::Folder),
                FileKind::Link => self.info(&child).found.as_ref().ok().map(|&(_, kind)| kind),
                FileKind::Special => None,
            };
            entries.extend(kind.map(|kind| Entry { name: name.into(), kind }));
        })?;
        entries.sort();
        Ok(RArc::new(entries.into()))
    }

    pub(super) fn packages(&self) -> RArc<RVec<RString>> {
        let sorted = || {
            let mut folders: RVec<RString> =
                self.probe.packages().iter().map(|folder| folder.as_str().into()).collect();
            folders.sort_unstable();
            RArc::new(folders)
        };
        self.packages.get_or_init(sorted).clone()
    }
}

/// The path without `.` and `..`, unless it leaves the tree.
fn plain_path(asked: &str) -> Option<String> {
    path::join("", asked).filter(|path| !cfg!(windows) || !path.contains(['\\', ':']))
}

impl PathInfo {
    pub(super) fn kind(&self) -> HostResult<EntryKind> {
        self.found.as_ref().map(|&(_, kind)| kind).map_err(Clone::clone)
    }

    pub(super) fn read(&self) -> HostResult<RArc<RVec<u8>>> {
        let file = self.of_kind(EntryKind::File)?;
        self.bytes.get_or_init(|| Ok(RArc::new(disk::read(file)?.into()))).clone()
    }

    /// The absolute path, if a thing of the wanted kind is there.
    fn of_kind(&self, wanted: EntryKind) -> HostResult<&PathBuf> {
        let (absolute, kind) = self.found.as_ref().map_err(Clone::clone)?;
        if *kind == wanted { Ok(absolute) } else { Err(HostError::NotFound.into()) }
    }
}
