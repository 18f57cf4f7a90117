//! `skillmap why`.

use serde_json::json;
use skillmap_workspace::{Context, ErrorKind, Explanation, Severity, Verdict};

use crate::commands::scanning;
use crate::failure::{Exit, Failure, Outcome, exit_after};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{BOLD, GOOD, NAME, safe_line};

pub(crate) fn run(context: &Context, subject: &str, as_json: bool) -> Outcome {
    let explained = match scanning(|| context.open()?.why(subject)) {
        Err(error) if matches!(error.kind, ErrorKind::Lookup(_)) => {
            losses::print(&error.diagnostics);
            let help = "An ignored folder is never read, so ask by path: `skillmap why PATH`";
            return Err(Failure::Message(exit_after(&error), format!("{error}\n{help}")));
        }
        other => other?,
    };
    if as_json {
        terminal::print_json(&json!({ "answers": explained.value }))?;
    } else {
        terminal::print(&explained.value.iter().map(render).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Done)
}

fn render(answer: &Explanation) -> String {
    let style = match answer.verdict {
        Verdict::Loaded | Verdict::Resource => GOOD,
        Verdict::Broken => terminal::style_of(Severity::Error),
        _ => terminal::style_of(Severity::Warning),
    };
    let id = answer
        .id
        .as_ref()
        .map(|id| format!(" as {NAME}{}{NAME:#}", safe_line(id)))
        .unwrap_or_default();
    let reasons: String =
        answer.reasons.iter().map(|reason| terminal::wrapped(reason, "  ") + "\n").collect();
    let path = if answer.path.is_empty() { "." } else { &answer.path };
    format!("{BOLD}{}{BOLD:#}: {style}{}{style:#}{id}\n{reasons}", safe_line(path), answer.verdict)
}
