//! The rules about a skill's files: what git and agents will not get.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillmap_abi::{decode, path};

use crate::discover::{ProjectFiles, Resources};
use crate::fs::ignores::{Ignores, Sources};
use crate::fs::servable::{Policy, Servable};
use crate::fs::{Withheld, disk};
use crate::model::{Diagnostic, RegionFinder, Skill, rules};

/// A warning for each file that a skill names and that would not be served.
pub(super) fn withheld_resources(
    project: ProjectFiles<'_>,
    skills: &[Arc<Skill>],
) -> Vec<Diagnostic> {
    let with_files = skills.par_iter().filter(|skill| skill.source.siblings.has_anything);
    with_files.filter_map(|skill| withheld_in(project, skill)).flatten_iter().collect()
}

fn withheld_in(project: ProjectFiles<'_>, skill: &Skill) -> Option<Vec<Diagnostic>> {
    skill.links()?;
    let bytes = disk::read(&skill.source.real_path()).ok()?;
    let text = decode(&bytes)?;
    let mut names = FxHashSet::default();
    disk::list(&skill.base_dir(), |name, _| names.extend([name.to_owned()])).ok()?;

    let (mut resources, mut regions) = (None, RegionFinder::new(&text));
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for (file, span) in paths_in(&text) {
        let first = file.split('/').next().unwrap_or(file);
        if !names.contains(std::ffi::OsStr::new(first)) || !seen.insert(file) {
            continue;
        }
        let resources = resources.get_or_insert_with(|| Resources::of_linted(skill, Some(project)));
        let reason = match resources.as_ref()?.check(file) {
            // Nobody expects an agent to be handed `node_modules` or a virtual environment.
            Ok(()) | Err(Withheld::Absent | Withheld::NotLinked | Withheld::Litter(_)) => continue,
            Err(reason) => reason,
        };
        if skill.base_dir().join(file).is_file() {
            let message = format!("`{file}` is withheld from agents: {reason}");
            let help = "refer to a sample without secrets, or move the file where it is served";
            let warning = Diagnostic::new(&rules::WITHHELD_RESOURCE, skill.from(), message);
            found.push(warning.at(Some(&regions.of(span))).help(help));
        }
    }
    Some(found)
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

/// A warning for each skill that the manifest holds and the user's global ignore file hides.
pub(super) fn ignored_by_user(project: ProjectFiles<'_>, skills: &[Arc<Skill>]) -> Vec<Diagnostic> {
    let sources = Sources { tree: None, global: project.global_ignore };
    let Some(global) = Ignores::above(project.root, sources)
        .ok()
        .filter(|ignores| ignores.repository().is_some())
        .and_then(|ignores| ignores.personal_only())
    else {
        return Vec::new();
    };
    let policy = Policy { root: Some(project.root), exclude: &Default::default(), sources };
    let files = Servable::new(project.root.to_owned(), None, policy);
    let check = |skill: &Arc<Skill>| {
        let file = skill.source.real_in_tree().filter(|_| skill.is_in_project_view())?;
        // Asking every source means listing each folder again, so the user's own are asked first.
        path::ancestors(&file).find_map(|step| global.hides(step, step.len() < file.len()))?;
        let Err(Withheld::Ignored(rule)) = files.kind(&file) else { return None };
        let message = format!("git will not commit this skill: it is ignored by {rule}");
        let help = "add it with `git add -f`, or keep it out of the manifest in .git/info/exclude";
        Some(Diagnostic::new(&rules::UNCOMMITTED_SKILL, skill.from(), message).help(help))
    };
    skills.par_iter().filter_map(check).collect()
}
