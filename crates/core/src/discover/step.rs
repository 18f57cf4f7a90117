//! Decides, for one entry of a folder, whether the walk goes on to it.

use skillmap_abi::path;

use super::Walker;
use super::folder::{Barrier, Folder};
use super::listing::ListedEntry;
use crate::fs::disk::FileKind;
use crate::fs::ignores::{IgnoreMatch, Ignores};
use crate::model::{Diagnostic, RelPath, rules};

/// An entry that the walk goes on to.
pub(super) struct Step {
    pub(super) path: RelPath,
    /// Whether a scanner wants a file at this path.
    pub(super) is_wanted: bool,
    /// The ignore rules for its inside, if they differ from its parent's.
    pub(super) ignores: Option<Ignores>,
    /// Stands in for its parent if git ignores the entry and agents see it even so.
    pub(super) installed_parent: Option<Folder>,
}

impl Walker<'_> {
    /// Decides whether the walk goes on to `entry`, and reports any skill that is lost if not.
    pub(super) fn consider(
        &self,
        folder: &Folder,
        entry: &ListedEntry,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Step> {
        let path = folder.path.child(&entry.name);
        let is_wanted = entry.may_match && self.wants(&path);
        if !is_wanted && !self.may_lead_to_skills(folder, entry, &path) {
            return None;
        }
        // Of an ignored dot-folder such as `.claude`, only the location is walked.
        if folder.agents_only && !folder.in_location && self.location_at(&path).is_none() {
            return None;
        }
        let mut step = Step { path, is_wanted, ignores: None, installed_parent: None };
        match self.pass(folder, &step.path, entry.kind == FileKind::Folder) {
            Ok(ignores) => step.ignores = ignores,
            Err(Barrier::Ignored(hit)) if self.is_installed(folder, &step.path, &hit) => {
                // The project view has no working folder, and no installed skills.
                self.options.agent_folder?;
                step.installed_parent = Some(folder.for_agents_only());
            }
            Err(Barrier::Ignored(hit)) => {
                diagnostics.extend(self.ignored_skill(folder, &step, &hit));
                return None;
            }
            Err(Barrier::Output) => {
                diagnostics.extend(self.strays_in_output(&step.path));
                return None;
            }
            Err(Barrier::BuiltIn | Barrier::Excluded(_)) => return None,
        }
        if !entry.is_utf8 {
            let message = "the name is not UTF-8, so it was not read";
            diagnostics
                .push(self.report(&rules::NON_UTF8_PATH, &step.path, message).help("rename it"));
            return None;
        }
        if is_wanted && matches!(entry.kind, FileKind::Folder | FileKind::Special) {
            diagnostics.push(self.not_a_file(&step.path));
        }
        Some(step)
    }

    fn may_lead_to_skills(&self, folder: &Folder, entry: &ListedEntry, path: &str) -> bool {
        matches!(entry.kind, FileKind::Folder | FileKind::Link)
            && folder.reason_to_skip(&entry.name).is_none()
            && self.pruning.as_ref().is_none_or(|pruning| pruning.enters(path))
    }

    fn ignored_skill(&self, folder: &Folder, step: &Step, hit: &IgnoreMatch) -> Option<Diagnostic> {
        if !folder.in_location || !(step.is_wanted || self.holds_skill(folder, &step.path)) {
            return None;
        }
        let message = format!("ignored by {}", hit.describe(self.settings.root));
        let help = if hit.is_inherited {
            "to keep it, add it with `git add -f`".to_owned()
        } else {
            let file = if hit.is_from_git() { ".gitignore" } else { ".ignore file" };
            format!("to keep it, add `!{}` to a {file} beside it", path::file_name(&step.path))
        };
        Some(self.report(&rules::IGNORED_SKILL, &step.path, message).help(help))
    }
}
