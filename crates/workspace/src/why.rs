//! Decides what `why` was asked about, and adds which clients see it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillmap_core::fs::resolve;
use skillmap_core::fs::synced::{CopyRecord, FolderRecord};
use skillmap_core::model::{Index, SkillId};
use skillmap_core::query::{Explanation, Verdict, find_skill_by_name};

use crate::{CLIENTS, ClientView, Error, Result, Scanned, Workspace};

impl Workspace {
    /// What became of a path, or of every skill that answers to a name.
    pub fn why(&self, subject: &str) -> Result<Scanned<Vec<Explanation>>> {
        let mut explained = self.explain(subject)?;
        let is_loaded = |answer: &&mut Explanation| answer.verdict == Verdict::Loaded;
        let mut loaded = explained.value.iter_mut().filter(is_loaded).peekable();
        if loaded.peek().is_some() {
            let views = self.client_views(&CLIENTS.iter().collect::<Vec<_>>(), &explained.index);
            for answer in loaded {
                answer.reasons.extend(answer.id.iter().flat_map(|id| who_sees(id, &views)));
            }
        }
        Ok(explained)
    }

    fn explain(&self, subject: &str) -> Result<Scanned<Vec<Explanation>>> {
        let request = self.context.agent_view();
        let index = self.project.scan_to_explain(&request);
        let explainer = self.project.explainer(&request, &index);

        let paths = self.context.meanings(Path::new(subject));
        let existing = paths.iter().find(|path| path.symlink_metadata().is_ok());
        let has_punctuation = subject.contains(['/', '\\', '.']);
        if let Some(path) = existing.filter(|_| has_punctuation) {
            let Some(source) = self.source_of_entry(path, &index) else {
                return Ok(Scanned { value: explainer.explain_path(path), index });
            };
            let mut value = explainer.explain_path(&source);
            for answer in &mut value {
                answer.reasons.insert(0, format!("`skillmap sync` made {subject} from this"));
            }
            return Ok(Scanned { value, index });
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

    /// If `path` is or lies in an entry that `sync` made, what that stands for.
    fn source_of_entry(&self, path: &Path, index: &Index) -> Option<PathBuf> {
        path.ancestors().take_while(|entry| *entry != self.root()).find_map(|entry| {
            let (folder, name) = (resolve(entry.parent()?), entry.file_name()?.to_str()?);
            if let Some(copy) = CopyRecord::read(&folder.join(name)) {
                return Some(index.get(&copy.id)?.real_file());
            }
            FolderRecord::read(&folder)?.own_link(&folder, name).map(|_| resolve(path))
        })
    }
}

/// A line for the clients that see a skill, and one for each reason why others do not.
fn who_sees(id: &SkillId, views: &[ClientView]) -> Vec<String> {
    let seeing = views.iter().filter(|view| view.sees.iter().any(|seen| seen.id == *id));
    let seeing: Vec<_> = seeing.map(|view| view.client.id).collect();
    let mut lines = vec![format!(
        "seen by {}",
        if seeing.is_empty() { "no client".into() } else { seeing.join(", ") }
    )];
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for view in views {
        if let Some(missed) = view.misses.iter().find(|missed| missed.id == *id) {
            by_cause.entry((&missed.reason, &missed.help)).or_default().push(view.client.id);
        }
    }
    for ((reason, help), clients) in by_cause.into_iter().rev() {
        lines.push(format!("missed by {}: {reason}; {help}", clients.join(", ")));
    }
    lines
}
