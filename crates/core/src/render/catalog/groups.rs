//! The map that stands in for more skills than can be named: their groups, each with the words
//! that set it apart.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;

use crate::model::words::for_each_word;
use crate::model::{Skill, stem_of};

/// The skills of a folder are split by the first words of their names only above this many.
const LARGE_FOLDER: usize = 30;
/// A group's words come from no more than this many of its skills.
const SAMPLE: usize = 48;
pub(super) const MOST_WORDS: usize = 40;

/// Words that many descriptions have, and that say nothing of a subject.
const FILLER: &str = "after also asked asks before covers even guide guides include includes including \
    mention mentions not one only other skill skills someone says than then they those too trigger used \
    user users uses via wants without";

pub(super) struct Group {
    /// A pattern for its ids, such as `apps/web:*`, `billing/*` or `azure-*`.
    pub(super) name: String,
    pub(super) count: usize,
    /// The most telling comes first.
    pub(super) words: Vec<String>,
}

pub(super) type Grouping<'a> = BTreeMap<String, Vec<&'a Skill>>;

/// Ways to group `skills`, from the finest to one single group.
pub(super) fn groupings<'a>(skills: &[&'a Skill]) -> impl Iterator<Item = Grouping<'a>> {
    let by_folder = grouped(skills, |skill| folder_of(skill).to_owned());
    let deepest =
        by_folder.keys().map(|folder| folder.matches(['/', ':']).count()).max().unwrap_or(0);
    let by_name =
        [3, 5, 8, 13, 21, 55].into_iter().map(move |smallest| split_by_name(&by_folder, smallest));
    let by_depth = (1..=deepest).rev().flat_map(move |depth| {
        let at_depth = grouped(skills, |skill| first_segments(folder_of(skill), depth));
        [1, 2, 3, 5, 8, 13, 21, 55]
            .into_iter()
            .map(move |smallest| with_small_joined(&at_depth, depth, smallest))
    });
    by_name.chain(by_depth).chain(std::iter::once_with(|| grouped(skills, |_| String::new())))
}

fn first_segments(folder: &str, count: usize) -> String {
    folder.split_inclusive(['/', ':']).take(count).collect()
}

/// Each group of under `smallest` skills joins that of the folder above it.
fn with_small_joined<'a>(at_depth: &Grouping<'a>, depth: usize, smallest: usize) -> Grouping<'a> {
    let mut groups = Grouping::new();
    for (folder, skills) in at_depth {
        let depth = if skills.len() < smallest { depth - 1 } else { depth };
        groups.entry(first_segments(folder, depth)).or_default().extend(skills);
    }
    groups
}

/// The id without its last segment, as in `apps/web:ops/`.
fn folder_of(skill: &Skill) -> &str {
    &skill.id()[..skill.id().len() - skill.slash_name().len()]
}

fn grouped<'a>(skills: &[&'a Skill], key: impl Fn(&Skill) -> String) -> Grouping<'a> {
    let mut groups = Grouping::new();
    skills.iter().for_each(|skill| groups.entry(key(skill)).or_default().push(skill));
    groups
}

fn split_by_name<'a>(by_folder: &Grouping<'a>, smallest: usize) -> Grouping<'a> {
    let mut groups = Grouping::new();
    for (folder, skills) in by_folder {
        let first_word = |skill: &Skill| {
            path::file_name(skill.local_id())
                .split_inclusive('-')
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        for (word, named) in grouped(skills, first_word) {
            let stands_alone =
                skills.len() > LARGE_FOLDER && named.len() >= smallest && word.ends_with('-');
            let key = if stands_alone { format!("{folder}{word}") } else { folder.clone() };
            groups.entry(key).or_default().extend(named);
        }
    }
    groups
}

/// The groups, with no words yet.
pub(super) fn outline(grouping: &Grouping<'_>) -> Vec<Group> {
    let group = |(start, skills): (&String, &Vec<_>)| Group {
        name: format!("{start}*"),
        count: skills.len(),
        words: Vec::new(),
    };
    grouping.iter().map(group).collect()
}

/// A word is telling if many skills of its group use it, and few skills of others.
pub(super) fn with_words(grouping: &Grouping<'_>) -> Vec<Group> {
    let uses: Vec<_> = grouping.par_iter().map(|(_, skills)| word_uses(skills)).collect();
    let mut overall = FxHashMap::<&str, f32>::default();
    for (word, share) in uses.iter().flat_map(|(_, shares)| shares) {
        *overall.entry(word).or_default() += share;
    }
    let mut groups = outline(grouping);
    groups.par_iter_mut().zip(&uses).for_each(|(group, (sampled, shares))| {
        let mut scored = Vec::new();
        for (word, &share) in shares {
            // The share in the other groups, which is never quite 0 for so small a sample.
            let elsewhere =
                (overall[word.as_str()] - share) / (uses.len() - 1).max(1) as f32 + 0.02;
            if share > 2.0 * elsewhere || *sampled < 3 || uses.len() == 1 {
                scored.push((share * (1.0 + share / elsewhere).ln(), word));
            }
        }
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        let mut said = FxHashSet::default();
        for_each_word(&group.name, |word| _ = said.insert(stem_of(word)));
        let fresh =
            scored.into_iter().map(|(_, word)| word).filter(|word| said.insert(stem_of(word)));
        group.words = fresh.take(MOST_WORDS).cloned().collect();
    });
    groups
}

/// The size of the sample, and for each word the share of the sampled skills that use it. A word of
/// a name counts double, since names hold no filler.
fn word_uses(skills: &[&Skill]) -> (usize, FxHashMap<String, f32>) {
    let sample: Vec<_> =
        skills.iter().step_by(skills.len().div_ceil(SAMPLE.max(skills.len() / 8))).collect();
    let filler: FxHashSet<_> = FILLER.split(' ').collect();
    let mut shares = FxHashMap::<String, f32>::default();
    for skill in &sample {
        for (text, weight) in [(skill.slash_name(), 2.0), (&skill.description, 1.0)] {
            let mut seen = FxHashSet::default();
            for_each_word(text, |word| {
                let is_word = word.len() >= 3
                    && word.starts_with(char::is_alphabetic)
                    && !filler.contains(word);
                if is_word && stem_of(word).is_some_and(|stem| seen.insert(stem)) {
                    *shares.entry(word.to_owned()).or_default() += weight / sample.len() as f32;
                }
            });
        }
    }
    (sample.len(), shares)
}
