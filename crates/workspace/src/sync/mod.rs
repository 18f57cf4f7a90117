//! Puts every skill, flat, into the folders that agent clients read.
//!
//! [`wanted`] decides what each entry is, [`plan`] compares that with a [`target`] folder, and [`apply`]
//! makes the changes in an order that survives a kill.

mod apply;
mod copy;
mod edits;
mod globs;
mod header;
mod ledger;
mod names;
mod plan;
mod relink;
mod stub;
mod target;
mod wanted;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillmap_abi::{Severity, path};
use skillmap_core::Request;
use skillmap_core::fs::synced::FOLDER_RECORD;
use skillmap_core::fs::{atomic, resolve};
use skillmap_core::model::{Diagnostic, Index, RelPath, rules};

use self::plan::Plan;
use self::target::{Existing, Target};
use self::wanted::Form;
pub(crate) use self::wanted::is_selected;
use crate::clients::{self, CLIENTS, OverBudget, SKILL_FILE};
use crate::{Result, Scanned, Workspace};

/// What to sync.
#[derive(Clone, Debug, Default)]
pub struct SyncOptions {
    /// Keeps only the skills under this folder, and those of the scopes above it.
    pub scope: Option<PathBuf>,
    /// Reports the changes, and makes none.
    pub dry_run: bool,
    /// Removes every entry that `sync` made.
    pub clean: bool,
}

/// What happens to an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncAction {
    /// It is new.
    Add,
    /// It was out of date.
    Update,
    /// No skill needs it any more.
    Remove,
}

/// One entry that changes.
#[derive(Clone, Debug)]
pub struct SyncChange {
    /// What happens to it.
    pub action: SyncAction,
    /// Relative to the root.
    pub path: String,
    /// What it is, as in `a link to packages/db/skills/migrate`. Empty for a removal.
    pub what: String,
}

/// What a sync did, or under `dry_run` would do.
#[derive(Debug, Default)]
pub struct SyncReport {
    /// How many skills were to be synced.
    pub skills: usize,
    /// The folders to fill, as `skills.toml` names them.
    pub targets: Vec<RelPath>,
    /// Sorted by folder, then by name.
    pub changes: Vec<SyncChange>,
    /// Each entry or folder that was left as it is, and why.
    pub blocked: Vec<Diagnostic>,
    /// Each glob of the config that matches nothing.
    pub warnings: Vec<Diagnostic>,
    /// The clients that have no room for all these descriptions.
    pub over_budget: Vec<OverBudget>,
    /// The targets, and the folders that copies take files from.
    pub(crate) folders: Vec<PathBuf>,
}

impl Workspace {
    /// Brings the clients' folders up to date. After an incomplete scan it removes nothing.
    pub fn sync(&self, options: &SyncOptions) -> Result<Scanned<SyncReport>> {
        let (root, config) = (self.root(), &self.project.config.sync);
        let request = self.sync_view(options.scope.as_deref())?;
        // The scan is under the lock too, so that it never sees another run's half-made entries.
        let _lock = atomic::lock(root);
        let index = if options.clean { Index::default() } else { self.project.scan(&request) };

        let mut report = SyncReport { targets: config.targets.clone(), ..SyncReport::default() };
        let targets = self.open_targets(options.clean, &mut report.blocked);
        let wanted = wanted::choose(&index, config, &targets);
        report.skills = wanted.len();
        report.over_budget =
            clients::over_budget(&config.targets, wanted.iter().map(|one| &**one.skill));
        report.folders = targets.iter().map(|target| target.folder.clone()).collect();
        let copies = wanted.iter().filter(|one| matches!(one.form, Form::Copy(_)));
        report.folders.extend(copies.map(|one| one.skill.base_dir()));

        if !options.clean && options.scope.is_none() {
            report.warnings = globs::unmatched(self, &index);
        }

        let is_complete = index.is_complete();
        let may_remove = |target: &Target, entry: &Existing| {
            options.clean || (is_complete && !self.may_come_back(&index, target, entry))
        };
        let plan = |target| Plan::new(self, target, &wanted, &may_remove);
        for mut plan in targets.par_iter().map(plan).collect::<Vec<_>>() {
            if !options.dry_run {
                apply::apply(self, &mut plan);
            }
            report.changes.extend(plan.changes(root));
            report.blocked.append(&mut plan.blocked);
        }
        Ok(Scanned { value: report, index })
    }

    /// The same from any working folder, and with nothing from outside the project.
    fn sync_view(&self, scope: Option<&Path>) -> Result<Request> {
        self.context.project_view()?;
        let config = &self.project.config;
        let request = self.context.scoped_view(scope)?;
        let is_project_view = request.agent.is_none()
            || (config.sync.commit && config.dependencies.patterns().next().is_none());
        let agent = if is_project_view { None } else { Some(Default::default()) };
        Ok(Request { agent, ..request })
    }

    /// The configured folders, then any client's folder that an earlier config had filled. Two
    /// names for one real folder give one target.
    fn open_targets(&self, is_clean: bool, blocked: &mut Vec<Diagnostic>) -> Vec<Target> {
        let (root, configured) = (self.root(), &self.project.config.sync.targets);
        let named = configured.iter().map(|folder| (folder.as_str(), !is_clean));
        let known = CLIENTS.iter().flat_map(|client| client.project_folders);
        let mut real_folders: Vec<(PathBuf, &str, bool)> = Vec::new();
        for (name, is_filled) in named.chain(known.map(|&folder| (folder, false))) {
            let folder = root.join(name);
            if is_filled
                || folder.join(FOLDER_RECORD).exists()
                || (is_clean && has_leftover(&folder))
            {
                let real = resolve(&folder);
                if real_folders.iter().all(|(other, ..)| *other != real) {
                    real_folders.push((real, name, is_filled));
                }
            }
        }
        let mut targets = Vec::new();
        let open = |(real, name, is_filled)| (Target::open(root, real, name, is_filled), is_filled);
        for opened in real_folders.into_par_iter().map(open).collect::<Vec<_>>() {
            match opened {
                (Ok(target), _) => targets.push(target),
                (Err(reason), true) => blocked.push(*reason),
                (Err(_), false) => {}
            }
        }
        targets
    }

    /// Whether the skill of an entry is only half edited, or in a package that is not installed yet.
    fn may_come_back(&self, index: &Index, target: &Target, entry: &Existing) -> bool {
        let source = match entry {
            Existing::Link(link) => path::join(&target.path, &path::child(link, SKILL_FILE)),
            Existing::Copy(copy) if copy.id.starts_with("node_modules/") => {
                return self.project.config.sync.commit && self.awaits_install();
            }
            Existing::Copy(copy) => Some(copy.source.clone()),
            Existing::Leftover | Existing::Foreign => None,
        };
        let (all, source) = (index.diagnostics(), source.unwrap_or_default());
        let own = all[all.partition_point(|one| one.path < source)..].iter();
        own.take_while(|one| one.path == source).any(|one| one.rule.severity == Severity::Error)
    }

    fn awaits_install(&self) -> bool {
        self.project.config.dependencies.patterns().next().is_some()
            && !self.root().join("node_modules").exists()
    }

    /// Under `commit = true`, an error for each entry that `sync` would change or cannot.
    pub(crate) fn stale_entries(&self) -> Result<Vec<Diagnostic>> {
        if !self.project.config.sync.commit {
            return Ok(Vec::new());
        }
        let report = self.sync(&SyncOptions { dry_run: true, ..SyncOptions::default() })?.value;
        let stale = report.changes.into_iter().map(|change| {
            let message = match change.action {
                SyncAction::Add => "this entry is missing",
                SyncAction::Update => "this entry is out of date",
                SyncAction::Remove => "no skill needs this entry any more",
            };
            Diagnostic::new(&rules::STALE_SYNC, change.path, message)
                .help("run `skillmap sync`, and commit the result")
        });
        Ok(stale.chain(report.blocked).collect())
    }
}

fn blocked(path: &str, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::new(&rules::BLOCKED_SYNC, path, message).help(help)
}

/// The way from the folder `from` to `to`, with `/`. Both are absolute.
fn relative(from: &Path, to: &Path) -> String {
    let way = pathdiff::diff_paths(to, from).unwrap_or_else(|| to.to_owned());
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A first run that is killed while it writes its record leaves only a temporary file.
fn has_leftover(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_str().is_some_and(atomic::is_temporary))
}
