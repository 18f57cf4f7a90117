//! The listings of the last walk, and every other path that its result depends on.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use super::WalkSettings;
use super::listing::Listing;
use crate::fs::links::route;

#[derive(Default)]
pub(crate) struct WalkCache {
    last: Inputs,
    /// What the walk in progress has used. The rest is dropped when it ends.
    current: Mutex<Inputs>,
    /// The folders in which a change could alter the last result. Some may not exist.
    pub(crate) folders: FxHashSet<OsString>,
}

/// What one walk read.
#[derive(Default)]
struct Inputs {
    listings: FxHashMap<OsString, Arc<Listing>>,
    /// Paths that were read or looked for, and that no listing stands for.
    paths: FxHashSet<PathBuf>,
    /// Folders that were not listed, in which any change matters.
    contents: FxHashSet<PathBuf>,
    /// Git's files, and ignore files outside the tree.
    rule_files: FxHashSet<PathBuf>,
}

/// One burst of changes on disk, and what it means for the cache.
pub(crate) struct ChangedPaths<'a> {
    /// The paths at and below which nothing that was read still holds.
    subtrees: FxHashSet<&'a OsStr>,
    /// The folders whose entries may have changed.
    parents: FxHashSet<&'a OsStr>,
    pub(crate) packages_moved: bool,
    /// Whether any path may now be ignored or tracked that was not, or the reverse.
    pub(crate) rules_changed: bool,
    /// Whether another walk could give another result.
    pub(crate) alters_walk: bool,
}

impl ChangedPaths<'_> {
    /// Whether `path`, or a folder above it, has changed.
    pub(crate) fn touch(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.subtrees.contains(above.as_os_str()))
    }

    pub(crate) fn touch_entries_of(&self, folder: &Path) -> bool {
        self.parents.contains(folder.as_os_str()) || self.touch(folder)
    }
}

impl WalkCache {
    fn current(&self) -> MutexGuard<'_, Inputs> {
        self.current.lock().expect("no panic under the lock")
    }

    pub(super) fn listing(
        &self,
        folder: &Path,
        read: impl FnOnce() -> io::Result<Arc<Listing>>,
    ) -> io::Result<Arc<Listing>> {
        let listing = self.last.listings.get(folder.as_os_str()).cloned().map_or_else(read, Ok)?;
        let key = folder.into();
        self.current().listings.insert(key, listing.clone());
        Ok(listing)
    }

    /// Records that a change to `path`, or to a link on the way to it, needs a rescan.
    pub(crate) fn depend_on(&self, path: &Path) {
        let route = route(path);
        self.current().paths.extend(route.into_paths());
    }

    /// Like [`depend_on`](Self::depend_on), and for the entries of the folder too.
    pub(crate) fn depend_on_contents(&self, folder: &Path) {
        let route = route(folder);
        let mut current = self.current();
        current.contents.insert(route.end.clone());
        current.paths.extend(route.into_paths());
    }

    pub(super) fn depend_on_rules(&self, file: &Path) {
        let route = route(file);
        self.current().rule_files.extend(route.into_paths());
    }

    /// Ends a walk. A change in any of `more_folders` matters too.
    pub(crate) fn finish<'a>(&mut self, more_folders: impl Iterator<Item = &'a Path>) {
        self.last = std::mem::take(self.current.get_mut().expect("no panic under the lock"));
        let last = &self.last;
        self.current().listings.reserve(last.listings.len());

        let mut folders: FxHashSet<OsString> = last.listings.keys().cloned().collect();
        // Replacing any folder above a path replaces that path too.
        let mut add_with_ancestors = |folder: &Path| {
            for above in folder.ancestors() {
                if !folders.contains(above.as_os_str()) {
                    folders.insert(above.into());
                }
            }
        };
        let files = last.paths.iter().chain(&last.rule_files);
        files.filter_map(|file| file.parent()).for_each(&mut add_with_ancestors);
        last.contents.iter().for_each(|folder| add_with_ancestors(folder));
        more_folders.for_each(add_with_ancestors);
        self.folders = folders;
    }

    /// False if a change to `path` cannot alter the last result, as with a neighbour of the root in
    /// a busy folder such as `/tmp`.
    pub(crate) fn may_concern(&self, path: &Path) -> bool {
        let last = &self.last;
        path.ancestors().any(|folder| last.listings.contains_key(folder.as_os_str()))
            || path.parent().is_some_and(|parent| last.contents.contains(parent))
            || self.folders.contains(path.as_os_str())
            || last.paths.contains(path)
            || last.rule_files.contains(path)
    }

    /// Drops the listings that the absolute paths in `changed` have made stale.
    pub(crate) fn invalidate<'a>(
        &mut self,
        settings: &WalkSettings<'_>,
        changed: &'a [PathBuf],
    ) -> ChangedPaths<'a> {
        let last = &mut self.last;
        let listings_before = last.listings.len();
        let mut changes = ChangedPaths {
            subtrees: changed.iter().map(|path| path.as_os_str()).collect(),
            parents: changed.iter().filter_map(|path| path.parent()).map(Path::as_os_str).collect(),
            packages_moved: changed.iter().any(|path| path.ends_with("package.json")),
            rules_changed: false,
            alters_walk: false,
        };
        // Most changes are to files, and need no pass over all the listings.
        if changed.iter().any(|path| self.folders.contains(path.as_os_str())) {
            last.listings.retain(|folder, _| !changes.touch(Path::new(folder)));
        }
        // Most changes to a folder's entries are of no interest to the walk.
        for &parent in &changes.parents {
            let Some(old) = last.listings.get(parent) else { continue };
            let new = Listing::read(&mut Default::default(), Path::new(parent), settings).ok();
            if new.as_ref() == Some(old) {
                continue;
            }
            if !new.is_some_and(|new| new.has_same_rules(old)) {
                changes.subtrees.insert(parent);
            }
            last.listings.remove(parent);
        }
        let lost_a_listing = last.listings.len() < listings_before;
        changes.packages_moved |= lost_a_listing;
        changes.rules_changed = last.rule_files.iter().any(|file| changes.touch(file));
        changes.alters_walk = lost_a_listing
            || changes.rules_changed
            || last.paths.iter().any(|path| changes.touch(path))
            || last.contents.iter().any(|folder| changes.touch_entries_of(folder));
        changes
    }
}
