//! Finds the one skill that a name means.

use skillmap_abi::path;
use unicode_normalization::UnicodeNormalization;

use crate::model::{Origin, Skill, text};

/// Why a name means no single skill.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LookupError {
    /// Nothing answers to it.
    #[error(
        "no skill is called `{name}`{}{}",
        listed(NOT_INCLUDED, not_included, ""),
        listed("; did you mean ", near, "?")
    )]
    Missing {
        /// The name as given.
        name: String,
        /// The ids of skills with a similar name.
        near: Vec<String>,
        /// The installed packages that might have it, and whose skills do not load.
        not_included: Vec<String>,
    },
    /// Several skills answer to it equally well.
    #[error("`{name}` could mean several skills{}", listed(": ", ids, ""))]
    Ambiguous {
        /// The name as given.
        name: String,
        /// Their ids.
        ids: Vec<String>,
    },
}

const NOT_INCLUDED: &str =
    "; `include` under [dependencies] in skills.toml would load the skills of ";

fn listed(before: &str, ids: &[String], after: &str) -> String {
    const MOST: usize = 20;
    if ids.is_empty() {
        String::new()
    } else {
        format!("{before}{}{after}", text::some_of(ids, MOST))
    }
}

impl Skill {
    /// The names that it answers to after its local id.
    pub(crate) fn other_names(&self) -> impl Iterator<Item = &str> {
        [self.slash_name(), self.display_name()]
            .into_iter()
            .chain(self.metadata().aliases.iter().map(String::as_str))
    }
}

/// A name without the `/` or `/skill:` of a slash command.
pub(crate) fn bare(name: &str) -> &str {
    let name = name.trim();
    let has_prefix = name.get(..7).is_some_and(|prefix| prefix.eq_ignore_ascii_case("/skill:"));
    if has_prefix { &name[7..] } else { name.strip_prefix('/').unwrap_or(name) }
}

pub(crate) fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

fn is_same(name: &str, folded: &str) -> bool {
    if name.is_ascii() { name.eq_ignore_ascii_case(folded) } else { fold(name) == folded }
}

/// Finds a skill by its id, slash name, display name or alias, ignoring case and a leading `/` or
/// `/skill:`.
///
/// A name with a scope is exact, and `:deploy` means the root's. A bare name is tried in the
/// scopes around `working_folder`, nearest first, and then in all others; `""` is the root.
/// A dependency's skill comes after all of the project's, and before the user's.
pub fn find_skill_by_name<'a, S: AsRef<Skill>>(
    skills: &'a [S],
    name: &str,
    working_folder: &str,
) -> Result<&'a S, LookupError> {
    let typed = bare(name);
    let mut best = best_matches(skills, name, working_folder);
    match best.len() {
        1 => Ok(best.remove(0)),
        0 => Err(LookupError::Missing {
            name: typed.to_owned(),
            near: near(skills, typed),
            not_included: Vec::new(),
        }),
        _ => Err(LookupError::Ambiguous {
            name: typed.to_owned(),
            ids: best.iter().map(|skill| skill.as_ref().id.to_string()).collect(),
        }),
    }
}

/// How a skill answers to a name within a scope, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Id,
    Other,
    Linked,
}

/// The skills that answer to `typed` best. More than one means that it is ambiguous.
pub fn best_matches<'a, S: AsRef<Skill>>(
    skills: impl IntoIterator<Item = &'a S>,
    typed: &str,
    working_folder: &str,
) -> Vec<&'a S> {
    let typed = bare(typed);
    let folded = fold(typed);
    let scoped = folded.rsplit_once(':');
    let steps_to = |scope: &str| {
        let steps = path::ancestors(working_folder).position(|folder| folder == scope);
        steps.map_or(usize::MAX, |steps| steps + 1)
    };
    // Lower is better: how far the scope is, which kind of name, and whether the case differs.
    let distance = |skill: &Skill| {
        if scoped.is_some_and(|(scope, local)| {
            is_same(skill.local_id(), local) && is_same(skill.scope(), scope)
        }) {
            return Some((0, Name::Id, skill.id.as_str() != typed.trim_start_matches(':')));
        }
        let is_id = is_same(skill.local_id(), &folded);
        let answers = is_id || skill.other_names().any(|name| is_same(name, &folded));
        let own = answers.then(|| match steps_to(skill.scope()) {
            steps if is_id => (steps, Name::Id, steps != usize::MAX && skill.local_id() != typed),
            steps => (steps, Name::Other, false),
        });
        let links = skill.linked.iter().filter(|link| answers || link.name == folded);
        links.map(|link| (steps_to(&link.scope), Name::Linked, false)).chain(own).min()
    };
    let mut matches: Vec<_> =
        skills.into_iter().filter_map(|skill| Some((distance(skill.as_ref())?, skill))).collect();
    // A dependency's scope is near no folder, so its origin decides.
    let has = |origin| matches.iter().any(|(_, skill)| skill.as_ref().origin() == origin);
    if has(Origin::Dependency) {
        let has_better = has(Origin::Path) || has(Origin::Project);
        let lowest = if has_better { Origin::Project } else { Origin::Dependency };
        matches.retain(|(_, skill)| skill.as_ref().origin() <= lowest);
    }
    let least = matches.iter().map(|&(distance, _)| distance).min();
    matches
        .into_iter()
        .filter(|&(distance, _)| Some(distance) == least)
        .map(|(_, skill)| skill)
        .collect()
}

/// Up to three ids that `typed` may have been meant for.
fn near(skills: &[impl AsRef<Skill>], typed: &str) -> Vec<String> {
    let skills: Vec<&Skill> = skills.iter().map(AsRef::as_ref).collect();
    let local = fold(typed.rsplit(':').next().unwrap_or(typed));
    let names = text::near(
        &local,
        skills.iter().flat_map(|skill| skill.other_names().chain([skill.local_id()])),
    );
    let answering = names.iter().flat_map(|name| {
        skills.iter().filter(move |skill| {
            skill.local_id() == *name || skill.other_names().any(|other| other == *name)
        })
    });
    let containing =
        skills.iter().filter(|skill| local.len() > 2 && skill.local_id().contains(&local));
    let mut ids: Vec<String> = Vec::new();
    for skill in answering.chain(containing) {
        if !ids.iter().any(|id| id == skill.id.as_str()) {
            ids.push(skill.id.to_string());
        }
        if ids.len() == 3 {
            break;
        }
    }
    ids
}
