//! The rules that need all skills at once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lookup::{bare, best_matches, fold};
use crate::{Diagnostic, Index, Skill, rules};

/// The skills that might answer to a name, so that no lookup has to try them all.
struct Names<'a> {
    anywhere: FxHashMap<String, Vec<&'a Arc<Skill>>>,
    in_scope: FxHashMap<(&'a str, String), Vec<&'a Arc<Skill>>>,
}

pub(crate) fn across_skills(index: &mut Index) {
    let refers = |skill: &&Arc<Skill>| {
        !(skill.metadata().aliases.is_empty() && skill.metadata().next_skills.is_empty())
    };
    let mut referring = index.skills.iter().filter(refers).peekable();
    if referring.peek().is_none() {
        return;
    }
    let names = Names::new(&index.skills);
    for skill in referring {
        let report = |rule, field, message| {
            Diagnostic::new(rule, skill.from(), message).at(skill.place(field))
        };
        for next in &skill.metadata().next_skills {
            let message = match names.find(next, skill.scope())[..] {
                [_] => continue,
                [] => format!("`{next}` in `next_skills` names no skill"),
                [first, second, ..] => format!(
                    "`{next}` in `next_skills` could mean `{}` or `{}`",
                    first.id, second.id
                ),
            };
            let help = "use an id from `skillmap list`";
            index
                .diagnostics
                .push(report(&rules::UNKNOWN_NEXT_SKILL, "nextSkills", message).help(help));
        }
        for alias in &skill.metadata().aliases {
            if let Some(other) =
                names.find(alias, skill.scope()).into_iter().find(|other| other.id != skill.id)
            {
                let message = format!("`{}` answers to the alias `{alias}` too", other.id);
                index.diagnostics.push(
                    report(&rules::AMBIGUOUS_ALIAS, "aliases", message)
                        .help("remove or change the alias"),
                );
            }
        }
    }
}

impl<'a> Names<'a> {
    fn new(skills: &'a [Arc<Skill>]) -> Self {
        let mut names = Self { anywhere: FxHashMap::default(), in_scope: FxHashMap::default() };
        for skill in skills {
            let rooted = format!("{}:{}", skill.scope(), skill.local_id());
            let mut own: Vec<_> =
                skill.other_names().chain([skill.local_id(), &rooted]).map(fold).collect();
            own.sort_unstable();
            own.dedup();
            for name in own {
                names.in_scope.entry((skill.scope(), name.clone())).or_default().push(skill);
                names.anywhere.entry(name).or_default().push(skill);
            }
        }
        names
    }

    fn find(&self, name: &str, scope: &'a str) -> Vec<&'a Arc<Skill>> {
        let name = bare(name);
        let nearest = skillmap_abi::path::ancestors(scope)
            .find_map(|scope| self.in_scope.get(&(scope, fold(name))));
        let candidates = nearest.or_else(|| self.anywhere.get(&fold(name)));
        best_matches(candidates.into_iter().flatten().copied(), name, scope)
    }
}
