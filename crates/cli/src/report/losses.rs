//! Outside `check`: only the diagnostics that cost a skill, a screenful at most.

use skillmap_workspace::abi::Effect;
use skillmap_workspace::text::count;
use skillmap_workspace::{Diagnostic, Severity};

use crate::terminal;
use crate::terminal::{BOLD, DIM, safe, safe_line};

const SCREENFUL: usize = 8;

pub(crate) fn print<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let (mut losses, others): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(|one| one.rule.effect != Effect::None);
    losses.sort_by_key(|one| (!one.is_incomplete(), !one.is_duplicate_id(), one.severity));
    let mut lines: Vec<_> = losses.iter().take(SCREENFUL).map(|one| render(one)).collect();
    let rest = losses.len().saturating_sub(SCREENFUL)
        + others.iter().filter(|one| one.severity != Severity::Note).count();
    if rest > 0 {
        let noun = if lines.is_empty() { "finding" } else { "more finding" };
        // `check` does not look outside the root, or at dependencies.
        let is_outside = |one: &&Diagnostic| {
            std::path::Path::new(&one.path).is_absolute() || one.path.contains("node_modules/")
        };
        let command =
            if losses.iter().chain(&others).any(is_outside) { "list --json" } else { "check" };
        lines.push(format!("{DIM}{} (see `skillmap {command}`){DIM:#}", count(rest, noun)));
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
