//! `skillmap list`.

use std::io::Write;

use skillmap_workspace::{Context, Diagnostic, Origin, manifest};

use crate::args::Scope;
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal::{DIM, NAME, PLAIN};
use crate::{table, terminal};

pub(crate) fn run(context: &Context, as_json: bool, scope: &Scope) -> Outcome {
    let index = &scanning(|| context.open()?.list(scope.folder()))?;
    if as_json {
        let mut out = terminal::data();
        manifest::write_list(&mut out, index)?;
        out.flush()?;
        losses::print(index.diagnostics().iter().filter(|one| one.is_incomplete()));
        return Ok(Exit::after(index));
    }
    let rows = index.skills().iter().map(|skill| {
        let kind = match skill.origin() {
            Origin::Project => skill.kind.as_str().into(),
            origin => format!("{} ({})", skill.kind.as_str(), origin.as_str()).into(),
        };
        [skill.id().as_str().into(), kind, skill.description.as_str().into()]
    });
    match &rows.collect::<Vec<_>>()[..] {
        // The skills may well be there, and the diagnostics say why they were not found.
        [] if index.diagnostics().iter().any(Diagnostic::is_incomplete) => {}
        [] => terminal::note(&format!(
            "No skills under {}. Start one with `skillmap new NAME`, or ask `skillmap why PATH`.",
            terminal::safe_line(&scope.folder().unwrap_or(context.root()).to_string_lossy())
        )),
        rows => terminal::print(&table::render(
            [("ID", NAME), ("KIND", DIM), ("DESCRIPTION", PLAIN)],
            rows,
        ))?,
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}
