//! What earlier scans read, so that a later one reads only what changed.
//!
//! A rescan runs the whole walk and merge over remembered listings and results. It therefore
//! gives what a fresh scan would, as long as every change on disk has been reported.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::dispatch::Scanned;
use crate::fs::links::route;
use crate::walk::{Listing, SourceFile};

/// Something besides its own file that a scan's result rests on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dependency {
    /// What is at this path, or that nothing is.
    Path(PathBuf),
    /// The names in this folder.
    Children(PathBuf),
    /// Every `package.json`.
    Packages,
}

/// Folder listings and scan results, kept between runs of [`Project::rescan`].
#[derive(Default)]
pub struct Memory {
    last: Kept,
    /// What the run in progress has used. The rest is dropped when it ends.
    current: Mutex<Kept>,
    /// The folders in which a change could alter the last run's result.
    folders: FxHashSet<OsString>,
}

#[derive(Default)]
struct Kept {
    listings: FxHashMap<OsString, Arc<Listing>>,
    scans: FxHashMap<Arc<SourceFile>, Scanned>,
    /// Paths that were read or looked for, and that no listing or scan result stands for.
    paths: FxHashSet<PathBuf>,
    /// Folders that were not listed, in which any change matters.
    contents: FxHashSet<PathBuf>,
    /// Git's files and ignore files outside the tree, which can change any answer of the host.
    rule_files: FxHashSet<PathBuf>,
}

impl Memory {
    fn current(&self) -> MutexGuard<'_, Kept> {
        self.current.lock().expect("no panic under the lock")
    }

    pub(crate) fn listing(
        &self,
        folder: &Path,
        read: impl FnOnce() -> io::Result<Arc<Listing>>,
    ) -> io::Result<Arc<Listing>> {
        let listing = self.last.listings.get(folder.as_os_str()).cloned().map_or_else(read, Ok)?;
        let key = folder.into();
        self.current().listings.insert(key, listing.clone());
        Ok(listing)
    }

    /// What the last run made of `file`, if that still holds.
    pub(crate) fn recall(&self, file: &Arc<SourceFile>) -> Option<Scanned> {
        self.last.scans.get(file).cloned().inspect(|scanned| self.keep(file, scanned))
    }

    pub(crate) fn keep(&self, file: &Arc<SourceFile>, scanned: &Scanned) {
        if !scanned.diagnostics.iter().any(crate::Diagnostic::is_incomplete) {
            let copy = scanned.clone();
            self.current().scans.insert(file.clone(), copy);
            return;
        }
        // The next run tries the file again, and a change to what it read is a reason for one.
        self.depend_on(&file.real_path());
        for dependency in scanned.dependencies() {
            if let Dependency::Path(path) | Dependency::Children(path) = dependency {
                self.depend_on(path);
            }
        }
    }

    /// Has the next change to `path`, or to any link on the way to it, cause a rescan.
    pub fn depend_on(&self, path: &Path) {
        let route = route(path);
        self.current().paths.extend(route.into_paths());
    }

    /// Like [`depend_on`](Self::depend_on), and for the entries of the folder too.
    pub fn depend_on_contents(&self, folder: &Path) {
        let route = route(folder);
        let mut current = self.current();
        current.contents.insert(route.end.clone());
        current.paths.extend(route.into_paths());
    }

    pub(crate) fn depend_on_rules(&self, file: &Path) {
        let route = route(file);
        self.current().rule_files.extend(route.into_paths());
    }

    /// Ends a run.
    pub(crate) fn settle(&mut self) {
        let mut next = Kept::default();
        next.listings.reserve(self.current().listings.len());
        self.last =
            std::mem::replace(self.current.get_mut().expect("no panic under the lock"), next);
        self.folders = self.last.folders();
    }

    /// The folders in which a change could alter the last scan's result. Some may not exist.
    pub fn folders(&self) -> &FxHashSet<OsString> {
        &self.folders
    }

    /// False if a change to `path` cannot alter the last scan's result, as with a neighbour of the
    /// root in a busy folder such as `/tmp`.
    pub fn may_concern(&self, path: &Path) -> bool {
        let kept = &self.last;
        let is_in_tree = |folder: &Path| kept.listings.contains_key(folder.as_os_str());
        path.ancestors().any(is_in_tree)
            || path.parent().is_some_and(|parent| kept.contents.contains(parent))
            || self.folders.contains(path.as_os_str())
            || kept.paths.contains(path)
            || kept.rule_files.contains(path)
    }

    /// Forgets what rests on the absolute paths in `changed`, and says whether to scan again.
    pub fn forget(&mut self, project: &Project, changed: &[PathBuf]) -> bool {
        let kept = &mut self.last;
        let before = (kept.listings.len(), kept.scans.len());
        let mut changes = Changes::new(changed);
        // Most changes are to files, and need no pass over all the listings.
        if changed.iter().any(|path| self.folders.contains(path.as_os_str())) {
            kept.listings.retain(|folder, _| !changes.touch(Path::new(folder)));
        }
        changes.compare_listings(kept, project);
        changes.packages_moved |= kept.listings.len() < before.0;

        let rules_changed = kept.rule_files.iter().any(|file| changes.touch(file));
        kept.scans.retain(|file, scanned| {
            let is_outdated = |dependency| rules_changed || changes.outdate(dependency);
            !changes.touch(&file.real_path()) && !scanned.dependencies().iter().any(is_outdated)
        });
        before != (kept.listings.len(), kept.scans.len())
            || rules_changed
            || kept.paths.iter().any(|path| changes.touch(path))
            || kept.contents.iter().any(|folder| changes.parents.contains(folder.as_os_str()))
    }
}

impl Kept {
    fn folders(&self) -> FxHashSet<OsString> {
        let mut folders: FxHashSet<OsString> = self.listings.keys().cloned().collect();
        // Replacing any folder above a path replaces that path too.
        let mut add_with_ancestors = |folder: Option<&Path>| {
            for above in folder.iter().flat_map(|folder| folder.ancestors()) {
                if !folders.contains(above.as_os_str()) {
                    folders.insert(above.into());
                }
            }
        };
        for path in self.paths.iter().chain(&self.rule_files) {
            add_with_ancestors(path.parent());
        }
        for folder in &self.contents {
            add_with_ancestors(Some(folder));
        }
        for dependency in self.scans.values().flat_map(Scanned::dependencies) {
            match dependency {
                Dependency::Path(path) => add_with_ancestors(path.parent()),
                Dependency::Children(folder) => add_with_ancestors(Some(folder)),
                Dependency::Packages => {}
            }
        }
        folders
    }
}

/// One burst of changes.
struct Changes<'a> {
    /// The paths at and below which nothing that was read still holds.
    subtrees: FxHashSet<&'a OsStr>,
    /// The folders whose entries may have changed.
    parents: FxHashSet<&'a OsStr>,
    packages_moved: bool,
}

impl<'a> Changes<'a> {
    fn new(changed: &'a [PathBuf]) -> Self {
        Self {
            subtrees: changed.iter().map(|path| path.as_os_str()).collect(),
            parents: changed.iter().filter_map(|path| path.parent()).map(Path::as_os_str).collect(),
            packages_moved: changed.iter().any(|path| path.ends_with("package.json")),
        }
    }

    fn touch(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.subtrees.contains(above.as_os_str()))
    }

    fn outdate(&self, dependency: &Dependency) -> bool {
        match dependency {
            Dependency::Path(path) => self.touch(path),
            Dependency::Children(folder) => {
                self.touch(folder) || self.parents.contains(folder.as_os_str())
            }
            Dependency::Packages => self.packages_moved,
        }
    }

    /// Lists each changed folder again, and forgets the old listing if the walk would notice.
    fn compare_listings(&mut self, kept: &mut Kept, project: &Project) {
        for &parent in &self.parents {
            let Some(old) = kept.listings.get(parent) else { continue };
            let new = Listing::read(&mut Default::default(), Path::new(parent), project).ok();
            if new.as_ref() == Some(old) {
                continue;
            }
            if !new.is_some_and(|new| new.has_same_rules(old)) {
                self.subtrees.insert(parent);
            }
            kept.listings.remove(parent);
        }
    }
}
