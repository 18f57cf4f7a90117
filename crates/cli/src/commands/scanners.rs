//! `skillmap scanners`.

use serde::Serialize;
use serde_json::json;
use skillmap_core::{Provider, Registered, Request, Usage, rules};

use crate::context::{Context, scan};
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::table;
use crate::terminal::{self, DIM, NAME, PLAIN};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    name: &'a str,
    enabled: bool,
    priority: i32,
    globs: Vec<&'a str>,
    /// `bundled`, or the library's path.
    origin: String,
    trust: &'static str,
    files: usize,
    skills: usize,
    time_ms: f64,
}

pub(crate) fn run(context: &Context, as_json: bool) -> Outcome {
    let project = context.open()?;
    let index = scan(&project, &Request { measure: true, ..context.agent_view() });
    let rows =
        project.scanners.iter().zip(&index.usage).map(|(scanner, Usage { files, time })| Row {
            name: &scanner.name,
            enabled: scanner.enabled,
            priority: scanner.priority,
            globs: scanner.globs.patterns().collect(),
            origin: if let Provider::Library(file) = &scanner.provider {
                project.label(file)
            } else {
                "bundled".into()
            },
            trust: trust(context, scanner),
            files: *files,
            skills: index.skills.iter().filter(|skill| skill.scanner == scanner.name).count(),
            time_ms: time.as_micros() as f64 / 1000.0,
        });
    let rows: Vec<_> = rows.collect();
    match as_json {
        true => terminal::print_json(&json!({ "scanners": rows }))?,
        false => terminal::print(&render(&rows))?,
    }
    losses::print(index.diagnostics.iter().filter(|one| one.is_incomplete()));
    Ok(Exit::after(index))
}

fn trust(context: &Context, scanner: &Registered) -> &'static str {
    match &scanner.failure {
        _ if !scanner.enabled => "off",
        _ if scanner.provider == Provider::Bundled => "built-in",
        Some(failure) if failure.rule.name == rules::UNTRUSTED_PLUGIN.name => "untrusted",
        Some(_) => "failed",
        None if context.allows_plugins => "allowed",
        None => "trusted",
    }
}

fn render(rows: &[Row<'_>]) -> String {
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
            row.trust.into(),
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
        rows.iter().flat_map(|row| row.globs.iter().map(|&glob| [row.name.into(), glob.into()]));
    table::render(columns, &cells.collect::<Vec<_>>())
        + "\n"
        + &table::render([("SCANNER", NAME), ("GLOB", PLAIN)], &globs.collect::<Vec<_>>())
}
