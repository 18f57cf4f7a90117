//! Keeps the output current as files change.

use std::collections::VecDeque;

use skillmap_core::model::{Diagnostic, Index};
use skillmap_core::output::Changes;

use crate::generate::complete_view;
use crate::live::Live;
use crate::{Error, OutputSummary, Result, SyncOptions, SyncReport, Workspace};

/// Something that [`Watch`] has to tell. It never tells the same thing twice in a row, since the
/// caller may log to a file that is itself watched.
#[derive(Debug)]
pub enum WatchEvent {
    /// The scan's diagnostics differ from the last ones.
    Diagnostics(Vec<Diagnostic>),
    /// The output matches the tree.
    Current(OutputSummary),
    /// The clients' folders have changed, or what blocks them has.
    Synced(SyncReport),
    /// The output cannot be written for now, or the config has become invalid.
    Failed(Error),
    /// The first scan is done, and every folder is being watched.
    Watching,
}

/// An endless iterator that blocks until there is news. After an error, stop using it.
pub struct Watch {
    live: Live,
    events: VecDeque<WatchEvent>,
    /// What was last told. `None` before the first scan.
    told: Option<Told>,
    syncs: bool,
    /// What blocked the last sync. `None` before the first.
    blocked: Option<Vec<String>>,
}

#[derive(Default, PartialEq)]
struct Told {
    diagnostics: Vec<String>,
    failure: Option<String>,
}

impl Workspace {
    /// Generates now and after each change, for as long as the iterator is advanced. With
    /// `syncs`, it also keeps the clients' folders current.
    pub fn watch(self, syncs: bool) -> Result<Watch> {
        let request = self.context.project_view()?;
        Ok(Watch {
            live: Live::new(self, request),
            events: VecDeque::new(),
            told: None,
            syncs,
            blocked: None,
        })
    }
}

impl Iterator for Watch {
    type Item = Result<WatchEvent>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.events.is_empty() {
            if let Err(error) = self.next_round() {
                return Some(Err(error));
            }
        }
        self.events.pop_front().map(Ok)
    }
}

impl Watch {
    fn next_round(&mut self) -> Result<()> {
        let is_first = self.told.is_none();
        if !is_first {
            self.live.wait();
        }
        let index = self.live.rescan_and_watch()?;
        self.events.extend(self.live.config_error.take().map(WatchEvent::Failed));
        // What an old config gives is not what `generate` would write.
        if !self.live.is_config_broken {
            self.write(index);
            if self.syncs {
                self.sync()?;
            }
        }
        if is_first {
            self.told.get_or_insert_default();
            self.events.push_back(WatchEvent::Watching);
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<()> {
        let report = self.live.workspace.sync(&SyncOptions::default())?.value;
        let has_new_sources = self.live.more_folders != report.folders;
        self.live.more_folders.clone_from(&report.folders);
        let blocked = Some(report.blocked.iter().map(ToString::to_string).collect());
        if !report.changes.is_empty() || self.blocked != blocked {
            self.events.push_back(WatchEvent::Synced(report));
        }
        self.blocked = blocked;
        if has_new_sources {
            // A resource may change before its folder is watched, so both steps are repeated.
            let index = self.live.rescan_and_watch()?;
            self.write(index);
            return self.sync();
        }
        Ok(())
    }

    fn write(&mut self, mut index: Index) {
        let workspace = &self.live.workspace;
        let written = complete_view(&index).and_then(|view| workspace.write_output(view, None));
        let now = Told {
            diagnostics: index.diagnostics().iter().map(ToString::to_string).collect(),
            failure: written.as_ref().err().map(ToString::to_string),
        };
        let before = self.told.take().filter(|_| !self.live.is_reconfigured);
        if before.as_ref().is_none_or(|before| before.diagnostics != now.diagnostics) {
            self.events.push_back(WatchEvent::Diagnostics(index.take_diagnostics()));
        }
        let has_news = before.as_ref() != Some(&now);
        match written {
            Ok(summary) if has_news || summary.changes != Changes::default() => {
                self.events.push_back(WatchEvent::Current(summary));
            }
            Err(error) if has_news => self.events.push_back(WatchEvent::Failed(error)),
            _ => {}
        }
        self.told = Some(now);
    }
}
