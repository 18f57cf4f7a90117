//! The index of some of the skills. An edit rebuilds only the shard that holds the skill.
//!
//! The short fields hold their words as they are written, so that prefixes and typos can match.
//! Only the few that resemble a query's are ever stemmed. Bodies hold stems.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use skillmap_abi::path;

use crate::model::text::split_camel_case;
use crate::model::words::for_each_word;
use crate::model::{Skill, Stem};

/// A short field of a skill.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Name,
    Alias,
    Trigger,
    Example,
    Description,
    WhenToUse,
    Scope,
    /// It counts against a skill.
    WhenNotToUse,
}

impl Field {
    pub(super) fn name_and_weight(self) -> (&'static str, f32) {
        match self {
            Self::Name => ("name", 3.0),
            Self::Alias => ("alias", 3.0),
            Self::Trigger => ("trigger", 2.0),
            Self::Example => ("example", 1.5),
            Self::Description => ("description", 1.0),
            Self::WhenToUse => ("when_to_use", 1.0),
            Self::Scope => ("scope", 0.5),
            Self::WhenNotToUse => ("when_not_to_use", 1.0),
        }
    }
}

pub(super) fn for_each_field(skill: &Skill, mut visit: impl FnMut(Field, &str)) {
    let (name, metadata) = (skill.slash_name(), skill.metadata());
    visit(Field::Name, name);
    if skill.display_name() != name {
        visit(Field::Name, skill.display_name());
    }
    if name.contains(|c: char| c.is_ascii_uppercase()) {
        visit(Field::Name, &split_camel_case(name));
    }
    visit(Field::Description, &skill.description);
    if let Some(when) = skill.when_to_use() {
        visit(Field::WhenToUse, &when);
    }
    visit(Field::Scope, skill.scope());
    visit(Field::Scope, path::parent(skill.local_id()));
    for (field, texts) in [
        (Field::Alias, &metadata.aliases),
        (Field::Trigger, &metadata.triggers),
        (Field::Example, &metadata.example_queries),
        (Field::WhenNotToUse, &metadata.when_not_to_use),
    ] {
        texts.iter().for_each(|text| visit(field, text));
    }
}

/// One use of a word. `skill` is a position in the shard.
#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub(super) skill: u32,
    pub(super) field: Field,
}

pub(super) struct Shard {
    pub(super) skills: Vec<Arc<Skill>>,
    /// The words of the short fields, sorted.
    pub(super) words: Vec<(Box<str>, Vec<Posting>)>,
    /// The number of words in each description.
    pub(super) description_lengths: Vec<usize>,
    /// Each stem of each body, with the skill and the count, sorted. This is most of a server's
    /// memory, and a shard has about a thousand skills.
    body_postings: Vec<(Stem, u16, u16)>,
}

impl Shard {
    pub(super) fn new(skills: Vec<Arc<Skill>>) -> Self {
        let mut words = FxHashMap::<Box<str>, Vec<Posting>>::default();
        let mut description_lengths = vec![0; skills.len()];
        let bodies = skills.iter().filter_map(|skill| skill.body_words.as_ref());
        let mut body_postings = Vec::with_capacity(bodies.map(|body| body.counts.len()).sum());
        for (position, skill) in skills.iter().enumerate() {
            for_each_field(skill, |field, text| {
                let posting = Posting { skill: position as u32, field };
                for_each_word(text, |word| {
                    description_lengths[position] += usize::from(field == Field::Description);
                    match words.get_mut(word) {
                        Some(postings) => postings.push(posting),
                        None => drop(words.insert(word.into(), vec![posting])),
                    }
                });
            });
            let counts = skill.body_words.iter().flat_map(|body| &body.counts);
            let position = u16::try_from(position).expect("ids are spread over the shards");
            body_postings.extend(counts.map(|&(stem, count)| (stem, position, count)));
        }
        body_postings.sort_unstable_by_key(|&(stem, ..)| stem);
        let mut words: Vec<_> = words.into_iter().collect();
        words.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self { skills, words, description_lengths, body_postings }
    }

    pub(super) fn holds(&self, skills: &[Arc<Skill>]) -> bool {
        self.skills.len() == skills.len()
            && self
                .skills
                .iter()
                .zip(skills)
                .all(|(own, other)| Arc::ptr_eq(own, other) || own == other)
    }

    pub(super) fn words_starting_with(&self, start: &str) -> &[(Box<str>, Vec<Posting>)] {
        let rest = &self.words[self.words.partition_point(|(word, _)| **word < *start)..];
        &rest[..rest.partition_point(|(word, _)| word.starts_with(start))]
    }

    /// The position of each skill whose body has `stem`, and how often it does.
    pub(super) fn bodies_with(&self, stem: Stem) -> impl Iterator<Item = (usize, f32)> {
        let rest =
            &self.body_postings[self.body_postings.partition_point(|&(own, ..)| own < stem)..];
        let same = rest.iter().take_while(move |&&(own, ..)| own == stem);
        same.map(|&(_, skill, count)| (skill.into(), count.into()))
    }
}
