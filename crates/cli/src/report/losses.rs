//! Outside `check`: only the diagnostics that cost a skill, a screenful at most.

use skillmap_workspace::abi::Effect;
use skillmap_workspace::text::count;
use skillmap_workspace::{Diagnostic, Severity};

use crate::terminal;
use crate::terminal::{BOLD, DIM, safe, safe_line};

const SCREENFUL: usize = 8;

pub(crate) fn print<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut losses: Vec<_> =
        diagnostics.into_iter().filter(|one| one.rule.effect != Effect::None).collect();
    losses.sort_by_key(|one| {
        (!one.is_incomplete(), !one.is_duplicate_id(), one.severity, one.rule.name)
    });
    // One note stands for all of its rule.
    let is_repeat = |a: &&Diagnostic, b: &&Diagnostic| {
        a.severity == Severity::Note && a.rule.name == b.rule.name
    };
    let groups: Vec<_> = losses.chunk_by(is_repeat).collect();
    let mut lines = Vec::new();
    for group in groups.iter().take(SCREENFUL) {
        lines.push(render(group[0]));
        if group.len() > 1 {
            lines
                .push(format!("  {DIM}and {} like it{DIM:#}", count(group.len() - 1, "more note")));
        }
    }
    if groups.len() > SCREENFUL {
        // `check` does not look outside the root.
        let is_outside = losses.iter().any(|one| std::path::Path::new(&one.path).is_absolute());
        let command = if is_outside { "list --json" } else { "check" };
        lines.push(format!("{DIM}More is left out (see `skillmap {command}`){DIM:#}"));
    }
    if !lines.is_empty() {
        terminal::prose(&lines.join("\n"));
    }
}

pub(crate) fn render(diagnostic: &Diagnostic) -> String {
    let mut text = render_without_help(diagnostic);
    if let Some(help) = &diagnostic.help {
        text += &format!("\n  {DIM}help:{DIM:#} {}", safe(help).replace('\n', "\n    "));
    }
    text
}

pub(crate) fn render_without_help(diagnostic: &Diagnostic) -> String {
    let style = terminal::style_of(diagnostic.severity);
    format!(
        "{style}{}[{}]{style:#} {BOLD}{}{BOLD:#}: {}",
        diagnostic.severity.as_str(),
        diagnostic.rule.code.as_str(),
        safe_line(&diagnostic.location()),
        safe_line(&diagnostic.message),
    )
}
