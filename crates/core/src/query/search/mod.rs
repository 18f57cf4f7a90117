//! Ranks skills for a query. BM25 scores the short fields and the body apart, and the best matches
//! then gain for each phrase of the query that they have.

mod passages;
mod shard;
mod term;

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use self::passages::{Passages, Reader};
use self::shard::{Field, Shard};
use self::term::{SAME_STEM, Term};
use crate::model::{Kind, Skill, Stem};

/// BM25's constants: how soon repeats stop counting, and how much length matters. The short fields
/// have the usual values. All below were tuned on half of the queries in docs/performance.md.
const FIELD_K1: f32 = 1.2;
const FIELD_B: f32 = 0.75;
const BODY_K1: f32 = 2.0;
const BODY_B: f32 = 0.9;
const BODY_WEIGHT: f32 = 0.7;
/// How far a word's rarity in a short field is its rarity in whole skills.
const WHOLE_SKILL_SHARE: f32 = 0.6;
/// How many of the best matches are read for phrases, and what one counts in a short field.
const READ_CLOSELY: usize = 24;
const FIELD_PHRASE_WEIGHT: f32 = 0.75;
const SKILLS_PER_SHARD: usize = 1024;

/// A search index over a set of skills.
#[derive(Default)]
pub struct Searcher {
    /// Each with the number of its first skill.
    shards: Vec<(usize, Arc<Shard>)>,
    /// For each skill, what a word of its description and of its body counts, given their lengths.
    brevity: Vec<[f32; 2]>,
}

/// A skill that matches.
pub struct Hit {
    /// The skill.
    pub skill: Arc<Skill>,
    /// Higher is better. Scores compare only within one query.
    pub score: f32,
    /// Which words matched in which fields.
    pub reason: String,
    /// The line of the skill that has most of the query.
    pub line: Option<String>,
    /// Whether the skill has so little of the query that it may well not suit the task.
    pub is_weak: bool,
    /// The skills in other scopes with the same name and text, nearest first.
    pub copies: Vec<Arc<Skill>>,
}

impl Hit {
    /// Adds `reason`, `line`, `weak` and the first of `copies` to a JSON object for the skill.
    pub fn explain_in(&self, skill: &mut Value) {
        skill["reason"] = self.reason.as_str().into();
        if let Some(line) = &self.line {
            skill["line"] = line.as_str().into();
        }
        skill["weak"] = self.is_weak.into();
        if !self.copies.is_empty() {
            skill["copies"] = self.copies.iter().take(20).map(|copy| copy.id().as_str()).collect();
        }
    }
}

/// How well one skill matches so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// The summed rarity of the query's words that it has.
    covered: f32,
}

impl Searcher {
    /// Indexes `skills`. Their bodies count if the scan was asked for words.
    pub fn new(skills: &[Arc<Skill>]) -> Self {
        Self::default().updated(skills)
    }

    /// An index of `skills` that shares with this one each shard in which nothing has changed.
    pub fn updated(&self, skills: &[Arc<Skill>]) -> Self {
        let mut parts =
            vec![Vec::new(); skills.len().div_ceil(SKILLS_PER_SHARD).next_power_of_two().max(2)];
        let count = parts.len();
        for skill in skills {
            parts[xxh3_64(skill.id.as_bytes()) as usize % count].push(skill.clone());
        }
        let shards = parts.into_par_iter().enumerate().map(|(number, skills)| {
            match self.shards.get(number) {
                Some((_, old)) if old.holds(&skills) => old.clone(),
                _ => Arc::new(Shard::new(skills)),
            }
        });

        let (mut numbered, mut lengths) = (Vec::new(), Vec::new());
        for shard in shards.collect::<Vec<_>>() {
            numbered.push((lengths.len(), shard.clone()));
            let bodies = shard
                .skills
                .iter()
                .map(|skill| skill.body_words.as_ref().map_or(0, |body| body.bytes));
            lengths.extend(
                shard
                    .description_lengths
                    .iter()
                    .zip(bodies)
                    .map(|(&description, body)| [description, body]),
            );
        }
        let averages = [0, 1].map(|part| {
            lengths.iter().map(|length| length[part]).sum::<usize>().max(1) as f32
                / lengths.len() as f32
        });
        let brevity = |length: &[usize; 2]| {
            [(0, FIELD_B), (1, BODY_B)]
                .map(|(part, b)| 1.0 / (1.0 - b + b * length[part] as f32 / averages[part]))
        };
        Self { shards: numbered, brevity: lengths.iter().map(brevity).collect() }
    }

    fn len(&self) -> usize {
        self.brevity.len()
    }

    fn skill(&self, number: usize) -> &Arc<Skill> {
        let (first, shard) =
            &self.shards[self.shards.partition_point(|(first, _)| *first <= number) - 1];
        &shard.skills[number - first]
    }

    fn bodies_with(&self, stem: Stem) -> impl Iterator<Item = (usize, f32)> {
        self.shards.iter().flat_map(move |(first, shard)| {
            shard.bodies_with(stem).map(move |(position, count)| (first + position, count))
        })
    }

    /// The best `limit` matches, best first. Of equal ones, the nearest to `working_folder` is first.
    pub fn search(&self, query: &str, limit: usize, working_folder: &str) -> Vec<Hit> {
        let terms = self.terms(query);
        let mut tallies = vec![Tally::default(); self.len()];
        let rarities: Vec<_> =
            terms.iter().map(|term| self.add_scores(term, &mut tallies)).collect();
        self.raise_exact_names(query, &mut tallies);
        let whole_query: f32 = rarities.iter().sum();
        let stems =
            terms.iter().zip(rarities).filter_map(|(term, rarity)| Some((term.stem?, rarity)));
        let reader = Reader::new(query, stems.collect());

        let best = self.best_originals(&tallies, limit.max(READ_CLOSELY), working_folder);
        let passages: Vec<_> =
            best.iter().map(|(number, _)| reader.read(self.skill(*number))).collect();
        let bonuses = phrase_bonuses(&passages[..passages.len().min(READ_CLOSELY)]);
        let mut hits = Vec::new();
        for (place, ((number, copies), passages)) in best.into_iter().zip(passages).enumerate() {
            let score = tallies[number].score + bonuses.get(place).unwrap_or(&0.0);
            let is_weak = is_weak(tallies[number].covered / whole_query, score / self.rarity(1));
            let (skill, line) = (self.skill(number).clone(), passages.line);
            hits.push((number, Hit { skill, score, reason: String::new(), line, is_weak, copies }));
        }
        hits.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let explained =
            |(number, hit): (usize, Hit)| Hit { reason: reason(&terms, number, &hit.skill), ..hit };
        hits.into_iter().take(limit).map(explained).collect()
    }

    /// A query that is a skill's name means that skill, however often others use the word.
    fn raise_exact_names(&self, query: &str, tallies: &mut [Tally]) {
        let name = skillmap_abi::path::slug(query);
        let best = tallies.iter().map(|tally| tally.score).fold(0.0, f32::max);
        let skills = self.shards.iter().flat_map(|(_, shard)| &shard.skills);
        for (tally, skill) in tallies.iter_mut().zip(skills) {
            if tally.score > 0.0 && skill.id.ends_with(&name) && skill.slash_name() == name {
                tally.score += best;
            }
        }
    }

    fn rarity(&self, holders: usize) -> f32 {
        (1.0 + (self.len() as f32 - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln()
    }

    /// Adds what one word of the query gives each skill, and gives that word's rarity.
    fn add_scores(&self, term: &Term<'_>, tallies: &mut [Tally]) -> f32 {
        // For each skill: the weighted count for it, the count against it, and the best likeness.
        let mut counts = vec![[0.0_f32; 3]; self.len()];
        let mut matched = Vec::new();
        for variant in &term.variants {
            for posting in variant.postings {
                let number = variant.first + posting.skill as usize;
                let [count, against, likeness] = &mut counts[number];
                if *likeness == 0.0 {
                    *likeness = variant.likeness;
                    matched.push(number);
                }
                let brevity =
                    if posting.field == Field::Description { self.brevity[number][0] } else { 1.0 };
                *(if posting.field == Field::WhenNotToUse { against } else { count }) +=
                    posting.field.name_and_weight().1 * brevity * variant.likeness / *likeness;
            }
        }
        let in_bodies: Vec<_> = term.stem.iter().flat_map(|&stem| self.bodies_with(stem)).collect();
        let close =
            term.variants.first().map_or(SAME_STEM, |variant| variant.likeness.min(SAME_STEM));
        let in_fields = matched.iter().filter(|&&number| counts[number][2] >= close).count();
        let in_body_alone =
            in_bodies.iter().filter(|(number, _)| counts[*number][2] < close).count();
        let rarity = self.rarity((in_fields + in_body_alone).max(1));
        let field_rarity =
            WHOLE_SKILL_SHARE * rarity + (1.0 - WHOLE_SKILL_SHARE) * self.rarity(in_fields);

        let saturated = |count: f32, k1: f32| count * (k1 + 1.0) / (count + k1);
        for number in matched {
            let [count, against, likeness] = counts[number];
            let balance = saturated(count, FIELD_K1) - 0.75 * saturated(against, FIELD_K1);
            tallies[number].score += field_rarity * likeness * balance;
            // A corrected typo may be another word altogether.
            let certainty = if likeness >= SAME_STEM { 1.0 } else { 0.5 };
            tallies[number].covered += if count > 0.0 { certainty * rarity } else { 0.0 };
        }
        for (number, count) in in_bodies {
            tallies[number].score +=
                BODY_WEIGHT * rarity * saturated(count * self.brevity[number][1], BODY_K1);
            tallies[number].covered += if counts[number][0] > 0.0 { 0.0 } else { rarity };
        }
        rarity
    }

    /// The numbers of the `limit` best skills that are no copy of a better one, each with its copies.
    fn best_originals(
        &self,
        tallies: &[Tally],
        limit: usize,
        working_folder: &str,
    ) -> Vec<(usize, Vec<Arc<Skill>>)> {
        let mut ranked: Vec<_> =
            (0..self.len()).filter(|&number| tallies[number].score > 0.0).collect();
        ranked.sort_unstable_by_key(|&number| std::cmp::Reverse(tallies[number].score.to_bits()));
        let mut best: Vec<(usize, Vec<Arc<Skill>>)> = Vec::new();
        for equals in ranked.chunk_by_mut(|&a, &b| tallies[a].score == tallies[b].score) {
            if best.len() >= limit {
                break;
            }
            equals.sort_by_cached_key(|&number| {
                let skill = self.skill(number);
                (skill.distance_from(working_folder), skill.id.as_str())
            });
            for &number in &*equals {
                let skill = self.skill(number);
                match best.iter().position(|(original, _)| is_copy(self.skill(*original), skill)) {
                    Some(original) => best[original].1.push(skill.clone()),
                    None if best.len() < limit => best.push((number, Vec::new())),
                    None => {}
                }
            }
        }
        best
    }
}

fn is_copy(a: &Skill, b: &Skill) -> bool {
    let same_code = a.kind != Kind::Module || a.source_digest == b.source_digest;
    a.body_words == b.body_words
        && a.description == b.description
        && a.slash_name() == b.slash_name()
        && a.kind == b.kind
        && same_code
}

/// A phrase counts for more, the fewer of the best matches have it.
fn phrase_bonuses(best: &[Passages]) -> Vec<f32> {
    let mut bonuses = vec![0.0; best.len()];
    for phrase in (0..u64::BITS).map(|bit| 1 << bit) {
        let holders = best.iter().filter(|one| (one.in_fields | one.in_body) & phrase != 0).count();
        let rarity = (1.0 + best.len() as f32 / (holders as f32 + 0.5)).ln();
        for (bonus, one) in bonuses.iter_mut().zip(best) {
            let has = |phrases: u64| f32::from(phrases & phrase != 0);
            *bonus += rarity * (has(one.in_body) + FIELD_PHRASE_WEIGHT * has(one.in_fields));
        }
    }
    bonuses
}

/// `strength` is the score in units of one mention of a word that no other skill has. A long query
/// has many words that no skill needs, so a high score makes up for a low share.
fn is_weak(share_of_query: f32, strength: f32) -> bool {
    share_of_query <= 0.5 && strength < 4.0
}

/// As in `name: pdf; body: tables, extract`.
fn reason(terms: &[Term<'_>], number: usize, skill: &Skill) -> String {
    let mut uses = Vec::new();
    for variant in terms.iter().flat_map(|term| &term.variants) {
        let Some(position) = number.checked_sub(variant.first) else { continue };
        let rest = &variant.postings
            [variant.postings.partition_point(|one| (one.skill as usize) < position)..];
        for posting in rest.iter().take_while(|one| one.skill as usize == position) {
            if !uses.contains(&(posting.field, variant.word)) {
                uses.push((posting.field, variant.word));
            }
        }
    }
    uses.sort_by_key(|&(field, _)| field);
    let mut parts = Vec::new();
    for same in uses.chunk_by(|a, b| a.0 == b.0) {
        let words: Vec<_> = same.iter().map(|&(_, word)| word).collect();
        parts.push(format!("{}: {}", same[0].0.name_and_weight().0, words.join(", ")));
    }
    let counts = skill.body_words.as_ref().map_or(&[][..], |body| &body.counts);
    let is_in_body =
        |term: &&Term<'_>| counts.binary_search_by_key(&term.stem, |&(stem, _)| Some(stem)).is_ok();
    let words: Vec<_> = terms.iter().filter(is_in_body).map(|term| term.word.as_str()).collect();
    if !words.is_empty() {
        parts.push(format!("body: {}", words.join(", ")));
    }
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_edit_rebuilds_one_shard() {
        let skill =
            |number: usize, text: &str| Arc::new(Skill::example(&format!("s{number}"), text));
        let mut skills: Vec<_> = (0..5000).map(|number| skill(number, "before")).collect();
        let old = Searcher::new(&skills);
        skills[7] = skill(7, "after");
        let new = old.updated(&skills);
        let rebuilt =
            old.shards.iter().zip(&new.shards).filter(|(old, new)| !Arc::ptr_eq(&old.1, &new.1));
        assert_eq!((rebuilt.count(), new.shards.len()), (1, 8));
        assert_eq!(new.search("after", 5, "")[0].skill.id.as_str(), "s7");
    }
}
