//! The host as the scan of one file sees it. It notes each request, so that a rescan knows what
//! that file's skills depend on.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use abi_stable::std_types::{RArc, RResult, RStr, RString, RVec};
use skillmap_abi::{Code, Entry, EntryKind, HostError, Services, question};

use super::cache::Dependency;
use super::dispatch::ScanOutput;
use super::host::{HostFailure, HostResult, PathInfo, TreeHost};
use crate::model::{Diagnostic, SourceFile, rules};

pub(super) struct HostSession<'a> {
    host: &'a TreeHost<'a>,
    file: &'a Arc<SourceFile>,
    log: Mutex<RequestLog>,
}

#[derive(Default)]
struct RequestLog {
    dependencies: Vec<Dependency>,
    failures: Vec<Diagnostic>,
    /// Whether a scanner asked for a path that git has left out of this checkout.
    missed_a_path: bool,
    /// Whether a scanner asked for the packages, of which this checkout may lack some.
    may_have_missed_a_package: bool,
}

impl<'a> HostSession<'a> {
    pub(super) fn new(host: &'a TreeHost<'a>, file: &'a Arc<SourceFile>) -> Self {
        Self { host, file, log: Mutex::default() }
    }

    /// Adds to `output` what the requests mean for it.
    pub(super) fn finish(self, output: &mut ScanOutput) {
        let mut log = self.log.into_inner().expect("no panic under the lock");
        output.diagnostics.append(&mut log.failures);
        if log.lacks_input_for(output) {
            output.lacking_input.push(self.file.clone());
            // Whatever was unknown here is known in a whole checkout.
            output.diagnostics.retain(Diagnostic::is_incomplete);
        }
        if !log.dependencies.is_empty() {
            log.dependencies.sort_unstable();
            log.dependencies.dedup();
            output.dependencies = Some(log.dependencies.into());
        }
    }

    /// Whether git has left some files out of this checkout.
    fn is_partial(&self) -> bool {
        self.host
            .probe
            .walker
            .partial_repository()
            .is_some_and(|repository| repository.is_partial())
    }

    fn log(&self) -> MutexGuard<'_, RequestLog> {
        self.log.lock().expect("no panic under the lock")
    }

    fn ask<T>(
        &self,
        path: &str,
        dependency: fn(PathBuf) -> Dependency,
        get: impl FnOnce(&PathInfo) -> HostResult<T>,
    ) -> RResult<T, HostError> {
        let is_installed = !self.file.is_in_project_view();
        let own = if is_installed { self.host.look_up_installed(path, self.file) } else { None };
        let info = own.map_or_else(|| self.host.info(path), Arc::new);
        if info.is_left_out || !info.watched.is_empty() {
            let mut log = self.log();
            log.missed_a_path |= info.is_left_out;
            log.dependencies.extend(info.watched.iter().cloned().map(dependency));
        }
        match get(&info) {
            Ok(answer) => RResult::ROk(answer),
            Err(HostFailure { error, cause: None }) => RResult::RErr(error),
            Err(HostFailure { error, cause: Some(cause) }) => {
                let (file, message) =
                    (self.host.tree().label(path), format!("cannot read it: {cause}"));
                self.log().failures.push(Diagnostic::new(&rules::UNREADABLE_FILE, file, message));
                RResult::RErr(error)
            }
        }
    }
}

impl RequestLog {
    /// Whether a whole checkout could give other skills than `output` holds.
    fn lacks_input_for(&self, output: &ScanOutput) -> bool {
        // Instructions take nothing from the files that they link to.
        if output.skills.iter().any(|skill| !skill.kind.is_callable()) {
            return false;
        }
        let is_gap =
            |found: &Diagnostic| [Code::UNRESOLVED, Code::SKIPPED].contains(&found.rule.code);
        self.missed_a_path
            || (self.may_have_missed_a_package && output.diagnostics.iter().any(is_gap))
    }
}

impl Services for HostSession<'_> {
    fn read(&self, path: RStr<'_>) -> RResult<RArc<RVec<u8>>, HostError> {
        match path.as_str().strip_prefix(question::REAL_PATH) {
            Some(path) => self.ask(path, Dependency::Path, |info| self.host.real_path(path, info)),
            None => self.ask(&path, Dependency::Path, PathInfo::read),
        }
    }

    fn kind(&self, path: RStr<'_>) -> RResult<EntryKind, HostError> {
        let is_recorded = || self.host.probe.walker.options.cache.is_some() || self.is_partial();
        if path == question::SHARES_ANSWERS && self.file.is_in_project_view() && !is_recorded() {
            return RResult::ROk(EntryKind::File);
        }
        self.ask(&path, Dependency::Path, PathInfo::kind)
    }

    fn list(&self, path: RStr<'_>) -> RResult<RArc<RVec<Entry>>, HostError> {
        self.ask(&path, Dependency::Children, |info| self.host.list(&path, info))
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        self.log().dependencies.push(Dependency::Packages);
        self.log().may_have_missed_a_package = self.is_partial();
        self.host.packages()
    }
}
