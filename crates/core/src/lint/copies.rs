//! Finds the copies of a skill that have the same SKILL.md and differ in their other files.

use std::collections::BTreeSet;
use std::ffi::OsString;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::content::SkillFolder;
use crate::discover::ProjectFiles;
use crate::model::{Clash, Diagnostic, Index, rules, text};

/// Turns the note on each such copy into a warning.
pub(super) fn check(
    index: &mut Index,
    project: ProjectFiles<'_>,
    skill_folders: &FxHashSet<OsString>,
) {
    let drifted = |Clash { winner, loser }: &Clash| {
        if winner.links().is_none() || winner.source_digest != loser.source_digest {
            return None;
        }
        let folders = [winner, loser].map(|skill| SkillFolder::new(skill, project, skill_folders));
        let file = first_difference(&folders)?;
        let message = format!(
            "`{}` is shadowed by {}, and their `{file}` differs",
            loser.id(),
            winner.from()
        );
        Some((loser.from().into_owned(), message))
    };
    let mut messages: FxHashMap<_, _> = index.clashes.par_iter().filter_map(drifted).collect();
    for note in
        index.diagnostics.iter_mut().filter(|one| one.rule.name == rules::SHADOWED_COPY.name)
    {
        if let Some(message) = messages.remove(&note.path) {
            let help = "keep one, and let `skillmap sync` make the other".to_owned();
            let rule = &rules::SHADOWED;
            *note = Diagnostic {
                rule,
                severity: rule.severity,
                message,
                help: Some(help),
                ..note.clone()
            };
        }
    }
}

fn first_difference(folders: &[SkillFolder<'_>; 2]) -> Option<String> {
    let files: BTreeSet<_> = folders.iter().flat_map(SkillFolder::files).collect();
    let differs = |file: &&String| {
        let [winner, loser] =
            folders.each_ref().map(|folder| folder.read(file).map(|bytes| text::digest(&bytes)));
        winner != loser && !folders.iter().any(|folder| folder.is_left_out(file))
    };
    files.into_iter().find(differs).cloned()
}
