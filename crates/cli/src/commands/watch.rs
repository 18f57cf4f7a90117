//! `skillmap watch`.

use skillmap_workspace::{Context, WatchEvent};

use super::generate::summary;
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal;

pub(crate) fn run(context: &Context, syncs: bool) -> Outcome {
    for event in context.open()?.watch(syncs)? {
        match event? {
            WatchEvent::Diagnostics(diagnostics) => losses::print(&diagnostics),
            WatchEvent::Current(output) => terminal::print(&summary(&output))?,
            WatchEvent::Synced(report) => super::sync::print(&report, false)?,
            WatchEvent::Failed(error) => _ = Failure::from(error).report(context.root()),
            WatchEvent::Watching => terminal::note("Watching for changes. Press Ctrl-C to stop."),
        }
    }
    Ok(Exit::Done)
}
