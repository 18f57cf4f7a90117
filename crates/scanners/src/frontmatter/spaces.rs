//! Finds no-break and other Unicode spaces beside a key's colon, which come with text that was
//! pasted from a web page. YAML takes them for part of a word, and so sees no key there.

use std::ops::Range;

use skillmap_abi::Diagnostic;

use super::yaml::{Node, NodeKind};
use super::{KeyHints, entries, rules};

/// Each colon, with the spaces around it, that has a Unicode space among them.
pub(super) fn find(yaml: &str, hints: &KeyHints) -> Vec<Range<usize>> {
    let is_unicode_space = |c: char| !c.is_ascii() && entries::is_space(c);
    let is_beside_one = |colon: usize| {
        yaml[..colon].trim_end_matches(' ').ends_with(is_unicode_space)
            || yaml[colon + 1..].starts_with(is_unicode_space)
    };
    if yaml.is_ascii() || !memchr::memchr_iter(b':', yaml.as_bytes()).any(is_beside_one) {
        return Vec::new();
    }
    let separators = entries::split(yaml, hints).into_iter().filter_map(|entry| entry.separator);
    separators.filter(|separator| !yaml[separator.clone()].is_ascii()).collect()
}

/// `yaml` with a colon and plain spaces for each separator, so that every offset stays.
pub(super) fn masked(yaml: &str, separators: &[Range<usize>]) -> String {
    let mut masked = yaml.as_bytes().to_vec();
    for separator in separators {
        masked[separator.clone()].fill(b' ');
        masked[separator.start] = b':';
    }
    String::from_utf8(masked).expect("each separator covers whole characters")
}

/// Adds the offset at which each key under `node` ends. Only there can a separator start.
pub(super) fn collect_key_ends(node: &Node<'_>, ends: &mut Vec<usize>) {
    match &node.kind {
        NodeKind::Scalar { .. } => {}
        NodeKind::List(items) => {
            for item in items {
                collect_key_ends(item, ends);
            }
        }
        NodeKind::Map(entries) => {
            for (key, value) in entries {
                ends.push(key.span.end);
                collect_key_ends(value, ends);
            }
        }
    }
}

/// The warning for the separator at `span` of the file's `text`.
pub(super) fn warning(text: &str, span: Range<usize>) -> Diagnostic {
    let space = text[span.clone()].chars().find(|c| !c.is_ascii()).unwrap_or_default();
    let message = format!("YAML does not take U+{:04X} beside `:` for a space", u32::from(space));
    let ends_line = text[span.end..].starts_with(['\r', '\n']);
    Diagnostic::new(&rules::UNICODE_SPACE, message)
        .at(span.clone())
        .help("use a plain space after `:`, not a no-break space")
        .fix(span, if ends_line { ":" } else { ": " })
}
