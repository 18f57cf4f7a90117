//! Groups the skills that say nearly the same, without comparing all pairs.
//!
//! A text is reduced to the smallest hashes of its phrases. Texts that are alike most likely share
//! one of the very smallest, and only those are compared.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::words::{for_each_word, is_stop_word};
use crate::model::{Diagnostic, Skill, rules};

const SKETCH_SIZE: usize = 64;
/// Two texts meet if they share one of this many smallest hashes.
const MEETING_HASHES: usize = 4;
/// A phrase that many texts share must not make each meet all the others.
const MOST_COMPARISONS: usize = 8;
const SHORTEST_BODY_WORDS: usize = 15;
const SHORTEST_DESCRIPTION_WORDS: usize = 6;
/// The share of phrases, or of words, that makes two texts alike.
const SAME_BODY: f64 = 0.85;
const SAME_DESCRIPTION: f64 = 0.75;
const IDS_NAMED: usize = 5;

/// The smallest hashes of a text's parts, sorted.
pub(super) struct Sketch(Vec<u64>);

impl Sketch {
    /// Its parts are runs of three words.
    pub(super) fn of_body(body: &str) -> Option<Self> {
        let (mut hashes, mut last) = (Vec::with_capacity(4 * SKETCH_SIZE), [0_u64; 2]);
        let (mut words, mut largest_kept) = (0, u64::MAX);
        for word in body.split_ascii_whitespace() {
            let word = xxh3_64(word.as_bytes());
            let phrase = word ^ last[0].rotate_left(21) ^ last[1].rotate_left(42);
            (last, words) = ([word, last[0]], words + 1);
            if phrase < largest_kept {
                hashes.push(phrase);
                if hashes.len() == 4 * SKETCH_SIZE {
                    hashes = Self::new(hashes).0;
                    largest_kept = hashes.get(SKETCH_SIZE - 1).copied().unwrap_or(u64::MAX);
                }
            }
        }
        (words >= SHORTEST_BODY_WORDS).then(|| Self::new(hashes))
    }

    fn of_description(description: &str) -> Option<Self> {
        let mut hashes = Vec::new();
        for_each_word(description, |word| {
            if !is_stop_word(word) {
                hashes.push(xxh3_64(word.trim_end_matches('s').as_bytes()));
            }
        });
        Some(Self::new(hashes)).filter(|sketch| sketch.0.len() >= SHORTEST_DESCRIPTION_WORDS)
    }

    fn new(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(SKETCH_SIZE);
        Self(hashes)
    }

    /// The share of common parts among the smallest of both, which estimates that of all parts.
    fn likeness(&self, other: &Self) -> f64 {
        let (mut a, mut b, mut common, mut all) = (0, 0, 0, 0);
        while all < SKETCH_SIZE && (a < self.0.len() || b < other.0.len()) {
            let [own, others] =
                [self.0.get(a), other.0.get(b)].map(|hash| hash.copied().unwrap_or(u64::MAX));
            common += usize::from(own == others);
            a += usize::from(own <= others);
            b += usize::from(others <= own);
            all += 1;
        }
        common as f64 / all as f64
    }
}

/// For each text, the position of the first that it is like, which is its own if there is none.
fn leaders(sketches: &[Option<Sketch>], least_likeness: f64) -> Vec<usize> {
    let mut by_hash = FxHashMap::<u64, Vec<(usize, &Sketch)>>::default();
    let mut leaders: Vec<_> = (0..sketches.len()).collect();
    for (position, sketch) in sketches.iter().enumerate() {
        let Some(sketch) = sketch else { continue };
        let hashes = || sketch.0.iter().take(MEETING_HASHES);
        let met = hashes().filter_map(|hash| by_hash.get(hash));
        let mut met = met.flat_map(|earlier| earlier.iter().rev().take(MOST_COMPARISONS));
        match met.find(|(_, other)| sketch.likeness(other) >= least_likeness) {
            Some(&(leader, _)) => leaders[position] = leader,
            None => {
                hashes().for_each(|&hash| by_hash.entry(hash).or_default().push((position, sketch)))
            }
        }
    }
    leaders
}

/// One finding for each group. `bodies` belong to `skills`, in the same order.
pub(super) fn check(
    skills: &[Arc<Skill>],
    bodies: &[Option<Sketch>],
    compares_descriptions: bool,
) -> Vec<Diagnostic> {
    let by_body = leaders(bodies, SAME_BODY);
    let mut found = Vec::new();
    for (skill, others) in groups(skills, &by_body) {
        let message =
            format!("`{}` has the same or nearly the same instructions as {others}", skill.id());
        let warning = Diagnostic::new(&rules::DUPLICATE_SKILL, skill.from(), message);
        found.push(warning.help("keep one, and give it the other names as `aliases`"));
    }
    if !compares_descriptions {
        return found;
    }
    // A duplicate has been reported already, and generated skills are all worded alike.
    let description = |(position, skill): (usize, &Arc<Skill>)| {
        let competes = by_body[position] == position
            && skill.is_model_invocable()
            && !skill.kind.is_generated();
        if competes { Sketch::of_description(&skill.description) } else { None }
    };
    let descriptions: Vec<_> = skills.par_iter().enumerate().map(description).collect();
    for (skill, others) in groups(skills, &leaders(&descriptions, SAME_DESCRIPTION)) {
        let message = format!("`{}` will compete for the same requests with {others}", skill.id());
        let note = Diagnostic::new(&rules::OVERLAPPING_SKILLS, skill.from(), message);
        found.push(
            note.at(skill.region_of("description"))
                .help("say in each description what sets it apart"),
        );
    }
    found
}

/// The first skill of each group, and words that name the others.
fn groups<'a>(
    skills: &'a [Arc<Skill>],
    leaders: &[usize],
) -> impl Iterator<Item = (&'a Arc<Skill>, String)> {
    let mut followers = FxHashMap::<usize, Vec<String>>::default();
    for (position, &leader) in
        leaders.iter().enumerate().filter(|(position, leader)| position != *leader)
    {
        followers.entry(leader).or_default().push(skills[position].id().to_string());
    }
    followers
        .into_iter()
        .map(|(leader, ids)| (&skills[leader], crate::model::text::some_of(&ids, IDS_NAMED)))
}
