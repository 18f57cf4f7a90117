//! The result of a scan.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;
use skillmap_abi::path;

use crate::manifest::KeptEntry;
use crate::walk::{Focus, SourceFile};
use crate::{Diagnostic, Skill};

/// The skills that won the merge, and the reason for each that is missing.
#[derive(Debug, Default)]
pub struct Index {
    /// Sorted by id.
    pub skills: Vec<Arc<Skill>>,
    /// Sorted by path and line.
    pub diagnostics: Vec<Diagnostic>,
    /// For each of the project's scanners, if the request asked to measure.
    pub usage: Vec<Usage>,
    /// Each loser, and the skill that it lost to.
    pub(crate) shadowed: Vec<(Arc<Skill>, Arc<Skill>)>,
    pub(crate) excluded: Vec<Arc<Skill>>,
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// The files whose scan needed something that git has left out of this checkout.
    pub(crate) lacking_input: Vec<Arc<SourceFile>>,
    /// The stored manifest's entries for what this checkout cannot scan, sorted by id.
    pub(crate) kept: Vec<KeptEntry>,
}

/// How much work a scanner did.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The files that it was given.
    pub files: usize,
    /// Its time on them, summed over threads.
    pub time: Duration,
}

impl Index {
    /// The skill with exactly this id.
    pub fn get(&self, id: &str) -> Option<&Arc<Skill>> {
        self.skills
            .binary_search_by(|skill| skill.id().cmp(id))
            .ok()
            .map(|found| &self.skills[found])
    }

    /// The folder of each skill that is for people only, even one that lost a clash or is excluded.
    pub fn folders_hidden_from_models(&self) -> Vec<PathBuf> {
        let all = self
            .skills
            .iter()
            .chain(&self.excluded)
            .chain(self.shadowed.iter().map(|(loser, _)| loser));
        all.filter(|skill| !skill.is_model_invocable())
            .filter_map(|skill| dunce::canonicalize(skill.base_dir()).ok())
            .collect()
    }

    /// False if an I/O error, a plugin or a deadline may have cost a skill.
    pub fn is_complete(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_incomplete)
    }

    /// The paths by which links reach the files at or under `real`.
    pub fn links_to<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = String> + 'a {
        let linked = self.files.iter().filter(move |file| {
            file.target.as_ref().is_some_and(|target| target.starts_with(real))
        });
        linked.map(|file| file.label().into_owned())
    }

    /// `linked` holds the real places that links inside the focus lead to.
    pub(crate) fn narrow(&mut self, focus: &Focus, linked: &FxHashSet<PathBuf>) {
        let is_linked = |file: &SourceFile| {
            !linked.is_empty() && file.real_path().ancestors().any(|above| linked.contains(above))
        };
        self.skills.retain(|skill| focus.keeps(skill) || is_linked(&skill.source));
        // A walk that could not be pruned also has news of other packages.
        let (Focus::Folder(folder) | Focus::Scope(folder)) = focus;
        let is_elsewhere = |file: &SourceFile| {
            let package = &file.path[..file.package];
            file.tree.is_project()
                && !is_linked(file)
                && !path::is_within(package, folder)
                && !path::is_within(folder, package)
        };
        let elsewhere: FxHashSet<_> = self
            .files
            .iter()
            .filter(|file| is_elsewhere(file))
            .map(|file| file.path.as_str())
            .collect();
        self.diagnostics.retain(|diagnostic| {
            diagnostic.is_incomplete() || !elsewhere.contains(diagnostic.path.as_str())
        });
    }
}
