//! Matches the globs of `[sync]` and `[dependencies]`, and finds those that match nothing.

use skillmap_abi::{Globs, path};
use skillmap_core::config::{self, IdGlobs};
use skillmap_core::model::{Diagnostic, Index, Origin, Skill, rules};

use crate::Workspace;

/// A glob that names a group, as `apps/web:*` does `apps/web:data`, takes all that lies in it.
pub(super) fn names(globs: &IdGlobs, skill: &Skill) -> bool {
    let mut ids = path::ancestors(skill.local_id()).take_while(|id| !id.is_empty());
    ids.any(|id| globs.matches(skill.scope(), id))
}

pub(super) fn unmatched(workspace: &Workspace, index: &Index) -> Vec<Diagnostic> {
    let config = &workspace.project.config;
    let alone = |pattern: &str| Globs::new([pattern.to_owned()]).unwrap_or_default();
    let warning = |pattern: &str, table: &str, command: &str| {
        let message = format!("`{pattern}` under [{table}] matches no skill");
        Diagnostic::new(&rules::UNUSED_SETTING, config::FILE_NAME, message)
            .help(format!("`skillmap {command}` shows what there is"))
    };
    let mut found = Vec::new();
    for pattern in config.sync.include.patterns().chain(config.sync.exclude.patterns()) {
        let glob = alone(pattern).into();
        if !index.skills().iter().any(|skill| names(&glob, skill)) {
            found.push(warning(pattern, "sync", "list"));
        }
    }
    for pattern in config.dependencies.patterns() {
        let (glob, skills) = (alone(pattern), index.skills().iter());
        let mut packages = skills
            .filter(|skill| skill.origin() == Origin::Dependency)
            .filter_map(|skill| path::strip(skill.scope(), "node_modules"));
        if !packages.any(|package| glob.matches(package)) {
            found.push(warning(pattern, "dependencies", "deps"));
        }
    }
    found
}
