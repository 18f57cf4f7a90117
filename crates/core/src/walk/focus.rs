//! Narrows a scan to one part of a monorepo.

use std::sync::Arc;

use skillmap_abi::{Location, path};

use super::LocationRank;
use crate::config::Config;
use crate::{Kind, Project, Skill};

/// The part of the project that a command is about.
#[derive(Clone, Debug)]
pub enum Focus {
    /// The skills whose files lie under this folder, and those of the scopes above it.
    Folder(String),
    /// The skills of this very scope.
    Scope(String),
}

impl Focus {
    /// Whether a skill that lay where `link` does would be kept.
    pub(crate) fn keeps_link(&self, link: &str, config: &Config) -> bool {
        let Self::Folder(folder) = self else { return false };
        path::is_within(link, folder)
            || Location::around(link, &config.locations)
                .is_some_and(|location| path::is_within(folder, location.scope))
    }

    /// Whether it keeps a skill that would take its id from any link in the tree that led to it.
    pub(crate) fn keeps_one_without_location(&self, skills: &[Arc<Skill>]) -> bool {
        skills.iter().any(|skill| is_loose(skill) && self.keeps(skill))
    }

    pub(crate) fn keeps(&self, skill: &Skill) -> bool {
        match self {
            Self::Scope(scope) => skill.scope() == scope,
            Self::Folder(folder) => {
                let (file, source) = (skill.from(), &skill.source);
                // Instructions in no location have the root's ids, but belong where they lie.
                let home = if is_loose(skill) && skill.scope().is_empty() {
                    path::parent(&file)
                } else {
                    skill.scope()
                };
                let real = source.real_in_tree().filter(|_| source.tree.is_project());
                path::is_within(&file, folder)
                    || path::is_within(folder, home)
                    || real.is_some_and(|real| path::is_within(&real, folder))
            }
        }
    }
}

fn is_loose(skill: &Skill) -> bool {
    skill.kind == Kind::Instructions
        && skill.rank.location == LocationRank::None
        && skill.source.tree.is_project()
}

/// The folders that the walk must enter to find all that a [`Focus`] keeps.
pub(super) struct Pruning<'a> {
    folder: &'a str,
    /// The folders, relative to a scope above, in which that scope's skills can be.
    anchors: Vec<&'a str>,
}

impl<'a> Pruning<'a> {
    /// `None` if a scope's files could be anywhere, as with a plugin's globs.
    pub(super) fn new(focus: &'a Focus, project: &'a Project) -> Option<Self> {
        let (Focus::Folder(folder) | Focus::Scope(folder)) = focus;
        let mut anchors = Vec::new();
        if let Focus::Folder(_) = focus {
            anchors.extend(project.config.locations.iter().map(String::as_str).chain(["skills"]));
            for scanner in project.scanners.iter().filter(|scanner| scanner.is_active()) {
                scanner.is_stock.then_some(())?;
                anchors.extend(
                    scanner
                        .globs
                        .patterns()
                        .map(literal_folders)
                        .filter(|anchor| !anchor.is_empty()),
                );
            }
        }
        (!folder.is_empty()).then_some(Self { folder, anchors })
    }

    pub(super) fn enters(&self, path: &str) -> bool {
        let on_one_line = |a, b| path::is_within(a, b) || path::is_within(b, a);
        let is_anchored = |rest: &str| {
            let in_client = rest.starts_with('.')
                && rest.split_once('/').is_none_or(|(_, below)| path::is_within(below, "skills"));
            in_client
                || self
                    .anchors
                    .iter()
                    .any(|anchor| path::is_within(rest, anchor) || path::is_within(anchor, rest))
        };
        on_one_line(path, self.folder)
            || (!self.anchors.is_empty()
                && path::ancestors(self.folder)
                    .filter_map(|scope| path::strip(path, scope))
                    .any(is_anchored))
    }
}

/// `spec/seeds` for `**/spec/seeds/*.seed.ts`.
fn literal_folders(glob: &str) -> &str {
    let glob = glob.trim_start_matches("**/");
    path::parent(&glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())])
}
