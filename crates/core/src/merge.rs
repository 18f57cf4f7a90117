//! Chooses among skills that clash. It sorts fully first, so arrival order decides nothing.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::walk::LocationRank;
use crate::{Diagnostic, Index, Skill, rules};

pub(crate) fn merge(index: &mut Index) {
    // The sort is stable, and one file's skills arrive together in their own order.
    index.skills.par_sort_by(|a, b| {
        a.id.cmp(&b.id).then_with(|| {
            (&a.rank, &a.source.path, &a.scanner).cmp(&(&b.rank, &b.source.path, &b.scanner))
        })
    });
    let all = &index.skills;
    let clashes = losers_and_winners(all);
    let pairs =
        clashes.par_iter().map(|&(loser, winner)| (all[loser].clone(), all[winner].clone()));
    index.shadowed = pairs.collect();
    index
        .diagnostics
        .par_extend(index.shadowed.par_iter().map(|(loser, winner)| clash(winner, loser)));

    let mut is_kept = vec![true; all.len()];
    clashes.iter().for_each(|&(loser, _)| is_kept[loser] = false);
    let mut is_kept = is_kept.into_iter();
    index.skills.retain(|_| is_kept.next() == Some(true));
}

/// Positions in `all`, which is sorted by id.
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
            .filter(|_| skill.rank.location != LocationRank::None)
            .map(|name| (skill.scope(), name));
        // Two such modules would be one file on macOS and Windows.
        let module = skill.module_path.as_ref().map(|path| path.to_lowercase());
        let is_elsewhere = |other: &&usize| {
            let other = &all[**other].rank;
            (other.tree, &other.location) != (skill.rank.tree, &skill.rank.location)
        };
        let winner = by_id
            .get(skill.id())
            .or_else(|| by_name.get(&name?).filter(is_elsewhere))
            .or_else(|| by_module.get(module.as_ref()?));
        if let Some(&winner) = winner {
            clashes.push((position, winner));
            continue;
        }
        by_id.insert(skill.id(), position);
        if let Some(name) = name {
            by_name.entry(name).or_insert(position);
        }
        by_module.extend(module.map(|module| (module, position)));
    }
    clashes
}

pub(crate) fn clash(winner: &Skill, loser: &Skill) -> Diagnostic {
    let (id, winner_path, loser_path) = (loser.id(), winner.from(), loser.from());
    let mut generated = [winner, loser].into_iter().filter(|skill| skill.kind.is_generated());
    let is_mixed =
        generated.clone().count() == 1 && winner.is_in_project_view() && loser.is_in_project_view();
    let shares_module = winner.id != loser.id && generated.clone().count() == 2;
    let mut diagnostic = if winner.rank == loser.rank || is_mixed || shares_module {
        let excluded = generated.next_back().unwrap_or(loser);
        let message = match shares_module {
            true => format!(
                "`{}` from {winner_path} and `{id}` from {loser_path} need the same module file, letter case aside",
                winner.id
            ),
            false => {
                format!("duplicate skill id `{id}`: both {winner_path} and {loser_path} give it")
            }
        };
        let help = match winner.scanner == loser.scanner && !shares_module {
            true => format!(
                "rename one, or `exclude` its file under [scanners.{}] (`exclude_ids` drops both)",
                loser.scanner
            ),
            false => format!(
                "rename one, or add \"{}\" to `exclude_ids` under [scanners.{}]",
                excluded.id, excluded.scanner
            ),
        };
        Diagnostic::new(&rules::DUPLICATE_ID, &*loser_path, message).help(help)
    } else if winner.digest == loser.digest {
        Diagnostic::new(
            &rules::SHADOWED_COPY,
            &*loser_path,
            format!("`{id}` is an identical copy of {winner_path}"),
        )
    } else {
        let by_name = winner.name.as_ref().filter(|_| winner.id != loser.id);
        let shared =
            by_name.map_or_else(String::new, |name| format!(", which is also named `{name}`"));
        let (cause, mend) = advantage(winner, loser);
        let message = format!("`{id}` is shadowed by {winner_path}{shared}: {cause}");
        Diagnostic::new(&rules::SHADOWED, &*loser_path, message)
            .help(format!("rename or delete one of them{mend}"))
    };
    diagnostic.winner_path = Some(winner_path.into_owned());
    diagnostic.loser_path = Some(loser_path.into_owned());
    diagnostic
}

/// Why the winner ranks higher, and the setting that would turn that round.
fn advantage(winner: &Skill, loser: &Skill) -> (String, String) {
    let (high, low) = (&winner.rank, &loser.rank);
    if high.origin != low.origin {
        (
            format!("{} skills outrank {} skills", high.origin.as_str(), low.origin.as_str()),
            String::new(),
        )
    } else if high.priority != low.priority {
        let cause = format!(
            "scanner `{}` has priority {}, above {}",
            winner.scanner, high.priority.0, low.priority.0
        );
        (cause, format!(", or raise `priority` under [scanners.{}]", loser.scanner))
    } else if high.tree != low.tree {
        ("its folder comes first".into(), String::new())
    } else {
        ("its location ranks higher".into(), ", or reorder `locations` in skills.toml".into())
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::*;
    use crate::skill::Rank;
    use crate::walk::{SourceFile, Tree};
    use crate::{Kind, Origin};

    fn random_skill(random: &mut fastrand::Rng, number: usize) -> Arc<Skill> {
        let tree = Arc::new(Tree::project("/".into()));
        let source = SourceFile {
            tree,
            path: format!("{number}"),
            target: None,
            package: 0,
            agents_only: false,
            beside: Default::default(),
        };
        Arc::new(Skill {
            id: format!("s{}", random.u8(..6)),
            local_start: 0,
            name: random.bool().then(|| format!("n{}", random.u8(..3))),
            rank: Rank {
                origin: [Origin::Path, Origin::Project, Origin::User][random.usize(..3)],
                priority: Reverse(random.i32(1..3)),
                tree: 0,
                location: LocationRank::Listed(random.usize(..3)),
            },
            source: source.into(),
            description: String::new(),
            kind: Kind::Instructions,
            scanner: "test".into(),
            input: None,
            output: None,
            metadata: None,
            module_path: None,
            digest: random.u128(..2),
            linked: Vec::new(),
            detail: None,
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
            assert_eq!(first.shadowed, second.shadowed);
            assert!(first.skills.windows(2).all(|pair| pair[0].id < pair[1].id));
            assert_eq!(first.skills.len() + first.diagnostics.len(), skills.len());
            for ((loser, winner), diagnostic) in first.shadowed.iter().zip(&first.diagnostics) {
                assert!(winner.rank <= loser.rank && first.skills.contains(winner));
                assert!(
                    winner.id == loser.id || (winner.name.is_some() && winner.name == loser.name)
                );
                assert_eq!(diagnostic.is_duplicate_id(), winner.rank == loser.rank);
            }
        }
    }
}
