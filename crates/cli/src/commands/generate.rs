//! `skillmap generate`.

use std::io::Write;

use skillmap_core::output::{self, Changes};
use skillmap_core::text::count;
use skillmap_core::{Diagnostic, Index, Project, manifest};

use crate::args::Generate;
use crate::context::{Context, scan};
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal::{self, GOOD, safe_line};

pub(crate) fn run(context: &Context, args: &Generate) -> Outcome {
    let project = context.open()?;
    let index = scan(&project, &context.project_view()?);
    losses::print(&index.diagnostics);
    refuse_if_unsound(index)?;
    let unsafe_output = |fault| context.fail(Exit::Incomplete, fault);
    if args.stdout {
        let mut out = terminal::data();
        manifest::write(&mut out, index, args.timestamp.as_deref().unwrap_or(manifest::EPOCH))?;
        out.flush()?;
    } else if args.check {
        let mut stale = output::stale(&project, index).map_err(unsafe_output)?;
        if !stale.is_empty() {
            stale.iter_mut().for_each(|one| one.help = None);
            terminal::prose(&stale.iter().map(losses::render).collect::<Vec<_>>().join("\n"));
            return Err(Failure::Message(
                Exit::Findings,
                "the output is stale; run `skillmap generate`".into(),
            ));
        }
        terminal::print(&summary(&project, index, &Changes::default()))?;
    } else {
        let changes =
            output::write(&project, index, args.timestamp.as_deref()).map_err(unsafe_output)?;
        let mut notes = Vec::from_iter(output::ignored_by_git(&project));
        project.grade(&mut notes);
        notes.iter().for_each(|note| terminal::prose(&losses::render(note)));
        terminal::print(&summary(&project, index, &changes))?;
    }
    Ok(Exit::Done)
}

/// Fails unless a manifest may be made from `index`.
pub(crate) fn refuse_if_unsound(index: &Index) -> Outcome<()> {
    let refusal =
        |exit, why: &str| Err(Failure::Message(exit, format!("{why}, so nothing was written")));
    match () {
        _ if !index.is_complete() => refusal(Exit::Incomplete, "the scan is incomplete"),
        _ if index.diagnostics.iter().any(Diagnostic::is_duplicate_id) => {
            refusal(Exit::Findings, "two skills claim one id")
        }
        _ => Ok(()),
    }
}

pub(crate) fn summary(project: &Project, index: &Index, changes: &Changes) -> String {
    let verb = if *changes == Changes::default() { "Up to date:" } else { "Wrote" };
    let generated = index.skills.iter().filter(|skill| skill.kind.is_generated()).count();
    let kinds = (generated > 0)
        .then(|| format!(" ({} static, {generated} generated)", index.skills.len() - generated));
    let removed =
        (changes.removed > 0).then(|| format!("; removed {}", count(changes.removed, "old file")));
    let kept = (index.kept_count() > 0)
        .then(|| format!(", and {} kept from outside this checkout", index.kept_count()));
    format!(
        "{GOOD}{verb}{GOOD:#} {} with {}{}{}{}\n",
        safe_line(&output::manifest_path(project)),
        count(index.skills.len(), "skill"),
        kinds.unwrap_or_default(),
        kept.unwrap_or_default(),
        removed.unwrap_or_default(),
    )
}
