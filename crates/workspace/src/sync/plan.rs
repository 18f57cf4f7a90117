//! Compares one client's folder with what it should hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use skillmap_core::model::{Diagnostic, paths};

use super::target::{Existing, Target};
use super::wanted::{Form, Wanted};
use super::{SyncAction, SyncChange, blocked, copy, edits};
use crate::Workspace;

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
