//! Finds the unquoted values that strict YAML rejects or cuts short.
//!
//! The parser then reads a copy in which each is overwritten by harmless bytes of the same length,
//! so every span still fits the file and one parser decides the structure.

use std::ops::Range;

use super::fields::{self, Field};
use super::yaml;

/// A value that needs quotes.
pub(super) struct Repair {
    /// Bytes of the YAML.
    pub(super) span: Range<usize>,
    /// What the author meant.
    pub(super) text: String,
    pub(super) is_cut: bool,
}

/// A `key: value` or `- value` with the lines that continue it.
struct Entry<'a> {
    /// The key in column 0 that it belongs to.
    top_key: &'a str,
    /// Whether the value starts on the line of a key.
    has_key: bool,
    line_start: usize,
    value: Range<usize>,
}

/// Whether YAML that parses could still have lost part of a value.
pub(super) fn may_be_cut(yaml: &str) -> bool {
    let bytes = yaml.as_bytes();
    memchr::memchr3_iter(b'#', b'!', b'&', bytes).any(|at| {
        at > 0
            && bytes[at - 1].is_ascii_whitespace()
            && (bytes[at] != b'#'
                || bytes.get(at + 1).is_some_and(|next| !next.is_ascii_whitespace()))
    })
}

/// The values to repair, in order. Rejected ones are sought only if `has_error`.
pub(super) fn find(yaml: &str, has_error: bool) -> Vec<Repair> {
    let mut repairs = Vec::new();
    for Entry { top_key, has_key, line_start, value } in entries(yaml) {
        let field = fields::field(top_key).map(|(_, field)| field);
        let mut typed = without_comment(&yaml[value.clone()]);
        // A word after `#` must never grant a tool or flip a switch.
        if matches!(field, Some(Field::Tools | Field::DisableModelInvocation))
            || top_key == "user-invocable"
        {
            let is_outside_parentheses =
                |at: &usize| typed[..*at].matches('(').count() == typed[..*at].matches(')').count();
            typed = typed[..hashes(typed).find(is_outside_parentheses).unwrap_or(typed.len())]
                .trim_ascii_end();
        }
        let repair = |start: usize, typed: &str, is_cut| Repair {
            span: start..start + typed.len(),
            text: fold(&unquoted(typed)),
            is_cut,
        };
        // Words alone are never at fault, and need no second parse.
        let is_wordy = typed.starts_with(char::is_alphanumeric) && !typed.contains([':', '\n']);
        let is_text = matches!(field, Some(Field::Name | Field::Description | Field::ArgumentHint));
        if swallows_key(typed) || has_unprintable(typed) {
            continue;
        } else if is_cut(typed, yaml) {
            repairs.push(repair(value.start, typed, true));
        } else if !has_error
            || is_wordy
            || !is_repairable(typed, yaml)
            || !(has_key && reads_as_key(typed) || is_rejected(&yaml[line_start..value.end]))
        {
            continue;
        } else if let Some(items) = flow_items(typed).filter(|_| !is_text) {
            let faulty = items
                .into_iter()
                .filter(|(_, item)| is_repairable(item, yaml) && is_rejected(&format!("[{item}]")));
            repairs.extend(faulty.map(|(offset, item)| repair(value.start + offset, item, false)));
        } else {
            repairs.push(repair(value.start, typed, false));
        }
    }
    repairs
}

/// The usual fault, as in `Use when: x`. YAML allows no second key on a line.
fn reads_as_key(typed: &str) -> bool {
    typed.starts_with(char::is_alphanumeric)
        && typed.split_once(": ").is_some_and(|(before, _)| !before.contains(['\n', '#']))
}

/// No quotes make such text valid.
fn has_unprintable(typed: &str) -> bool {
    let is_unprintable = |c: char| {
        (c.is_control() && !c.is_ascii_whitespace())
            || matches!(c, '\u{C}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
    };
    // A test on bytes vectorises.
    typed.bytes().fold(false, |any, byte| any | !(b' '..=b'~').contains(&byte))
        && typed.contains(is_unprintable)
}

fn is_rejected(snippet: &str) -> bool {
    matches!(yaml::parse(snippet, 0), Err(yaml::Error::Syntax { .. }))
}

/// Whether a line of it is more likely a key that was indented by mistake.
fn swallows_key(typed: &str) -> bool {
    typed
        .lines()
        .skip(1)
        .filter_map(|line| split_key(line.trim()))
        .any(|(key, _)| fields::field(key).is_some())
}

/// The items of a flat list in brackets, each with its offset.
fn flow_items(typed: &str) -> Option<Vec<(usize, &str)>> {
    let inside =
        typed.strip_prefix('[')?.strip_suffix(']').filter(|inside| !inside.contains(['[', ']']))?;
    let (mut items, mut start) = (Vec::new(), 0);
    for end in inside.match_indices(',').map(|(comma, _)| comma).chain([inside.len()]) {
        let item = inside[start..end].trim_ascii_start();
        let is_open = |quote| item.starts_with(quote) && item.matches(quote).count() % 2 == 1;
        if !is_open('"') && !is_open('\'') {
            items.push((1 + end - item.len(), item.trim_ascii_end()));
            start = end + 1;
        }
    }
    Some(items)
}

/// `yaml` with a plain run of letters in place of each repair.
pub(super) fn masked(yaml: &str, repairs: &[Repair]) -> String {
    let mut masked = yaml.as_bytes().to_vec();
    repairs.iter().for_each(|repair| masked[repair.span.clone()].fill(b'x'));
    String::from_utf8(masked).expect("each repair covers whole characters")
}

/// Several lines as one plain scalar: a line end is a space, and a blank line a line end.
pub(super) fn fold(typed: &str) -> String {
    let mut folded = String::with_capacity(typed.len());
    for line in typed.lines().map(str::trim) {
        if line.is_empty() {
            folded.push('\n');
        } else if !folded.is_empty() && !folded.ends_with('\n') {
            folded.push(' ');
        }
        folded.push_str(line);
    }
    folded
}

fn entries(yaml: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut top_key) = (Vec::<Entry<'_>>::new(), "");
    // Lines indented past this continue the last entry.
    let mut continued_past = None;
    let mut next_start = 0;
    for line in yaml.split_inclusive('\n') {
        let line_start = next_start;
        next_start += line.len();
        let line = line.trim_ascii_end();
        let content = line.trim_start_matches(' ');
        let (indent, line_end) = (line.len() - content.len(), line_start + line.len());
        if content.is_empty() {
            continue;
        }
        if let Some(entry) =
            entries.last_mut().filter(|_| continued_past.is_some_and(|at| indent > at))
        {
            if entry.value.is_empty() {
                entry.value.start = line_start + indent;
            }
            entry.value.end = line_end;
            continue;
        }
        let item = content.strip_prefix("- ").map(str::trim_ascii_start);
        let (key, value, column) = match (split_key(item.unwrap_or(content)), item) {
            (Some((key, value)), _) => (key, value, line.len() - item.unwrap_or(content).len()),
            (None, Some(item)) => ("", item, indent),
            (None, None) => ("", "", indent),
        };
        if column == 0 && !key.is_empty() {
            top_key = key;
        }
        // Below any other key, more indented lines are entries of their own.
        let takes_lines =
            !without_comment(value).is_empty() || (key == "description" && column == 0);
        continued_past = takes_lines.then_some(column);
        if takes_lines {
            let has_key = !key.is_empty() && !value.is_empty();
            entries.push(Entry {
                top_key,
                has_key,
                line_start,
                value: line_end - value.len()..line_end,
            });
        }
    }
    entries
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let is_key = !key.is_empty()
        && key.trim_end().chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    (is_key && (rest.is_empty() || rest.starts_with([' ', '\t'])))
        .then(|| (key, rest.trim_ascii_start()))
}

/// Each `#` that YAML takes for the start of a comment.
fn hashes(value: &str) -> impl Iterator<Item = usize> {
    let starts_word = |at: &usize| *at == 0 || value.as_bytes()[at - 1].is_ascii_whitespace();
    memchr::memchr_iter(b'#', value.as_bytes()).filter(starts_word)
}

/// Only a `#` with a space after it starts a comment.
fn without_comment(value: &str) -> &str {
    let is_comment = |at: &usize| value.as_bytes().get(at + 1).is_none_or(u8::is_ascii_whitespace);
    value[..hashes(value).find(is_comment).unwrap_or(value.len())].trim_ascii_end()
}

fn is_cut(typed: &str, yaml: &str) -> bool {
    match typed.as_bytes() {
        [] | [b'"' | b'\'' | b'[' | b'{' | b'|' | b'>', ..] | [b'!', b'!', ..] => false,
        [b'!', ..] => true,
        [b'&', ..] => !yaml.contains(&format!("*{}", first_word(&typed[1..]))),
        // A remark above nested keys.
        [b'#', ..] if typed.contains('\n') => false,
        _ => hashes(typed).next().is_some_and(|at| {
            let before = typed[..at].trim_end_matches([' ', '\t']);
            !before.ends_with('\n') && !matches!(before, "true" | "false")
        }),
    }
}

fn first_word(text: &str) -> &str {
    text.split(char::is_whitespace).next().unwrap_or_default()
}

/// A quote or bracket that never closes leaves the author's intent open.
fn is_repairable(typed: &str, yaml: &str) -> bool {
    let count = |byte| typed.bytes().filter(|&other| other == byte).count();
    let is_alias = |word: &str| {
        word.strip_prefix('*')
            .is_some_and(|name| !name.is_empty() && yaml.contains(&format!("&{name}")))
    };
    match typed.as_bytes() {
        [] => false,
        [quote @ (b'"' | b'\''), ..] => count(*quote) > 1,
        [b'[' | b'{', ..] => {
            count(b'[') == count(b']')
                && count(b'{') == count(b'}')
                && !typed.split([' ', ',', '[', ']', '{', '}']).any(is_alias)
        }
        [b'|' | b'>', ..] => {
            let header = typed.lines().next().unwrap_or_default().trim_end();
            !header[1..].bytes().all(|byte| byte.is_ascii_digit() || b"+-".contains(&byte))
        }
        _ => !is_alias(typed),
    }
}

/// `'It's here'` without its outer quotes, but `"a" or "b"` whole.
fn unquoted(typed: &str) -> String {
    let inside = |(quote, escaped): (&str, &str)| {
        let inner = typed.strip_prefix(quote)?.strip_suffix(quote)?;
        let closes_early =
            inner.replace(escaped, "x").split_once(quote).is_some_and(|(before, after)| {
                !before.ends_with([' ', '(']) && !after.starts_with(char::is_alphanumeric)
            });
        (!closes_early).then(|| inner.replace(escaped, quote))
    };
    [("\"", "\\\""), ("'", "''")].into_iter().find_map(inside).unwrap_or_else(|| typed.to_owned())
}
