//! Keeps a target's record and git's exclusions in step with the entries that `sync` owns.

use std::collections::BTreeSet;
use std::{fs, io};

use skillmap_core::fs::synced::{FOLDER_RECORD, FolderRecord, Link};
use skillmap_core::fs::{atomic, git_exclude};

use super::plan::Step;
use super::target::{Existing, Target};
use super::wanted::Form;

/// Matches the record and every temporary name.
const OWN_FILES: &str = ".skillmap-*";

pub(super) struct Ledger<'a> {
    target: &'a Target,
    is_for_committing: bool,
    /// The names of links and copies alike.
    names: BTreeSet<&'a str>,
    record: FolderRecord,
    /// The record that is on disk.
    saved: Option<FolderRecord>,
}

impl<'a> Ledger<'a> {
    pub(super) fn of(target: &'a Target, is_for_committing: bool) -> Self {
        let (mut names, mut links) = (Vec::new(), Vec::new());
        for (name, existing) in &target.entries {
            if let Existing::Link(target) = existing {
                links.push(Link { name: name.clone(), target: target.clone() });
            }
            if matches!(existing, Existing::Link(_) | Existing::Copy(_)) {
                names.push(name.as_str());
            }
        }
        let absent_folders =
            || target.folder.ancestors().take_while(|folder| !folder.exists()).count();
        let made_folders =
            target.record.as_ref().map_or_else(absent_folders, |old| old.made_folders);
        Self {
            target,
            is_for_committing,
            names: names.into_iter().collect(),
            record: FolderRecord { made_folders, links: links.into_iter().collect() },
            saved: target.record.clone(),
        }
    }

    /// Takes in what `step` is about to make.
    pub(super) fn add(&mut self, step: &Step<'a>) {
        self.names.insert(step.name);
        let link = step.new.filter(|wanted| wanted.form == Form::Link);
        self.record.links.extend(link.map(|wanted| self.target.link_to(wanted)));
    }

    /// Forgets what `step` has removed.
    pub(super) fn forget_old(&mut self, step: &Step<'_>) {
        if let Some(Existing::Link(target)) = step.old {
            self.record.links.remove(&Link { name: step.name.to_owned(), target: target.clone() });
        }
        if step.new.is_none() {
            self.names.remove(step.name);
        }
    }

    pub(super) fn save(&mut self) -> io::Result<()> {
        let folder = &self.target.folder;
        if self.names.is_empty() {
            self.remove_record()?;
            return git_exclude::set(&self.target.folder, &self.exclusions());
        }
        git_exclude::set(folder, &self.exclusions())?;
        if self.saved.as_ref() != Some(&self.record) {
            fs::create_dir_all(folder)?;
            atomic::replace(&folder.join(FOLDER_RECORD), self.record.to_text().as_bytes())?;
            self.saved = Some(self.record.clone());
        }
        Ok(())
    }

    fn exclusions(&self) -> git_exclude::Entries<'_> {
        let mut entries = git_exclude::Entries::default();
        let foreign =
            self.target.entries.iter().filter(|(_, kind)| matches!(kind, Existing::Foreign));
        entries.foreign.extend(foreign.map(|(name, _)| name.as_str()));
        if !self.is_for_committing && !self.names.is_empty() {
            let links: BTreeSet<_> =
                self.record.links.iter().map(|link| link.name.as_str()).collect();
            (entries.links, entries.others) =
                self.names.iter().partition(|name| links.contains(*name));
            entries.others.push(OWN_FILES);
        }
        entries
    }

    /// Also removes the folders that `sync` made, if nothing else has come to lie in them.
    fn remove_record(&mut self) -> io::Result<()> {
        if self.saved.take().is_none() {
            return Ok(());
        }
        fs::remove_file(self.target.folder.join(FOLDER_RECORD))?;
        let made = self.record.made_folders.min(self.target.path.split('/').count());
        for folder in self.target.folder.ancestors().take(made) {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}
