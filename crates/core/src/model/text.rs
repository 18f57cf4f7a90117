//! Small jobs on users' text that several parts share.

use std::borrow::Cow;

pub use skillmap_abi::text::{estimate_tokens, near};
use xxhash_rust::xxh3::xxh3_128;

/// `text` with LF for each CRLF.
pub fn with_lf(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").into(),
        None => text.into(),
    }
}

/// A hash of a file that its encoding and line ends do not change. It detects edits; nothing
/// trusts it against an adversary.
pub fn digest(bytes: &[u8]) -> u128 {
    // With no mark and no CR, the bytes are already the text.
    let needs_decoding =
        !bytes.first().is_some_and(u8::is_ascii) || memchr::memchr(b'\r', bytes).is_some();
    if needs_decoding && let Some(text) = skillmap_abi::decode(bytes) {
        return xxh3_128(with_lf(&text).as_bytes());
    }
    xxh3_128(bytes)
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `1 skill` or `2 skills`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A next step for a name that is not one of `known`.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match near(typed, known.clone()).first() {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("choose from `{}`", known.into_iter().collect::<Vec<_>>().join("`, `")),
    }
}

/// `get Pet` for `getPet`.
pub fn split_camel_case(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(c);
        previous = c;
    }
    spaced
}

/// The first `most` of `names` as code, and how many more there are.
pub(crate) fn some_of(names: &[impl std::borrow::Borrow<str>], most: usize) -> String {
    let named = names[..names.len().min(most)].join("`, `");
    match names.len().saturating_sub(most) {
        0 => format!("`{named}`"),
        more => format!("`{named}` and {more} more"),
    }
}
