//! Finds the files that some scanner wants, in one walk that reads none of them.
//!
//! [`Walker`] lists the real folders of a tree in parallel, and [`links`] then follows the symlinks
//! that it came upon. [`Probe`] answers for a single path by taking the same steps.

mod cache;
mod filter;
mod focus;
mod folder;
mod hidden;
mod links;
mod listing;
mod probe;
mod resources;
mod step;
mod trees;
mod walker;

use std::sync::Arc;

pub(crate) use self::cache::{ChangedPaths, WalkCache};
pub(crate) use self::filter::FileFilter;
pub use self::focus::Focus;
pub(crate) use self::probe::{Probe, Reached, Unreached};
pub use self::resources::{Child, ProjectFiles, Resources};
pub(crate) use self::trees::outer_trees;
pub use self::trees::{SkillDir, find_root};
pub(crate) use self::walker::{WalkOptions, WalkSettings, WalkTrace, Walker};
use crate::model::{Diagnostic, SourceFile};

/// What the walks of all trees found.
#[derive(Default)]
pub(crate) struct Discovery<'a> {
    /// One for each real file, however many links and trees reach it.
    pub(crate) files: Vec<Arc<SourceFile>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// One for each tree, for later questions about it.
    pub(crate) probes: Vec<Probe<'a>>,
}

/// Walks each tree.
pub(crate) fn discover<'a>(walkers: &'a [Walker<'a>]) -> Discovery<'a> {
    let mut discovery = Discovery::default();
    for walker in walkers {
        let mut found = walker.walk_real_folders();
        let packages = std::mem::take(&mut found.packages);
        // A pruned walk has not seen every package.
        let probe = Probe::new(walker, if walker.is_pruned() { None } else { Some(packages) });
        links::follow(walker, &probe, &mut found);
        discovery.files.append(&mut found.files);
        discovery.diagnostics.append(&mut found.diagnostics);
        discovery.probes.push(probe);
    }
    if let Some(walker) = walkers.first() {
        links::keep_one_per_real_file(&mut discovery.files, walker.locations());
    }
    discovery
}
