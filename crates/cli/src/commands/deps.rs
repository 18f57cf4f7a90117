//! `skillmap deps`.

use serde_json::{Value, json};
use skillmap_workspace::{Context, Dependency};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal::{DIM, NAME, PLAIN};
use crate::{table, terminal};

pub(crate) fn run(context: &Context, as_json: bool) -> Outcome {
    let found = scanning(|| context.open().map(|workspace| workspace.dependencies()))?;
    if as_json {
        let packages: Vec<_> = found.packages.iter().map(to_json).collect();
        terminal::print_json(&json!({ "packages": packages, "diagnostics": found.diagnostics }))?;
    } else if !found.packages.is_empty() {
        terminal::print(&render(&found.packages))?;
        if let Some(package) = found.packages.iter().find(|package| !package.is_included) {
            terminal::note(&format!(
                "To load a package's skills, name it in skills.toml:\n\n[dependencies]\ninclude = [{}]",
                terminal::safe_line(&json!(package.name).to_string())
            ));
        }
    } else if found.diagnostics.is_empty() {
        terminal::note("No installed package ships skills in the usual places.");
    }
    losses::print(&found.diagnostics);
    Ok(Exit::Done)
}

fn to_json(package: &Dependency) -> Value {
    json!({
        "name": package.name,
        "version": package.version,
        "skills": package.skill_files.len(),
        "included": package.is_included,
        "path": package.folder.to_string_lossy(),
    })
}

fn render(packages: &[Dependency]) -> String {
    let rows = packages.iter().map(|package| {
        [
            package.name.as_str().into(),
            package.version.as_deref().unwrap_or("unknown").into(),
            format!("{:>6}", package.skill_files.len()).into(),
            if package.is_included { "yes" } else { "no" }.into(),
        ]
    });
    let columns = [("PACKAGE", NAME), ("VERSION", DIM), ("SKILLS", PLAIN), ("INCLUDED", PLAIN)];
    table::render(columns, &rows.collect::<Vec<_>>())
}
