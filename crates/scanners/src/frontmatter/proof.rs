//! Tries a file's fixes before they are offered, since `check --fix` applies them without asking.

use std::ops::Range;

use skillmap_abi::{Diagnostic, Edit};

use super::fences;
use super::header::Header;
use super::yaml::{self, Node, NodeKind};

type Entries<'a> = [(Node<'a>, Node<'a>)];

/// Withdraws the fixes that would leave the YAML invalid or change another key. Their diagnostics
/// stay.
///
/// The fixes are tried together, because a file with two faults is valid only after both.
pub(crate) fn keep_safe_fixes(header: &Header<'_>, diagnostics: &mut [Diagnostic]) {
    if are_safe(header, diagnostics) {
        return;
    }
    // The likely culprit is a value that an alias copies, as in `name: &id 12` with `other: *id`.
    let anchored = anchored_spans(header);
    for found in diagnostics.iter_mut() {
        let is_anchored = |edit: &Edit| anchored.iter().any(|span| span.contains(&edit.start));
        if found.fix.iter().any(is_anchored) {
            found.fix.clear();
        }
    }
    if !are_safe(header, diagnostics) {
        for found in diagnostics {
            found.fix.clear();
        }
    }
}

/// The spans of the outermost values that have an anchor.
fn anchored_spans(header: &Header<'_>) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for (key, value) in header.entries() {
        let after_key = &header.text[key.span.end..];
        if after_key.trim_start_matches([':', ' ', '\t']).starts_with('&') {
            spans.push(key.span.end..value.span.end);
        }
    }
    spans
}

fn are_safe(header: &Header<'_>, diagnostics: &[Diagnostic]) -> bool {
    let mut edits: Vec<&Edit> = diagnostics.iter().flat_map(|found| &found.fix).collect();
    if edits.is_empty() {
        return true;
    }
    edits.sort_by_key(|edit| edit.start);
    let Some(fixed) = apply(header.text, &edits) else { return false };
    let Some(fences) = fences::find(&fixed) else { return false };
    if fixed[fences.body.unwrap_or(fixed.len())..] != *header.body() {
        return false;
    }
    let Ok(after) = yaml::parse(&fixed[fences.yaml], 0) else { return false };
    let after = after.root.as_ref().map_or(&[][..], Node::entries);
    keeps_meaning(header, after, &edits)
}

/// `text` after the sorted `edits`. `None` if two of them overlap.
fn apply(text: &str, edits: &[&Edit]) -> Option<String> {
    let mut fixed = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        fixed.push_str(text.get(copied..edit.start)?);
        fixed.push_str(&edit.text);
        copied = edit.end;
    }
    fixed.push_str(text.get(copied..)?);
    Some(fixed)
}

/// Whether each edited key now reads as skillmap has loaded it, and every other key as it did to a
/// strict parser. If no strict parser took the file, the other keys must read as loaded too.
fn keeps_meaning(header: &Header<'_>, after: &Entries<'_>, edits: &[&Edit]) -> bool {
    let loaded = header.entries();
    if after.len() != loaded.len() {
        return false;
    }
    let yaml = header.fences.yaml.clone();
    let strict_root =
        yaml::parse(&header.text[yaml.clone()], yaml.start).ok().and_then(|document| document.root);
    let strict =
        strict_root.as_ref().map(Node::entries).filter(|strict| strict.len() == loaded.len());
    let is_quoted = |span: &Range<usize>| {
        edits.binary_search_by_key(&(span.start, span.end), |edit| (edit.start, edit.end)).is_ok()
    };
    loaded.iter().enumerate().all(|(index, (key, _))| {
        let end = loaded.get(index + 1).map_or(yaml.end, |(next_key, _)| next_key.span.start);
        let next_edit = edits.get(edits.partition_point(|edit| edit.start < key.span.start));
        let is_edited = next_edit.is_some_and(|edit| edit.start < end);
        let before = if is_edited { loaded } else { strict.unwrap_or(loaded) };
        are_same_entries(&before[index..=index], &after[index..=index], &is_quoted)
    })
}

fn are_same_entries(
    old: &Entries<'_>,
    new: &Entries<'_>,
    is_quoted: &dyn Fn(&Range<usize>) -> bool,
) -> bool {
    old.len() == new.len()
        && old.iter().zip(new).all(|((old_key, old_value), (new_key, new_value))| {
            is_same(old_key, new_key, is_quoted) && is_same(old_value, new_value, is_quoted)
        })
}

fn is_same(old: &Node<'_>, new: &Node<'_>, is_quoted: &dyn Fn(&Range<usize>) -> bool) -> bool {
    match (&old.kind, &new.kind) {
        (
            NodeKind::Scalar { text, is_plain },
            NodeKind::Scalar { text: new_text, is_plain: stays_plain },
        ) => text == new_text && (is_plain == stays_plain || is_quoted(&old.span)),
        (NodeKind::List(old), NodeKind::List(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| is_same(old, new, is_quoted))
        }
        (NodeKind::Map(old), NodeKind::Map(new)) => are_same_entries(old, new, is_quoted),
        // `description: [TODO]` is loaded as text, which is what its fix writes.
        (_, NodeKind::Scalar { .. }) => is_quoted(&old.span),
        _ => false,
    }
}
