//! Answers scanners' questions about the tree, once each, and notes who asked.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use abi_stable::std_types::{RArc, RResult, RStr, RString, RVec};
use rustc_hash::FxHashMap;
use skillmap_abi::{Entry, EntryKind, HostError, Services, path};

use crate::disk::{self, FileKind};
use crate::memory::Dependency;
use crate::walk::{Miss, Probe, Walker};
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
    /// The path as asked, and the real one if it differs.
    watched: Vec<PathBuf>,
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
        let is_plain = |path: &String| !cfg!(windows) || !path.contains(['\\', ':']);
        let path = path::join("", asked).filter(is_plain);
        let found =
            match path.as_ref().map_or(Err(Miss::OutsideRoot), |path| self.probe.reach(path)) {
                Ok(reached) if reached.kind == FileKind::File => {
                    Ok((reached.absolute, EntryKind::File))
                }
                Ok(reached) if reached.kind == FileKind::Folder => {
                    Ok((reached.absolute, EntryKind::Folder))
                }
                Ok(_) | Err(Miss::Absent) => Err((HostError::NotFound, None)),
                Err(Miss::Barred { .. } | Miss::OutsideRoot) => Err((HostError::Hidden, None)),
                Err(Miss::Unreadable(cause)) => Err((HostError::Unreadable, Some(cause))),
            };
        let mut watched: Vec<_> =
            path.iter().map(|path| disk::under(&self.probe.walker.tree.base, path)).collect();
        watched.extend(found.iter().map(|(real, _)| real.clone()));
        watched.dedup();
        Answer { watched, found, bytes: OnceLock::new(), entries: OnceLock::new() }
    }

    fn children(&self, path: &str, absolute: &std::path::Path) -> io::Result<RArc<RVec<Entry>>> {
        let mut entries = Vec::new();
        let Ok(folder) = self.probe.folder(&path::join("", path).unwrap_or_default()) else {
            return Err(io::ErrorKind::NotFound.into());
        };
        disk::list(absolute, |name, kind| {
            let Some(name) = name.to_str() else { return };
            let child = path::child(&folder.path, name);
            let kind = match kind {
                _ if self
                    .probe
                    .walker
                    .barrier(&folder, &child, kind == FileKind::Folder)
                    .is_some() =>
                {
                    None
                }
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
    is_remembered: bool,
    log: Mutex<Log>,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) failures: Vec<Diagnostic>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(host: &'a Host<'a>, is_remembered: bool) -> Self {
        Self { host, is_remembered, log: Mutex::default() }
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
        let answer = self.host.answer(path);
        if self.is_remembered {
            self.log().dependencies.extend(answer.watched.iter().cloned().map(dependency));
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
        self.log().dependencies.push(Dependency::Packages);
        self.host.packages()
    }
}
