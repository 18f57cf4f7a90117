//! `skillmap sync`.

use std::io;

use skillmap_workspace::text::count;
use skillmap_workspace::{Context, Fit, SyncAction, SyncChange, SyncOptions, SyncReport};

use crate::args::Sync;
use crate::commands::scanning;
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal::{self, DIM, GOOD, safe_line};

/// A real run names this many changes, and `--dry-run` names all.
const CHANGES_SHOWN: usize = 10;

pub(crate) fn run(context: &Context, args: &Sync) -> Outcome {
    let dry_run = args.dry_run || args.check;
    let options = SyncOptions { scope: args.scope.scope.clone(), dry_run, clean: args.clean };
    let synced = scanning(|| context.open()?.sync(&options))?;
    let report = &synced.value;
    losses::print(synced.index.diagnostics());
    // A closed pipe must not hide the verdict.
    let printed = print(report, dry_run);
    if !synced.index.is_complete() {
        let message = "the scan is incomplete, so no entry was removed";
        return Err(Failure::Message(Exit::Incomplete, message.into()));
    }
    if args.check && !report.changes.is_empty() {
        let message = "the clients' folders are stale; run `skillmap sync`";
        return Err(Failure::Message(Exit::Findings, message.into()));
    }
    if !report.blocked.is_empty() {
        return Ok(Exit::Findings);
    }
    printed?;
    Ok(Exit::Done)
}

pub(crate) fn print(report: &SyncReport, is_dry: bool) -> io::Result<()> {
    for finding in report.warnings.iter().chain(&report.blocked) {
        terminal::prose(&losses::render(finding));
    }
    let shown = if is_dry { usize::MAX } else { CHANGES_SHOWN };
    let mut text: String = report.changes.iter().take(shown).map(change_line).collect();
    if report.changes.len() > shown {
        text += &format!("  {DIM}and {} more{DIM:#}\n", report.changes.len() - shown);
    }
    text += &summary(report, is_dry);
    for over in &report.over_budget {
        let Fit { fit, of } = over.descriptions;
        let room = if fit == 0 { "none".into() } else { format!("about {fit}") };
        text += &format!("{} has room for {room} of {of} descriptions.\n", over.client.title);
    }
    if !report.over_budget.is_empty() {
        text +=
            "To sync fewer, pass `--scope DIR`, or set `include` under [sync] in skills.toml.\n";
    }
    terminal::print(&text)
}

fn change_line(change: &SyncChange) -> String {
    let (path, what) = (safe_line(&change.path), safe_line(&change.what));
    match change.action {
        SyncAction::Add => format!("+ {path}  {DIM}{what}{DIM:#}\n"),
        SyncAction::Update => format!("~ {path}  {DIM}{what}{DIM:#}\n"),
        SyncAction::Remove => format!("- {path}\n"),
    }
}

fn summary(report: &SyncReport, is_dry: bool) -> String {
    let of = |action| report.changes.iter().filter(|change| change.action == action).count();
    let counts = [
        (of(SyncAction::Add), "added"),
        (of(SyncAction::Update), "updated"),
        (of(SyncAction::Remove), "removed"),
        (report.blocked.len(), "left as it is"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts.map(|(number, verb)| format!("{number} {verb}")).collect();
    let verb = match (counts.is_empty(), is_dry) {
        (true, _) => "Up to date:",
        (false, false) if report.skills == 0 => "Left",
        (false, true) => "Would sync",
        (false, false) => "Synced",
    };
    let targets: Vec<_> = report.targets.iter().map(|target| safe_line(target)).collect();
    let mut line = format!(
        "{GOOD}{verb}{GOOD:#} {} in {}",
        count(report.skills, "skill"),
        targets.join(" and ")
    );
    if !counts.is_empty() {
        line += &format!(" (entries: {})", counts.join(", "));
    }
    line + "\n"
}
