//! Makes the changes of a plan.
//!
//! The record and git's exclusions take in an entry before it is made, and forget it only once it
//! is gone. A copy is built and deleted under a temporary name. So wherever a run is killed, the
//! next one knows all that is its own.

use std::path::Path;
use std::{fs, io};

use rayon::prelude::*;
use skillmap_core::fs::atomic;
use skillmap_core::fs::synced::COPY_RECORD;
use skillmap_core::model::Diagnostic;

use super::blocked;
use super::copy::{self, Copy};
use super::ledger::Ledger;
use super::plan::{Plan, Step};
use super::target::{Existing, Target};
use super::wanted::Form;
use crate::Workspace;

/// Leaves in `plan.steps` only those that were made.
pub(super) fn apply(workspace: &Workspace, plan: &mut Plan<'_>) {
    if let Err(error) = apply_all(workspace, plan) {
        plan.steps.clear();
        plan.blocked.push(cannot_write(&plan.target.path, &error));
    }
}

fn apply_all(workspace: &Workspace, plan: &mut Plan<'_>) -> io::Result<()> {
    let target = plan.target;
    let mut ledger = Ledger::of(target, workspace.project.config.sync.commit);
    if !plan.steps.is_empty() {
        plan.steps.iter().for_each(|step| ledger.add(step));
        ledger.save()?;
    }
    for (name, _) in target.entries.iter().filter(|(_, kind)| matches!(kind, Existing::Leftover)) {
        let leftover = target.folder.join(name);
        // Saving the record may have swept it already.
        let _ = fs::remove_dir_all(&leftover).or_else(|_| fs::remove_file(&leftover));
    }

    let failures: Vec<_> =
        plan.steps.par_iter().map(|step| take_step(workspace, target, step).err()).collect();
    let mut failures = failures.into_iter();
    plan.steps.retain(|step| match failures.next().flatten() {
        Some(failure) => {
            plan.blocked.push(*failure);
            false
        }
        None => {
            ledger.forget_old(step);
            true
        }
    });
    ledger.save()
}

fn take_step(
    workspace: &Workspace,
    target: &Target,
    step: &Step<'_>,
) -> Result<(), Box<Diagnostic>> {
    let copy = step.new.filter(|wanted| wanted.form != Form::Link);
    let copy = copy.map(|wanted| copy::make(workspace, target, wanted)).transpose()?;
    let entry = target.folder.join(step.name);
    let temporary = |role| target.folder.join(format!("{}{role}-{}", atomic::TEMPORARY, step.name));
    let change = || {
        if let Some(copy) = &copy {
            write_copy(&temporary("new"), copy)?;
        }
        match step.old {
            Some(Existing::Copy(_)) => {
                fs::rename(&entry, temporary("old"))?;
                fs::remove_dir_all(temporary("old"))?;
            }
            Some(Existing::Link(_)) => remove_link(&entry)?,
            _ => {}
        }
        match step.new {
            Some(_) if copy.is_some() => fs::rename(temporary("new"), &entry),
            Some(wanted) => make_link(&entry, &target.link_to(wanted).target),
            None => Ok(()),
        }
    };
    change().map_err(|error| {
        let _ = fs::remove_dir_all(temporary("new"));
        cannot_write(&target.path_of(step.name), &error).into()
    })
}

fn write_copy(folder: &Path, copy: &Copy) -> io::Result<()> {
    fs::create_dir(folder)?;
    for file in &copy.files {
        let path = folder.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut options = fs::File::options();
        #[cfg(unix)]
        if copy.record.executable.contains(&file.path) {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
        }
        io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, &file.bytes)?;
    }
    fs::write(folder.join(COPY_RECORD), serde_json::to_string_pretty(&copy.record)? + "\n")
}

#[cfg(unix)]
fn make_link(entry: &Path, target: &str) -> io::Result<()> {
    std::os::unix::fs::symlink(target, entry)
}

/// A junction needs no privilege, as a symbolic link would.
#[cfg(windows)]
fn make_link(entry: &Path, target: &str) -> io::Result<()> {
    junction::create(skillmap_core::fs::resolve(&entry.with_file_name(target)), entry)
}

fn remove_link(entry: &Path) -> io::Result<()> {
    if cfg!(windows) { fs::remove_dir(entry) } else { fs::remove_file(entry) }
}

fn cannot_write(path: &str, error: &io::Error) -> Diagnostic {
    blocked(path, format!("cannot write this: {error}"), "fix the cause, and sync again")
}
