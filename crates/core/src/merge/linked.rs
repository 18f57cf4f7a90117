//! A skill has one id however many links reach it. Lookup should still find it from beside each.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use skillmap_abi::{Location, path};

use crate::model::{FollowedLink, Kind, LinkedName, Skill};

/// Gives each skill the names under which links show it in other scopes.
pub(crate) fn note_links(skills: &mut [Arc<Skill>], links: &[FollowedLink], locations: &[String]) {
    let mut by_target = FxHashMap::<&str, Vec<&str>>::default();
    for followed in links.iter().filter(|followed| !is_same_place(followed, locations)) {
        by_target.entry(&followed.target).or_default().push(&followed.link);
    }
    if by_target.is_empty() {
        return;
    }
    for skill in skills.iter_mut().filter(|skill| skill.kind == Kind::Instructions) {
        let source = &skill.source;
        let Some(real) = source.real_in_tree().filter(|_| source.tree.is_project()) else {
            continue;
        };
        let by_links = path::ancestors(&real).flat_map(|above| {
            let rest = path::strip(&real, above).unwrap_or_default();
            by_target.get(above).into_iter().flatten().map(move |link| path::child(link, rest))
        });
        let linked: Vec<_> = by_links
            .filter(|file| file != source.path.as_str())
            .filter_map(|file| {
                let Location { scope, inside, .. } = Location::of(&file, locations)?;
                Some(LinkedName { scope: scope.into(), name: path::slug(path::file_name(inside)) })
            })
            .collect();
        if !linked.is_empty() {
            Arc::make_mut(skill).linked = linked;
        }
    }
}

/// Whether a link gives a skill no new name, as `.claude/skills/a -> ../../.agents/skills/a` does not.
fn is_same_place(followed: &FollowedLink, locations: &[String]) -> bool {
    let place = |folder| Location::around(folder, locations).map(|at| (at.scope, at.inside));
    place(&followed.link) == place(&followed.target)
}
