//! Works out which files must change, and refuses to touch any that is not ours.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;
use skillmap_abi::path;

use super::existing::ExistingOutput;
use super::{Error, MOVE_IT, OutputFolder, refusal};
use crate::fs::atomic;
use crate::fs::disk::FileKind;
use crate::model::{CompleteView, RelPath};
use crate::render::typescript::{HEADER, RUNTIME_FILE};
use crate::render::{manifest, typescript};

#[derive(Default)]
pub(super) struct Plan {
    /// The manifest, if it changes, is last.
    pub(super) writes: Vec<PlannedWrite>,
    /// Generated files that no skill needs any more.
    pub(super) removals: Vec<String>,
    /// Half-written files of a run that was killed.
    pub(super) leftovers: Vec<String>,
    pub(super) old_manifest: Option<String>,
}

pub(super) struct PlannedWrite {
    pub(super) path: RelPath,
    pub(super) contents: Vec<u8>,
    pub(super) existed: bool,
}

impl Plan {
    pub(super) fn new(
        folder: OutputFolder<'_>,
        view: CompleteView<'_>,
        timestamp: Option<&str>,
    ) -> Result<Self, Error> {
        let existing = ExistingOutput::list(folder)?;
        let mut plan = Self::default();
        let mut needed: FxHashSet<&str> = view.kept.iter().map(|entry| entry.path()).collect();

        plan.add_modules(&existing, view)?;
        needed.extend(view.skills.iter().filter_map(|skill| skill.module_path.as_deref()));

        let runtime_path = folder.dir.child(RUNTIME_FILE);
        if let Some(runtime) = typescript::runtime(view, folder.dir) {
            plan.writes.extend(write_if_changed(&existing, &runtime_path, runtime)?);
            needed.insert(&runtime_path);
        }
        plan.add_manifest(&existing, folder.manifest_path(), view, timestamp)?;

        for (file, &kind) in &existing.entries {
            if kind != FileKind::File || needed.contains(file.as_str()) {
                continue;
            }
            let is_below_top = path::parent(file) != folder.dir.as_str();
            let may_be_generated =
                file.ends_with(".ts") && (is_below_top || file == runtime_path.as_str());
            if atomic::is_temporary(path::file_name(file)) {
                plan.leftovers.push(file.clone());
            } else if may_be_generated
                && existing.read(file)?.is_some_and(|text| text.starts_with(HEADER))
            {
                plan.removals.push(file.clone());
            }
        }
        Ok(plan)
    }

    fn add_modules(
        &mut self,
        existing: &ExistingOutput<'_>,
        view: CompleteView<'_>,
    ) -> Result<(), Error> {
        let changed = view.skills.par_iter().filter_map(|skill| {
            write_if_changed(existing, skill.module_path.as_ref()?, typescript::module(skill)?)
                .transpose()
        });
        // Collecting first makes the reported error the same on any number of threads.
        for write in changed.collect::<Vec<_>>() {
            self.writes.push(write?);
        }
        Ok(())
    }

    fn add_manifest(
        &mut self,
        existing: &ExistingOutput<'_>,
        path: RelPath,
        view: CompleteView<'_>,
        timestamp: Option<&str>,
    ) -> Result<(), Error> {
        self.old_manifest = existing.read(&path)?;
        let mut contents = Vec::with_capacity(self.old_manifest.as_ref().map_or(0, String::len));
        manifest::write(&mut contents, view, timestamp.unwrap_or(manifest::EPOCH))
            .expect("memory takes any write");
        if let Some(old) = &self.old_manifest {
            let is_current = match timestamp {
                Some(_) => old.as_bytes() == contents,
                None => without_timestamp(old.as_bytes()) == without_timestamp(&contents),
            };
            if is_current || has_same_value(old, &contents, timestamp.is_some()) {
                return Ok(());
            }
            check_is_manifest(&path, old)?;
        }
        self.writes.push(PlannedWrite { path, contents, existed: self.old_manifest.is_some() });
        Ok(())
    }
}

/// A formatter may lay the manifest out as it likes.
fn has_same_value(old: &str, new: &[u8], counts_timestamp: bool) -> bool {
    let parse = |bytes: &[u8]| {
        let mut manifest: serde_json::Map<_, _> = serde_json::from_slice(bytes).ok()?;
        if !counts_timestamp {
            manifest.remove("generatedAt").filter(serde_json::Value::is_string)?;
        }
        Some(manifest)
    };
    let (old, new) = rayon::join(|| parse(old.as_bytes()), || parse(new));
    old == new
}

fn write_if_changed(
    existing: &ExistingOutput<'_>,
    file: &RelPath,
    text: String,
) -> Result<Option<PlannedWrite>, Error> {
    let old = existing.read(file)?;
    if let Some(old) = &old {
        if *old == text {
            return Ok(None);
        }
        // A power cut can leave an empty file, and a merge can put its markers first.
        if !old.is_empty() && !old.lines().take(2).any(|line| line == HEADER) {
            let message = "a generated file belongs here, but this one lacks the generated header";
            return Err(refusal(file, message, MOVE_IT));
        }
    }
    Ok(Some(PlannedWrite { path: file.clone(), contents: text.into(), existed: old.is_some() }))
}

/// The lines before and after `generatedAt`.
fn without_timestamp(manifest: &[u8]) -> Vec<&[u8]> {
    let parts = manifest.splitn(4, |&byte| byte == b'\n').enumerate();
    parts
        .filter(|(line, part)| *line != 2 || !part.starts_with(b"  \"generatedAt\": \""))
        .map(|(_, part)| part)
        .collect()
}

/// Refuses to replace another program's JSON. Text that is not JSON at all, as after a merge
/// conflict, may be replaced.
fn check_is_manifest(file: &str, text: &str) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Outline {
        version: u64,
        skills: Option<Vec<IgnoredAny>>,
    }
    match serde_json::from_str(text) {
        Ok(Outline { version, .. }) if version > manifest::VERSION => {
            let message = format!(
                "this manifest has version {version}, and this skillmap writes version {}",
                manifest::VERSION
            );
            Err(refusal(file, message, "upgrade skillmap"))
        }
        Ok(Outline { skills: Some(_), .. }) => Ok(()),
        _ if serde_json::from_str::<IgnoredAny>(text).is_err() => Ok(()),
        _ => Err(refusal(file, "this file is some other JSON, not a skills manifest", MOVE_IT)),
    }
}
