//! The findings of the risk rules that the base lacks.

use rustc_hash::FxHashSet;
use skillmap_abi::path;
use skillmap_core::model::{Diagnostic, FullSkill};

use super::compare::{Pair, Trees};

const RULES: [&str; 5] =
    ["secret", "hidden-characters", "hidden-instructions", "broad-tools", "risky-command"];

pub(super) fn find(
    trees: &Trees<'_>,
    [before, after]: [&[FullSkill]; 2],
    added: &[&FullSkill],
    renamed: &[Pair<'_>],
) -> Vec<Diagnostic> {
    if trees.touched.is_empty() {
        return Vec::new();
    }
    let folder = |skill: &FullSkill| path::parent(&skill.from()).to_owned();
    let new_folders: FxHashSet<_> = added.iter().map(|skill| folder(skill)).collect();
    let mut risks = trees.new.lint_files(after, |skill| {
        trees.may_differ(skill) || new_folders.contains(path::parent(&skill.from()))
    });
    risks.retain(|risk| RULES.contains(&risk.rule.name.as_str()));
    // The copy of the base lacks untouched resources, whose old findings would all look new.
    risks.retain(|risk| {
        trees.is_touched(&trees.new.root.join(&risk.path))
            || path::ancestors(&risk.path).any(|above| new_folders.contains(above))
    });
    if risks.is_empty() {
        return risks;
    }
    let moves: Vec<_> = renamed.iter().map(|(old, new)| (folder(old), folder(new))).collect();
    let mut known = FxHashSet::default();
    for old in trees.old.lint_files(before, |skill| trees.may_differ(skill)) {
        let moved = moves
            .iter()
            .find_map(|(from, to)| Some(path::child(to, path::strip(&old.path, from)?)));
        known.insert((moved.unwrap_or(old.path), old.evidence, old.message));
    }
    risks.retain(|risk| !known.contains(&(risk.path.clone(), risk.evidence, risk.message.clone())));
    risks
}
