//! Reads each source file, hands it to the scanners that want it, and validates what they return.
//!
//! Bundled scanners and plugins cross the same boundary, and [`validate`] trusts neither.

mod cache;
mod dispatch;
mod host;
pub mod plugin;
mod registry;
mod searchable;
mod session;
mod validate;

use std::sync::Arc;

use skillmap_abi::Want;

pub use self::cache::RescanCache;
use self::dispatch::Dispatch;
use self::host::TreeHost;
pub use self::registry::{ConfiguredScanner, Provider};
pub(crate) use self::registry::{all_rules, configure_scanners};
use crate::config::Config;
use crate::discover::{Discovery, Probe, WalkOptions, WalkSettings, Walker};
use crate::model::{Diagnostic, FullSkill, Index, Skill, WordFilter, rules};

/// How to scan.
#[derive(Clone, Copy)]
pub(crate) struct ScanOptions<'a> {
    pub(crate) scanners: &'a [ConfiguredScanner],
    pub(crate) config: &'a Config,
    pub(crate) want: Want,
    pub(crate) words: Option<&'a WordFilter>,
    /// Whether a skill keeps the text below its header, which costs less than [`Want::Content`].
    pub(crate) keeps_bodies: bool,
    /// Whether to time each scanner.
    pub(crate) measure: bool,
    pub(crate) cache: Option<&'a RescanCache>,
}

/// Scans the discovered files into an index that has yet to be merged.
pub(crate) fn scan(discovery: Discovery<'_>, options: ScanOptions<'_>) -> Index {
    let hosts: Vec<_> = discovery.probes.into_iter().map(TreeHost::new).collect();
    let dispatch = Dispatch::start(options, &hosts);
    let mut index = dispatch.scan_all(discovery.files);
    index.diagnostics.extend(discovery.diagnostics);
    index.diagnostics.extend(dispatch.finish());
    index
}

/// Reads the file of `skill` again, this time for its content.
pub(crate) fn read_in_full(
    skill: &Skill,
    settings: &WalkSettings<'_>,
    scanners: &[ConfiguredScanner],
) -> Result<FullSkill, Box<Diagnostic>> {
    let walker = Walker::new(settings, skill.source.tree.clone(), WalkOptions::default());
    let hosts = [TreeHost::new(Probe::new(&walker, None))];
    let options = ScanOptions {
        scanners,
        config: settings.config,
        want: Want::Content,
        words: None,
        keeps_bodies: false,
        measure: false,
        cache: None,
    };
    let dispatch = Dispatch::start(options, &hosts);
    let output = dispatch.scan_batch(std::slice::from_ref(&skill.source));
    dispatch.finish();

    for new in output.skills.into_iter().filter(|new| new.scanner == skill.scanner) {
        let new = if new.id == skill.id { Some(new) } else { new.under_other_id().map(Arc::new) };
        if let Some(same) = new.filter(|new| new.id == skill.id) {
            return Ok(FullSkill::new(same));
        }
    }
    let worst = output.diagnostics.into_iter().min_by_key(|diagnostic| diagnostic.severity);
    let message = "the file has changed since the scan";
    Err(worst
        .unwrap_or_else(|| Diagnostic::new(&rules::UNREADABLE_FILE, skill.from(), message))
        .into())
}
