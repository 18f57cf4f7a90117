//! Gives each skill a name that every client takes and no other skill has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;
use skillmap_core::model::{Origin, Skill, text};

use crate::clients::LONGEST_NAME;

/// Claude Code keeps this folder for itself.
const RESERVED: &str = "synced";

/// The ids of the skills that already lie in the targets, by their folders' names in lower case.
/// `None` stands for a skill that clients cannot read, such as a module.
pub(super) type Occupants<'a> = FxHashMap<String, Vec<Option<&'a str>>>;

/// The name that a skill gets if no other wants it. It may be empty or too long.
pub(super) fn plain_name(skill: &Skill) -> String {
    let declared = standard_name(skill.declared_name().unwrap_or_default());
    if declared.is_empty() { standard_name(skill.slash_name()) } else { declared }
}

/// Lower-case ASCII letters and digits, with single hyphens between words.
fn standard_name(text: &str) -> String {
    let ascii = deunicode::deunicode(text).to_ascii_lowercase();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}

/// One name for each of `skills`, in their order.
pub(super) fn assign(skills: &[&Arc<Skill>], occupants: &Occupants<'_>) -> Vec<String> {
    let mut names: Vec<_> = skills.iter().map(|skill| plain_name(skill)).collect();
    let is_usable = |name: &str, skill: &Skill| {
        let is_own = |occupant: &Option<&str>| *occupant == Some(skill.id().as_str());
        (1..=LONGEST_NAME).contains(&name.len())
            && name != RESERVED
            && occupants.get(name).is_none_or(|occupants| occupants.iter().all(is_own))
    };

    let mut order: Vec<_> = (0..skills.len()).collect();
    order.sort_by_key(|&at| (&names[at], claim(skills[at], &names[at])));
    let mut renamed = Vec::new();
    for group in order.chunk_by(|&a, &b| names[a] == names[b]) {
        let (first, name) = (skills[group[0]], &names[group[0]]);
        // Among packages no skill has the better right, so each takes its scope.
        let is_best = first.scope().is_empty()
            || group.get(1).is_none_or(|&next| skills[next].origin() != first.origin());
        let keeps = is_best && is_usable(name, first);
        renamed.extend(&group[usize::from(keeps)..]);
    }

    let options: Vec<_> =
        renamed.iter().map(|&at: &usize| longer_names(skills[at], &names[at])).collect();
    let mut demand = FxHashMap::<&str, usize>::default();
    for of_one in &options {
        let distinct: FxHashSet<_> = of_one.iter().collect();
        distinct.into_iter().for_each(|name| *demand.entry(name).or_default() += 1);
    }
    let plain: FxHashSet<_> =
        if renamed.is_empty() { Default::default() } else { names.iter().cloned().collect() };
    for (&at, of_one) in renamed.iter().zip(&options) {
        let is_free = |name: &&String| {
            demand[name.as_str()] == 1 && !plain.contains(*name) && is_usable(name, skills[at])
        };
        names[at] =
            of_one.iter().find(is_free).cloned().unwrap_or_else(|| hashed(skills[at], &names[at]));
    }
    names
}

/// Of namesakes, the lowest has the best right to the plain name.
fn claim(skill: &Skill, name: &str) -> (Origin, bool, bool) {
    (skill.origin(), !skill.scope().is_empty(), skill.local_id() != name)
}

/// From the least to the most qualified: `web-deploy`, `apps-web-deploy`, then the same with the
/// whole local id, for namesakes in one scope.
fn longer_names(skill: &Skill, name: &str) -> Vec<String> {
    let scope = path::strip(skill.scope(), "node_modules").unwrap_or(skill.scope());
    let starts = scope.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
    let prefixes: Vec<_> = starts.map(|start| &scope[start..]).collect();
    let mut names = Vec::new();
    for last in [name, skill.local_id()] {
        names.extend(prefixes.iter().map(|prefix| standard_name(&format!("{prefix}-{last}"))));
    }
    if skill.kind.is_callable() {
        names.push(format!("run-{name}"));
    }
    names
}

/// The last resort, which any id can be given.
fn hashed(skill: &Skill, name: &str) -> String {
    let hash = format!("{:08x}", text::digest(skill.id().as_bytes()) as u32);
    standard_name(&format!("{}-{hash}", &name[..name.len().min(LONGEST_NAME - hash.len() - 1)]))
}
