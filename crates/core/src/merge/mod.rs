//! Chooses among skills that clash. It sorts fully first, so arrival order decides nothing.

mod ambiguous;
mod linked;
mod report;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::linked::note_links;
use crate::model::{Clash, Index, LocationRank, Skill};

/// Leaves `index.skills` sorted by id and free of clashes, with a diagnostic for each loser.
pub(crate) fn merge(index: &mut Index) {
    sort(&mut index.skills);
    if ambiguous::rename(&mut index.skills) {
        sort(&mut index.skills);
    }
    let all = &index.skills;
    let positions = losers_and_winners(all);
    index.clashes = positions
        .par_iter()
        .map(|&(loser, winner)| Clash { winner: all[winner].clone(), loser: all[loser].clone() })
        .collect();
    index.diagnostics.par_extend(index.clashes.par_iter().map(Clash::diagnostic));

    let mut is_kept = vec![true; all.len()];
    for (loser, _) in positions {
        is_kept[loser] = false;
    }
    let mut is_kept = is_kept.into_iter();
    index.skills.retain(|_| is_kept.next() == Some(true));
}

fn sort(skills: &mut [Arc<Skill>]) {
    // The sort is stable, and one file's skills arrive together in their own order.
    skills.par_sort_by(|a, b| {
        a.id.as_str().cmp(&b.id).then_with(|| {
            (&a.rank, &a.source.path, &a.scanner).cmp(&(&b.rank, &b.source.path, &b.scanner))
        })
    });
}

/// The position in `all` of each loser and of the skill that it lost to. Skills take their turn in
/// rank order, and one loses if a better one has claimed its id, its name or its module file.
fn losers_and_winners(all: &[Arc<Skill>]) -> Vec<(usize, usize)> {
    let mut best_first: Vec<_> = (0..all.len()).collect();
    best_first.sort_by_key(|&position| &all[position].rank);

    let mut by_id = FxHashMap::with_capacity_and_hasher(all.len(), Default::default());
    let mut by_name = FxHashMap::with_capacity_and_hasher(all.len(), Default::default());
    let mut by_module = FxHashMap::default();
    let mut clashes = Vec::new();
    for position in best_first {
        let skill = &all[position];
        let name = skill
            .name
            .as_deref()
            .filter(|_| skill.rank.location != LocationRank::None && !skill.source.tree.is_literal)
            .map(|name| (skill.scope(), name));
        // Two such modules would be one file on macOS and Windows.
        let module = skill.module_path.as_ref().map(|path| path.to_lowercase());
        // Within one location, two skills may share a name.
        let is_elsewhere = |other: &&usize| {
            let other = &all[**other].rank;
            (other.tree, &other.location) != (skill.rank.tree, &skill.rank.location)
        };
        let winner = by_id
            .get(skill.id.as_str())
            .or_else(|| by_name.get(&name?).filter(is_elsewhere))
            .or_else(|| by_module.get(module.as_ref()?));
        if let Some(&winner) = winner {
            clashes.push((position, winner));
            continue;
        }
        by_id.insert(skill.id.as_str(), position);
        if let Some(name) = name {
            by_name.entry(name).or_insert(position);
        }
        by_module.extend(module.map(|module| (module, position)));
    }
    clashes
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::*;
    use crate::model::{Origin, Rank, SkillId};

    fn random_skill(random: &mut fastrand::Rng, number: usize) -> Arc<Skill> {
        Arc::new(Skill {
            id: SkillId::new("", &format!("s{}", random.u8(..6))).unwrap(),
            name: random.bool().then(|| format!("n{}", random.u8(..3))),
            rank: Rank {
                origin: [Origin::Path, Origin::Project, Origin::User][random.usize(..3)],
                priority: Reverse(random.i32(1..3)),
                tree: 0,
                location: LocationRank::Listed(random.usize(..3)),
            },
            source_digest: Some(random.u128(..2)),
            ..Skill::example(&number.to_string(), "")
        })
    }

    #[test]
    fn any_arrival_order_gives_one_result_and_accounts_for_every_skill() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut skills: Vec<_> =
                (0..random.usize(..16)).map(|number| random_skill(&mut random, number)).collect();
            let mut merged = || {
                random.shuffle(&mut skills);
                let mut index = Index { skills: skills.clone(), ..Index::default() };
                merge(&mut index);
                index
            };
            let (first, second) = (merged(), merged());
            assert_eq!(first.skills, second.skills);
            assert_eq!(first.clashes, second.clashes);
            assert!(first.skills.windows(2).all(|pair| pair[0].id < pair[1].id));
            assert_eq!(first.skills.len() + first.diagnostics.len(), skills.len());
            for (Clash { loser, winner }, diagnostic) in
                first.clashes.iter().zip(&first.diagnostics)
            {
                assert!(winner.rank <= loser.rank && first.skills.contains(winner));
                assert!(
                    winner.id == loser.id || (winner.name.is_some() && winner.name == loser.name)
                );
                assert_eq!(diagnostic.is_duplicate_id(), winner.rank == loser.rank);
            }
        }
    }
}
