//! Diagnostics as rustc shows them: the source line, a caret and the mend.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;
use skillmap_core::abi::decode;
use skillmap_core::{Diagnostic, Severity};

use crate::terminal::{self, safe, safe_line};

/// What the line number and its bar take.
const GUTTER: usize = 8;
/// Without a terminal.
const DEFAULT_WIDTH: usize = 100;

/// `diagnostics` must be sorted by path, so that each file is read once.
pub(crate) fn render(root: &Path, diagnostics: &[Diagnostic], has_colour: bool) -> String {
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    let width = terminal::width().unwrap_or(DEFAULT_WIDTH);
    let renderer = renderer.term_width(width);
    let of_one_file = |group: &[Diagnostic]| {
        let needs_source = group.iter().any(|diagnostic| diagnostic.span.is_some());
        let bytes = needs_source
            .then(|| std::fs::read(root.join(&group[0].path)).ok())
            .flatten()
            .unwrap_or_default();
        let text = decode(&bytes).unwrap_or_default();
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
    group = match diagnostic.line.zip(source_line(diagnostic, text, width)) {
        Some((number, (line, span))) => {
            let snippet = Snippet::source(line).path(path).line_start(number as usize);
            group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
        }
        None => group.element(Origin::path(path)),
    };
    if let Some(help) = &diagnostic.help {
        let fixable = if diagnostic.fix.is_some() { " (`--fix` does this)" } else { "" };
        group = group.element(Level::HELP.message(format!("{}{fixable}", safe(help))));
    }
    renderer.render(&[group])
}

/// The line on which the span starts, and the span's part of it. The renderer never shortens a
/// span, and a description can run to a thousand characters.
fn source_line(
    diagnostic: &Diagnostic,
    text: &str,
    width: usize,
) -> Option<(String, std::ops::Range<usize>)> {
    let span = diagnostic.span.clone()?;
    let (before, rest) = text.split_at_checked(span.start)?;
    let before = safe(before.rsplit('\n').next()?);
    let room = width.saturating_sub(GUTTER + before.len()).max(width / 3);
    let rest = terminal::cut(rest.lines().next().unwrap_or_default(), room);
    let (marked, after) = rest.split_at(rest.floor_char_boundary(span.len()));
    let marked = safe(marked);
    Some((format!("{before}{marked}{}", safe(after)), before.len()..before.len() + marked.len()))
}
