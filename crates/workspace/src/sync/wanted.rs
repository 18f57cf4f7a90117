//! Decides which skills get an entry, and whether each is a link or a copy.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use skillmap_abi::path;
use skillmap_core::config::{SyncConfig, SyncMode};
use skillmap_core::model::{Index, Origin, Skill};

use super::names::{self, Occupants};
use super::target::{Existing, Target};
use crate::by_file::{Holder, SkillsByFile};
use crate::clients::{Flaw, SKILL_FILE};

/// A skill that every target should hold.
pub(super) struct Wanted<'a> {
    pub(super) skill: &'a Arc<Skill>,
    /// The entry's name, and the `name` in a copy's header.
    pub(super) name: String,
    pub(super) form: Form,
    /// The skill's real folder.
    pub(super) folder: PathBuf,
    /// The real folders of the skills inside it, which a copy leaves out.
    pub(super) nested: Vec<PathBuf>,
    /// The targets that hold it already, by no doing of `sync`.
    pub(super) in_place: Vec<&'a Path>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Link,
    /// With the reason why a link would not do.
    Copy(&'static str),
    /// A SKILL.md that says how to call it.
    Stub,
}

/// Whether `[sync]` takes this skill.
pub(crate) fn is_selected(skill: &Skill, config: &SyncConfig) -> bool {
    let is_named_by = |globs| super::globs::names(globs, skill);
    let is_included = if config.include.is_empty() {
        !skill.kind.is_generated()
    } else {
        is_named_by(&config.include)
    };
    // A committed entry must not stand for a skill that only this clone has.
    let is_personal = skill.origin() == Origin::Project && !skill.is_in_project_view();
    is_included && !is_named_by(&config.exclude) && !(config.commit && is_personal)
}

pub(super) fn choose<'a>(
    index: &'a Index,
    config: &SyncConfig,
    targets: &'a [Target],
) -> Vec<Wanted<'a>> {
    let by_file = SkillsByFile::new(index);
    let mut occupants = Occupants::default();
    let mut in_place = FxHashMap::<&str, Vec<&Path>>::default();
    let filled = || targets.iter().filter(|target| target.is_filled);
    for target in filled() {
        for (name, _) in target.entries.iter().filter(|(_, kind)| matches!(kind, Existing::Foreign))
        {
            if let Some(Holder { winner, .. }) = by_file.in_folder(&target.folder.join(name)) {
                occupants.entry(name.to_lowercase()).or_default().push(Some(winner.id().as_str()));
                in_place.entry(winner.id().as_str()).or_default().push(&target.folder);
            }
        }
    }
    // A module or a `skill.md` may lie in a target, where its entry then needs another name.
    for skill in index.skills().iter().filter(|skill| path::file_name(&skill.from()) != SKILL_FILE)
    {
        let file = skill.real_file();
        let inside =
            filled().filter_map(|target| file.strip_prefix(&target.folder).ok()?.iter().next());
        inside.for_each(|name| {
            occupants.entry(name.to_string_lossy().to_lowercase()).or_default().push(None)
        });
    }

    let skills: Vec<_> = index.skills().iter().filter(|skill| is_selected(skill, config)).collect();
    let names = names::assign(&skills, &occupants);
    let nested = by_file.nested();
    let mut all = Vec::with_capacity(skills.len());
    for (skill, name) in skills.into_iter().zip(names) {
        let mut folder = skill.real_file();
        folder.pop();
        let mut wanted = Wanted {
            skill,
            name,
            form: Form::Stub,
            nested: nested.get(folder.as_path()).cloned().unwrap_or_default(),
            in_place: in_place.remove(skill.id().as_str()).unwrap_or_default(),
            folder,
        };
        if !skill.kind.is_callable() {
            wanted.form = reason_to_copy(&wanted, config, targets).map_or(Form::Link, Form::Copy);
        }
        all.push(wanted);
    }
    all
}

/// Why a link would not load, exactly once, in every client.
fn reason_to_copy(
    wanted: &Wanted<'_>,
    config: &SyncConfig,
    targets: &[Target],
) -> Option<&'static str> {
    let Wanted { skill, name, folder, .. } = wanted;
    if path::file_name(&skill.from()) != SKILL_FILE {
        return Some("its file is not called SKILL.md");
    }
    if let Some(flaw) = Flaw::all_of(skill).next() {
        return Some(flaw.describe());
    }
    if *name != names::plain_name(skill) {
        return Some("its name is taken or reserved");
    }
    // A skill that already lies in one target is linked even so. A copy would get another name, and a
    // client that reads both targets would list it twice.
    if skill.declared_name() != Some(name) && wanted.in_place.is_empty() {
        return Some("its name breaks the standard");
    }
    if !wanted.nested.is_empty() || targets.iter().any(|target| target.folder.starts_with(folder)) {
        return Some("other skills lie inside it");
    }
    if config.commit && skill.origin() == Origin::Dependency {
        return Some("a clone lacks it until its packages are installed");
    }
    (config.mode == SyncMode::Copy).then_some("`mode` is \"copy\"")
}
