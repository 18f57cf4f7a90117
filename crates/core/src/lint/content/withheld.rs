//! Finds the files that a skill names and that agents would not be served.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Checks, Document, Finding};
use crate::fs::{Withheld, disk};
use crate::model::rules;

pub(super) fn check(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    let folder = document.folder;
    let mut names = FxHashSet::default();
    if folder.skill.source.siblings.has_anything {
        let _ = disk::list(&folder.base, |name, _| names.extend(name.to_str().map(str::to_owned)));
    }
    names.remove(folder.own_file());
    if !names.iter().any(|name| document.text.contains(name)) {
        return Vec::new();
    }
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for (file, span) in paths_in(document.text) {
        if !names.contains(file.split('/').next().unwrap_or(file)) || !seen.insert(file) {
            continue;
        }
        let reason = match folder.withheld(file) {
            // Nobody expects an agent to be handed `node_modules` or a virtual environment.
            None | Some(Withheld::Absent | Withheld::NotLinked | Withheld::Litter(_)) => continue,
            Some(reason) => reason,
        };
        if folder.base.join(file).is_file() {
            let message = format!("`{file}` is withheld from agents: {reason}");
            let help = "refer to a sample without secrets, or move the file where it is served";
            found.push(Finding::new(&rules::WITHHELD_RESOURCE, span, message, help));
        }
    }
    found
}

/// Each word that could be a relative path, such as `.env` or `scripts/run.sh`.
fn paths_in(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let is_in_path = |c: char| c.is_alphanumeric() || "._-/@+".contains(c);
    text.split(move |c| !is_in_path(c)).filter_map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let before = &text[..start];
        let is_marked = before.ends_with('`') || before.ends_with("](");
        // A variable such as `${CLAUDE_SKILL_DIR}` stands for the skill's folder.
        let prefix = if before.ends_with('}') { "/" } else { "./" };
        let file = word.strip_prefix(prefix).unwrap_or(word).trim_end_matches('.');
        let is_path = !file.is_empty() && (is_marked || file.contains(['.', '/']));
        is_path.then_some((file, start..start + word.len()))
    })
}
