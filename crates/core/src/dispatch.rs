//! Reads each source file once and hands it to every scanner that wants it.

use std::cell::RefCell;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use skillmap_abi::export::ScannerBox;
use skillmap_abi::{Report, Source};

use crate::accept::Intake;
use crate::host::{Host, Session};
use crate::memory::Dependency;
use crate::walk::SourceFile;
use crate::{Diagnostic, Index, Memory, Project, Request, Skill, Usage, disk, limits, rules};

/// All that came of one source file.
#[derive(Clone, Default)]
pub(crate) struct Scanned {
    pub(crate) skills: Vec<Arc<Skill>>,
    /// Those that `exclude_ids` names.
    pub(crate) excluded: Vec<Arc<Skill>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) dependencies: Option<Arc<[Dependency]>>,
}

/// The scanners of one run.
pub(crate) struct Dispatch<'a> {
    project: &'a Project,
    request: &'a Request,
    memory: Option<&'a Memory>,
    /// In the order of the project's scanners.
    instances: Vec<Option<ScannerBox>>,
    usage: Mutex<Vec<Usage>>,
    failures: Vec<Diagnostic>,
}

thread_local! {
    /// Reused from file to file, so that reading allocates nothing.
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(64 << 10));
}

impl<'a> Dispatch<'a> {
    pub(crate) fn start(
        project: &'a Project,
        request: &'a Request,
        memory: Option<&'a Memory>,
    ) -> Self {
        let mut failures = Vec::new();
        let started = project.scanners.iter().map(|scanner| scanner.start());
        let instances: Vec<_> = started
            .map(|result| result.map_err(|failure| failures.push(*failure)).ok().flatten())
            .collect();
        let usage = Mutex::new(vec![Usage::default(); instances.len()]);
        Self { project, request, memory, instances, usage, failures }
    }

    /// Drops the scanners, and gives what went wrong in starting or dropping them.
    pub(crate) fn finish(&mut self) -> Vec<Diagnostic> {
        let instances = self.project.scanners.iter().zip(self.instances.drain(..));
        self.failures.extend(instances.filter_map(|(scanner, instance)| scanner.finish(instance?)));
        std::mem::take(&mut self.failures)
    }

    /// Scans every file into an index that has yet to be merged.
    pub(crate) fn scan_all(&self, hosts: &[Host<'_>], files: Vec<SourceFile>) -> Index {
        let scan_into = |mut part: Index, file: SourceFile| {
            let file = Arc::new(file);
            let host = hosts.iter().find(|host| host.probe.walker.tree.order == file.tree.order);
            let scan = || self.scan(host.expect("each tree has a host"), &file);
            let mut scanned = self.memory.map_or_else(scan, |memory| memory.scanned(&file, scan));
            part.skills.append(&mut scanned.skills);
            part.excluded.append(&mut scanned.excluded);
            part.diagnostics.append(&mut scanned.diagnostics);
            part.files.push(file);
            part
        };
        // Short runs, since one TypeScript file can cost as much as fifty SKILL.md files.
        let parts: Vec<_> =
            files.into_par_iter().with_max_len(32).fold(Index::default, scan_into).collect();
        let mut index = Index {
            usage: self.usage.lock().expect("no panic under the lock").clone(),
            ..Index::default()
        };
        index.diagnostics.reserve(parts.iter().map(|part| part.diagnostics.len()).sum());
        for part in parts {
            index.skills.extend(part.skills);
            index.excluded.extend(part.excluded);
            index.diagnostics.extend(part.diagnostics);
            index.files.extend(part.files);
        }
        index
    }

    pub(crate) fn scan(&self, host: &Host<'_>, file: &Arc<SourceFile>) -> Scanned {
        BUFFER.with_borrow_mut(|bytes| {
            match disk::read_into(&host.probe.walker.anchor, &file.real_path(), bytes) {
                Ok(()) => self.scan_bytes(host, file, bytes),
                Err(error) => {
                    let (rule, help) = match error.kind() {
                        io::ErrorKind::FileTooLarge => (&rules::LIMIT, limits::HELP),
                        io::ErrorKind::NotFound => {
                            (&rules::UNREADABLE_FILE, "it vanished during the scan; run again")
                        }
                        _ => (&rules::UNREADABLE_FILE, "mend its permissions, or exclude it"),
                    };
                    let fault = Diagnostic::new(
                        rule,
                        file.label(),
                        format!("cannot read the file: {error}"),
                    );
                    Scanned { diagnostics: vec![fault.help(help)], ..Scanned::default() }
                }
            }
        })
    }

    fn scan_bytes(&self, host: &Host<'_>, file: &Arc<SourceFile>, bytes: &[u8]) -> Scanned {
        let real_path =
            file.target.as_ref().and_then(|target| disk::relative(&file.tree.base, target));
        let location = file.location(&self.project.config);
        let paths = (file.path.as_str(), real_path.as_deref().unwrap_or(&file.path));
        let source =
            Source::new(paths, bytes, (location, &file.path[..file.package]), self.request.want);
        let session = Session::new(host, self.memory.is_some());
        let host = skillmap_abi::Host::new(&session);
        let glob_path = file.tree.glob_path(&file.path);

        let mut scanned = Scanned::default();
        for (position, (scanner, instance)) in
            self.project.scanners.iter().zip(&self.instances).enumerate()
        {
            let Some(instance) = instance.as_ref().filter(|_| scanner.wants(&glob_path)) else {
                continue;
            };
            let started = self.request.measure.then(Instant::now);
            let mut report = Report::default();
            instance.scan(&source, &host, &mut report);
            if let Some(started) = started {
                let usage = &mut self.usage.lock().expect("no panic under the lock")[position];
                usage.files += 1;
                usage.time += started.elapsed();
            }
            Intake::new(&self.project.config, scanner, (file, location), &source, &host)
                .accept(report, &mut scanned);
        }
        drop(host);
        let mut log = session.into_log();
        scanned.diagnostics.append(&mut log.failures);
        if !log.dependencies.is_empty() {
            log.dependencies.sort_unstable();
            log.dependencies.dedup();
            scanned.dependencies = Some(log.dependencies.into());
        }
        scanned
    }
}
