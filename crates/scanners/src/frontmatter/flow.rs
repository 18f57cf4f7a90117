//! Splits a `[list]` or `{map}` into items as its author meant them, where YAML would stop at a
//! glob such as `*.{ts,tsx}` or a name such as `httpx[http2]`.

use std::ops::Range;

use crate::limits;

/// Which `#` at the start of a word begins a comment.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    /// Every one, as in YAML.
    AnyHash,
    /// Only one with a space after it, so that `#12` is text.
    HashAndSpace,
}

impl Comments {
    pub(super) fn start_at(self, text: &str, at: usize) -> bool {
        let bytes = text.as_bytes();
        if bytes[at] != b'#' || (at > 0 && !bytes[at - 1].is_ascii_whitespace()) {
            return false;
        }
        self == Self::AnyHash || bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace)
    }
}

/// The items of the list or map that fills `text`, without the spaces and comments around them.
/// `None` if the brackets do not pair up, or text follows them as in `[from] [to]`.
pub(super) fn items(text: &str, comments: Comments) -> Option<Vec<Range<usize>>> {
    let closer = match text.as_bytes().first()? {
        b'[' => b']',
        b'{' => b'}',
        _ => return None,
    };
    let mut items = Vec::new();
    let mut item: Option<Range<usize>> = None;
    let mut depth = 0;
    let mut previous = b',';
    let mut at = 1;
    loop {
        let byte = *text.as_bytes().get(at)?;
        let mut end = at + 1;
        if comments.start_at(text, at) {
            at += text[at..].find('\n')?;
            continue;
        }
        if byte.is_ascii_whitespace() {
            at = end;
            continue;
        }
        match byte {
            b',' if depth == 0 => {
                items.extend(item.take());
                previous = byte;
                at = end;
                continue;
            }
            b']' | b'}' if depth == 0 => break,
            b']' | b'}' => depth -= 1,
            b'[' | b'{' if depth == limits::YAML_DEPTH => return None,
            b'[' | b'{' => depth += 1,
            b'"' | b'\'' if b",:[{".contains(&previous) => end = at + quoted_length(&text[at..])?,
            b'(' => end = at + parenthesized_length(&text[at..]).unwrap_or(1),
            _ => {}
        }
        item = Some(item.map_or(at, |item| item.start)..end);
        previous = byte;
        at = end;
    }
    items.extend(item);
    let is_empty_or_comment =
        |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    if text.as_bytes()[at] != closer || !text[at + 1..].lines().all(is_empty_or_comment) {
        return None;
    }
    Some(items)
}

/// Where the value starts in a map's item, `key: value` or `"key":value`.
pub(super) fn value_offset(item: &str) -> Option<usize> {
    let after_colon = match quoted_length(item) {
        Some(length) => item[length..].trim_ascii_start().strip_prefix(':')?,
        None => item.split_once(": ")?.1,
    };
    Some(item.len() - after_colon.trim_ascii_start().len())
}

/// The length of the quoted string that `text` starts with, if it starts with one that closes.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|first| b"\"'".contains(first))?;
    let mut at = 1;
    loop {
        match (quote, &bytes[at..]) {
            (_, []) => return None,
            (b'"', [b'\\', _, ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (_, [next, ..]) if *next == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of the `(…)` that `text` starts with. Its commas and `#` belong to it, as in
/// `Bash(git add, git log)`.
pub(super) fn parenthesized_length(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(['(', ')', '\n', ']'])?;
    text[end..].starts_with(')').then_some(end + 1)
}
