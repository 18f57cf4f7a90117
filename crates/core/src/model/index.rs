//! The result of a scan.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::model::{Diagnostic, ManifestItem, Skill, SourceFile, StoredEntry};

/// The skills that won the merge, and the reason for each that is missing.
#[derive(Debug, Default)]
pub struct Index {
    pub(crate) skills: Vec<Arc<Skill>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) usage: Vec<Usage>,
    pub(crate) clashes: Vec<Clash>,
    /// The skills that `exclude_ids` names.
    pub(crate) excluded: Vec<Arc<Skill>>,
    /// The scope and local id of each would-be skill whose diagnostic `exclude_ids` has silenced.
    pub(crate) silenced: Vec<[String; 2]>,
    /// Every file that was scanned, whether or not it gave a skill.
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// The files whose scan needed something that git has left out of this checkout.
    pub(crate) lacking_input: Vec<Arc<SourceFile>>,
    /// The stored manifest's entries for what this checkout cannot scan, sorted by id.
    pub(crate) kept: Vec<StoredEntry>,
    /// Whether the scan was of the whole project view, and of nothing else.
    pub(crate) is_project_view: bool,
}

/// Two skills that cannot both be in the index.
#[derive(Debug, PartialEq)]
pub(crate) struct Clash {
    pub(crate) winner: Arc<Skill>,
    pub(crate) loser: Arc<Skill>,
}

/// How much work a scanner did.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The files that it was given.
    pub files: usize,
    /// Its time on them, summed over threads.
    pub time: Duration,
}

/// An index of the whole project view, with no incomplete scan or unresolved clash. Writing the
/// output takes one, since it deletes the module of any skill that the index lacks.
#[derive(Clone, Copy)]
pub struct CompleteView<'a>(&'a Index);

/// Why no manifest may be made from an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotWritable {
    /// The scan covered only part of the project, or folders outside it.
    #[error("the scan was not of the project view")]
    OtherView,
    /// An I/O error, a plugin or a deadline may have cost a skill.
    #[error("the scan is incomplete")]
    Incomplete,
    /// There is a `SKILL_E001`.
    #[error("two skills claim one id")]
    DuplicateId,
}

impl Index {
    /// The skills, sorted by id.
    pub fn skills(&self) -> &[Arc<Skill>] {
        &self.skills
    }

    /// The diagnostics, sorted by path and line.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The work of each of the project's scanners, if the request asked to measure it.
    pub fn usage(&self) -> &[Usage] {
        &self.usage
    }

    /// The skill with exactly this id.
    pub fn get(&self, id: &str) -> Option<&Arc<Skill>> {
        let position = self.skills.binary_search_by(|skill| skill.id.as_str().cmp(id)).ok()?;
        Some(&self.skills[position])
    }

    /// False if an I/O error, a plugin or a deadline may have cost a skill.
    pub fn is_complete(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_incomplete)
    }

    /// The index as something that a manifest may be made from.
    pub fn complete_view(&self) -> Result<CompleteView<'_>, NotWritable> {
        if !self.is_project_view {
            return Err(NotWritable::OtherView);
        }
        if !self.is_complete() {
            return Err(NotWritable::Incomplete);
        }
        if self.diagnostics.iter().any(Diagnostic::is_duplicate_id) {
            return Err(NotWritable::DuplicateId);
        }
        Ok(CompleteView(self))
    }

    /// Each skill that lost a clash, with the one that won it.
    pub fn losers_and_winners(&self) -> impl Iterator<Item = (&Arc<Skill>, &Arc<Skill>)> {
        self.clashes.iter().map(|clash| (&clash.loser, &clash.winner))
    }

    /// The skills that `exclude_ids` names.
    pub fn excluded(&self) -> &[Arc<Skill>] {
        &self.excluded
    }

    /// How many skills the manifest holds that this checkout could not scan.
    pub fn kept_count(&self) -> usize {
        self.kept.len()
    }

    /// The folder of each skill that is for people only, even one that lost a clash or is excluded.
    pub fn folders_hidden_from_models(&self) -> Vec<PathBuf> {
        let losers = self.clashes.iter().map(|clash| &clash.loser);
        let all = self.skills.iter().chain(&self.excluded).chain(losers);
        all.filter(|skill| !skill.is_model_invocable())
            .filter_map(|skill| dunce::canonicalize(skill.base_dir()).ok())
            .collect()
    }

    /// The paths by which links reach the source files at or under `real`.
    pub fn links_to<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = String> + 'a {
        let linked = self.files.iter().filter(move |file| {
            file.target.as_ref().is_some_and(|target| target.starts_with(real))
        });
        linked.map(|file| file.label().into_owned())
    }

    /// Moves the diagnostics out. Without them the index can no longer be written.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.is_project_view = false;
        std::mem::take(&mut self.diagnostics)
    }

    /// Takes the skills out, for a caller that will own them. The index can then no longer be written.
    pub fn take_skills(&mut self) -> Vec<Arc<Skill>> {
        self.is_project_view = false;
        std::mem::take(&mut self.skills)
    }
}

impl<'a> CompleteView<'a> {
    /// The manifest's entries, sorted by id.
    pub(crate) fn items(self) -> Vec<ManifestItem<'a>> {
        let mut items: Vec<_> =
            self.0.skills.iter().map(|skill| ManifestItem::Scanned(skill)).collect();
        if !self.kept.is_empty() {
            items.extend(self.0.kept.iter().map(ManifestItem::Kept));
            items.sort_by_key(|item| item.id());
        }
        items
    }
}

impl Deref for CompleteView<'_> {
    type Target = Index;

    fn deref(&self) -> &Index {
        self.0
    }
}
