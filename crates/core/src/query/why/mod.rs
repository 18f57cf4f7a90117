//! Explains what became of a path or a name, from the scan's own results and the walk's own rules.

mod unscanned;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use skillmap_abi::{Code, Effect, path};

use super::lookup;
use crate::discover::{ProjectFiles, Resources, SkillDir, WalkSettings};
use crate::fs::Withheld;
use crate::model::{Diagnostic, Index, Skill, SkillId, SourceFile, paths};
use crate::scan;
use crate::scan::ConfiguredScanner;

/// What became of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It gave a skill.
    Loaded,
    /// Its skill lost a clash.
    Shadowed,
    /// `skills.toml` or a built-in rule leaves it out.
    Excluded,
    /// An ignore rule hides it.
    Ignored,
    /// It looks like a skill and is none.
    Skipped,
    /// It cannot be read as a skill.
    Broken,
    /// No scanner wants it.
    Unmatched,
    /// It lies in no folder that is scanned.
    Outside,
    /// It does not exist.
    Missing,
    /// Agents get it along with a skill.
    Resource,
    /// It lies in a skill's folder, and agents do not get it.
    Withheld,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What became of one path, and why.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// Relative to the root, or absolute outside it.
    pub path: String,
    /// The outcome.
    pub verdict: Verdict,
    /// The skill's id, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<SkillId>,
    /// The reasons and next steps, a line each.
    pub reasons: Vec<String>,
}

impl Explanation {
    fn new(path: &str, verdict: Verdict, reasons: impl IntoIterator<Item = String>) -> Self {
        Self { path: path.to_owned(), verdict, id: None, reasons: reasons.into_iter().collect() }
    }

    fn of_skill(
        skill: &Skill,
        verdict: Verdict,
        reasons: impl IntoIterator<Item = String>,
    ) -> Self {
        Self { id: Some(skill.id.clone()), ..Self::new(&skill.from(), verdict, reasons) }
    }
}

/// Explains the result of one whole scan.
pub struct Explainer<'a> {
    pub(crate) index: &'a Index,
    pub(crate) settings: WalkSettings<'a>,
    pub(crate) scanners: &'a [ConfiguredScanner],
    pub(crate) files: ProjectFiles<'a>,
    /// The folders that the scan covered besides the project's tree.
    pub(crate) dirs: &'a [SkillDir],
}

impl Explainer<'_> {
    /// What became of every skill, loaded or not, that answers to `name`.
    pub fn explain_name(&self, name: &str) -> Vec<Explanation> {
        let name = lookup::bare(name);
        let mut explanations =
            self.skills(|skill| !lookup::best_matches([skill], name, "").is_empty());
        // A skill that never got an id is known by the id that its scanner had in mind, or by the
        // name of its folder or its file.
        let wanted = path::slug(name.rsplit([':', '/']).next().unwrap_or(name));
        let has_wanted_stem = |part: &str| {
            !wanted.is_empty() && path::slug(part.split('.').next().unwrap_or(part)) == wanted
        };
        self.add_losses(&mut explanations, |diagnostic| {
            diagnostic.about.as_ref() == Some(&wanted)
                || diagnostic.path.rsplit('/').take(2).any(has_wanted_stem)
        });
        explanations
    }

    /// What became of a file, or of everything in a folder.
    pub fn explain_path(&self, absolute: &Path) -> Vec<Explanation> {
        let label = paths::label(self.settings.root, absolute);
        let real = dunce::canonicalize(absolute).ok();
        let holds = |file: &SourceFile| {
            path::is_within(&file.label(), &label)
                || real.as_ref().is_some_and(|real| file.real_path().starts_with(real))
        };
        let mut explanations = self.skills(|skill| holds(&skill.source));
        let files = self.index.files.iter().filter(|file| holds(file));
        let scanned: FxHashSet<_> = files.map(|file| file.label()).collect();
        self.add_losses(&mut explanations, |diagnostic| {
            let at = diagnostic.path.as_str();
            scanned.contains(at) || path::is_within(at, &label) || path::is_within(&label, at)
        });
        if explanations.is_empty() {
            explanations.push(match scanned.iter().next() {
                Some(file) if scanned.len() == 1 && !absolute.is_dir() => self.read_in_vain(file),
                _ => self.unscanned(&label, absolute),
            });
        }

        let is_source = self.scanners.iter().any(|scanner| scanner.globs().matches(&label));
        if scanned.is_empty()
            && !is_source
            && let Some(resource) = self.as_resource(&label, absolute)
        {
            // That a folder holds no skill is still worth saying.
            explanations.retain(|other| absolute.is_dir() && other.verdict != Verdict::Unmatched);
            if explanations.is_empty() {
                explanations.push(resource);
            }
        }
        explanations
    }

    fn read_in_vain(&self, file: &str) -> Explanation {
        let scanners = self.scanners.iter().filter(|scanner| scanner.filter.wants(file));
        let reasons =
            scanners.map(|scanner| format!("{} read it and found no skill", scanner.label()));
        Explanation::new(file, Verdict::Skipped, reasons)
    }

    /// Whether the innermost skill whose folder holds `absolute` serves it.
    fn as_resource(&self, label: &str, absolute: &Path) -> Option<Explanation> {
        let in_real_folder =
            dunce::canonicalize(absolute.parent()?).ok()?.join(absolute.file_name()?);
        let path_in = |skill: &Skill| {
            let by_link =
                || paths::relative(skill.source.target.as_ref()?.parent()?, &in_real_folder);
            paths::relative(&skill.base_dir(), absolute)
                .or_else(by_link)
                .or_else(|| paths::relative(&skill.base_dir(), &in_real_folder))
                .filter(|path| !path.is_empty())
        };
        let instructions = self.index.skills.iter().filter(|skill| !skill.kind.is_callable());
        let holders = instructions.filter_map(|skill| Some((path_in(skill)?, skill)));
        let (path, skill) = holders.min_by_key(|(path, _)| path.len())?;

        let skill = scan::read_in_full(skill, &self.settings, self.scanners).ok()?;
        let id = skill.id();
        let (verdict, reason) = match Resources::of(&skill, Some(self.files))?.check(&path) {
            Ok(()) => (Verdict::Resource, format!("agents get it with `{id}`")),
            Err(Withheld::Absent | Withheld::NotLinked) => return None,
            Err(reason) => {
                (Verdict::Withheld, format!("agents do not get it with `{id}`: {reason}"))
            }
        };
        Some(Explanation::new(label, verdict, [reason]))
    }

    /// Each loaded, shadowed or excluded skill that is asked about.
    fn skills(&self, is_asked: impl Fn(&Arc<Skill>) -> bool) -> Vec<Explanation> {
        let loaded = self.index.skills.iter().filter(|skill| is_asked(skill));
        let mut explanations: Vec<_> = loaded.map(|skill| self.loaded(skill)).collect();
        for clash in self.index.clashes.iter().filter(|clash| is_asked(&clash.loser)) {
            let reasons = reasons(&clash.diagnostic());
            explanations.push(Explanation::of_skill(&clash.loser, Verdict::Shadowed, reasons));
        }
        for skill in self.index.excluded.iter().filter(|skill| is_asked(skill)) {
            let reason =
                format!("by `exclude_ids` under [scanners.{}] in skills.toml", skill.scanner);
            explanations.push(Explanation::of_skill(skill, Verdict::Excluded, [reason]));
        }
        explanations
    }

    fn loaded(&self, skill: &Arc<Skill>) -> Explanation {
        let tree = &skill.source.tree;
        let elsewhere = if tree.is_project() { "none" } else { &tree.base.to_string_lossy() };
        let mut reasons = vec![format!(
            "scanner {}; rank: origin {}, priority {}, location {}",
            skill.scanner,
            skill.origin().as_str(),
            skill.rank.priority.0,
            skill.location(&self.settings.config.locations).unwrap_or(elsewhere),
        )];
        if let Some(target) = &skill.source.target {
            reasons
                .push(format!("reached by a link to {}", paths::label(self.settings.root, target)));
        }
        if !skill.is_in_project_view() {
            reasons.push("agents see it, and the manifest does not hold it".into());
        }
        let won = self.index.clashes.iter().filter(|clash| Arc::ptr_eq(&clash.winner, skill));
        reasons.extend(won.map(|clash| format!("shadows {}", clash.loser.from())));
        Explanation::of_skill(skill, Verdict::Loaded, reasons)
    }

    /// Adds the diagnostics that cost a skill, besides clashes, and sorts all explanations.
    fn add_losses(
        &self,
        explanations: &mut Vec<Explanation>,
        is_asked: impl Fn(&Diagnostic) -> bool,
    ) {
        for diagnostic in &self.index.diagnostics {
            let is_loss =
                diagnostic.rule.effect != Effect::None && diagnostic.winner_path.is_none();
            if !is_loss || !is_asked(diagnostic) {
                continue;
            }
            let verdict = match diagnostic.rule.code {
                code if code == Code::IGNORED => Verdict::Ignored,
                code if code == Code::SKIPPED => Verdict::Skipped,
                _ => Verdict::Broken,
            };
            explanations.push(Explanation::new(&diagnostic.path, verdict, reasons(diagnostic)));
        }
        explanations.sort_by(|a, b| (&a.path, &a.id).cmp(&(&b.path, &b.id)));
    }
}

fn reasons(diagnostic: &Diagnostic) -> impl Iterator<Item = String> + use<> {
    let line = diagnostic.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    [format!("{line}{}", diagnostic.message)].into_iter().chain(diagnostic.help.clone())
}
