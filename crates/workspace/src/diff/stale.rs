//! The paths that skills cite and that a change deleted or moved.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillmap_abi::path;
use skillmap_core::model::FullSkill;

use super::StalePath;

pub(super) fn find(
    root: &Path,
    skills: &[&FullSkill],
    touched: &BTreeSet<String>,
) -> Vec<StalePath> {
    let is_absent = |path: &&str| root.join(path).symlink_metadata().is_err();
    let gone: FxHashSet<_> =
        touched.iter().flat_map(|file| path::ancestors(file).take_while(is_absent)).collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let of_skill = |skill: &&FullSkill| {
        let file = skill.from();
        let mut stale = BTreeSet::new();
        for cited in cited_paths(skill.content()) {
            let cited = percent_decode_str(cited).decode_utf8_lossy();
            // The nearest meaning counts, so a file of the skill's own hides one at the root.
            let folders = [path::parent(&file), skill.scope(), ""];
            let meanings: Vec<_> =
                folders.iter().filter_map(|folder| path::join(folder, &cited)).collect();
            if let Some(first) = meanings.iter().position(|one| gone.contains(one.as_str()))
                && meanings[..first].iter().all(|nearer| is_absent(&nearer.as_str()))
            {
                stale.insert(meanings[first].clone());
            }
        }
        stale
            .into_iter()
            .map(|path| StalePath { id: skill.id().to_string(), path })
            .collect::<Vec<_>>()
    };
    skills.par_iter().flat_map_iter(of_skill).collect()
}

/// The words and code spans that look like paths. A plain word such as `build` is not one.
fn cited_paths(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'()[]<>,;*=|".contains(c));
    let spans = text.split('`').skip(1).step_by(2).filter(|span| !span.contains('\n'));
    let bare = words.chain(spans).filter_map(|word| word.split(['#', ':']).next());
    bare.map(|word| word.trim_start_matches('@').trim_end_matches(['.', '!', '?']))
        .filter(|word| word.contains(['/', '.']))
}
