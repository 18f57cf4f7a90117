//! `skillmap list`.

use std::io::Write;

use skillmap_core::{Origin, manifest};

use crate::args::Scope;
use crate::context::{Context, scan};
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::table;
use crate::terminal::{self, DIM, NAME, PLAIN};

pub(crate) fn run(context: &Context, as_json: bool, scope: &Scope) -> Outcome {
    let index = scan(&context.open()?, &context.scoped_view(scope)?);
    if as_json {
        let mut out = terminal::data();
        manifest::write_list(&mut out, index)?;
        out.flush()?;
        losses::print(index.diagnostics.iter().filter(|one| one.is_incomplete()));
        return Ok(Exit::after(index));
    }
    let rows = index.skills.iter().map(|skill| {
        let kind = match skill.origin() {
            Origin::Project => skill.kind.as_str().into(),
            origin => format!("{} ({})", skill.kind.as_str(), origin.as_str()).into(),
        };
        [skill.id().into(), kind, skill.description.as_str().into()]
    });
    match &rows.collect::<Vec<_>>()[..] {
        [] => terminal::note(&format!(
            "No skills under {}. Start one with `skillmap new NAME`, or ask `skillmap why PATH`.",
            terminal::safe_line(&scope.scope.as_ref().unwrap_or(&context.root).to_string_lossy())
        )),
        rows => terminal::print(&table::render(
            [("ID", NAME), ("KIND", DIM), ("DESCRIPTION", PLAIN)],
            rows,
        ))?,
    }
    losses::print(&index.diagnostics);
    Ok(Exit::after(index))
}
