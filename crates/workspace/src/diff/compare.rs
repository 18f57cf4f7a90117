//! Pairs the skills of two trees, and says how each pair differs.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_abi::path;
use skillmap_core::Project;
use skillmap_core::discover::Resources;
use skillmap_core::lint::Powers;
use skillmap_core::model::text::{digest, with_lf};
use skillmap_core::model::{FullSkill, Skill, paths};

use super::{Changed, breaking};

/// An old skill and the new one that it became.
pub(super) type Pair<'a> = (&'a FullSkill, &'a FullSkill);

/// Takes the renamed skills out of `removed` and `added`. A rename keeps the body or the
/// description, and one that several skills could claim is not guessed at.
pub(super) fn take_renames<'a>(
    removed: &mut Vec<&'a FullSkill>,
    added: &mut Vec<&'a FullSkill>,
) -> Vec<Pair<'a>> {
    let keys: [fn(&FullSkill) -> String; 3] = [
        |skill| format!("{}{}", skill.description, with_lf(skill.content())),
        |skill| skill.description.clone(),
        // A body as short as "TODO" says nothing about which skill this is.
        |skill| {
            if skill.content().len() < 40 { String::new() } else { with_lf(skill.content()).into() }
        },
    ];
    let mut pairs = Vec::new();
    for key in keys {
        let mut groups: FxHashMap<String, [Vec<&FullSkill>; 2]> = FxHashMap::default();
        for (side, skills) in [&*removed, &*added].into_iter().enumerate() {
            for &skill in skills {
                groups.entry(key(skill)).or_default()[side].push(skill);
            }
        }
        for (key, [old, new]) in groups {
            if !key.is_empty()
                && let (&[old], &[new]) = (old.as_slice(), new.as_slice())
            {
                pairs.push((old, new));
            }
        }
        let taken: FxHashSet<_> =
            pairs.iter().flat_map(|(old, new)| [old.id(), new.id()]).collect();
        removed.retain(|skill| !taken.contains(skill.id()));
        added.retain(|skill| !taken.contains(skill.id()));
    }
    pairs.sort_by_key(|(_, new)| new.id());
    pairs
}

/// The commands that a skill runs unasked, on load or as hooks.
pub(super) fn commands(skill: &FullSkill) -> Vec<String> {
    let Powers { on_load, hooks, .. } = Powers::of(skill, &[]);
    [on_load, hooks].concat()
}

/// The two trees, and where they may differ.
pub(super) struct Trees<'a> {
    pub(super) old: &'a Project,
    pub(super) new: &'a Project,
    pub(super) touched: &'a BTreeSet<String>,
    /// The folders above a touched path or a link. No other folder needs to be listed.
    pub(super) suspect: FxHashSet<&'a str>,
}

impl Trees<'_> {
    /// Whether the change touches a file of the working tree, or the file that it links to.
    pub(super) fn is_touched(&self, file: &Path) -> bool {
        let is_listed = |file: &Path| self.touched.contains(&paths::label(&self.new.root, file));
        is_listed(file) || dunce::canonicalize(file).is_ok_and(|real| is_listed(&real))
    }

    /// `None` if agents see no difference.
    pub(super) fn changes(&self, (old, new): Pair<'_>) -> Option<Changed> {
        if std::ptr::eq(old, new) {
            return None;
        }
        let differences = [
            ("description", old.description != new.description),
            ("body", with_lf(old.content()) != with_lf(new.content())),
            ("metadata", old.metadata() != new.metadata()),
            ("invocation", old.is_model_invocable() != new.is_model_invocable()),
            ("call", old.kind != new.kind),
            ("input", old.input != new.input),
            ("output", old.output != new.output),
        ];
        let fields: Vec<_> =
            differences.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name).collect();
        let files = self.files(old, new);
        if fields.is_empty() && files.is_empty() {
            return None;
        }
        let mut tools = new.metadata().allowed_tools.clone();
        tools.retain(|tool| !old.metadata().allowed_tools.contains(tool));
        let known = commands(old);
        let commands = commands(new).into_iter().filter(|one| !known.contains(one)).collect();
        Some(Changed {
            id: new.id().to_string(),
            fields,
            files,
            tools,
            commands,
            breaking: breaking::between(old, new),
        })
    }

    /// The files that differ, relative to the skill's folder. A withheld file is never named.
    fn files(&self, old: &FullSkill, new: &FullSkill) -> Vec<String> {
        let source = new.from();
        if new.kind.is_generated() || !self.may_differ(old) && !self.may_differ(new) {
            return Vec::new();
        }
        let own = path::file_name(&source).to_owned();
        let before = Resources::of(old, Some(self.old.files()));
        let after = Resources::of(new, Some(self.new.files()));
        let (Some(before), Some(after)) = (before, after) else {
            let [before, after] = [old, new]
                .map(|skill| std::fs::read(skill.real_file()).ok().map(|bytes| digest(&bytes)));
            return if before == after { Vec::new() } else { vec![own] };
        };
        let mut names = BTreeSet::from([own]);
        names.extend(before.files(usize::MAX).0);
        names.extend(after.files(usize::MAX).0);
        let differs = |name: &String| {
            let file = new.base_dir().join(name);
            if file.exists() {
                // The copy of the base lacks the files that were not touched.
                if !self.is_touched(&file) || after.check(name).is_err() {
                    return false;
                }
            }
            let [before, after] =
                [&before, &after].map(|side| side.read(name).ok().map(|bytes| digest(&bytes)));
            before != after
        };
        names.into_iter().filter(differs).collect()
    }

    pub(super) fn may_differ(&self, skill: &Skill) -> bool {
        let source = skill.from();
        self.suspect.contains(path::parent(&source)) || !skill.real_file().ends_with(&*source)
    }
}
