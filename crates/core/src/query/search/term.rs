//! One word of a query, and the words of the index that stand for it.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::Searcher;
use super::shard::Posting;
use crate::model::words::{for_each_word, is_stop_word, is_unspaced};
use crate::model::{Stem, stem_of};

/// The most words of a query that count.
const QUERY_WORDS: usize = 64;
/// The likeness of a word with the same stem.
pub(super) const SAME_STEM: f32 = 0.9;

pub(super) struct Term<'a> {
    pub(super) word: String,
    /// `None` for a stop word.
    pub(super) stem: Option<Stem>,
    /// The most alike come first.
    pub(super) variants: Vec<Variant<'a>>,
}

/// A word of one shard's short fields.
pub(super) struct Variant<'a> {
    pub(super) word: &'a str,
    pub(super) likeness: f32,
    /// The number of the shard's first skill.
    pub(super) first: usize,
    pub(super) postings: &'a [Posting],
}

impl Searcher {
    pub(super) fn terms(&self, query: &str) -> Vec<Term<'_>> {
        let mut words = Vec::new();
        for_each_word(query, |word| words.push(word.to_owned()));
        if !words.iter().all(|word| is_stop_word(word)) {
            words.retain(|word| !is_stop_word(word));
        }
        let mut terms: Vec<Term<'_>> = Vec::new();
        for word in words {
            let stem = stem_of(&word);
            let is_repeat =
                |term: &Term<'_>| term.word == word || (stem.is_some() && term.stem == stem);
            if terms.len() < QUERY_WORDS && !terms.iter().any(is_repeat) {
                terms.push(Term { variants: self.variants(&word, stem), word, stem });
            }
        }
        terms
    }

    fn variants(&self, term: &str, stem: Option<Stem>) -> Vec<Variant<'_>> {
        let length = term.chars().count();
        let letters = Stemmer::create(Algorithm::English).stem(term);
        // A stem's last letter may not be the word's: `query` gives `queri`.
        let start =
            &letters[..letters.floor_char_boundary(letters.len().saturating_sub(1).clamp(2, 4))];
        let mut known = FxHashMap::default();
        let mut variants = if length == 1 && term.starts_with(is_unspaced) {
            self.matching("", |word| word.contains(term).then_some(1.0))
        } else {
            self.matching(start, |word| {
                *known.entry(word).or_insert_with(|| {
                    let shares_start = word.starts_with(term) || term.starts_with(word);
                    if word == term {
                        Some(1.0)
                    } else if stem.is_some() && stem_of(word) == stem {
                        Some(SAME_STEM)
                    } else {
                        (term.len().min(word.len()) >= 4 && shares_start).then_some(0.4)
                    }
                })
            })
        };
        // A word that some skill uses is taken as meant.
        let is_used = variants.iter().any(|variant| variant.likeness >= SAME_STEM)
            || stem.is_some_and(|stem| self.bodies_with(stem).next().is_some());
        if length >= 4 && !is_used {
            variants.extend(self.typos_of(term, if length >= 8 { 2 } else { 1 }));
        }
        // Sums of floats depend on their order, and the order of the shards must not show.
        variants.sort_by(|a, b| b.likeness.total_cmp(&a.likeness).then(a.word.cmp(b.word)));
        variants
    }

    fn typos_of(&self, term: &str, most: usize) -> Vec<Variant<'_>> {
        let letters = |word: &str| word.bytes().fold(0_u32, |set, byte| set | 1 << (byte % 32));
        let own_letters = letters(term);
        let is_typo = |word: &str| {
            word.len().abs_diff(term.len()) <= most
                && (!term.is_ascii()
                    || (letters(word) ^ own_letters).count_ones() as usize <= 2 * most)
                && strsim::osa_distance(word, term) <= most
        };
        // Few typos spoil both of the first two letters, and trying every word takes milliseconds.
        let mut starts: Vec<_> = term.chars().take(2).map(String::from).collect();
        starts.dedup();
        if self.len() < 2000 {
            starts = vec![String::new()];
        }
        starts
            .iter()
            .flat_map(|start| self.matching(start, |word| is_typo(word).then_some(0.6)))
            .collect()
    }

    fn matching<'a>(
        &'a self,
        start: &str,
        mut likeness: impl FnMut(&'a str) -> Option<f32>,
    ) -> Vec<Variant<'a>> {
        let mut variants = Vec::new();
        for (first, shard) in &self.shards {
            for (word, postings) in shard.words_starting_with(start) {
                variants.extend(likeness(word).map(|likeness| Variant {
                    word,
                    likeness,
                    first: *first,
                    postings,
                }));
            }
        }
        variants
    }
}
