//! Answers scanners' questions about the tree, once each, and notes who asked.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use abi_stable::std_types::{RArc, RResult, RStr, RString, RVec};
use rustc_hash::FxHashMap;
use skillmap_abi::{Code, Entry, EntryKind, HostError, Services, path};

use crate::disk::{self, FileKind};
use crate::dispatch::Scanned;
use crate::fs::credentials::has_credential_name;
use crate::fs::git::Repository;
use crate::fs::links::route;
use crate::memory::Dependency;
use crate::walk::{Miss, Probe, Reached, SourceFile, Walker};
use crate::{Diagnostic, rules};

/// What is known of one tree during one run.
pub(crate) struct Host<'a> {
    pub(crate) probe: Probe<'a>,
    answers: Mutex<FxHashMap<String, Arc<Answer>>>,
    packages: OnceLock<RArc<RVec<RString>>>,
}

/// An error for the scanner, and the cause if it makes the scan incomplete.
type Outcome<T> = Result<T, (HostError, Option<String>)>;

struct Answer {
    /// For a rescan, each link on the way and the place where the way ends.
    watched: Vec<PathBuf>,
    /// Whether git has the path, and has left it out of this checkout.
    is_left_out: bool,
    found: Outcome<(PathBuf, EntryKind)>,
    bytes: OnceLock<Outcome<RArc<RVec<u8>>>>,
    entries: OnceLock<Outcome<RArc<RVec<Entry>>>>,
}

impl<'a> Host<'a> {
    pub(crate) fn new(walker: &'a Walker<'a>, packages: Option<Vec<String>>) -> Self {
        let packages = packages.map_or_else(OnceLock::new, |folders| sorted(folders).into());
        Self { probe: Probe::new(walker), answers: Mutex::default(), packages }
    }

    fn answer(&self, path: &str) -> Arc<Answer> {
        let answers = || self.answers.lock().expect("no panic under the lock");
        if let Some(known) = answers().get(path) {
            return known.clone();
        }
        let answer = Arc::new(self.look_up(path));
        answers().entry(path.to_owned()).or_insert(answer).clone()
    }

    fn look_up(&self, asked: &str) -> Answer {
        match plain_path(asked) {
            Some(path) => self.answer_with(&path, self.probe.reach(&path)),
            None => self.answer_with("", Err(Miss::OutsideRoot)),
        }
    }

    /// The walk's rules hide an installed skill as a whole, yet it may read its own files.
    fn look_up_installed(&self, asked: &str, file: &SourceFile) -> Option<Answer> {
        let path = plain_path(asked)?;
        let absolute = disk::under(&file.tree.base, &path);
        let real = route(&absolute).end;
        let inside = real.strip_prefix(file.real_path().parent()?).ok()?;
        if inside.iter().any(|name| name == ".git" || name == "node_modules") {
            return None;
        }
        let kind = real.metadata().map(|metadata| metadata.file_type().into());
        let reached = kind.map(|kind| Reached { absolute: real, kind });
        Some(self.answer_with(&path, reached.map_err(Miss::from)))
    }

    fn answer_with(&self, path: &str, reached: Result<Reached, Miss>) -> Answer {
        let is_left_out = matches!(reached, Err(Miss::LeftOut));
        let found = match reached {
            Ok(Reached { absolute, kind: FileKind::Folder }) => Ok((absolute, EntryKind::Folder)),
            Ok(Reached { absolute, kind: FileKind::File }) => {
                // What a scanner reads can end up in the manifest or in a message.
                let name = absolute.file_name().unwrap_or_default().to_string_lossy();
                if has_credential_name(&name, false) {
                    Err((HostError::Hidden, None))
                } else {
                    Ok((absolute, EntryKind::File))
                }
            }
            Ok(_) | Err(Miss::Absent) => Err((HostError::NotFound, None)),
            Err(Miss::Barred { .. } | Miss::OutsideRoot | Miss::LeftOut) => {
                Err((HostError::Hidden, None))
            }
            Err(Miss::Unreadable(cause)) => Err((HostError::Unreadable, Some(cause))),
        };
        let walker = self.probe.walker;
        let watched = match walker.memory {
            Some(_) => route(&disk::under(&walker.tree.base, path)).into_paths().collect(),
            None => Vec::new(),
        };
        Answer { watched, is_left_out, found, bytes: OnceLock::new(), entries: OnceLock::new() }
    }

    fn children(&self, path: &str, absolute: &std::path::Path) -> io::Result<RArc<RVec<Entry>>> {
        let mut entries = Vec::new();
        // The walk does not reach the folder of an installed skill, and hides nothing in it.
        let folder = self.probe.folder(&path::join("", path).unwrap_or_default()).ok();
        disk::list(absolute, |name, kind| {
            let Some(name) = name.to_str() else { return };
            let child = path::child(folder.as_ref().map_or(path, |folder| &folder.path), name);
            let is_barred =
                |folder| self.probe.walker.pass(folder, &child, kind == FileKind::Folder).is_err();
            if folder.as_deref().is_some_and(is_barred) {
                return;
            }
            let kind = match kind {
                FileKind::File => Some(EntryKind::File),
                FileKind::Folder => Some(EntryKind::Folder),
                FileKind::Link => self.answer(&child).found.as_ref().ok().map(|&(_, kind)| kind),
                FileKind::Special => None,
            };
            entries.extend(kind.map(|kind| Entry { name: name.into(), kind }));
        })?;
        entries.sort();
        Ok(RArc::new(entries.into()))
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        let walk = || {
            // A rayon worker that waited for this walk could pick up another scan, which could
            // ask for the packages too and wait for itself. A plain thread picks up nothing.
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
            let in_pool = || {
                pool.expect("threads can be started").install(|| self.probe.walker.all_packages())
            };
            sorted(
                std::thread::scope(|scope| scope.spawn(in_pool).join())
                    .expect("the walk does not panic"),
            )
        };
        self.packages.get_or_init(walk).clone()
    }
}

/// The path without `.` and `..`, unless it leaves the tree.
fn plain_path(asked: &str) -> Option<String> {
    path::join("", asked).filter(|path| !cfg!(windows) || !path.contains(['\\', ':']))
}

fn sorted(mut folders: Vec<String>) -> RArc<RVec<RString>> {
    folders.sort_unstable();
    RArc::new(folders.into_iter().map(RString::from).collect())
}

fn failure(error: io::Error) -> (HostError, Option<String>) {
    match error.kind() {
        io::ErrorKind::FileTooLarge => (HostError::TooLarge, None),
        _ => (HostError::Unreadable, Some(error.to_string())),
    }
}

/// The host as one file's scan sees it.
pub(crate) struct Session<'a> {
    host: &'a Host<'a>,
    file: &'a SourceFile,
    log: Mutex<Log>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) failures: Vec<Diagnostic>,
    /// Whether it asked for a path that git has left out of this checkout.
    missed_a_path: bool,
    /// Whether it asked for the packages, of which this checkout may lack some.
    may_have_missed_a_package: bool,
}

impl Log {
    /// Whether a whole checkout could give other skills than `scanned` holds.
    pub(crate) fn lacks_input_for(&self, scanned: &Scanned) -> bool {
        // Instructions take nothing from the files that they link to.
        let is_instructions = scanned.skills.iter().any(|skill| !skill.kind.is_callable());
        let has_gap = scanned
            .diagnostics
            .iter()
            .any(|diagnostic| [Code::UNRESOLVED, Code::SKIPPED].contains(&diagnostic.rule.code));
        !is_instructions && (self.missed_a_path || (self.may_have_missed_a_package && has_gap))
    }
}

impl<'a> Session<'a> {
    pub(crate) fn new(host: &'a Host<'a>, file: &'a SourceFile) -> Self {
        Self { host, file, log: Mutex::default() }
    }

    pub(crate) fn into_log(self) -> Log {
        self.log.into_inner().expect("no panic under the lock")
    }

    fn log(&self) -> std::sync::MutexGuard<'_, Log> {
        self.log.lock().expect("no panic under the lock")
    }

    fn ask<T>(
        &self,
        path: &str,
        dependency: fn(PathBuf) -> Dependency,
        get: impl FnOnce(&Answer) -> Outcome<T>,
    ) -> RResult<T, HostError> {
        let is_installed = self.file.agents_only || !self.file.tree.is_project();
        let own = if is_installed { self.host.look_up_installed(path, self.file) } else { None };
        let answer = own.map_or_else(|| self.host.answer(path), Arc::new);
        if answer.is_left_out || !answer.watched.is_empty() {
            let mut log = self.log();
            log.missed_a_path |= answer.is_left_out;
            log.dependencies.extend(answer.watched.iter().cloned().map(dependency));
        }
        let outcome = get(&answer).map_err(|(error, cause)| {
            let report = |cause| {
                self.host.probe.walker.report(
                    &rules::UNREADABLE_FILE,
                    path,
                    format!("cannot read it: {cause}"),
                )
            };
            self.log().failures.extend(cause.map(report));
            error
        });
        outcome.into()
    }
}

impl Answer {
    fn of_kind(&self, wanted: EntryKind) -> Outcome<&PathBuf> {
        let (absolute, kind) = self.found.as_ref().map_err(Clone::clone)?;
        if *kind == wanted { Ok(absolute) } else { Err((HostError::NotFound, None)) }
    }
}

impl Services for Session<'_> {
    fn read(&self, path: RStr<'_>) -> RResult<RArc<RVec<u8>>, HostError> {
        self.ask(&path, Dependency::Path, |answer| {
            let file = answer.of_kind(EntryKind::File)?;
            answer
                .bytes
                .get_or_init(|| {
                    disk::read(file).map(|bytes| RArc::new(bytes.into())).map_err(failure)
                })
                .clone()
        })
    }

    fn kind(&self, path: RStr<'_>) -> RResult<EntryKind, HostError> {
        self.ask(&path, Dependency::Path, |answer| {
            answer.found.as_ref().map(|&(_, kind)| kind).map_err(Clone::clone)
        })
    }

    fn list(&self, path: RStr<'_>) -> RResult<RArc<RVec<Entry>>, HostError> {
        self.ask(&path, Dependency::Children, |answer| {
            let folder = answer.of_kind(EntryKind::Folder)?;
            answer
                .entries
                .get_or_init(|| self.host.children(&path, folder).map_err(failure))
                .clone()
        })
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        let is_partial =
            self.host.probe.walker.partial_repository().is_some_and(Repository::is_partial);
        let mut log = self.log();
        log.dependencies.push(Dependency::Packages);
        log.may_have_missed_a_package = is_partial;
        drop(log);
        self.host.packages()
    }
}
