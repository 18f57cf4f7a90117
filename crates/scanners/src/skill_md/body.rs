//! Checks the instructions: their links, their size and what a reviewer cannot see.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};
use skillmap_abi::{Diagnostic, Host, HostError, Report, Source, path};

use super::rules;
use crate::frontmatter::Header;

/// The standard advises a body under this length.
const BODY_LINES: usize = 500;
/// Twice the standard's advice, as the count is only an estimate.
const BODY_TOKENS: usize = 10_000;
/// How far the quick search for links reads. Without a bound, `]:]:]:…` would take quadratic time.
const QUICK_URL_BYTES: usize = 512;

pub(super) fn lint(file: &Source<'_>, host: &Host<'_>, header: &Header<'_>, report: &mut Report) {
    let (body, start) = (header.body(), header.body_start());
    let is_missing = |link: &str| {
        let is_missing_from = |from: &str| {
            path::join(path::parent(from), link)
                .is_some_and(|target| host.kind(&target) == Err(HostError::NotFound))
        };
        is_missing_from(file.real_path()) && is_missing_from(file.path())
    };
    for (link, span) in links(body, is_missing) {
        let found = Diagnostic::new(&rules::MISSING_LINK, format!("`{link}` does not exist"));
        let help = "add the file, or correct the link; it starts at the skill's folder";
        report.push(found.at(start + span.start..start + span.end).help(help));
    }
    report.diagnostics.extend(oversized(body).map(|found| found.at(header.opening_fence())));
    report.diagnostics.extend(hidden_characters(header.text));
}

/// The relative files that the body links to outside code, if they are wanted.
pub(super) fn links(
    body: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (String, Range<usize>)> {
    // Parsing Markdown costs more than all else here, and most bodies have nothing that could be
    // such a link.
    let may_link = memchr::memchr_iter(b']', body.as_bytes()).any(|at| {
        let Some(rest) = body[at + 1..].strip_prefix(['(', ':']) else { return false };
        let rest = rest.trim_ascii_start();
        let start = &rest[..rest.floor_char_boundary(QUICK_URL_BYTES)];
        let Some((url, _)) = start.split_once([')', ' ', '\t', '\r', '\n']) else { return true };
        let is_escaped = url.contains(['<', '>', '(', '\\', '&']);
        !is_elsewhere(url)
            && (is_escaped || relative_file(url).is_some_and(|file| is_wanted(&file)))
    });
    let events = may_link.then(|| Parser::new(body).into_offset_iter()).into_iter().flatten();
    events.filter_map(move |(event, span)| match event {
        Event::Start(
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
        ) if link_type != LinkType::Email => {
            Some((relative_file(&dest_url).filter(|file| is_wanted(file))?, span))
        }
        _ => None,
    })
}

/// Whether a link starts with a scheme, a fragment or an absolute path.
fn is_elsewhere(url: &str) -> bool {
    let after_scheme =
        url.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-".contains(c));
    url.starts_with(['#', '/', '~']) || (after_scheme.starts_with(':') && after_scheme != url)
}

fn relative_file(url: &str) -> Option<String> {
    let file = percent_decode_str(url.split(['#', '?']).next()?).decode_utf8().ok()?;
    // Templates are full of `[text](url)`, `{baseDir}/x.md` and `path/to/file`.
    let is_placeholder = !file.contains(['.', '/'])
        || file.contains(['{', '<', '$', '*', '[', '…'])
        || file.contains("...")
        || file.contains("path/to/");
    (!is_elsewhere(url) && !is_placeholder).then(|| file.into_owned())
}

fn oversized(body: &str) -> Option<Diagnostic> {
    let lines = memchr::memchr_iter(b'\n', body.as_bytes()).count();
    let tokens = (body.len() > BODY_TOKENS).then(|| skillmap_abi::text::estimate_tokens(body));
    let size = match tokens {
        _ if lines > BODY_LINES => {
            format!("{lines} lines; the standard advises under {BODY_LINES}")
        }
        Some(tokens) if tokens > BODY_TOKENS => {
            format!("about {tokens} tokens; the standard advises under 5000")
        }
        _ => return None,
    };
    let found = Diagnostic::new(&rules::LARGE_BODY, format!("the body has {size}"));
    Some(found.help("move detail to files in `references/`, and link to them"))
}

/// The first run of characters that reorder text or carry invisible text.
fn hidden_characters(text: &str) -> Option<Diagnostic> {
    let is_tag = |c: char| matches!(c, '\u{E0000}'..='\u{E007F}');
    let is_hidden =
        |c: char| is_tag(c) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    // These are the first bytes of all such characters.
    memchr::memchr2_iter(0xE2, 0xF3, text.as_bytes()).find_map(|at| {
        let (before, rest) = text.split_at(at);
        let first = rest.chars().next().filter(|&c| is_hidden(c) && !before.ends_with(is_tag))?;
        let run = &rest[..rest.len() - rest.trim_start_matches(is_hidden).len()];
        // The flags of England, Scotland and Wales are spelled with six tags.
        let is_flag =
            before.ends_with('🏴') && run.ends_with('\u{E007F}') && run.chars().count() <= 7;
        let message = format!("U+{:04X} changes what an agent reads, unseen", u32::from(first));
        let found = Diagnostic::new(&rules::HIDDEN_TEXT, message).at(at..at + run.len());
        (!is_flag).then(|| found.help("check who added it, and delete it"))
    })
}
