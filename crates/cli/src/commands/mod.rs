//! One module for each command.

pub(crate) mod catalog;
pub(crate) mod check;
pub(crate) mod clients;
pub(crate) mod deps;
pub(crate) mod describe;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod invoke;
pub(crate) mod list;
pub(crate) mod new;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod scanners;
pub(crate) mod search;
pub(crate) mod serve;
pub(crate) mod show;
pub(crate) mod stats;
pub(crate) mod sync;
pub(crate) mod trust;
pub(crate) mod watch;
pub(crate) mod why;

use std::mem::ManuallyDrop;

use crate::terminal;

/// Makes a call that scans, and shows progress if it is slow. The process ends soon after, so the
/// result is never freed, which would add a twentieth to a large scan.
fn scanning<T, E>(call: impl FnOnce() -> Result<T, E>) -> Result<ManuallyDrop<T>, E> {
    terminal::with_progress(call).map(ManuallyDrop::new)
}
