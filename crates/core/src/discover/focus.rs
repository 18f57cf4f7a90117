//! Narrows a scan to one part of a monorepo.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use skillmap_abi::{Location, path};

use super::WalkSettings;
use crate::model::{FollowedLink, Index, Kind, LocationRank, RelPath, Skill, SourceFile, paths};

/// The part of the project that a command is about.
#[derive(Clone, Debug)]
pub enum Focus {
    /// The skills whose files lie under this folder, and those of the scopes above it.
    Folder(RelPath),
    /// The skills of this very scope.
    Scope(RelPath),
}

impl Focus {
    /// Whether a skill that lay where `link` does would be kept.
    fn keeps_link(&self, link: &str, locations: &[String]) -> bool {
        let Self::Folder(folder) = self else { return false };
        path::is_within(link, folder)
            || Location::around(link, locations)
                .is_some_and(|location| path::is_within(folder, location.scope))
    }

    /// Whether the focus keeps a skill that lies in no location. A link elsewhere could give that
    /// skill another id, so the whole tree must be walked.
    pub(crate) fn keeps_one_without_location(&self, skills: &[Arc<Skill>]) -> bool {
        skills.iter().any(|skill| lies_in_no_location(skill) && self.keeps(skill))
    }

    pub(crate) fn keeps(&self, skill: &Skill) -> bool {
        match self {
            Self::Scope(scope) => skill.scope() == scope.as_str(),
            // Only the dependencies of this folder were searched.
            Self::Folder(_) if skill.source.tree.is_dependency() => true,
            Self::Folder(folder) => {
                let (file, source) = (skill.from(), &skill.source);
                // Instructions in no location have the root's ids, but belong where they lie.
                let home = if lies_in_no_location(skill) && skill.scope().is_empty() {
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

    /// Drops from `index` whatever does not concern this part of the project.
    pub(crate) fn narrow(
        &self,
        index: &mut Index,
        links: &[FollowedLink],
        settings: &WalkSettings<'_>,
    ) {
        let kept_links =
            links.iter().filter(|link| self.keeps_link(&link.link, &settings.config.locations));
        let linked: FxHashSet<_> =
            kept_links.map(|link| paths::under(settings.root, &link.target)).collect();
        let is_linked = |file: &SourceFile| {
            !linked.is_empty() && file.real_path().ancestors().any(|above| linked.contains(above))
        };
        index.skills.retain(|skill| self.keeps(skill) || is_linked(&skill.source));

        // A walk that could not be pruned also has diagnostics for other packages.
        let (Self::Folder(folder) | Self::Scope(folder)) = self;
        let is_elsewhere = |file: &&Arc<SourceFile>| {
            let package = file.package_folder();
            file.tree.is_project()
                && !is_linked(file)
                && !path::is_within(package, folder)
                && !path::is_within(folder, package)
        };
        let elsewhere: FxHashSet<_> =
            index.files.iter().filter(is_elsewhere).map(|file| file.path.as_str()).collect();
        index.diagnostics.retain(|diagnostic| {
            diagnostic.is_incomplete() || !elsewhere.contains(diagnostic.path.as_str())
        });
    }
}

fn lies_in_no_location(skill: &Skill) -> bool {
    skill.kind == Kind::Instructions
        && skill.rank.location == LocationRank::None
        && skill.source.tree.is_project()
}

/// The folders that the walk must enter to find all that a [`Focus`] keeps.
pub(super) struct Pruning<'a> {
    folder: &'a str,
    /// The folders in which a scope above keeps its skills, such as `.claude/skills` or `spec/seeds`.
    skill_folders: Vec<&'a str>,
}

impl<'a> Pruning<'a> {
    /// `None` if a scope's files could be anywhere, as with a plugin's globs.
    pub(super) fn new(focus: &'a Focus, settings: &'a WalkSettings<'a>) -> Option<Self> {
        let (Focus::Folder(folder) | Focus::Scope(folder)) = focus;
        let mut skill_folders = Vec::new();
        if let Focus::Folder(_) = focus {
            skill_folders
                .extend(settings.config.locations.iter().map(String::as_str).chain(["skills"]));
            for filter in settings.filters.iter().filter(|filter| filter.is_active) {
                if !filter.is_stock {
                    return None;
                }
                let folders = filter.globs.patterns().map(literal_folders);
                skill_folders.extend(folders.filter(|folder| !folder.is_empty()));
            }
        }
        if folder.is_empty() { None } else { Some(Self { folder, skill_folders }) }
    }

    pub(super) fn enters(&self, path: &str) -> bool {
        let is_above_or_below = |a, b| path::is_within(a, b) || path::is_within(b, a);
        let may_hold_skills = |rest: &str| {
            let in_client = rest.starts_with('.')
                && rest.split_once('/').is_none_or(|(_, below)| path::is_within(below, "skills"));
            in_client
                || self
                    .skill_folders
                    .iter()
                    .any(|known| path::is_within(rest, known) || path::is_within(known, rest))
        };
        is_above_or_below(path, self.folder)
            || (!self.skill_folders.is_empty()
                && path::ancestors(self.folder)
                    .filter_map(|scope| path::strip(path, scope))
                    .any(may_hold_skills))
    }
}

/// `spec/seeds` for `**/spec/seeds/*.seed.ts`.
fn literal_folders(glob: &str) -> &str {
    let glob = glob.trim_start_matches("**/");
    path::parent(&glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())])
}
