//! Finds the skills that a change cannot have affected. Copying them out of the base would take
//! longer than all the rest of a comparison.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;
use skillmap_core::model::FullSkill;

use super::base::is_side_file;
use super::git::{Entry, Mode};

/// The instructions whose folders are untouched, and that neither hold a skill nor lie in one.
pub(super) fn find<'a>(
    root: &Path,
    skills: &[&'a FullSkill],
    entries: &[Entry],
    touched: &BTreeSet<String>,
) -> Vec<&'a FullSkill> {
    let links = || entries.iter().filter(|entry| entry.mode == Mode::Link).map(|link| &link.path);
    let may_move_ids =
        |file: &String| is_side_file(path::file_name(file)) || root.join(file).is_symlink();
    if touched.iter().any(may_move_ids) || links().any(|link| touched.contains(link)) {
        return Vec::new();
    }
    let changed: FxHashSet<_> =
        touched.iter().chain(links()).flat_map(|file| path::ancestors(file)).collect();
    let is_skill_md = |file: &&String| path::file_name(file).eq_ignore_ascii_case("SKILL.md");
    let files = entries.iter().map(|entry| &entry.path).chain(touched).filter(is_skill_md);
    let skill_folders: FxHashSet<_> = files.map(|file| path::parent(file)).collect();
    let mut skills_within = FxHashMap::<&str, usize>::default();
    for above in skill_folders.iter().flat_map(|folder| path::ancestors(folder)) {
        *skills_within.entry(above).or_default() += 1;
    }
    let is_settled = |skill: &&FullSkill| {
        let source = skill.from();
        let folder = path::parent(&source);
        !skill.kind.is_callable()
            && !changed.contains(folder)
            && skill.real_file().ends_with(&*source)
            && skills_within.get(folder) == Some(&1)
            && !path::ancestors(folder).skip(1).any(|above| skill_folders.contains(above))
    };
    skills.iter().copied().filter(is_settled).collect()
}

/// Whether one of the base's other skills could have clashed with a settled one.
pub(super) fn has_rival(settled: &[&FullSkill], others: &[FullSkill]) -> bool {
    let names = |skill: &FullSkill| {
        [skill.slash_name(), skill.display_name()]
            .map(|name| path::qualify(skill.scope(), &path::slug(name)))
    };
    let taken: FxHashSet<_> = others.iter().flat_map(names).collect();
    !taken.is_empty()
        && settled.iter().any(|skill| names(skill).iter().any(|name| taken.contains(name)))
}
