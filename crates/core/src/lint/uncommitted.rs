//! Finds the skills that the manifest holds and git will not commit.

use std::sync::Arc;

use rayon::prelude::*;
use skillmap_abi::path;

use crate::discover::ProjectFiles;
use crate::fs::Withheld;
use crate::fs::ignores::{Ignores, Sources};
use crate::fs::servable::{Policy, Servable};
use crate::model::{Diagnostic, Skill, rules};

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
