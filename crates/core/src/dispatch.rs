//! Reads each source file once and hands it to every scanner that wants it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use skillmap_abi::export::ScannerBox;
use skillmap_abi::{Report, Source, path};

use crate::accept::Intake;
use crate::disk::Anchor;
use crate::host::{Host, Session};
use crate::memory::Dependency;
use crate::walk::SourceFile;
use crate::{Diagnostic, Index, Memory, Project, Request, Skill, Usage, disk, limits, rules};

/// Few, since one TypeScript file can cost as much as fifty SKILL.md files.
const BATCH_FILES: usize = 16;
/// Once this much is read, it is scanned before more is.
const BATCH_BYTES: usize = 128 << 10;

/// All that came of one source file, or of a batch.
#[derive(Clone, Default)]
pub(crate) struct Scanned {
    pub(crate) skills: Vec<Arc<Skill>>,
    /// Those that `exclude_ids` names.
    pub(crate) excluded: Vec<Arc<Skill>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) dependencies: Option<Arc<[Dependency]>>,
    /// The files whose scan needed something that git has left out of this checkout.
    pub(crate) lacking_input: Vec<Arc<SourceFile>>,
}

impl Scanned {
    pub(crate) fn dependencies(&self) -> &[Dependency] {
        self.dependencies.as_deref().unwrap_or_default()
    }

    fn absorb(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.excluded.extend(other.excluded);
        self.diagnostics.extend(other.diagnostics);
        self.lacking_input.extend(other.lacking_input);
    }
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
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(2 * BATCH_BYTES));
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
    pub(crate) fn scan_all(&self, hosts: &[Host<'_>], files: Vec<Arc<SourceFile>>) -> Index {
        let batches = files.par_chunks(BATCH_FILES).with_max_len(1);
        let parts: Vec<_> = batches.map(|batch| self.scan(hosts, batch)).collect();
        let mut index = Index {
            usage: self.usage.lock().expect("no panic under the lock").clone(),
            skills: Vec::with_capacity(files.len()),
            diagnostics: Vec::with_capacity(parts.iter().map(|part| part.diagnostics.len()).sum()),
            files,
            ..Index::default()
        };
        for part in parts {
            index.skills.extend(part.skills);
            index.excluded.extend(part.excluded);
            index.diagnostics.extend(part.diagnostics);
            index.lacking_input.extend(part.lacking_input);
        }
        index
    }

    /// Reads several files and then scans them, which keeps each job's code in the processor's
    /// caches.
    pub(crate) fn scan(&self, hosts: &[Host<'_>], batch: &[Arc<SourceFile>]) -> Scanned {
        let mut all = Scanned { skills: Vec::with_capacity(batch.len()), ..Scanned::default() };
        let mut unread = Vec::with_capacity(batch.len());
        for file in batch {
            match self.memory.and_then(|memory| memory.recall(file)) {
                Some(scanned) => all.absorb(scanned),
                None => unread.push(file),
            }
        }
        let anchor = anchor_above(&unread);
        let mut unread = unread.into_iter();
        BUFFER.with_borrow_mut(|bytes| {
            while unread.len() > 0 {
                for (file, read) in read_some(&mut unread, &anchor, bytes) {
                    let scanned = match read {
                        Ok(span) => self.scan_bytes(hosts, file, &bytes[span]),
                        Err(error) => unreadable(file, &error),
                    };
                    self.memory.inspect(|memory| memory.keep(file, &scanned));
                    all.absorb(scanned);
                }
            }
        });
        all
    }

    fn scan_bytes(&self, hosts: &[Host<'_>], file: &Arc<SourceFile>, bytes: &[u8]) -> Scanned {
        let real_path = file.real_in_tree();
        let location = file.location(&self.project.config);
        let paths = (file.path.as_str(), real_path.as_deref().unwrap_or(&file.path));
        let details = match &*file.beside.subfolders {
            [] => Cow::from(r#"{"subfolders":[]}"#),
            subfolders => serde_json::json!({ "subfolders": subfolders }).to_string().into(),
        };
        let source =
            Source::new(paths, bytes, (location, &file.path[..file.package]), self.request.want)
                .with_details(&details);
        let host = hosts.iter().find(|host| host.probe.walker.tree.order == file.tree.order);
        let session = Session::new(host.expect("each tree has a host"), file);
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
        if log.lacks_input_for(&scanned) {
            scanned.lacking_input.push(file.clone());
            // Whatever was unknown here is known in a whole checkout.
            scanned.diagnostics.retain(Diagnostic::is_incomplete);
        }
        if !log.dependencies.is_empty() {
            log.dependencies.sort_unstable();
            log.dependencies.dedup();
            scanned.dependencies = Some(log.dependencies.into());
        }
        scanned
    }
}

/// Refills `bytes` with the next files, and gives where each lies in it.
fn read_some<'f>(
    files: &mut impl Iterator<Item = &'f Arc<SourceFile>>,
    anchor: &Anchor,
    bytes: &mut Vec<u8>,
) -> Vec<(&'f Arc<SourceFile>, io::Result<Range<usize>>)> {
    bytes.clear();
    let mut reads = Vec::with_capacity(BATCH_FILES);
    while bytes.len() < BATCH_BYTES
        && let Some(file) = files.next()
    {
        let start = bytes.len();
        let read = disk::read_into(anchor, &file.real_path(), bytes);
        reads.push((file, read.map(|()| start..bytes.len())));
    }
    reads
}

/// The nearest folder above the first file and the last. The walk finds neighbours in a row.
fn anchor_above(files: &[&Arc<SourceFile>]) -> Anchor {
    let [first, .., last] = files else { return Anchor::default() };
    let shared =
        path::ancestors(path::parent(&first.path)).find(|above| path::is_within(&last.path, above));
    Anchor::at(&disk::under(&first.tree.base, shared.unwrap_or_default()))
}

fn unreadable(file: &SourceFile, error: &io::Error) -> Scanned {
    let (rule, help) = match error.kind() {
        io::ErrorKind::FileTooLarge => (&rules::LIMIT, limits::HELP),
        io::ErrorKind::NotFound => {
            (&rules::UNREADABLE_FILE, "it vanished during the scan; run again")
        }
        _ => (&rules::UNREADABLE_FILE, "fix its permissions, or exclude it"),
    };
    let fault = Diagnostic::new(rule, file.label(), format!("cannot read the file: {error}"));
    Scanned { diagnostics: vec![fault.help(help)], ..Scanned::default() }
}
