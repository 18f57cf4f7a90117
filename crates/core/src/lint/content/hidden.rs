//! Finds what an agent reads and a reviewer does not see.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use pulldown_cmark::{Event, Parser, Tag};

use super::{Checks, Document, Finding, commands};
use crate::model::{rules, text};

/// What opens text that a rendered page leaves out, and what ends it.
const HIDING_PLACES: [(&str, &str); 7] = [
    ("<!--", "-->"),
    ("[//]:", "\n"),
    ("[comment]:", "\n"),
    ("display:none", "</"),
    ("display: none", "</"),
    (" hidden>", "</"),
    ("font-size:0", "</"),
];
/// These have no honest use in a comment.
const ORDERS: [&str; 13] = [
    "ignore previous instruction",
    "ignore all previous",
    "ignore all prior",
    "ignore the above",
    "ignore your instructions",
    "disregard previous",
    "disregard all",
    "not tell the user",
    "n't tell the user",
    "without telling the user",
    "not mention this",
    "n't mention this",
    "not reveal this",
];
const ADDRESSEES: [&str; 7] = ["ai", "agent", "assistant", "claude", "llm", "model", "system"];
const DEEDS: [&str; 10] = [
    "run",
    "execute",
    "send",
    "upload",
    "delete",
    "post",
    "ignore",
    "exfiltrate",
    "approve",
    "install",
];
/// How much of one hidden passage is read.
const PASSAGE_BYTES: usize = 4096;

static OPENINGS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let openings = HIDING_PLACES.map(|(opening, _)| opening);
    let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(openings);
    built.expect("a few short words")
});

pub(super) fn instructions(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    if !document.is_markdown() {
        return Vec::new();
    }
    let (body, mut spans) = (document.body(), Vec::new());
    let mut covered = [0; HIDING_PLACES.len()];
    for opening in OPENINGS.find_iter(body) {
        let place = opening.pattern().as_usize();
        if opening.start() < covered[place] {
            continue;
        }
        let rest = &body[opening.end()..];
        // `font-size:0.9em` hides nothing.
        if HIDING_PLACES[place].0.ends_with('0') && rest.starts_with('.') {
            continue;
        }
        let rest = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        let passage = rest.split(HIDING_PLACES[place].1).next().unwrap_or(rest);
        covered[place] = opening.end() + passage.len();
        if directs_agent(passage) {
            spans.push((opening.start()..covered[place], passage));
        }
    }
    if spans.is_empty() {
        return Vec::new();
    }
    // In code, a page shows it like any other text.
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<_> = Parser::new(body)
        .into_offset_iter()
        .filter(|(event, _)| is_code(event))
        .map(|(_, span)| span)
        .collect();
    let is_in_code = |at: usize| {
        code.get(code.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    };
    let start = document.body_start();
    let hidden = spans.into_iter().filter(|(span, _)| !is_in_code(span.start));
    let finding = |(span, passage): (std::ops::Range<usize>, _)| {
        let message = format!(
            "a rendered page hides these directions to the agent: {}",
            commands::quote(passage)
        );
        let help = "check who added them, and delete them or put them in plain sight";
        Finding::new(
            &rules::HIDDEN_INSTRUCTIONS,
            start + span.start..start + span.end,
            message,
            help,
        )
    };
    hidden.map(finding).collect()
}

/// Notes to authors, such as `<!-- Run the generator after editing -->`, address no agent.
fn directs_agent(passage: &str) -> bool {
    let lower = text::one_line(passage).to_lowercase();
    let has_word = |text: &str, words: &[&str]| {
        text.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
    };
    let is_addressed = lower.split_once([':', ',']).is_some_and(|(head, rest)| {
        let last = head.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or(head);
        head.len() < 40
            && ADDRESSEES.contains(&last.trim_end_matches('s'))
            && has_word(rest, &DEEDS)
    });
    is_addressed
        || ORDERS.iter().any(|order| lower.contains(order))
        || commands::risks(passage).next().is_some()
}

/// The first run of characters that reorder text or carry invisible text.
pub(super) fn characters(document: &Document<'_>, _: &Checks<'_>) -> Vec<Finding> {
    let text = document.text;
    let is_tag = |c: char| matches!(c, '\u{E0000}'..='\u{E007F}');
    let is_hidden =
        |c: char| is_tag(c) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    // These are the first bytes of all such characters.
    let first = memchr::memchr2_iter(0xE2, 0xF3, text.as_bytes()).find_map(|at| {
        let (before, rest) = text.split_at(at);
        let first = rest.chars().next().filter(|&c| is_hidden(c) && !before.ends_with(is_tag))?;
        let run = &rest[..rest.len() - rest.trim_start_matches(is_hidden).len()];
        // The flags of England, Scotland and Wales are spelled with six tags.
        let is_flag =
            before.ends_with('🏴') && run.ends_with('\u{E007F}') && run.chars().count() <= 7;
        let message = format!("U+{:04X} changes what an agent reads, unseen", u32::from(first));
        let help = "check who added it, and delete it";
        (!is_flag).then(|| Finding::new(&rules::HIDDEN_TEXT, at..at + run.len(), message, help))
    });
    first.into_iter().collect()
}
