//! Finds the files that some scanner wants, in one walk that reads none of them.
//!
//! [`Walker`] lists the real folders of a tree in parallel, and [`links`] then follows the symlinks
//! that it came upon. [`Probe`] answers for a single path by taking the same steps.

mod cache;
mod dependencies;
mod filter;
mod focus;
mod folder;
mod hidden;
mod links;
mod listing;
mod probe;
mod project_files;
mod resources;
mod step;
mod trees;
mod walker;

use std::sync::Arc;

pub(crate) use self::cache::{ChangedPaths, WalkCache};
pub(crate) use self::dependencies::DependencySearch;
pub use self::dependencies::{Dependencies, Dependency};
pub(crate) use self::filter::FileFilter;
pub use self::focus::Focus;
pub use self::folder::SKILL_FILE;
pub(crate) use self::folder::is_never_entered;
pub(crate) use self::probe::{Probe, Reached, Unreached};
pub use self::project_files::ProjectFiles;
pub use self::resources::{Child, Resources};
pub(crate) use self::trees::outer_trees;
pub use self::trees::{SkillDir, find_root};
pub(crate) use self::walker::{WalkOptions, WalkSettings, WalkTrace, Walker};
use crate::model::{Diagnostic, RelPath, SourceFile};

/// What the walks of all trees found.
#[derive(Default)]
pub(crate) struct Discovery<'a> {
    /// One for each real file, however many links and trees reach it.
    pub(crate) files: Vec<Arc<SourceFile>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// One for each tree, for later questions about it.
    pub(crate) probes: Vec<Probe<'a>>,
    /// The project's folders with a `package.json`, if its config includes any dependency.
    pub(crate) own_packages: Vec<RelPath>,
}

impl<'a> Discovery<'a> {
    /// Adds the files of `packages`, each of which has its walker at the same position.
    pub(crate) fn add_dependencies(&mut self, packages: &[Dependency], walkers: &'a [Walker<'a>]) {
        for (package, walker) in packages.iter().zip(walkers) {
            self.files.extend(package.source_files(&walker.tree));
            self.probes.push(Probe::new(walker, None));
        }
        if let Some(walker) = walkers.first() {
            links::keep_one_per_real_file(&mut self.files, walker.locations());
        }
    }
}

/// The folders of a tree that have a `package.json`.
pub(crate) fn packages(walker: &Walker<'_>) -> Vec<RelPath> {
    walker.walk_real_folders().packages
}

/// Walks each tree.
pub(crate) fn discover<'a>(walkers: &'a [Walker<'a>]) -> Discovery<'a> {
    let mut discovery = Discovery::default();
    for walker in walkers {
        let mut found = walker.walk_real_folders();
        let packages = std::mem::take(&mut found.packages);
        if walker.tree.is_project() && walker.settings.includes_dependencies() {
            discovery.own_packages.clone_from(&packages);
        }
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
