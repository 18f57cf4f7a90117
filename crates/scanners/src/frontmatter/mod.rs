//! Reads the YAML frontmatter of a Markdown file, including the faulty YAML that people write.
//!
//! This module is not tied to one file format. A scanner uses it in four steps:
//!
//! 1. List the [`rules`] among its own, and describe its keys in a [`KeyHints`].
//! 2. Pass the file's text through [`without_lone_returns`] to [`Header::read`].
//! 3. Call [`Header::report_duplicate_keys`], and interpret [`Header::entries`].
//! 4. When linting, call [`keep_safe_fixes`] last, to withdraw the fixes that would do harm.

mod entries;
mod fences;
mod flow;
mod header;
mod proof;
mod repair;
pub(crate) mod rules;
mod spaces;
pub(crate) mod yaml;

use std::borrow::Cow;

pub(crate) use self::header::{Header, needs_quotes};
pub(crate) use self::proof::keep_safe_fixes;
pub(crate) use self::repair::fold;

/// What a file format knows about its top-level keys, which decides how faulty YAML is read. Each
/// function receives a key as the file spells it.
pub(crate) struct KeyHints {
    /// Whether the format reads this key. An indented line that starts with such a key is taken
    /// for a misplaced key, not for more of the value above it.
    pub(crate) is_known: fn(&str) -> bool,
    /// Whether the key holds prose, where `#12` is more likely text than a comment.
    pub(crate) is_prose: fn(&str) -> bool,
    /// Whether the key holds text even in brackets, as in `argument-hint: [a|b: c]`.
    pub(crate) is_text: fn(&str) -> bool,
    /// Whether a value that starts on the next line is text, even if it looks like `key: value`.
    pub(crate) has_text_below: fn(&str) -> bool,
    /// Whether the key lists permissions, so that a word after `#` must never become an item.
    pub(crate) grants_permissions: fn(&str) -> bool,
}

/// Replaces each CR that no LF follows with an LF. YAML and Markdown end a line at either, and the
/// replacement keeps every byte offset.
pub(crate) fn without_lone_returns(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let returns = memchr::memchr_iter(b'\r', text.as_bytes());
    for at in returns.filter(|at| !text[at + 1..].starts_with('\n')).collect::<Vec<_>>() {
        text.to_mut().replace_range(at..=at, "\n");
    }
    text
}
