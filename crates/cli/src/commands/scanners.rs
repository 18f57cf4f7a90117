//! `skillmap scanners`.

use serde_json::json;
use skillmap_workspace::{Context, ScannerStatus};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal::{DIM, NAME, PLAIN};
use crate::{table, terminal};

pub(crate) fn run(context: &Context, as_json: bool) -> Outcome {
    let scanned = scanning(|| context.open().map(|workspace| workspace.scanners()))?;
    if as_json {
        terminal::print_json(&json!({ "scanners": scanned.value }))?;
    } else {
        terminal::print(&render(&scanned.value))?;
    }
    losses::print(scanned.index.diagnostics().iter().filter(|one| one.is_incomplete()));
    Ok(Exit::after(&scanned.index))
}

fn render(rows: &[ScannerStatus]) -> String {
    let cells = rows.iter().map(|row| {
        let (priority, files, skills) = (
            format!("{:>8}", row.priority),
            format!("{:>5}", row.files),
            format!("{:>6}", row.skills),
        );
        [
            row.name.to_owned(),
            priority,
            files,
            skills,
            format!("{:>7.1}", row.time_ms),
            row.trust.as_str().into(),
            row.origin.clone(),
        ]
        .map(Into::into)
    });
    let columns = [
        ("SCANNER", NAME),
        ("PRIORITY", PLAIN),
        ("FILES", PLAIN),
        ("SKILLS", PLAIN),
        ("TIME MS", PLAIN),
        ("TRUST", PLAIN),
        ("ORIGIN", DIM),
    ];
    let globs =
        rows.iter().flat_map(|row| row.globs.iter().map(|glob| [&row.name, glob].map(Into::into)));
    table::render(columns, &cells.collect::<Vec<_>>())
        + "\n"
        + &table::render([("SCANNER", NAME), ("GLOB", PLAIN)], &globs.collect::<Vec<_>>())
}
