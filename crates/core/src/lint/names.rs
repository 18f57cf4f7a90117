//! Checks that each `next_skills` entry and each alias means exactly one skill.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;

use crate::model::{Diagnostic, Index, Skill, rules};
use crate::query::lookup::{bare, best_matches, fold};

/// The skills that might answer to a name, so that no lookup has to try them all.
#[derive(Default)]
struct Names<'a> {
    anywhere: FxHashMap<String, Vec<&'a Arc<Skill>>>,
    in_scope: FxHashMap<(&'a str, String), Vec<&'a Arc<Skill>>>,
    /// The first two skills that a name has meant from a scope. Thousands may share an alias.
    answers: FxHashMap<(&'a str, &'a str), Vec<&'a Arc<Skill>>>,
    /// The scopes in which a link shows a skill from elsewhere.
    linking_scopes: FxHashSet<&'a str>,
}

pub(super) fn check(index: &Index) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let refers = |skill: &&Arc<Skill>| {
        !(skill.metadata().aliases.is_empty() && skill.metadata().next_skills.is_empty())
    };
    let mut referring = index.skills.iter().filter(refers).peekable();
    if referring.peek().is_none() {
        return found;
    }
    let mut names = Names::new(&index.skills);
    let absent: FxHashSet<_> =
        index.kept.iter().flat_map(|entry| entry.names()).map(fold).collect();
    for skill in referring {
        let report = |rule, field, message| {
            Diagnostic::new(rule, skill.from(), message).at(skill.region_of(field))
        };
        for next in &skill.metadata().next_skills {
            let message = match names.find(next, skill.scope())[..] {
                [_] => continue,
                [] if absent.contains(&fold(bare(next))) => continue,
                [] => format!("`{next}` in `next_skills` names no skill"),
                [first, second, ..] => format!(
                    "`{next}` in `next_skills` could mean `{}` or `{}`",
                    first.id, second.id
                ),
            };
            let help = "use an id from `skillmap list`";
            found.push(report(&rules::UNKNOWN_NEXT_SKILL, "nextSkills", message).help(help));
        }
        for alias in &skill.metadata().aliases {
            if let Some(other) =
                names.find(alias, skill.scope()).iter().find(|other| other.id != skill.id)
            {
                let message = format!("`{}` answers to the alias `{alias}` too", other.id);
                found.push(
                    report(&rules::AMBIGUOUS_ALIAS, "aliases", message)
                        .help("remove or change the alias"),
                );
            }
        }
    }
    found
}

impl<'a> Names<'a> {
    fn new(skills: &'a [Arc<Skill>]) -> Self {
        let mut names = Self::default();
        for skill in skills {
            names.linking_scopes.extend(skill.linked.iter().map(|link| link.scope.as_str()));
            let rooted = format!("{}:{}", skill.scope(), skill.local_id());
            let linked = skill.linked.iter().map(|link| link.name.as_str());
            let mut own: Vec<_> = skill
                .other_names()
                .chain([skill.local_id(), &rooted])
                .chain(linked)
                .map(fold)
                .collect();
            own.sort_unstable();
            own.dedup();
            for name in own {
                names.in_scope.entry((skill.scope(), name.clone())).or_default().push(skill);
                names.anywhere.entry(name).or_default().push(skill);
            }
        }
        names
    }

    fn find(&mut self, name: &'a str, asking_scope: &'a str) -> &[&'a Arc<Skill>] {
        let name = bare(name);
        let folded = fold(name);
        let holds_name = |scope: &&'a str| self.in_scope.contains_key(&(*scope, folded.clone()));
        // Every scope below the nearest one that could matter gets the same answer.
        let scope = path::ancestors(asking_scope)
            .find(|scope| holds_name(scope) || self.linking_scopes.contains(scope))
            .unwrap_or_default();
        let candidates = match path::ancestors(scope).find(holds_name) {
            Some(nearest) => self.in_scope.get(&(nearest, folded)),
            None => self.anywhere.get(&folded),
        };
        self.answers.entry((scope, name)).or_insert_with(|| {
            let best = best_matches(candidates.into_iter().flatten().copied(), name, scope);
            best[..best.len().min(2)].to_vec()
        })
    }
}
