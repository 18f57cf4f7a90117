//! Keeps a copy's relative links leading where they led in the source.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::{Event, LinkType, Parser, Tag};
use skillmap_abi::path;
use skillmap_core::fs::resolve;

use super::relative;

/// Agents read a link as a path, so only what Markdown or a URL would misread is escaped.
const NOT_IN_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'%')
    .add(b'#')
    .add(b'?')
    .add(b'\\')
    .add(b'&');

pub(super) struct Relinker<'a> {
    /// The skill's folder.
    pub(super) source: &'a Path,
    /// The folder of its real file, which differs if SKILL.md is a link.
    pub(super) real_source: &'a Path,
    pub(super) entry: &'a Path,
    /// The files that the copy has, to which links need no change.
    pub(super) copied: BTreeSet<String>,
}

impl Relinker<'_> {
    /// The Markdown `text` of the copy's `file`, with each link to something left behind leading
    /// back to it. So does a code span that is one such path and starts with `../`.
    pub(super) fn relink(&self, file: &str, text: &str) -> String {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let mut replace = |span: Range<usize>, old: &str, new: Option<String>| {
            // A link's title may repeat its target.
            let within = &text[span.clone()];
            let start =
                within.rfind(&format!("]({old}")).map(|at| at + 2).or_else(|| within.rfind(old));
            if let (Some(start), Some(new)) = (start, new) {
                edits.push((span.start + start..span.start + start + old.len(), new));
            }
        };
        let mut events = Parser::new(text).into_offset_iter();
        for (event, span) in events.by_ref() {
            match event {
                Event::Start(
                    Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                    | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
                ) => replace(span, &dest_url, self.new_url(file, &dest_url)),
                Event::Code(code) if code.starts_with("../") => {
                    replace(
                        span,
                        &code,
                        self.new_path(file, &code).filter(|path| !path.contains('`')),
                    );
                }
                _ => {}
            }
        }
        for (_, definition) in events.reference_definitions().iter() {
            replace(
                definition.span.clone(),
                &definition.dest,
                self.new_url(file, &definition.dest),
            );
        }
        edits.sort_by_key(|(span, _)| span.start);
        edits.dedup_by(|next, last| next.0.start < last.0.end);
        let mut relinked = text.to_owned();
        for (span, new) in edits.into_iter().rev() {
            relinked.replace_range(span, &new);
        }
        relinked
    }

    fn new_url(&self, file: &str, url: &str) -> Option<String> {
        let (path, fragment) = url.split_at(url.find(['#', '?']).unwrap_or(url.len()));
        let moved = self.new_path(file, &percent_decode_str(path).decode_utf8().ok()?)?;
        Some(utf8_percent_encode(&moved, NOT_IN_LINK).to_string() + fragment)
    }

    /// `None` if `link` needs no change, or led nowhere to begin with.
    fn new_path(&self, file: &str, link: &str) -> Option<String> {
        if link.is_empty() || Path::new(link).has_root() {
            return None;
        }
        let folder = path::parent(file);
        if let Some(inside) = path::join(folder, link)
            && self.copied.iter().any(|copied| path::is_within(copied, &inside))
        {
            return None;
        }
        let places =
            [self.source, self.real_source].map(|source| resolve(&source.join(folder).join(link)));
        let place = places.into_iter().find(|place| place.exists())?;
        Some(relative(&self.entry.join(folder), &place))
    }
}
