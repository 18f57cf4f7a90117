//! A new [`Snapshot`] after each change to the agent view.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use skillmap_core::Request;
use skillmap_core::model::{Diagnostic, Index, RelPath, WordFilter};

use crate::live::Live;
use crate::{Error, Result, Snapshot, Workspace};

/// Something that [`Snapshots`] has to tell.
pub enum SnapshotEvent {
    /// The skills are now these.
    Changed(Arc<Snapshot>),
    /// The diagnostics of the first scan.
    Diagnostics(Vec<Diagnostic>),
    /// The config has become invalid, or nothing can be watched. The last snapshot stays good.
    Failed(Error),
}

/// An iterator that blocks until the agent view changes. It ends only if nothing can be watched.
pub struct Snapshots {
    live: Live,
    viewpoint: RelPath,
    progress: Arc<AtomicUsize>,
    events: VecDeque<SnapshotEvent>,
    last: Option<Arc<Snapshot>>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Setting up the watches takes longer than a scan, so the first snapshot does not wait for it.
    FirstScan,
    SettingUpWatches,
    Watching,
    Ended,
}

impl Workspace {
    /// The agent view now, and after each change. `scope` keeps the skills under one folder, and
    /// those above it.
    pub fn snapshots(self, scope: Option<&Path>) -> Result<Snapshots> {
        let progress = Arc::<AtomicUsize>::default();
        let (words, view) = (Some(WordFilter::all()), self.context.scoped_view(scope)?);
        let request = Request { words, progress: Some(progress.clone()), ..view };
        Ok(Snapshots {
            viewpoint: self.viewpoint(&request),
            live: Live::new(self, request),
            progress,
            events: VecDeque::new(),
            last: None,
            stage: Stage::FirstScan,
        })
    }
}

impl Iterator for Snapshots {
    type Item = SnapshotEvent;

    fn next(&mut self) -> Option<SnapshotEvent> {
        while self.events.is_empty() && self.stage != Stage::Ended {
            self.advance();
        }
        self.events.pop_front()
    }
}

impl Snapshots {
    /// Counts the source files that the walks have found, so that another thread can tell early
    /// whether the first snapshot will take long.
    pub fn progress(&self) -> Arc<AtomicUsize> {
        self.progress.clone()
    }

    fn advance(&mut self) {
        if self.stage == Stage::FirstScan {
            let mut index = self.live.rescan();
            self.events.push_back(SnapshotEvent::Diagnostics(index.take_diagnostics()));
            self.stage = Stage::SettingUpWatches;
            return self.publish(&index);
        }
        if self.stage == Stage::Watching {
            self.live.wait();
        }
        let scanned = self.live.rescan_and_watch();
        self.events.extend(self.live.config_error.take().map(SnapshotEvent::Failed));
        match scanned {
            Ok(index) => {
                self.stage = Stage::Watching;
                self.publish(&index);
            }
            Err(error) => {
                self.stage = Stage::Ended;
                self.events.push_back(SnapshotEvent::Failed(error));
            }
        }
    }

    fn publish(&mut self, index: &Index) {
        let workspace = &self.live.workspace;
        if self.last.as_ref().is_some_and(|last| last.is_current(workspace, index)) {
            return;
        }
        let snapshot =
            Snapshot::new(workspace.clone(), index, self.viewpoint.clone(), self.last.as_deref());
        let snapshot = self.last.insert(snapshot.into());
        self.events.push_back(SnapshotEvent::Changed(snapshot.clone()));
    }
}
