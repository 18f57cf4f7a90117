//! `skillmap why`.

use std::path::Path;

use serde_json::json;
use skillmap_core::why::{Answer, explain_name, explain_path};
use skillmap_core::{Severity, find_skill_by_name};

use crate::context::{Context, scan};
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal::{self, BOLD, GOOD, NAME, safe_line};

pub(crate) fn run(context: &Context, subject: &str, as_json: bool) -> Outcome {
    let project = context.open()?.without_lint_levels();
    let request = context.agent_view();
    let index = scan(&project, &request);
    let places = context.places(Path::new(subject));
    let existing = places.iter().find(|place| place.symlink_metadata().is_ok());
    let looks_like_path =
        subject.contains(['/', '\\', '.']) && (existing.is_some() || !subject.contains(':'));
    let mut answers = if existing.is_some() && looks_like_path {
        Vec::new()
    } else {
        explain_name(&project, index, subject)
    };
    if answers.is_empty() {
        if let (None, false, Err(miss)) =
            (existing, looks_like_path, find_skill_by_name(&index.skills, subject, ""))
        {
            losses::print(index.diagnostics.iter().filter(|one| one.is_incomplete()));
            let exit = if index.is_complete() { Exit::Findings } else { Exit::Incomplete };
            let help = "An ignored folder is never read, so ask by path: `skillmap why PATH`";
            return Err(Failure::Message(exit, format!("{miss}\n{help}")));
        }
        answers = explain_path(&project, &request, index, existing.unwrap_or(&places[0]));
    }
    match as_json {
        true => terminal::print_json(&json!({ "answers": answers }))?,
        false => terminal::print(&answers.iter().map(render).collect::<Vec<_>>().join("\n"))?,
    }
    Ok(Exit::Done)
}

fn render(answer: &Answer) -> String {
    let style = match answer.verdict {
        "loaded" | "resource" => GOOD,
        "broken" => terminal::style_of(Severity::Error),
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
