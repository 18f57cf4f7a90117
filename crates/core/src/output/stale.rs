//! Says in terms of skills what a write would change.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::plan::Plan;
use crate::model::{CompleteView, Diagnostic, Index, RelPath, rules};

#[derive(Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    skills: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct StoredSkill {
    id: String,
    path: String,
    from: Option<String>,
}

pub(super) fn explain(manifest: &RelPath, view: CompleteView<'_>, plan: &Plan) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if plan.writes.last().is_some_and(|write| write.path == *manifest) {
        found = match plan.old_manifest.as_deref().map(serde_json::from_str::<Stored<'_>>) {
            Some(Ok(stored)) => changed_skills(&view, &stored.skills),
            Some(Err(error)) => {
                vec![stale(manifest, format!("the manifest is not valid JSON: {error}"))]
            }
            None => [stale(manifest, "the manifest does not exist".into())]
                .into_iter()
                .chain(changed_skills(&view, &[]))
                .collect(),
        };
        if found.is_empty() {
            found.push(stale(manifest, "the manifest was edited".into()));
        }
    }
    let is_manifest_current = found.is_empty();
    for write in
        plan.writes.iter().filter(|write| write.path != *manifest && plan.old_manifest.is_some())
    {
        let state = if write.existed { "was edited or is out of date" } else { "is missing" };
        let mut finding = stale(&write.path, format!("this generated file {state}"));
        if write.existed && is_manifest_current {
            let folder = skillmap_abi::path::parent(manifest);
            finding = finding.help(format!(
                "run `skillmap generate`; if a formatter changed it, add `{folder}/` to that \
                 formatter's ignore file, such as .prettierignore"
            ));
        }
        found.push(finding);
    }
    found.extend(
        plan.removals
            .iter()
            .map(|file| stale(file, "this generated file belongs to no skill".into())),
    );
    found
}

fn changed_skills(index: &Index, stored: &[&RawValue]) -> Vec<Diagnostic> {
    let parse = |raw: &&RawValue| {
        serde_json::from_str::<StoredSkill>(raw.get())
            .ok()
            .map(|skill| (skill.id, (skill.from.unwrap_or(skill.path), raw.get().to_owned())))
    };
    let stored: BTreeMap<_, _> = stored.par_iter().filter_map(parse).collect();
    let present = index.skills.par_iter().filter_map(|skill| {
        let change = match stored.get(skill.id.as_str()) {
            None => "was added",
            Some((_, old))
                if serde_json::from_str::<Value>(old).ok()
                    != serde_json::to_value(skill.entry()).ok() =>
            {
                "has changed"
            }
            Some(_) => return None,
        };
        Some(stale(&skill.from(), format!("the manifest is stale: `{}` {change}", skill.id())))
    });
    let is_kept = |id: &str| index.kept.binary_search_by(|entry| entry.id().cmp(id)).is_ok();
    let removed = stored.par_iter().filter(|(id, _)| index.get(id).is_none() && !is_kept(id));
    present
        .chain(removed.map(|(id, (file, _))| {
            stale(file, format!("the manifest is stale: `{id}` was removed"))
        }))
        .collect()
}

fn stale(path: &str, message: String) -> Diagnostic {
    Diagnostic::new(&rules::STALE_OUTPUT, path, message).help("run `skillmap generate`")
}
