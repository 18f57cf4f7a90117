//! A skill has one id however many links reach it. Lookup should still find it from beside each.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use skillmap_abi::{Location, path};

use crate::config::Config;
use crate::{Kind, Skill};

/// A place besides its own in which a link shows a skill.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Linked {
    pub(crate) scope: String,
    /// The slash name that it would have there.
    pub(crate) name: String,
}

/// `links` holds each link and the real path that it leads to.
pub(crate) fn note_links(skills: &mut [Arc<Skill>], links: &[(String, String)], config: &Config) {
    let mut by_target = FxHashMap::<&str, Vec<&str>>::default();
    for (link, real) in links.iter().filter(|(link, real)| !is_same_place(link, real, config)) {
        by_target.entry(real).or_default().push(link);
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
            .filter(|file| *file != source.path)
            .filter_map(|file| {
                let Location { scope, inside, .. } = Location::of(&file, &config.locations)?;
                Some(Linked { scope: scope.into(), name: path::slug(path::file_name(inside)) })
            })
            .collect();
        if !linked.is_empty() {
            Arc::make_mut(skill).linked = linked;
        }
    }
}

/// Whether a link only shows another client of the same scope what that scope has anyway.
fn is_same_place(link: &str, real: &str, config: &Config) -> bool {
    let place =
        |folder| Location::around(folder, &config.locations).map(|at| (at.scope, at.inside));
    place(link) == place(real)
}
