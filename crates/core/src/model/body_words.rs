//! The words of a skill's instructions, which search counts while the scan has the file in memory.

use std::cell::RefCell;
use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use super::words::{for_each_word, is_stop_word};

/// The hash of a word's stem.
pub(crate) type Stem = u32;

/// Which words to count.
#[derive(Clone, Debug)]
pub struct WordFilter(Option<Wanted>);

#[derive(Clone, Debug)]
struct Wanted {
    /// Sorted.
    stems: Vec<Stem>,
    /// For each two first letters, a bit for each third letter that a wanted word can have. Testing
    /// this is what lets one search cost little more than reading the files.
    starts: Box<[u32; 1024]>,
}

/// How often each stem occurs in one skill's instructions.
#[derive(Debug)]
pub(crate) struct BodyWords {
    pub(crate) counts: Box<[(Stem, u16)]>,
    pub(crate) bytes: usize,
    pub(crate) digest: u64,
    /// The text, if the skill's file does not hold it as it is.
    pub(crate) text: Option<Box<str>>,
}

impl PartialEq for BodyWords {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

/// The longest word that is counted. Anything longer is a hash or encoded data.
const WORD_BYTES: usize = 40;
const REMEMBERED_STEMS: usize = 1 << 14;

thread_local! {
    /// The stems of recent words, by the words' hashes. Stemming takes thirty times as long.
    static RECENT: RefCell<Vec<(u64, Option<Stem>)>> = RefCell::new(vec![(0, None); REMEMBERED_STEMS]);
}

/// `None` for a stop word. `word` must be folded.
pub(crate) fn stem_of(word: &str) -> Option<Stem> {
    let hash = xxh3_64(word.as_bytes());
    RECENT.with_borrow_mut(|recent| {
        let slot = &mut recent[hash as usize % REMEMBERED_STEMS];
        if slot.0 != hash {
            let stem =
                || xxh3_64(Stemmer::create(Algorithm::English).stem(word).as_bytes()) as Stem;
            *slot = (hash, (!is_stop_word(word)).then(stem));
        }
        slot.1
    })
}

/// The low five bits are the same for a letter in either case.
fn start_bits(bytes: [u8; 3]) -> (usize, u32) {
    (usize::from(bytes[0] & 31) << 5 | usize::from(bytes[1] & 31), 1 << (bytes[2] & 31))
}

impl WordFilter {
    /// Counts every word, for an index that answers any query.
    pub fn all() -> Self {
        Self(None)
    }

    /// Counts only the words that can match `query`.
    pub fn for_query(query: &str) -> Self {
        let mut wanted = Wanted { stems: Vec::new(), starts: Box::new([0; 1024]) };
        for_each_word(query, |word| {
            let Some(stem) = stem_of(word) else { return };
            wanted.stems.push(stem);
            // A stem's last letter may not be the word's: `query` gives `queri`.
            let letters = Stemmer::create(Algorithm::English).stem(word);
            match *letters.as_bytes() {
                [a, b, c, _, ..] => {
                    let (place, bit) = start_bits([a, b, c]);
                    wanted.starts[place] |= bit;
                }
                // `lying` gives `lie`.
                [a, b, _] if b != b'i' && b != b'y' => {
                    wanted.starts[start_bits([a, b, 0]).0] = u32::MAX
                }
                [a, ..] => wanted.starts[start_bits([a, 0, 0]).0..][..32].fill(u32::MAX),
                [] => {}
            }
        });
        wanted.stems.sort_unstable();
        Self(Some(wanted))
    }

    pub(crate) fn count(&self, text: &[u8]) -> BodyWords {
        let mut stems = Vec::new();
        self.for_each_match(text, |stem, _| stems.push(stem));
        stems.sort_unstable();
        let runs = stems.chunk_by(|a, b| a == b);
        // A list that has grown keeps its spare room, which adds up over thousands of skills.
        let mut counts = Vec::with_capacity(runs.clone().count());
        counts.extend(runs.map(|run| (run[0], run.len().try_into().unwrap_or(u16::MAX))));
        BodyWords {
            counts: counts.into(),
            bytes: text.trim_ascii().len(),
            digest: xxh3_64(text.trim_ascii()),
            text: None,
        }
    }

    /// Calls `visit` with each word that counts and its place, in order. It finds the same words
    /// as [`for_each_word`], which it calls only for the runs that are not ASCII.
    pub(crate) fn for_each_match(&self, text: &[u8], mut visit: impl FnMut(Stem, Range<usize>)) {
        let mut offer = |word: &str, place: Range<usize>| {
            let is_wanted = |stem: &Stem| {
                self.0.as_ref().is_none_or(|wanted| wanted.stems.binary_search(stem).is_ok())
            };
            if let Some(stem) = stem_of(word).filter(is_wanted) {
                visit(stem, place);
            }
        };
        let mut start = 0;
        while start < text.len() {
            let other = start + encoding_rs::Encoding::ascii_valid_up_to(&text[start..]);
            let mut run = other..other;
            if other < text.len() {
                run.start -=
                    text[start..other].iter().rev().take_while(|&&byte| is_in_word(byte)).count();
                run.end += text[other..]
                    .iter()
                    .take_while(|&&byte| is_in_word(byte) || !byte.is_ascii())
                    .count();
            }
            self.ascii_words(&text[..run.start], start, &mut offer);
            for_each_word(&String::from_utf8_lossy(&text[run.clone()]), |word| {
                offer(word, run.clone())
            });
            start = run.end;
        }
    }

    fn ascii_words(&self, text: &[u8], from: usize, offer: &mut impl FnMut(&str, Range<usize>)) {
        let mut follows_letter = 0;
        for (number, block) in text[from..].chunks(64).enumerate() {
            let letters = letter_mask(block);
            let mut starts = letters & !(letters << 1 | follows_letter);
            follows_letter = letters >> 63;
            while starts != 0 {
                let start = from + number * 64 + starts.trailing_zeros() as usize;
                starts &= starts - 1;
                if let (Some(wanted), Some(&first)) = (&self.0, text[start..].first_chunk()) {
                    let (place, bit) = start_bits(first);
                    if wanted.starts[place] & bit == 0 {
                        continue;
                    }
                }
                // The `b` of `a+b` starts no word, and that of `#b` does.
                let is_sign = |byte: &&u8| matches!(byte, b'+' | b'#');
                let before =
                    text[from..start].iter().rev().take(WORD_BYTES).find(|byte| !is_sign(byte));
                let length = text[start..]
                    .iter()
                    .take(WORD_BYTES + 1)
                    .take_while(|&&byte| is_in_word(byte))
                    .count();
                if length <= WORD_BYTES && !before.is_some_and(u8::is_ascii_alphanumeric) {
                    let word = &mut [0; WORD_BYTES][..length];
                    word.copy_from_slice(&text[start..start + length]);
                    word.make_ascii_lowercase();
                    offer(str::from_utf8(word).unwrap_or_default(), start..start + length);
                }
            }
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'#')
}

/// A bit for each letter and digit of up to 64 ASCII bytes, worked out eight bytes at a time.
fn letter_mask(block: &[u8]) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    // Adding makes a byte's top bit tell whether the byte has reached a bound.
    let within = |bytes: u64, first: u8, last: u8| {
        (bytes + ONES * u64::from(128 - first)) & !(bytes + ONES * u64::from(127 - last))
    };
    let mut padded = [0; 64];
    padded[..block.len()].copy_from_slice(block);
    let mut mask = 0;
    for (number, bytes) in padded.as_chunks().0.iter().enumerate() {
        let bytes = u64::from_le_bytes(*bytes);
        let top_bits = within(bytes | (ONES * 32), b'a', b'z') | within(bytes, b'0', b'9');
        let gathered = ((top_bits >> 7) & ONES).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        mask |= gathered << (8 * number);
    }
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_filters_find_the_words_of_the_plain_splitter() {
        let pieces = [
            "Query", "queries", "go", "lying", "C#", "a+b", "404", "café", "—", "分析", " ", " ",
            "\n", "#", "_", "@[`{/:",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..60))
                .map(|_| {
                    random.choice(pieces).unwrap().to_owned() + [" ", ""][random.usize(..4) / 3]
                })
                .collect();
            let mut expected = Vec::new();
            for_each_word(&text, |word| expected.extend(stem_of(word)));
            for filter in [WordFilter::all(), WordFilter::for_query(&text)] {
                let mut found = Vec::new();
                filter.for_each_match(text.as_bytes(), |stem, _| found.push(stem));
                assert_eq!(found, expected, "{text}");
            }
        }
    }
}
