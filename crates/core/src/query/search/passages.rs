//! A closer look at the best matches: which phrases of the query each has, and its best line.

use std::borrow::Cow;
use std::ops::Range;

use skillmap_abi::decode;

use super::shard::{Field, for_each_field};
use crate::fs::disk;
use crate::model::words::{for_each_word, is_stop_word};
use crate::model::{FileHeader, Skill, Stem, WordFilter, stem_of, text};

/// The most characters of a line that are shown.
const LINE_CHARS: usize = 200;
/// A line must have this many words to say anything by itself.
const TELLING_WORDS: usize = 4;

pub(super) struct Reader {
    filter: WordFilter,
    /// Each two words that follow each other in the query, stop words aside.
    phrases: Vec<[Stem; 2]>,
    /// The rarity of each of the query's stems.
    rarities: Vec<(Stem, f32)>,
}

/// What one skill has of the query.
#[derive(Default)]
pub(super) struct Passages {
    /// A bit for each phrase that its short fields have, and for each that its body has.
    pub(super) in_fields: u64,
    pub(super) in_body: u64,
    pub(super) line: Option<String>,
    line_score: f32,
}

impl Reader {
    pub(super) fn new(query: &str, rarities: Vec<(Stem, f32)>) -> Self {
        let (mut stems, mut phrases) = (Vec::new(), Vec::new());
        for_each_word(query, |word| stems.extend(stem_of(word)));
        for &phrase in stems.array_windows() {
            if phrases.len() < u64::BITS as usize && !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        Self { filter: WordFilter::for_query(query), phrases, rarities }
    }

    pub(super) fn read(&self, skill: &Skill) -> Passages {
        let mut passages = Passages::default();
        passages.in_body = self.scan(&body_of(skill).unwrap_or_default(), true, &mut passages);
        for_each_field(skill, |field, text| {
            if !matches!(field, Field::Scope | Field::WhenNotToUse) {
                passages.in_fields |= self.scan(text, field != Field::Name, &mut passages);
            }
        });
        passages
    }

    /// Gives the phrases in `text`, and offers its lines to `passages` if they may be shown.
    fn scan(&self, text: &str, may_show: bool, passages: &mut Passages) -> u64 {
        let mut matches = Vec::new();
        self.filter.for_each_match(text.as_bytes(), |stem, place| matches.push((stem, place)));
        let between =
            |a: &Range<usize>, b: &Range<usize>| text.get(a.end..b.start).unwrap_or_default();

        let mut found = 0;
        for [(first, first_place), (second, second_place)] in matches.array_windows() {
            if let Some(phrase) =
                self.phrases.iter().position(|phrase| *phrase == [*first, *second])
                && says_nothing(between(first_place, second_place))
            {
                found |= 1 << phrase;
            }
        }
        for line in
            matches.chunk_by(|a, b| !between(&a.1, &b.1).contains('\n')).filter(|_| may_show)
        {
            let present =
                self.rarities.iter().filter(|(stem, _)| line.iter().any(|(own, _)| own == stem));
            let score: f32 = present.map(|(_, rarity)| rarity).sum();
            if score > passages.line_score {
                let shown = line_around(text, line[0].1.start);
                let is_telling = shown.split_whitespace().count() >= TELLING_WORDS;
                passages.line_score = if is_telling { score } else { score * 0.99 };
                passages.line = Some(shown);
            }
        }
        found
    }
}

fn says_nothing(text: &str) -> bool {
    let mut has_word = text.len() > 80;
    if !has_word {
        for_each_word(text, |word| has_word |= !is_stop_word(word));
    }
    !has_word
}

fn line_around(text: &str, offset: usize) -> String {
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line_end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
    let mut start = line_start;
    if line_end - line_start > LINE_CHARS && offset - line_start > LINE_CHARS / 2 {
        let earliest = text.floor_char_boundary(offset - LINE_CHARS / 4);
        start = text[earliest..offset].find(' ').map_or(earliest, |space| earliest + space);
    }
    let shown: String = text[start..line_end].chars().take(LINE_CHARS).collect();
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    let is_cut_short = start + shown.len() < line_end;
    [ellipsis(start > line_start), &text::one_line(&shown), ellipsis(is_cut_short)].concat()
}

/// The index holds no text, so the file is read again. `None` if its header has changed since.
fn body_of(skill: &Skill) -> Option<Cow<'_, str>> {
    let body = skill.body_words.as_ref().filter(|body| !body.counts.is_empty())?;
    if let Some(text) = &body.text {
        return Some(Cow::Borrowed(text));
    }
    let (header, bytes) = (skill.header?, disk::read(&skill.real_file()).ok()?);
    let text = decode(&bytes)?;
    FileHeader::of(text.as_bytes(), header.end).filter(|now| *now == header)?;
    Some(text.get(header.end..)?.to_owned().into())
}
