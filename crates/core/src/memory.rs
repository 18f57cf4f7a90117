//! What earlier scans read, so that a later one reads only what changed.
//!
//! A rescan runs the whole walk and merge over remembered listings and results. It therefore
//! gives what a fresh scan would, as long as every change on disk has been reported.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::dispatch::Scanned;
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
}

#[derive(Default)]
struct Kept {
    listings: FxHashMap<OsString, Arc<Listing>>,
    scans: FxHashMap<Arc<SourceFile>, Scanned>,
    /// Folders that matter as soon as they exist.
    awaited: Vec<PathBuf>,
    /// Whether any change at all could mend a dangling link or a failed read.
    is_unsettled: bool,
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
        }
    }

    pub(crate) fn wait_for(&self, folder: PathBuf) {
        self.current().awaited.push(folder);
    }

    pub(crate) fn wait_for_anything(&self) {
        self.current().is_unsettled = true;
    }

    pub(crate) fn settle(&mut self, is_incomplete: bool) {
        let mut next = Kept::default();
        next.listings.reserve(self.current().listings.len());
        self.last =
            std::mem::replace(self.current.get_mut().expect("no panic under the lock"), next);
        self.last.is_unsettled |= is_incomplete;
    }

    /// The folders in which a change could alter the last scan's result. Some may repeat.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let link_targets = self.last.scans.keys().filter_map(|file| file.target.as_ref()?.parent());
        let above_awaited = self
            .last
            .awaited
            .iter()
            .filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()));
        self.last.listings.keys().map(Path::new).chain(link_targets).chain(above_awaited)
    }

    /// Forgets what rests on the absolute paths in `changed`, and says whether to scan again.
    pub fn forget(&mut self, project: &Project, changed: &[PathBuf]) -> bool {
        let kept = &mut self.last;
        let before = (kept.listings.len(), kept.scans.len());
        let mut subtrees: FxHashSet<_> = changed.iter().map(|path| path.as_os_str()).collect();
        let parents: FxHashSet<_> =
            changed.iter().filter_map(|path| path.parent()).map(Path::as_os_str).collect();

        let mut packages_moved = changed.iter().any(|path| path.ends_with("package.json"));
        if subtrees.iter().any(|&path| kept.listings.contains_key(path)) {
            kept.listings.retain(|folder, _| {
                !Path::new(folder).ancestors().any(|above| subtrees.contains(above.as_os_str()))
            });
            packages_moved = true;
        }
        for &parent in &parents {
            let Some(old) = kept.listings.get(parent) else { continue };
            let new = Listing::read(&mut Default::default(), Path::new(parent), project)
                .unwrap_or_default();
            if new == **old {
                continue;
            }
            if (&new.rules, new.is_worktree) != (&old.rules, old.is_worktree) {
                subtrees.insert(parent);
            }
            packages_moved = true;
            kept.listings.remove(parent);
        }

        let is_changed =
            |path: &Path| path.ancestors().any(|above| subtrees.contains(above.as_os_str()));
        kept.scans.retain(|file, scanned| {
            !is_changed(&file.real_path())
                && !scanned.dependencies.as_deref().unwrap_or_default().iter().any(|dependency| {
                    match dependency {
                        Dependency::Path(path) => is_changed(path),
                        Dependency::Children(folder) => {
                            is_changed(folder) || parents.contains(folder.as_os_str())
                        }
                        Dependency::Packages => packages_moved,
                    }
                })
        });
        before != (kept.listings.len(), kept.scans.len())
            || kept.is_unsettled
            || kept.awaited.iter().any(|folder| is_changed(folder))
    }
}
