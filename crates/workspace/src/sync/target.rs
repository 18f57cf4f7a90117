//! Compares one client's folder with what it should hold.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillmap_abi::path;
use skillmap_core::fs::atomic;
use skillmap_core::fs::synced::{CopyRecord, FolderRecord, Link};
use skillmap_core::model::{Diagnostic, RelPath, paths};

use super::wanted::{Form, Wanted};
use super::{SyncAction, SyncChange, blocked, copy, edits, relative};
use crate::Workspace;

/// A folder as it is now.
pub(super) struct Target {
    /// Absolute, with links resolved. It need not exist.
    pub(super) folder: PathBuf,
    /// The same, relative to the root.
    pub(super) path: RelPath,
    /// False if it is only to be emptied of what `sync` made.
    pub(super) is_filled: bool,
    pub(super) record: Option<FolderRecord>,
    pub(super) entries: BTreeMap<String, Existing>,
}

pub(super) enum Existing {
    /// A link that `sync` made, with its target.
    Link(String),
    Copy(Box<CopyRecord>),
    /// What a killed run left.
    Leftover,
    /// Anything else, which is never touched.
    Foreign,
}

impl Target {
    /// `name` is the way by which the config reaches the real `folder`.
    pub(super) fn open(
        root: &Path,
        folder: PathBuf,
        name: &str,
        is_filled: bool,
    ) -> Result<Self, Box<Diagnostic>> {
        let is_writable =
            |path: &RelPath| !path.is_empty() && !path.split('/').any(|part| part == ".git");
        let Some(path) = RelPath::between(root, &folder).filter(is_writable) else {
            let message =
                "a link leads this folder out of the project's files, so nothing was written";
            let help = "replace the link with a folder, or take it out of `targets` under [sync]";
            return Err(blocked(name, message, help).into());
        };
        let names = match list(&folder) {
            Ok(names) => names,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
                let help = "move it away; if git checked a link out as text, `git rm` it";
                return Err(blocked(name, "a file is in the way of this folder", help).into());
            }
            Err(error) => {
                let message = format!("cannot list the folder: {error}");
                return Err(blocked(name, message, "fix its permissions").into());
            }
        };
        let record = FolderRecord::read(&folder);
        let classify = |(name, is_folder): (String, bool)| {
            let existing = if atomic::is_temporary(&name) {
                Some(Existing::Leftover)
            } else if is_folder {
                CopyRecord::read(&folder.join(&name)).map(|record| Existing::Copy(record.into()))
            } else {
                let link = record.as_ref().and_then(|record| record.own_link(&folder, &name));
                link.map(|link| Existing::Link(link.target.clone()))
            };
            (name, existing.unwrap_or(Existing::Foreign))
        };
        let entries = names.into_par_iter().map(classify).collect::<Vec<_>>().into_iter().collect();
        Ok(Self { folder, path, is_filled, record, entries })
    }

    pub(super) fn path_of(&self, name: &str) -> String {
        path::child(&self.path, name)
    }

    pub(super) fn link_to(&self, wanted: &Wanted<'_>) -> Link {
        Link { name: wanted.name.clone(), target: relative(&self.folder, &wanted.folder) }
    }
}

/// Each name, and whether it is a real folder's.
fn list(folder: &Path) -> io::Result<Vec<(String, bool)>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        names.push((entry.file_name().to_string_lossy().into_owned(), entry.file_type()?.is_dir()));
    }
    Ok(names)
}

/// What has to change in a target.
pub(super) struct Plan<'a> {
    pub(super) target: &'a Target,
    pub(super) steps: Vec<Step<'a>>,
    pub(super) blocked: Vec<Diagnostic>,
}

/// The change of one entry.
pub(super) struct Step<'a> {
    pub(super) name: &'a str,
    /// What `sync` made there before.
    pub(super) old: Option<&'a Existing>,
    /// `None` for a removal.
    pub(super) new: Option<&'a Wanted<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        workspace: &Workspace,
        target: &'a Target,
        wanted: &'a [Wanted<'a>],
        may_remove: &(impl Fn(&Target, &Existing) -> bool + Sync),
    ) -> Self {
        let is_needed =
            |one: &&Wanted<'_>| target.is_filled && !one.in_place.contains(&&*target.folder);
        let needed: BTreeMap<_, _> =
            wanted.iter().filter(is_needed).map(|one| (one.name.as_str(), one)).collect();
        let existing = target.entries.keys().map(String::as_str);
        let names: BTreeSet<_> = needed.keys().copied().chain(existing).collect();

        let examine = |name| {
            let step = Step { name, old: target.entries.get(name), new: needed.get(name).copied() };
            if step.new.is_none() && step.old.is_some_and(|old| !may_remove(target, old)) {
                return None;
            }
            step.is_due(workspace, target).map(|is_due| is_due.then_some(step)).transpose()
        };
        let mut plan = Self { target, steps: Vec::new(), blocked: Vec::new() };
        for result in names.into_par_iter().filter_map(examine).collect::<Vec<_>>() {
            match result {
                Ok(step) => plan.steps.push(step),
                Err(reason) => plan.blocked.push(*reason),
            }
        }
        plan
    }

    pub(super) fn changes(&self, root: &Path) -> impl Iterator<Item = SyncChange> {
        self.steps.iter().map(move |step| {
            let action = match (step.old, step.new) {
                (_, None) => SyncAction::Remove,
                (None, _) => SyncAction::Add,
                _ => SyncAction::Update,
            };
            let what = step.new.map(|wanted| {
                let source = paths::label(root, &wanted.folder);
                match wanted.form {
                    Form::Link => format!("a link to {source}"),
                    Form::Copy(reason) => {
                        format!("a copy of {}, since {reason}", wanted.skill.id())
                    }
                    Form::Stub => format!("how to call {}", wanted.skill.id()),
                }
            });
            SyncChange {
                action,
                path: self.target.path_of(step.name),
                what: what.unwrap_or_default(),
            }
        })
    }
}

impl Step<'_> {
    /// False if the entry is right as it is. An error says why it must stay though it is not.
    fn is_due(&self, workspace: &Workspace, target: &Target) -> Result<bool, Box<Diagnostic>> {
        match (self.old, self.new) {
            (None, _) => Ok(true),
            (Some(Existing::Leftover | Existing::Foreign), None) => Ok(false),
            (Some(Existing::Leftover | Existing::Foreign), Some(wanted)) => {
                let message = format!(
                    "sync did not make this, and it is in the way of {}",
                    wanted.skill.from()
                );
                let help = "move it away, or add the skill to `exclude` under [sync]";
                Err(blocked(&target.path_of(self.name), message, help).into())
            }
            (Some(Existing::Link(old)), new) => Ok(new.is_none_or(|wanted| {
                wanted.form != Form::Link || target.link_to(wanted).target != *old
            })),
            (Some(Existing::Copy(old)), new) => {
                edits::refuse_if_edited(&target.folder.join(self.name), old)?;
                match new.filter(|wanted| wanted.form != Form::Link) {
                    Some(wanted) => Ok(copy::make(workspace, target, wanted)?.record != **old),
                    None => Ok(true),
                }
            }
        }
    }
}
