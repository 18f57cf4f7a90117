//! Finds the unquoted values that strict YAML rejects, and the prose that it cuts short.
//!
//! The parser then reads a copy in which each is overwritten by harmless bytes of the same length,
//! so every span still fits the file and one parser decides the structure.

use std::ops::Range;

use super::KeyHints;
use super::entries::{self, RawEntry};
use super::flow::{self, Comments};
use super::yaml;

/// A value that needs quotes.
pub(super) struct Repair {
    /// Bytes of the YAML.
    pub(super) span: Range<usize>,
    /// What the author meant.
    pub(super) text: String,
    /// Whether strict YAML drops part of the value, as opposed to rejecting it.
    pub(super) is_cut: bool,
}

impl Repair {
    /// The repair of the rejected value `typed`, which starts at byte `start` of the YAML.
    fn new(start: usize, typed: &str) -> Self {
        Self { span: start..start + typed.len(), text: fold(&unquoted(typed)), is_cut: false }
    }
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
pub(super) fn find(yaml: &str, has_error: bool, hints: &KeyHints) -> Vec<Repair> {
    let mut repairs = Vec::new();
    for entry in entries::split(yaml, hints) {
        if let Some(repair) = cut_prose(&entry, yaml, hints) {
            repairs.push(repair);
        } else if has_error {
            repairs.extend(rejected_values(&entry, yaml, hints));
        }
    }
    repairs
}

/// Prose of which YAML takes a part for a comment, a tag or an anchor. Other values are never
/// read this way: `model: opus #sonnet` means what YAML says.
fn cut_prose(entry: &RawEntry<'_>, yaml: &str, hints: &KeyHints) -> Option<Repair> {
    if !entry.is_prose {
        return None;
    }
    let typed = without_comment(&yaml[entry.value.clone()], Comments::HashAndSpace);
    if !is_cut(typed, yaml) || !can_be_quoted(typed, hints) {
        return None;
    }
    Some(Repair { is_cut: true, ..Repair::new(entry.value.start, typed) })
}

fn is_cut(typed: &str, yaml: &str) -> bool {
    let content = entries::after_properties(typed);
    if content.starts_with(['"', '\'', '[', '{', '|', '>', '\r', '\n']) || typed.starts_with("!!") {
        return false;
    }
    if typed.starts_with('!') {
        return true;
    }
    if let Some(anchor) = typed.strip_prefix('&') {
        return !has_word(yaml, &format!("*{}", first_word(anchor)));
    }
    if starts_with_alias(typed, yaml) {
        return false;
    }
    let hash = (0..typed.len()).find(|&at| Comments::AnyHash.start_at(typed, at));
    // A `#` that starts a later line is a comment to any reader.
    hash.is_some_and(|at| !typed[..at].trim_end_matches([' ', '\t']).ends_with('\n'))
}

/// An entry's value if YAML rejects it, or the faulty items of a value in brackets.
fn rejected_values(entry: &RawEntry<'_>, yaml: &str, hints: &KeyHints) -> Vec<Repair> {
    if let Some(repairs) = rejected_in_brackets(entry, yaml, hints) {
        return repairs;
    }
    let comments = if entry.is_prose { Comments::HashAndSpace } else { Comments::AnyHash };
    let typed = without_comment(&yaml[entry.value.clone()], comments);
    if is_only_words(typed) || !is_repairable(typed, hints) {
        return Vec::new();
    }
    let key_line = &yaml[entry.line_start..entry.value.start];
    let follows_key = entry.separator.is_some() && !key_line.contains('\n');
    let lines = &yaml[entry.line_start..entry.value.end];
    if (follows_key && reads_as_key(typed)) || is_rejected(lines, yaml) {
        return vec![Repair::new(entry.value.start, typed)];
    }
    Vec::new()
}

/// The faulty items of an entry's list or map. `None` if its value is neither.
fn rejected_in_brackets(entry: &RawEntry<'_>, yaml: &str, hints: &KeyHints) -> Option<Vec<Repair>> {
    if (hints.is_text)(entry.top_key) {
        return None;
    }
    let brackets = entries::after_properties(&yaml[entry.value.clone()]);
    let span = entry.value.end - brackets.len()..entry.value.end;
    if let Some(repairs) = rejected_items(span.clone(), Comments::AnyHash, yaml, hints) {
        return Some(repairs);
    }
    // A commented-out word must never grant a permission.
    if (hints.grants_permissions)(entry.top_key) {
        return None;
    }
    // In `[#ops, #dev]`, a comment would hide the closing bracket.
    rejected_items(span, Comments::HashAndSpace, yaml, hints)
}

/// The faulty items, at any depth, of the list or map at `span`. `None` if neither is there.
fn rejected_items(
    span: Range<usize>,
    comments: Comments,
    yaml: &str,
    hints: &KeyHints,
) -> Option<Vec<Repair>> {
    let text = &yaml[span.clone()];
    let is_map = text.starts_with('{');
    let mut repairs = Vec::new();
    for item in flow::items(text, comments)? {
        // Braces without keys are a glob, as in `{*.ts,*.js}`.
        let key_length = if is_map { flow::value_offset(&text[item.clone()])? } else { 0 };
        let value = span.start + item.start + key_length..span.start + item.end;
        if let Some(nested) = rejected_items(value.clone(), comments, yaml, hints) {
            repairs.extend(nested);
            continue;
        }
        let typed = &yaml[value.clone()];
        let alone = if is_map { format!("{{key: {typed} }}") } else { format!("[ {typed} ]") };
        if is_repairable(typed, hints) && is_rejected(&alone, yaml) {
            repairs.push(Repair::new(value.start, typed));
        }
    }
    Some(repairs)
}

/// Words alone are never at fault, and need no second parse.
fn is_only_words(typed: &str) -> bool {
    typed.starts_with(char::is_alphanumeric) && !typed.contains([':', '\n'])
}

/// The usual fault, as in `Use when: x`. YAML allows no second key on a line.
fn reads_as_key(typed: &str) -> bool {
    typed.starts_with(char::is_alphanumeric)
        && typed.split_once(": ").is_some_and(|(before, _)| !before.contains(['\n', '#']))
}

/// Whether the parser rejects a `snippet` of `yaml` for a fault of its own.
fn is_rejected(snippet: &str, yaml: &str) -> bool {
    let Err(yaml::Error::Syntax { offset, .. }) = yaml::parse(snippet, 0) else { return false };
    // The anchor of an alias may lie outside the snippet.
    !starts_with_alias(snippet.get(offset..).unwrap_or_default(), yaml)
}

/// Whether `text` starts with a whole value that is an alias of an anchor in `yaml`.
fn starts_with_alias(text: &str, yaml: &str) -> bool {
    let Some(after_star) = text.strip_prefix('*') else { return false };
    let name = first_word(after_star);
    let rest = after_star[name.len()..].trim_start_matches([' ', '\t']);
    let is_whole = rest.is_empty() || rest.starts_with([',', ']', '}', '#', '\r', '\n']);
    !name.is_empty() && is_whole && has_word(yaml, &format!("&{name}"))
}

/// A closing quote ends a word too, so that the answer is the same after a fix.
fn has_word(yaml: &str, word: &str) -> bool {
    yaml.match_indices(word)
        .any(|(at, _)| first_word(&yaml[at..]).trim_end_matches('"') == word.trim_end_matches('"'))
}

/// The text up to whatever ends the name of an anchor.
fn first_word(text: &str) -> &str {
    text.split(|c: char| c.is_whitespace() || ",[]{}".contains(c)).next().unwrap_or_default()
}

/// Whether it is clear what text a rejected value stands for. A quote or bracket that never closes
/// leaves the author's intent open.
fn is_repairable(typed: &str, hints: &KeyHints) -> bool {
    let count = |byte| typed.bytes().filter(|&other| other == byte).count();
    let is_clear = match typed.as_bytes() {
        [] => false,
        [quote @ (b'"' | b'\''), ..] => count(*quote) > 1,
        [b'[' | b'{', ..] => count(b'[') == count(b']') && count(b'{') == count(b'}'),
        [b'|' | b'>', ..] => !starts_block_scalar(typed),
        _ => true,
    };
    is_clear && can_be_quoted(typed, hints)
}

fn starts_block_scalar(typed: &str) -> bool {
    let header = without_comment(typed.lines().next().unwrap_or_default(), Comments::AnyHash);
    header[1..].bytes().all(|byte| byte.is_ascii_digit() || b"+-".contains(&byte))
}

fn can_be_quoted(typed: &str, hints: &KeyHints) -> bool {
    !swallows_key(typed, hints) && !has_unprintable(typed)
}

/// Whether a later line of a value is more likely a key that was indented by mistake.
fn swallows_key(typed: &str, hints: &KeyHints) -> bool {
    typed
        .lines()
        .skip(1)
        .filter_map(|line| entries::split_key(line.trim()))
        .any(|(key, _)| (hints.is_known)(key))
}

/// No quotes make such text valid.
fn has_unprintable(typed: &str) -> bool {
    let is_unprintable = |c: char| {
        (c.is_control() && !c.is_ascii_whitespace())
            || matches!(c, '\u{C}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
    };
    // The pass over bytes vectorises, and spares printable ASCII the slower pass over characters.
    typed.bytes().fold(false, |any, byte| any | !(b' '..=b'~').contains(&byte))
        && typed.contains(is_unprintable)
}

/// A value up to its comment. A `#` in leading quotes or in parentheses starts none.
fn without_comment(value: &str, comments: Comments) -> &str {
    let mut at = flow::quoted_length(value).unwrap_or(0);
    while let Some(distance) = memchr::memchr2(b'#', b'(', &value.as_bytes()[at..]) {
        at += distance;
        if comments.start_at(value, at) {
            return value[..at].trim_ascii_end();
        }
        if value[at..].starts_with('(') {
            at += flow::parenthesized_length(&value[at..]).unwrap_or(1);
        } else {
            at += 1;
        }
    }
    value.trim_ascii_end()
}

/// `yaml` with a plain run of letters in place of each repair.
pub(super) fn masked(yaml: &str, repairs: &[Repair]) -> String {
    let mut masked = yaml.as_bytes().to_vec();
    for repair in repairs {
        masked[repair.span.clone()].fill(b'x');
    }
    String::from_utf8(masked).expect("each repair covers whole characters")
}

/// Several lines as one plain scalar: a line end is a space, and a blank line a line end.
pub(crate) fn fold(typed: &str) -> String {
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

/// `'It's here'` without its outer quotes, but `"a" or "b"` whole.
fn unquoted(typed: &str) -> String {
    inside_quotes(typed, "\"", "\\\"")
        .or_else(|| inside_quotes(typed, "'", "''"))
        .unwrap_or_else(|| typed.to_owned())
}

fn inside_quotes(typed: &str, quote: &str, escaped_quote: &str) -> Option<String> {
    let inner = typed.strip_prefix(quote)?.strip_suffix(quote)?;
    if let Some((before, after)) = inner.replace(escaped_quote, "x").split_once(quote) {
        let closes_early =
            !before.ends_with([' ', '(']) && !after.starts_with(char::is_alphanumeric);
        if closes_early {
            return None;
        }
    }
    Some(inner.replace(escaped_quote, quote))
}
