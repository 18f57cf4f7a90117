//! The rules that no single scanner can check, the levels that `[lint]` sets, and `--fix`.

mod content;
mod copies;
mod fix;
mod levels;
mod links;
mod loose;
mod names;
mod schemas;
mod settings;
mod similar;
mod uncommitted;

use std::ffi::OsString;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::content::{Checked, Checks, SkillFolder};
pub use self::content::{Powers, mask_secrets};
pub use self::fix::{FixPreview, FixReport, apply_fixes, preview_fixes};
pub(crate) use self::levels::{apply_levels, check_levels};
use crate::config::Config;
use crate::discover::ProjectFiles;
use crate::fs::git::Repository;
use crate::model::{Diagnostic, FullSkill, Index, RelPath, Skill, rules};
use crate::scan::ConfiguredScanner;

/// The findings in the files of the `wanted` skills, of the rules that need no other skill.
pub(crate) fn check_files(
    files: ProjectFiles<'_>,
    config: &Config,
    skills: &[FullSkill],
    wanted: impl Fn(&Skill) -> bool + Sync,
) -> Vec<Diagnostic> {
    let folders = folders_of(skills);
    let checks = Checks::new(&config.lint, files, None);
    let chosen = skills.par_iter().filter(|skill| skill.links().is_some() && wanted(skill));
    let mut found = chosen
        .flat_map_iter(|skill| checks.run(&SkillFolder::new(skill, files, &folders)).diagnostics)
        .collect();
    apply_levels(&config.lint, &mut found);
    found
}

/// The folders that hold a skill's resources.
fn folders_of(skills: &[impl AsRef<Skill>]) -> FxHashSet<OsString> {
    let with_folder = skills.iter().map(AsRef::as_ref).filter(|skill| skill.links().is_some());
    with_folder.map(|skill| skill.base_dir().into()).collect()
}

/// What the rules need besides the index.
pub(crate) struct Linter<'a> {
    pub(crate) files: ProjectFiles<'a>,
    pub(crate) config: &'a Config,
    pub(crate) scanners: &'a [ConfiguredScanner],
    /// Each folder of skills that the walk entered.
    pub(crate) location_folders: &'a [RelPath],
    /// The project's repository, if its checkout may lack some files.
    pub(crate) partial_repository: Option<&'a Repository>,
}

impl Linter<'_> {
    /// Adds the findings of every rule to a merged index.
    pub(crate) fn lint(&self, index: &mut Index) {
        let Self { files, config, .. } = *self;
        let is_on = |rule| config.lint.is_on_anywhere(rule);
        // A client may load a skill that lost a clash here, so those are checked too.
        let losers = index.clashes.iter().map(|clash| clash.loser.clone());
        let all: Vec<_> = index.skills.iter().cloned().chain(losers).collect();
        let has_folder = |skill: &&Arc<Skill>| skill.links().is_some();
        let skill_folders = folders_of(&all);

        let checks = Checks::new(&config.lint, files, self.partial_repository);
        let check = |skill: &Arc<Skill>| {
            let mut checked = Checked::default();
            if has_folder(&skill) {
                checked = checks.run(&SkillFolder::new(skill, files, &skill_folders));
            }
            checked.diagnostics.extend(schemas::check(skill));
            (checked.diagnostics, checked.body)
        };
        let (found, bodies): (Vec<_>, Vec<_>) = all.par_iter().map(check).unzip();
        let mut found = found.concat();
        found.extend(similar::check(
            &index.skills,
            &bodies[..index.skills.len()],
            is_on(&rules::OVERLAPPING_SKILLS),
        ));
        found.extend(names::check(index));
        found.extend(uncommitted::ignored_by_user(files, &index.skills));
        found.extend(links::checked_out_as_text(files.root, &config.locations));
        if is_on(&rules::LOOSE_SKILL) {
            found.extend(loose::check(index, files, self.location_folders));
        }
        index.diagnostics.extend(found);
        copies::check(index, files, &skill_folders);

        // What a setting is for may lie in the part of the project that was not seen.
        if index.is_complete() && !self.partial_repository.is_some_and(Repository::is_partial) {
            let resources_of = |skill: &Arc<Skill>| {
                let folder = SkillFolder::new(skill, files, &skill_folders);
                folder.files().iter().map(|file| folder.label(file)).collect::<Vec<_>>()
            };
            let resources = || all.iter().filter(has_folder).flat_map(resources_of).collect();
            let unused = settings::check(index, config, self.scanners, resources);
            index.diagnostics.extend(unused);
        }
        fix::withdraw_from_read_only(files.root, &mut index.diagnostics);
    }
}
