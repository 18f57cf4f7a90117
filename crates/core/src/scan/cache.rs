//! What earlier scans read, so that a later one reads only what changed.
//!
//! A rescan runs the whole walk and merge over cached listings and results. It therefore gives
//! what a fresh scan would, as long as every change on disk has been reported.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::ScanOutput;
use crate::discover::{ChangedPaths, WalkCache, WalkSettings};
use crate::model::{Diagnostic, SourceFile};

/// Something besides its own file that a scan's result depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dependency {
    /// What is at this path, or that nothing is.
    Path(PathBuf),
    /// The names in this folder.
    Children(PathBuf),
    /// Every `package.json`.
    Packages,
}

impl Dependency {
    /// The folder in which a change to it shows.
    fn folder(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => path.parent(),
            Self::Children(folder) => Some(folder),
            Self::Packages => None,
        }
    }

    fn is_outdated_by(&self, changes: &ChangedPaths<'_>) -> bool {
        changes.rules_changed
            || match self {
                Self::Path(path) => changes.touch(path),
                Self::Children(folder) => changes.touch_entries_of(folder),
                Self::Packages => changes.packages_moved,
            }
    }
}

type Outputs = FxHashMap<Arc<SourceFile>, ScanOutput>;

/// Folder listings and scan results, kept from one rescan to the next.
#[derive(Default)]
pub struct RescanCache {
    pub(crate) walk: WalkCache,
    last: Outputs,
    /// What the scan in progress has used. The rest is dropped when it ends.
    current: Mutex<Outputs>,
}

impl RescanCache {
    /// What the last scan made of `file`, if that still holds.
    pub(super) fn get(&self, file: &Arc<SourceFile>) -> Option<ScanOutput> {
        self.last.get(file).cloned().inspect(|output| self.insert(file, output))
    }

    pub(super) fn insert(&self, file: &Arc<SourceFile>, output: &ScanOutput) {
        if !output.diagnostics.iter().any(Diagnostic::is_incomplete) {
            let copy = output.clone();
            self.current.lock().expect("no panic under the lock").insert(file.clone(), copy);
            return;
        }
        // The next scan tries the file again, and a change to what it read is a reason for one.
        self.depend_on(&file.real_path());
        for dependency in output.dependencies() {
            if let Dependency::Path(path) | Dependency::Children(path) = dependency {
                self.depend_on(path);
            }
        }
    }

    /// Records that a change to `path`, or to a link on the way to it, needs a rescan.
    pub fn depend_on(&self, path: &Path) {
        self.walk.depend_on(path);
    }

    /// Like [`depend_on`](Self::depend_on), and for the entries of the folder too.
    pub fn depend_on_contents(&self, folder: &Path) {
        self.walk.depend_on_contents(folder);
    }

    /// Ends a scan.
    pub(crate) fn finish(&mut self) {
        self.last = std::mem::take(self.current.get_mut().expect("no panic under the lock"));
        let dependencies = self.last.values().flat_map(ScanOutput::dependencies);
        self.walk.finish(dependencies.filter_map(Dependency::folder));
    }

    /// The folders in which a change could alter the last scan's result. Some may not exist.
    pub fn folders(&self) -> &FxHashSet<OsString> {
        &self.walk.folders
    }

    /// False if a change to `path` cannot alter the last scan's result. This reads nothing.
    pub fn may_concern(&self, path: &Path) -> bool {
        self.walk.may_concern(path)
    }

    /// Drops what depends on the absolute paths in `changed`, and says whether to scan again.
    pub(crate) fn invalidate(&mut self, settings: &WalkSettings<'_>, changed: &[PathBuf]) -> bool {
        let changes = self.walk.invalidate(settings, changed);
        let outputs_before = self.last.len();
        self.last.retain(|file, output| {
            !changes.touch(&file.real_path())
                && !output.dependencies().iter().any(|one| one.is_outdated_by(&changes))
        });
        changes.alters_walk || self.last.len() < outputs_before
    }
}
