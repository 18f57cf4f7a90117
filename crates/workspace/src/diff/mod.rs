//! What a change does to agents: the project view now, against the one at a merge base.

mod base;
mod breaking;
mod compare;
mod git;
mod imports;
mod risks;
mod settled;
mod stale;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use skillmap_abi::{Effect, path};
use skillmap_core::model::{Diagnostic, FullSkill, Index};
use skillmap_core::scan::Provider;

use self::base::Base;
use self::compare::Trees;
use self::git::{Git, Mode};
use crate::{Result, Scanned, Workspace};

/// What a change does to agents, as `diff --format json` prints it. It holds no file's contents.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// The commit that the working tree was compared with.
    pub base: String,
    /// The skills that only the working tree has.
    pub added: Vec<Listed>,
    /// The skills that only the base has.
    pub removed: Vec<Listed>,
    /// The skills that have another id now.
    pub renamed: Vec<Renamed>,
    /// The skills that differ, renamed ones included.
    pub changed: Vec<Changed>,
    /// The findings of the risk rules that the base lacks.
    pub risks: Vec<Diagnostic>,
    /// The cited paths that the change deleted or moved.
    pub stale_paths: Vec<StalePath>,
    /// What names and descriptions cost in every prompt.
    pub catalog_tokens: CatalogTokens,
    /// What could not be compared, and why.
    pub notes: Vec<String>,
}

/// A skill that one side lacks.
#[derive(Debug, Serialize)]
pub struct Listed {
    /// Its id.
    pub id: String,
    /// Its source file.
    pub path: String,
    /// The tools that it grants.
    pub tools: Vec<String>,
    /// The commands that it runs on load or as hooks.
    pub commands: Vec<String>,
}

/// A skill under another id.
#[derive(Debug, Serialize)]
pub struct Renamed {
    /// Its id in the base.
    pub from: String,
    /// Its id now.
    pub id: String,
}

/// How a skill differs from the base's.
#[derive(Debug, Serialize)]
pub struct Changed {
    /// Its id now.
    pub id: String,
    /// Any of `description`, `body`, `metadata`, `invocation`, `call`, `input` and `output`.
    pub fields: Vec<&'static str>,
    /// The files that were added, edited or deleted, relative to its folder.
    pub files: Vec<String>,
    /// The tools that it newly grants.
    pub tools: Vec<String>,
    /// The commands that it newly runs on load or as hooks.
    pub commands: Vec<String>,
    /// A sentence for each change that can break a caller.
    pub breaking: Vec<String>,
}

/// A path that a skill still cites.
#[derive(Debug, Serialize)]
pub struct StalePath {
    /// The skill.
    pub id: String,
    /// Relative to the root.
    pub path: String,
}

/// The estimated size of the catalog.
#[derive(Debug, Serialize)]
pub struct CatalogTokens {
    /// In the base.
    pub before: usize,
    /// In the working tree.
    pub after: usize,
}

impl Workspace {
    /// Compares the working tree with the merge base of `HEAD` and `reference`.
    pub fn diff(&self, reference: &str) -> Result<Scanned<Diff>> {
        let request = self.context.project_view()?;
        let git = Git { root: self.root() };
        let commit = git.merge_base(reference)?;
        let (entries, touched) = rayon::join(|| git.entries(&commit), || git.touched(&commit));
        let (entries, touched) = (entries?, touched?);
        let with_mode =
            |mode| entries.iter().filter(move |entry| entry.mode == mode).map(|entry| &entry.path);

        let mut notes = Vec::new();
        let after = self.project.scan_in_full(&request);
        let submodules: Vec<_> = with_mode(Mode::Submodule).collect();
        let plugins = self.project.scanners.iter().filter(|one| one.provider != Provider::Bundled);
        let plugins: Vec<_> = plugins.map(|plugin| &plugin.name).collect();
        let (unseen, new): (Vec<_>, Vec<_>) = after.skills.iter().partition(|skill| {
            plugins.contains(&&skill.scanner)
                || submodules.iter().any(|folder| path::is_within(&skill.from(), folder))
        });
        if !unseen.is_empty() {
            let skills = crate::text::count(unseen.len(), "skill");
            notes.push(format!("not compared: {skills} from plugins or submodules"));
        }

        let mut settled = settled::find(self.root(), &new, &entries, &touched);
        let mut base = Base::new(&git, &entries)?;
        let skipped = settled.iter().map(|skill| skill.from().into_owned()).collect();
        let mut old_project = base.open(&touched, &skipped, &mut notes)?;
        let mut before = old_project.scan_in_full(&request);
        if settled::has_rival(&settled, &before.skills) {
            settled.clear();
            old_project = base.open(&touched, &Default::default(), &mut notes)?;
            before = old_project.scan_in_full(&request);
        }
        old_project.global_ignore = self.project.global_ignore;
        for gap in before.index.diagnostics().iter().filter(|one| one.is_incomplete()) {
            notes.push(format!("the base's scan is incomplete: {} in {}", gap.rule.name, gap.path));
        }
        // A file that is absent and untouched was left out by a sparse checkout.
        let is_checked_out = |skill: &&FullSkill| {
            let source = skill.from();
            after.index.get(skill.id()).is_some()
                || path::ancestors(&source).any(|above| touched.contains(above))
                || self.root().join(&*source).exists()
                || !skill.real_file().ends_with(&*source)
        };
        let old: Vec<_> = before.skills.iter().filter(is_checked_out).chain(settled).collect();

        let mut unpaired: FxHashMap<_, _> = old.iter().map(|&skill| (skill.id(), skill)).collect();
        let (mut pairs, mut added) = (Vec::new(), Vec::new());
        for &skill in &new {
            match unpaired.remove(skill.id()) {
                Some(earlier) => pairs.push((earlier, skill)),
                None => added.push(skill),
            }
        }
        let mut removed: Vec<_> = unpaired.into_values().collect();
        removed.sort_by_key(|skill| skill.id());
        let renamed = compare::take_renames(&mut removed, &mut added);
        notes.extend(removed.iter().filter_map(|skill| why_lost(skill, &after.index)));
        pairs.extend(&renamed);
        pairs.sort_by_key(|(_, new)| new.id());

        let suspect = touched
            .iter()
            .chain(with_mode(Mode::Link))
            .flat_map(|file| path::ancestors(file))
            .collect();
        let trees = Trees { old: &old_project, new: &self.project, touched: &touched, suspect };
        let diff = Diff {
            base: commit,
            added: added.iter().map(|skill| listed(skill)).collect(),
            removed: removed.iter().map(|skill| listed(skill)).collect(),
            renamed: renamed
                .iter()
                .map(|(old, new)| Renamed { from: old.id().to_string(), id: new.id().to_string() })
                .collect(),
            changed: pairs.par_iter().filter_map(|&pair| trees.changes(pair)).collect(),
            risks: risks::find(&trees, [&before.skills, &after.skills], &added, &renamed),
            stale_paths: stale::find(self.root(), &new, &touched),
            catalog_tokens: CatalogTokens {
                before: catalog_tokens(&old),
                after: catalog_tokens(&new),
            },
            notes,
        };
        Ok(Scanned { value: diff, index: after.index })
    }
}

/// A skill whose file is still there was not removed on purpose.
fn why_lost(skill: &FullSkill, now: &Index) -> Option<String> {
    let is_reason = |one: &&Diagnostic| one.rule.effect != Effect::None && one.path == skill.from();
    let reason = now.diagnostics().iter().find(is_reason)?;
    Some(format!("{} no longer loads: {} at {}", skill.id(), reason.rule.name, reason.location()))
}

fn listed(skill: &FullSkill) -> Listed {
    Listed {
        id: skill.id().to_string(),
        path: skill.from().into(),
        tools: skill.metadata().allowed_tools.clone(),
        commands: compare::commands(skill),
    }
}

fn catalog_tokens(skills: &[&FullSkill]) -> usize {
    skills.iter().map(|skill| crate::stats::catalog_tokens(skill)).sum()
}
