//! Ranks skills for a query: BM25 over weighted fields, with stems, prefixes and typos.
//!
//! The index holds words as they are written. Only the few that resemble a query's are ever
//! stemmed, which keeps a single search about as cheap as listing the skills.

use std::sync::Arc;

use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::words::{for_each_word, is_stop_word, is_unspaced};
use crate::model::Skill;

/// Each field's name and weight. The last counts against a skill.
const FIELDS: [(&str, f32); 7] = [
    ("name", 3.0),
    ("alias", 3.0),
    ("trigger", 2.0),
    ("example", 1.5),
    ("description", 1.0),
    ("scope", 0.5),
    ("when_not_to_use", 1.0),
];
const DESCRIPTION: usize = 4;
const AGAINST: usize = 6;
/// BM25's usual constants: how soon repeats stop counting, and how much length matters.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// The most words of a query that count.
const QUERY_WORDS: usize = 64;

/// A search index over a set of skills.
pub struct Searcher {
    skills: Vec<Arc<Skill>>,
    /// One for each thread that built the index.
    shards: Vec<FxHashMap<Box<str>, Vec<Posting>>>,
    /// For each skill, what a word of its description counts, given that description's length.
    brevity: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Posting {
    skill: u32,
    field: u8,
}

/// A skill that matches.
pub struct Hit {
    /// The skill.
    pub skill: Arc<Skill>,
    /// Higher is better. Scores compare only within one query.
    pub score: f32,
    /// Which words matched in which fields.
    pub reason: String,
}

/// A word of the index that stands for a word of the query.
struct Variant<'a> {
    word: &'a str,
    likeness: f32,
    postings: &'a [Posting],
}

impl Searcher {
    /// Indexes `skills`. Among equal scores, their order is kept.
    pub fn new(skills: Vec<Arc<Skill>>) -> Self {
        let per_shard = skills.len().div_ceil(rayon::current_num_threads()).max(64);
        let built = skills
            .par_chunks(per_shard)
            .enumerate()
            .map(|(shard, skills)| index(shard * per_shard, skills));
        let (shards, lengths): (Vec<_>, Vec<_>) = built.unzip();
        let lengths = lengths.concat();
        let average = lengths.iter().sum::<usize>().max(1) as f32 / lengths.len() as f32;
        let brevity =
            lengths.iter().map(|&length| 1.0 / (1.0 - B + B * length as f32 / average)).collect();
        Self { skills, shards, brevity }
    }

    /// The best `limit` matches, best first.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit> {
        let terms: Vec<_> = terms(query).iter().map(|term| self.variants(term)).collect();
        let mut scores = vec![0.0; self.skills.len()];
        terms.iter().for_each(|variants| self.add_scores(variants, &mut scores));

        let mut ranked: Vec<_> =
            scores.into_iter().enumerate().filter(|&(_, score)| score > 0.0).collect();
        let best_first =
            |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if limit < ranked.len() {
            ranked.select_nth_unstable_by(limit, best_first);
            ranked.truncate(limit);
        }
        ranked.sort_unstable_by(best_first);
        ranked
            .into_iter()
            .map(|(skill, score)| Hit {
                skill: self.skills[skill].clone(),
                score,
                reason: reason(&terms, skill as u32),
            })
            .collect()
    }

    fn variants(&self, term: &str) -> Vec<Variant<'_>> {
        let stemmer = Stemmer::create(Algorithm::English);
        let stem = stemmer.stem(term);
        let length = term.chars().count();
        let is_single_sign = length == 1 && term.starts_with(is_unspaced);
        // A stem's last letter may not be the word's: `query` gives `queri`.
        let start = &stem[..stem.floor_char_boundary(stem.len().saturating_sub(1).clamp(2, 4))];
        let mut variants = self.matching(|word| match word {
            _ if is_single_sign => word.contains(term).then_some(1.0),
            _ if word == term => Some(1.0),
            _ if !word.starts_with(start) => None,
            _ if stemmer.stem(word) == stem => Some(0.9),
            _ => (term.len().min(word.len()) >= 4
                && (word.starts_with(term) || term.starts_with(word)))
            .then_some(0.4),
        });
        // A word that some skill uses is taken as meant.
        if length >= 4 && variants.iter().all(|variant| variant.likeness < 0.9) {
            let typos = if length >= 8 { 2 } else { 1 };
            let letters = |word: &str| word.bytes().fold(0_u32, |set, byte| set | 1 << (byte % 32));
            let own_letters = letters(term);
            variants.extend(self.matching(|word| {
                let could_be = word.len().abs_diff(term.len()) <= typos
                    && (!term.is_ascii()
                        || (letters(word) ^ own_letters).count_ones() as usize <= 2 * typos);
                (could_be && strsim::osa_distance(word, term) <= typos).then_some(0.6)
            }));
        }
        // Sums of floats depend on their order, and the order of a hash map must not show.
        variants.sort_by(|a, b| b.likeness.total_cmp(&a.likeness).then(a.word.cmp(b.word)));
        variants
    }

    fn matching(&self, likeness: impl Fn(&str) -> Option<f32>) -> Vec<Variant<'_>> {
        let words = self.shards.iter().flatten();
        words
            .filter_map(|(word, postings)| {
                Some(Variant { word, likeness: likeness(word)?, postings })
            })
            .collect()
    }

    fn add_scores(&self, variants: &[Variant<'_>], scores: &mut [f32]) {
        // For each skill: the weighted count for it, the count against it, and the best likeness.
        let mut tallies = vec![[0.0_f32; 3]; scores.len()];
        let mut matched = Vec::new();
        for variant in variants {
            for posting in variant.postings {
                let (skill, field) = (posting.skill as usize, usize::from(posting.field));
                let [count, against, likeness] = &mut tallies[skill];
                if *likeness == 0.0 {
                    *likeness = variant.likeness;
                    matched.push(skill);
                }
                let brevity = if field == DESCRIPTION { self.brevity[skill] } else { 1.0 };
                *(if field == AGAINST { against } else { count }) +=
                    FIELDS[field].1 * brevity * variant.likeness / *likeness;
            }
        }
        let best = variants.first().map_or(0.0, |variant| variant.likeness);
        let holders =
            matched.iter().filter(|&&skill| tallies[skill][2] >= best.min(0.9)).count() as f32;
        let rarity = (1.0 + (scores.len() as f32 - holders + 0.5) / (holders + 0.5)).ln();
        let saturated = |count: f32| count * (K1 + 1.0) / (count + K1);
        for skill in matched {
            let [count, against, likeness] = tallies[skill];
            scores[skill] += rarity * likeness * (saturated(count) - 0.75 * saturated(against));
        }
    }
}

/// A shard for skills numbered from `first`, and the length of each description.
fn index(first: usize, skills: &[Arc<Skill>]) -> (FxHashMap<Box<str>, Vec<Posting>>, Vec<usize>) {
    let mut shard: FxHashMap<Box<str>, Vec<Posting>> =
        FxHashMap::with_capacity_and_hasher(2048, Default::default());
    let mut lengths = vec![0; skills.len()];
    for (position, skill) in skills.iter().enumerate() {
        let metadata = skill.metadata();
        let other_name = Some(skill.display_name()).filter(|name| *name != skill.slash_name());
        let lists = [
            (1, &metadata.aliases),
            (2, &metadata.triggers),
            (3, &metadata.example_queries),
            (AGAINST, &metadata.when_not_to_use),
        ];
        let listed = lists
            .into_iter()
            .flat_map(|(field, texts)| texts.iter().map(move |text| (field, text.as_str())));
        let folders = skillmap_abi::path::parent(skill.local_id());
        let single = [
            (0, skill.slash_name()),
            (DESCRIPTION, &skill.description),
            (5, skill.scope()),
            (5, folders),
        ];
        for (field, text) in
            single.into_iter().chain(other_name.map(|name| (0, name))).chain(listed)
        {
            let posting = Posting { skill: (first + position) as u32, field: field as u8 };
            for_each_word(text, |word| {
                lengths[position] += usize::from(field == DESCRIPTION);
                match shard.get_mut(word) {
                    Some(postings) => postings.push(posting),
                    None => drop(shard.insert(word.into(), vec![posting])),
                }
            });
        }
    }
    (shard, lengths)
}

fn terms(query: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for_each_word(query, |word| {
        if terms.len() < QUERY_WORDS && !terms.iter().any(|term| term == word) {
            terms.push(word.to_owned());
        }
    });
    if !terms.iter().all(|term| is_stop_word(term)) {
        terms.retain(|term| !is_stop_word(term));
    }
    terms
}

/// As in `name: pdf; description: tables, extract`.
fn reason(terms: &[Vec<Variant<'_>>], skill: u32) -> String {
    let mut by_field: [Vec<&str>; FIELDS.len()] = Default::default();
    for variant in terms.iter().flatten() {
        let own =
            &variant.postings[variant.postings.partition_point(|posting| posting.skill < skill)..];
        for posting in own.iter().take_while(|posting| posting.skill == skill) {
            let words = &mut by_field[usize::from(posting.field)];
            if !words.contains(&variant.word) {
                words.push(variant.word);
            }
        }
    }
    let fields = FIELDS.iter().zip(by_field).filter(|(_, words)| !words.is_empty());
    fields
        .map(|((name, _), words)| format!("{name}: {}", words.join(", ")))
        .collect::<Vec<_>>()
        .join("; ")
}
