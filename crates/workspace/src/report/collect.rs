//! Joins each skill with its findings, its cost and the clients that list it.

use std::path::{MAIN_SEPARATOR, Path};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;
use skillmap_core::model::{Diagnostic, FullSkill};

use super::inputs;
use super::model::{Entry, Finding, Report};
use crate::{ClientView, Weight};

pub(super) fn report(
    root: &Path,
    skills: &[FullSkill],
    views: &[ClientView],
    diagnostics: &[Diagnostic],
) -> Report {
    let seen: Vec<FxHashSet<&str>> =
        views.iter().map(|view| view.sees.iter().map(|seen| seen.id.as_str()).collect()).collect();
    let mut report = Report {
        is_complete: !diagnostics.iter().any(Diagnostic::is_incomplete),
        clients: views.iter().map(|view| view.client.title).collect(),
        skills: skills.par_iter().map(|skill| entry(skill, &seen)).collect(),
        findings: Vec::new(),
    };
    let owners = owners(&report.skills);
    for diagnostic in diagnostics {
        let nearest = path::ancestors(&diagnostic.path).find_map(|path| owners.get(path));
        match nearest.map(Vec::as_slice) {
            Some(&[owner]) => report.skills[owner].findings.push(finding(root, diagnostic)),
            // In a file of several skills, a finding could be about any of them.
            _ => report.findings.push(finding(root, diagnostic)),
        }
    }
    report
}

fn entry(skill: &FullSkill, seen: &[FxHashSet<&str>]) -> Entry {
    let Weight { catalog, body, .. } = Weight::of(skill);
    let id = skill.id().as_str();
    Entry {
        id: id.to_owned(),
        scope: skill.scope().to_owned(),
        kind: skill.kind.as_str(),
        description: skill.description.clone(),
        path: skill.from().into_owned(),
        catalog,
        body,
        clients: (0..seen.len()).filter(|&client| seen[client].contains(id)).collect(),
        inputs: inputs::of(skill),
        findings: Vec::new(),
    }
}

/// The positions of the skills that each source file, and each SKILL.md's folder, belongs to.
fn owners(entries: &[Entry]) -> FxHashMap<String, Vec<usize>> {
    let mut owners = FxHashMap::<String, Vec<usize>>::default();
    for (position, entry) in entries.iter().enumerate() {
        owners.entry(entry.path.clone()).or_default().push(position);
        let folder = path::parent(&entry.path);
        // A SKILL.md at the root must not take the findings of the whole project.
        if path::file_name(&entry.path).eq_ignore_ascii_case("SKILL.md") && !folder.is_empty() {
            owners.entry(folder.to_owned()).or_default().push(position);
        }
    }
    owners
}

fn finding(root: &Path, diagnostic: &Diagnostic) -> Finding {
    let shared = |text: &str| without_machine_paths(root, text);
    Finding {
        severity: diagnostic.severity,
        rule: diagnostic.rule.name.as_str(),
        location: shared(&diagnostic.location()),
        message: shared(&diagnostic.message),
        help: shared(diagnostic.help.as_deref().unwrap_or_default()),
    }
}

/// Rewrites each path that starts at the root, or at a folder above it, to start at the root:
/// with the root `/home/ann/shop`, `/home/ann/notes` becomes `../notes`.
fn without_machine_paths(root: &Path, text: &str) -> String {
    let mut text = text.to_owned();
    for (depth, folder) in root.ancestors().filter(|folder| folder.parent().is_some()).enumerate() {
        let prefix = format!("{}{MAIN_SEPARATOR}", folder.display());
        let starts: Vec<_> = text.match_indices(&prefix).map(|(start, _)| start).collect();
        for start in starts.into_iter().rev() {
            // `apps/home/x` is a relative path that merely holds `/home/`.
            if !text[..start].ends_with(|c: char| c.is_alphanumeric() || "._-/".contains(c)) {
                text.replace_range(start..start + prefix.len(), &"../".repeat(depth));
            }
        }
    }
    text
}
