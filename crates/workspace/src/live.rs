//! Scans again when files change, for `watch` and `serve`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;
use skillmap_core::model::Index;
use skillmap_core::scan::{Provider, RescanCache};
use skillmap_core::{Project, Request, config};
use walkdir::WalkDir;

use crate::{Error, ErrorKind, Result, Workspace, user};

/// One save is several events within this time.
const QUIET: Duration = Duration::from_millis(20);
/// A steady stream of events delays a scan by no more than this.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct Live {
    /// Opened with the last config that was valid.
    pub(crate) workspace: Workspace,
    pub(crate) is_config_broken: bool,
    /// Why the config has just become invalid, for the caller to take and report.
    pub(crate) config_error: Option<Error>,
    /// Whether the last wait ended with a new config.
    pub(crate) is_reconfigured: bool,
    /// Folders in which any change, at any depth, ends a wait.
    pub(crate) more_folders: Vec<PathBuf>,
    /// What the project was last opened from, whether or not that worked.
    config_state: ConfigState,
    request: Request,
    cache: RescanCache,
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    watched: FxHashSet<OsString>,
}

/// The state of the files that decide which scanners run.
#[derive(PartialEq)]
struct ConfigState {
    config: Option<Vec<u8>>,
    /// The size and time of each plugin library, and of the trust file.
    plugins: Vec<Option<(u64, SystemTime)>>,
}

impl ConfigState {
    fn read_config(root: &Path) -> Option<Vec<u8>> {
        let file = root.join(config::FILE_NAME);
        if file.is_file() { std::fs::read(file).ok() } else { None }
    }

    fn new(config: Option<Vec<u8>>, project: &Project) -> Self {
        let stamp = |file: &PathBuf| {
            let metadata = file.metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        Self { config, plugins: plugin_files(project).iter().map(stamp).collect() }
    }
}

fn plugin_files(project: &Project) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for scanner in project.scanners.iter().filter(|scanner| scanner.enabled) {
        if let Provider::Library(library) = &scanner.provider {
            files.push(library.clone());
        }
    }
    if !files.is_empty() {
        files.extend(user::trust_file());
    }
    files
}

/// A burst of events.
#[derive(Default)]
struct Burst {
    changed: Vec<PathBuf>,
    /// Whether the system dropped some, so that anything may have changed.
    has_gaps: bool,
}

impl Live {
    pub(crate) fn new(workspace: Workspace, request: Request) -> Self {
        let (sender, events) = mpsc::channel();
        // Reads are left out, or each scan would wake the watcher.
        let watcher = RecommendedWatcher::new(
            sender,
            notify::Config::default().with_event_kinds(EventKindMask::CORE),
        );
        Self {
            config_state: ConfigState::new(
                workspace.project.config.bytes().map(Into::into),
                &workspace.project,
            ),
            workspace,
            is_config_broken: false,
            config_error: None,
            is_reconfigured: false,
            more_folders: Vec::new(),
            request,
            cache: RescanCache::default(),
            watcher,
            events,
            watched: FxHashSet::default(),
        }
    }

    /// The index as it is now, without watching anything new.
    pub(crate) fn rescan(&mut self) -> Index {
        plugin_files(&self.workspace.project).iter().for_each(|file| self.cache.depend_on(file));
        if self.request.agent.is_none() {
            // Someone may delete the output, or check out an old one.
            for folder in self.workspace.project.output().folders() {
                self.cache.depend_on_contents(&folder);
            }
        }
        for top in &self.more_folders {
            let entries = WalkDir::new(top).into_iter().filter_entry(|entry| {
                entry.file_type().is_dir()
                    && entry.file_name() != "node_modules"
                    && entry.file_name() != ".git"
            });
            entries.flatten().for_each(|folder| self.cache.depend_on_contents(folder.path()));
        }
        self.workspace.project.rescan(&self.request, &mut self.cache)
    }

    /// The index, with every folder that it rests on watched.
    pub(crate) fn rescan_and_watch(&mut self) -> Result<Index> {
        loop {
            let index = self.rescan();
            // What happened in a folder before its watch began has gone unreported.
            let fresh = self.watch_folders()?;
            if fresh.is_empty()
                || !(self.reopen_if_changed()
                    || self.workspace.project.invalidate(&mut self.cache, &fresh))
            {
                return Ok(index);
            }
        }
    }

    fn watch_folders(&mut self) -> Result<Vec<PathBuf>> {
        let watcher = self.watcher.as_mut().map_err(|error| cannot_watch(error))?;
        let wanted = self.cache.folders();
        for unwanted in self.watched.extract_if(|folder| !wanted.contains(folder)) {
            let _ = watcher.unwatch(Path::new(&unwanted));
        }
        let mut fresh = Vec::new();
        for folder in wanted.difference(&self.watched) {
            match watcher.watch(Path::new(folder), RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(cannot_watch(&error));
                }
                // A folder that is absent or unreadable counts as watched, since its parent reports a change.
                Ok(()) | Err(_) => fresh.push(PathBuf::from(folder)),
            }
        }
        self.watched.extend(fresh.iter().map(|folder| folder.clone().into_os_string()));
        Ok(fresh)
    }

    /// Returns once a change could alter the index.
    pub(crate) fn wait(&mut self) {
        self.is_reconfigured = false;
        loop {
            let Burst { changed, has_gaps } = self.next_burst();
            if has_gaps {
                self.cache = RescanCache::default();
            }
            if has_gaps || self.workspace.project.invalidate(&mut self.cache, &changed) {
                self.reopen_if_changed();
                return;
            }
        }
    }

    fn reopen_if_changed(&mut self) -> bool {
        let config_state = ConfigState::new(
            ConfigState::read_config(self.workspace.root()),
            &self.workspace.project,
        );
        if config_state == self.config_state {
            return false;
        }
        self.config_error = None;
        match self.workspace.context.open() {
            Ok(workspace) => self.workspace = workspace,
            Err(error) => self.config_error = Some(error),
        }
        self.is_config_broken = self.config_error.is_some();
        self.is_reconfigured = true;
        self.config_state = ConfigState::new(config_state.config, &self.workspace.project);
        self.cache = RescanCache::default();
        true
    }

    fn next_burst(&mut self) -> Burst {
        let (mut burst, mut replaced) = (Burst::default(), FxHashSet::default());
        // The times of the first event that matters, and of the last.
        let mut times: Option<(Instant, Instant)> = None;
        loop {
            let received = match times {
                None => self.events.recv().ok(),
                Some((first, last)) => {
                    let deadline = (last + QUIET).min(first + LONGEST_WAIT);
                    let wait = deadline.checked_duration_since(Instant::now());
                    wait.and_then(|wait| self.events.recv_timeout(wait).ok())
                }
            };
            let Some(event) = received else { break };
            match event {
                Ok(mut event) if !event.need_rescan() => {
                    event.paths.retain(|path| self.cache.may_concern(path));
                    if event.paths.is_empty() {
                        continue;
                    }
                    if !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
                        let is_watched = |path: &&PathBuf| self.watched.contains(path.as_os_str());
                        replaced.extend(event.paths.iter().filter(is_watched).cloned());
                    }
                    burst.changed.extend(event.paths);
                }
                _ => burst.has_gaps = true,
            }
            let now = Instant::now();
            times = Some((times.map_or(now, |(first, _)| first), now));
        }
        // A watch belongs to the folder that was there, not to its path.
        if burst.has_gaps || !replaced.is_empty() {
            let has_gaps = burst.has_gaps;
            self.unwatch(|folder| {
                has_gaps || folder.ancestors().any(|above| replaced.contains(above))
            });
        }
        burst.changed.sort();
        burst.changed.dedup();
        burst
    }

    fn unwatch(&mut self, is_stale: impl Fn(&Path) -> bool) {
        let Ok(watcher) = &mut self.watcher else { return };
        for folder in self.watched.extract_if(|folder| is_stale(Path::new(folder))) {
            let _ = watcher.unwatch(Path::new(&folder));
        }
    }
}

fn cannot_watch(error: &notify::Error) -> Error {
    let cause = match error.kind {
        notify::ErrorKind::MaxFilesWatch => "the system has run out of file watches".into(),
        _ => error.to_string(),
    };
    let help = "add large folders to `exclude` in skills.toml, or on Linux raise the `fs.inotify` limits with sysctl";
    ErrorKind::Watch(format!("{cause}; {help}")).into()
}
