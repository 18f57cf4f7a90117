//! Reads each source file once and hands it to every scanner that wants it.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use skillmap_abi::export::ScannerBox;
use skillmap_abi::{Host, Report, Source, SourceParts, Want, limit, path};

use super::cache::Dependency;
use super::host::TreeHost;
use super::session::HostSession;
use super::validate::Validator;
use super::{Provider, ScanOptions};
use crate::discover::SKILL_FILE;
use crate::fs::disk;
use crate::fs::disk::{Extent, OpenFolders};
use crate::model::{Diagnostic, Index, Skill, SourceFile, Usage, paths, rules};

/// A batch is small, since one TypeScript file can cost as much as fifty SKILL.md files.
const BATCH_FILES: usize = 16;
/// Once this many bytes have been read, they are scanned before more are read.
const BATCH_BYTES: usize = 128 << 10;

/// All that came of one source file, or of a batch.
#[derive(Clone, Default)]
pub(super) struct ScanOutput {
    pub(super) skills: Vec<Arc<Skill>>,
    /// Those that `exclude_ids` names.
    pub(super) excluded: Vec<Arc<Skill>>,
    pub(super) silenced: Vec<[String; 2]>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) dependencies: Option<Arc<[Dependency]>>,
    /// The files whose scan needed something that git has left out of this checkout.
    pub(super) lacking_input: Vec<Arc<SourceFile>>,
}

impl ScanOutput {
    pub(super) fn dependencies(&self) -> &[Dependency] {
        self.dependencies.as_deref().unwrap_or_default()
    }

    fn absorb(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.excluded.extend(other.excluded);
        self.silenced.extend(other.silenced);
        self.diagnostics.extend(other.diagnostics);
        self.lacking_input.extend(other.lacking_input);
    }
}

/// Where a file's bytes lie in the buffer, and how much of the file they are.
type ReadResult = io::Result<(Range<usize>, Extent)>;

/// The scanners of one run.
pub(super) struct Dispatch<'a> {
    options: ScanOptions<'a>,
    hosts: &'a [TreeHost<'a>],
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
    pub(super) fn start(options: ScanOptions<'a>, hosts: &'a [TreeHost<'a>]) -> Self {
        let (mut instances, mut failures) = (Vec::new(), Vec::new());
        for scanner in options.scanners {
            instances.push(scanner.start().unwrap_or_else(|failure| {
                failures.push(*failure);
                None
            }));
        }
        let usage = Mutex::new(vec![Usage::default(); instances.len()]);
        Self { options, hosts, instances, usage, failures }
    }

    /// Drops the scanners, and gives what went wrong in starting or dropping them.
    pub(super) fn finish(mut self) -> Vec<Diagnostic> {
        let instances = self.options.scanners.iter().zip(self.instances);
        self.failures.extend(instances.filter_map(|(scanner, instance)| scanner.finish(instance?)));
        self.failures
    }

    pub(super) fn scan_all(&self, files: Vec<Arc<SourceFile>>) -> Index {
        let batches = files.par_chunks(BATCH_FILES).with_max_len(1);
        let parts: Vec<_> = batches.map(|batch| self.scan_batch(batch)).collect();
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
            index.silenced.extend(part.silenced);
            index.diagnostics.extend(part.diagnostics);
            index.lacking_input.extend(part.lacking_input);
        }
        index
    }

    /// Reads several files and then scans them, which keeps each job's code in the processor's
    /// caches.
    pub(super) fn scan_batch(&self, batch: &[Arc<SourceFile>]) -> ScanOutput {
        let mut all =
            ScanOutput { skills: Vec::with_capacity(batch.len()), ..ScanOutput::default() };
        let mut unread = Vec::with_capacity(batch.len());
        for file in batch {
            match self.options.cache.and_then(|cache| cache.get(file)) {
                Some(scanned) => all.absorb(scanned),
                None => unread.push(file),
            }
        }
        let open_folders = open_folder_above(&unread);
        let mut unread = unread.into_iter();
        BUFFER.with_borrow_mut(|bytes| {
            while unread.len() > 0 {
                for (file, read) in self.read_some(&mut unread, &open_folders, bytes) {
                    let scanned = match read {
                        Ok((span, extent)) => self.scan_what_was_read(file, &bytes[span], extent),
                        Err(error) => unreadable(file, &error),
                    };
                    if let Some(cache) = self.options.cache {
                        cache.insert(file, &scanned);
                    }
                    all.absorb(scanned);
                }
            }
        });
        all
    }

    /// Refills `bytes` with the next files.
    fn read_some<'f>(
        &self,
        files: &mut impl Iterator<Item = &'f Arc<SourceFile>>,
        open_folders: &OpenFolders,
        bytes: &mut Vec<u8>,
    ) -> Vec<(&'f Arc<SourceFile>, ReadResult)> {
        bytes.clear();
        let mut reads = Vec::with_capacity(BATCH_FILES);
        while bytes.len() < BATCH_BYTES
            && let Some(file) = files.next()
        {
            let start = bytes.len();
            let read = if self.needs_only_header(file) {
                disk::read_start_into(open_folders, &file.real_path(), bytes)
            } else {
                disk::read_into(open_folders, &file.real_path(), bytes).map(|()| Extent::Whole)
            };
            reads.push((file, read.map(|extent| (start..bytes.len(), extent))));
        }
        reads
    }

    /// An index takes nothing from the body of a SKILL.md, though a plugin might.
    fn needs_only_header(&self, file: &SourceFile) -> bool {
        let ScanOptions { scanners, want, words, keeps_bodies, measure, .. } = self.options;
        let mut others = scanners.iter().filter(|scanner| !scanner.filter.is_stock);
        want == Want::Index
            && words.is_none()
            && !keeps_bodies
            && !measure
            && path::file_name(&file.path) == SKILL_FILE
            && !others.any(|scanner| scanner.filter.wants(&file.tree.glob_path(&file.path)))
    }

    /// The start of a file settles the matter only if it has no flaw, or if the header ends inside it.
    fn scan_what_was_read(
        &self,
        file: &Arc<SourceFile>,
        bytes: &[u8],
        extent: Extent,
    ) -> ScanOutput {
        let output = self.scan_file(file, bytes, extent);
        // After a byte-order mark, an offset in the text is none in the bytes.
        let header =
            output.skills.first().and_then(|skill| skill.header).filter(|_| bytes[0].is_ascii());
        let has_body = header.is_some_and(|header| header.end < bytes.len());
        if extent == Extent::Whole || output.diagnostics.is_empty() || has_body {
            return output;
        }
        match disk::read(&file.real_path()) {
            Ok(whole) => self.scan_file(file, &whole, Extent::Whole),
            Err(error) => unreadable(file, &error),
        }
    }

    /// Hands one file to each scanner that wants it.
    fn scan_file(&self, file: &Arc<SourceFile>, bytes: &[u8], extent: Extent) -> ScanOutput {
        let ScanOptions { scanners, config, want, words, keeps_bodies, .. } = self.options;
        let real_path = file.real_in_tree();
        let location = file.location(&config.locations);
        let details = match &*file.siblings.subfolders {
            [] => Cow::from(r#"{"subfolders":[]}"#),
            subfolders => serde_json::json!({ "subfolders": subfolders }).to_string().into(),
        };
        let source_for = |want| {
            Source::new(SourceParts {
                path: &file.path,
                real_path: real_path.as_deref().unwrap_or(&file.path),
                bytes,
                location,
                package: file.package_folder(),
                want,
                details: &details,
            })
        };
        let tree_host = self.hosts.iter().find(|host| host.tree().order == file.tree.order);
        let session = HostSession::new(tree_host.expect("each tree has a host"), file);
        let host = Host::new(&session);
        let glob_path = file.tree.glob_path(&file.path);

        let mut output = ScanOutput::default();
        for (position, scanner) in scanners.iter().enumerate() {
            if let Some(instance) = &self.instances[position]
                && scanner.filter.wants(&glob_path)
            {
                // Only from a bundled scanner is it known that search needs no content.
                let needs_content = words.is_some() && scanner.provider != Provider::Bundled;
                let source = source_for(if needs_content { Want::Content } else { want });
                let mut report = Report::default();
                self.timed(position, || instance.scan(&source, &host, &mut report));
                let validator = Validator {
                    config,
                    words,
                    keeps_bodies,
                    extent,
                    scanner,
                    file,
                    location,
                    source: &source,
                    host: &host,
                    text: OnceCell::new(),
                    digest: OnceCell::new(),
                };
                validator.accept(report, &mut output);
            }
        }
        drop(host);
        session.finish(&mut output);
        output
    }

    fn timed(&self, scanner_position: usize, scan: impl FnOnce()) {
        if !self.options.measure {
            return scan();
        }
        let started = Instant::now();
        scan();
        let usage = &mut self.usage.lock().expect("no panic under the lock")[scanner_position];
        usage.files += 1;
        usage.time += started.elapsed();
    }
}

/// Opens the nearest folder above the first file and the last, which shortens the path of each
/// file in between, since the walk finds neighbours in a row.
fn open_folder_above(files: &[&Arc<SourceFile>]) -> OpenFolders {
    let [first, .., last] = files else { return OpenFolders::default() };
    let shared =
        path::ancestors(path::parent(&first.path)).find(|above| path::is_within(&last.path, above));
    OpenFolders::at(&paths::under(&first.tree.base, shared.unwrap_or_default()))
}

fn unreadable(file: &SourceFile, error: &io::Error) -> ScanOutput {
    let (rule, help) = match error.kind() {
        io::ErrorKind::FileTooLarge => (&limit::RULE, limit::HELP),
        io::ErrorKind::NotFound => {
            (&rules::UNREADABLE_FILE, "it vanished during the scan; run again")
        }
        _ => (&rules::UNREADABLE_FILE, "fix its permissions, or exclude it"),
    };
    let diagnostic = Diagnostic::new(rule, file.label(), format!("cannot read the file: {error}"));
    ScanOutput { diagnostics: vec![diagnostic.help(help)], ..ScanOutput::default() }
}
