//! Diagnostics as rustc shows them: the source line, a caret and the next step.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;
use skillmap_workspace::abi::decode;
use skillmap_workspace::{Diagnostic, Severity, mask_secrets, may_quote};

use crate::terminal;
use crate::terminal::{safe, safe_line};

/// What the line number and its bar take.
const GUTTER: usize = 8;
/// How much of a line is looked at on each side of a finding.
const LINE_BYTES: usize = 1024;
/// Without a terminal.
const DEFAULT_WIDTH: usize = 100;

/// `diagnostics` must be sorted by path, so that each file is read once.
pub(crate) fn render(root: &Path, diagnostics: &[Diagnostic], has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    let width = terminal::width().unwrap_or(DEFAULT_WIDTH);
    let renderer = renderer.term_width(width);
    let of_one_file = |group: &[Diagnostic]| {
        let file = root.join(&group[0].path);
        let has_span = group.iter().any(|diagnostic| diagnostic.span.is_some());
        let bytes =
            if has_span && may_quote(root, &file) { std::fs::read(file).ok() } else { None };
        let text = bytes.as_deref().and_then(decode).unwrap_or_default();
        let text = mask_secrets(&text);
        group
            .iter()
            .map(|diagnostic| render_one(&renderer, diagnostic, &text, width) + "\n\n")
            .collect::<String>()
    };
    diagnostics.par_chunk_by(|a, b| a.path == b.path).map(of_one_file).collect()
}

fn render_one(renderer: &Renderer, diagnostic: &Diagnostic, text: &str, width: usize) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (code, rule) = (diagnostic.rule.code.as_str(), diagnostic.rule.name.as_str());
    let id = if code.starts_with("SKILL_") { code } else { rule };
    let mut group = Group::with_title(level.primary_title(safe_line(&diagnostic.message)).id(id));
    let path = safe_line(&diagnostic.path);
    let mut origin = Origin::path(path.clone());
    if let Some((line, column)) = diagnostic.line.zip(diagnostic.column) {
        origin = origin.line(line as usize).char_column(column as usize);
    }
    group = match diagnostic.line.zip(SourceLine::of(diagnostic, text, width)) {
        Some((number, line)) => {
            let snippet = Snippet::source(line.text)
                .line_start(number as usize)
                .annotation(AnnotationKind::Primary.span(line.marked));
            // The renderer would count the column from the start of what it is given.
            if line.is_cut_at_start {
                group.element(origin).element(snippet)
            } else {
                group.element(snippet.path(path))
            }
        }
        None => group.element(origin),
    };
    if let Some(help) = &diagnostic.help {
        let fixable = if diagnostic.fix.is_some() { " (`--fix` does this)" } else { "" };
        group = group.element(Level::HELP.message(format!("{}{fixable}", safe(help))));
    }
    renderer.render(&[group])
}

/// The part of a line around the start of a span. The renderer never shortens a span, and a line
/// can run to megabytes and hold thousands of findings.
struct SourceLine {
    text: String,
    marked: Range<usize>,
    is_cut_at_start: bool,
}

impl SourceLine {
    fn of(diagnostic: &Diagnostic, text: &str, width: usize) -> Option<Self> {
        let span = diagnostic.span.clone().filter(|_| !text.is_empty())?;
        let (before, rest) = text.split_at_checked(span.start)?;
        let near_before =
            &before[before.ceil_char_boundary(before.len().saturating_sub(LINE_BYTES))..];
        let line_start = near_before.rfind('\n').map(|newline| newline + 1);
        let is_cut_at_start = line_start.is_none() && near_before.len() < before.len();
        let before = safe(&near_before[line_start.unwrap_or(0)..]);

        let room = width.saturating_sub(GUTTER + before.len()).max(width / 3);
        let near_after = &rest[..rest.floor_char_boundary(LINE_BYTES.max(4 * width))];
        let rest = terminal::cut(near_after.lines().next().unwrap_or_default(), room);
        let (marked, after) = rest.split_at(rest.floor_char_boundary(span.len()));
        let marked = safe(marked);
        Some(Self {
            text: format!("{before}{marked}{}", safe(after)),
            marked: before.len()..before.len() + marked.len(),
            is_cut_at_start,
        })
    }
}
