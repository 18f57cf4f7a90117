//! Decides whether `why` was asked about a path or a name.

use std::path::Path;

use skillmap_core::query::{Explanation, find_skill_by_name};

use crate::{Error, Result, Scanned, Workspace};

impl Workspace {
    /// What became of a path, or of every skill that answers to a name.
    pub fn why(&self, subject: &str) -> Result<Scanned<Vec<Explanation>>> {
        let request = self.context.agent_view();
        let index = self.project.scan_to_explain(&request);
        let explainer = self.project.explainer(&request, &index);

        let paths = self.context.meanings(Path::new(subject));
        let existing = paths.iter().find(|path| path.symlink_metadata().is_ok());
        let has_punctuation = subject.contains(['/', '\\', '.']);
        if let Some(path) = existing.filter(|_| has_punctuation) {
            return Ok(Scanned { value: explainer.explain_path(path), index });
        }
        let by_name = explainer.explain_name(subject);
        if !by_name.is_empty() {
            return Ok(Scanned { value: by_name, index });
        }
        // `apps/web:deploy` is an id, though it has a slash.
        let may_be_path = existing.is_some() || (has_punctuation && !subject.contains(':'));
        if !may_be_path && let Err(error) = find_skill_by_name(index.skills(), subject, "") {
            let blockers = index.diagnostics().iter().filter(|found| found.is_incomplete());
            let error = self.point_to_dependencies(error);
            return Err(Error::from(error).with(blockers.cloned().collect()));
        }
        Ok(Scanned { value: explainer.explain_path(existing.unwrap_or(&paths[0])), index })
    }
}
