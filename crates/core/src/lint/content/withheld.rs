//! Finds the files that a skill names and that agents would not be served.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::{Checks, Document, Finding, line_around};
use crate::fs::{Withheld, disk};
use crate::model::rules;

const LONGEST_PATH: usize = 300;

pub(super) fn check(document: &Document<'_>, checks: &Checks<'_>) -> Vec<Finding> {
    let (folder, text) = (document.folder, document.text);
    let mut names = Vec::new();
    if folder.skill.source.siblings.has_anything {
        let _ = disk::list(&folder.base, |name, _| names.extend(name.to_str().map(str::to_owned)));
    }
    names.retain(|name| name != folder.own_file());
    let mentions = names.iter().flat_map(|name| {
        let paths = memmem::find_iter(text.as_bytes(), name).filter_map(|at| path_at(text, at));
        paths.filter(move |(file, _)| file.split('/').next() == Some(name))
    });
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for (file, span) in mentions {
        if !seen.insert(file) || checks.is_plainly_served(&folder.label(file)) {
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

/// The word around `offset`, if it could be a relative path such as `.env` or `scripts/run.sh`.
fn path_at(text: &str, offset: usize) -> Option<(&str, Range<usize>)> {
    let is_in_path = |c: char| c.is_alphanumeric() || "._-/@+".contains(c);
    let line = line_around(text, offset, LONGEST_PATH);
    let start = line.start + text[line.start..offset].trim_end_matches(is_in_path).len();
    let end = line.end - text[offset..line.end].trim_start_matches(is_in_path).len();
    let (before, word) = (&text[..start], &text[start..end]);
    let is_marked = before.ends_with('`') || before.ends_with("](");
    // A variable such as `${CLAUDE_SKILL_DIR}` stands for the skill's folder.
    let prefix = if before.ends_with('}') { "/" } else { "./" };
    let file = word.strip_prefix(prefix).unwrap_or(word).trim_end_matches('.');
    (is_marked || file.contains(['.', '/'])).then_some((file, start..end))
}
