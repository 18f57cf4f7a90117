//! Scans again when files change, for `watch` and `serve`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use skillmap_core::{Index, Memory, Project, Request, config};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};

/// One save is several events within this time.
const QUIET: Duration = Duration::from_millis(20);
/// A steady stream of events delays a scan by no more than this.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Live {
    /// The last config that was valid.
    pub(crate) project: Arc<Project>,
    pub(crate) is_config_broken: bool,
    /// Whether the last wait ended with a new config.
    pub(crate) is_reconfigured: bool,
    context: Context,
    request: Request,
    memory: Memory,
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    watched: HashSet<OsString, rustc_hash::FxBuildHasher>,
}

impl Live {
    pub(crate) fn new(context: &Context, request: Request) -> Outcome<Self> {
        let (sender, events) = mpsc::channel();
        // Reads are left out, or each scan would wake the watcher.
        let watcher = RecommendedWatcher::new(
            sender,
            notify::Config::default().with_event_kinds(EventKindMask::CORE),
        );
        Ok(Self {
            project: Arc::new(context.open()?),
            is_config_broken: false,
            is_reconfigured: false,
            context: context.clone(),
            request,
            memory: Memory::default(),
            watcher,
            events,
            watched: HashSet::default(),
        })
    }

    /// The index as it is now, without watching anything new.
    pub(crate) fn glance(&mut self) -> Index {
        self.project.rescan(&self.request, &mut self.memory)
    }

    /// The index, with every folder that it rests on watched.
    pub(crate) fn scan(&mut self) -> Outcome<Index> {
        loop {
            let index = self.glance();
            // What happened in a folder before its watch began has gone unreported.
            let fresh = self.watch_folders()?;
            if fresh.is_empty() || !self.memory.forget(&self.project, &fresh) {
                return Ok(index);
            }
        }
    }

    fn watch_folders(&mut self) -> Outcome<Vec<PathBuf>> {
        let watcher = self.watcher.as_mut().map_err(|error| cannot_watch(error))?;
        let wanted: HashSet<_, rustc_hash::FxBuildHasher> =
            self.memory.folders().map(Path::as_os_str).collect();
        for unwanted in self.watched.extract_if(|folder| !wanted.contains(folder.as_os_str())) {
            let _ = watcher.unwatch(Path::new(&unwanted));
        }
        let mut fresh = Vec::new();
        for folder in wanted.into_iter().filter(|&folder| !self.watched.contains(folder)) {
            match watcher.watch(Path::new(folder), RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(cannot_watch(&error));
                }
                // It has gone or is unreadable, and its parent reports when that changes.
                Ok(()) | Err(_) => fresh.push(PathBuf::from(folder)),
            }
        }
        self.watched.extend(fresh.iter().map(|folder| folder.clone().into_os_string()));
        Ok(fresh)
    }

    /// Returns once a change could alter the index.
    pub(crate) fn wait(&mut self) {
        loop {
            let (changed, lost_events) = self.next_changes();
            let config_file = self.project.root.join(config::FILE_NAME);
            // Since the last try, the plugin may have been built or trusted.
            let has_failed_plugin =
                self.project.scanners.iter().any(|scanner| scanner.failure.is_some());
            self.is_reconfigured = lost_events
                || has_failed_plugin
                || changed.contains(&config_file)
                || dunce::canonicalize(config_file).is_ok_and(|real| changed.contains(&real));
            if self.is_reconfigured {
                let opened = self.context.open().map_err(|failure| failure.report());
                self.is_config_broken = opened.is_err();
                self.project = opened.map_or_else(|_| self.project.clone(), Arc::new);
                self.memory = Memory::default();
            }
            if self.is_reconfigured
                || (!changed.is_empty() && self.memory.forget(&self.project, &changed))
            {
                return;
            }
        }
    }

    /// The paths of the next burst of events, and whether the system dropped any.
    fn next_changes(&mut self) -> (Vec<PathBuf>, bool) {
        let first = self.events.recv().ok();
        let started = Instant::now();
        let rest = std::iter::from_fn(|| {
            (started.elapsed() < LONGEST_WAIT).then(|| self.events.recv_timeout(QUIET).ok())?
        });
        let (mut changed, mut replaced, mut lost_events) = (Vec::new(), HashSet::new(), false);
        for event in first.into_iter().chain(rest) {
            let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
                lost_events = true;
                continue;
            };
            if !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
                replaced.extend(
                    event
                        .paths
                        .iter()
                        .filter(|path| self.watched.contains(path.as_os_str()))
                        .cloned(),
                );
            }
            changed.extend(event.paths);
        }
        // A watch belongs to the folder that was there, not to its path.
        if let (Ok(watcher), true) = (&mut self.watcher, lost_events || !replaced.is_empty()) {
            let is_stale = |folder: &OsString| {
                lost_events || Path::new(folder).ancestors().any(|above| replaced.contains(above))
            };
            self.watched
                .extract_if(is_stale)
                .for_each(|folder| drop(watcher.unwatch(Path::new(&folder))));
        }
        changed.sort();
        changed.dedup();
        (changed, lost_events)
    }
}

fn cannot_watch(error: &notify::Error) -> Failure {
    let cause = match error.kind {
        notify::ErrorKind::MaxFilesWatch => "the system has run out of file watches".into(),
        _ => error.to_string(),
    };
    let mend = "add large folders to `exclude` in skills.toml, or on Linux raise the `fs.inotify` limits with sysctl";
    Failure::Message(Exit::Incomplete, format!("cannot watch for changes: {cause}; {mend}"))
}
