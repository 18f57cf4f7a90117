//! The files that Markdown links to.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

/// How far the quick search for links reads. Without a bound, `]:]:]:…` would take quadratic time.
const QUICK_URL_BYTES: usize = 512;

/// The relative files that the body links to outside code, if they are wanted.
pub fn links(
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

/// The file that a link means, unless it is a URL or a placeholder.
pub fn relative_file(url: &str) -> Option<String> {
    let file = percent_decode_str(url.split(['#', '?']).next()?).decode_utf8().ok()?;
    // Templates are full of `[text](url)`, `{baseDir}/x.md` and `path/to/file`.
    let is_placeholder = !file.contains(['.', '/'])
        || file.contains(['{', '<', '$', '*', '[', '…'])
        || file.contains("...")
        || file.contains("path/to/");
    (!is_elsewhere(url) && !is_placeholder).then(|| file.into_owned())
}
