//! Applies one client's row of the table to the skills in its folders.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use skillmap_abi::path;
use skillmap_core::model::{Index, Origin, Skill, SkillId, paths};

use super::Fit;
use super::folders::Entry;
use super::table::{Client, Depth, NamedBy, Namesakes};
use crate::Workspace;
use crate::sync::is_selected;

/// What one client sees.
#[derive(Debug)]
pub struct ClientView {
    /// The client.
    pub client: &'static Client,
    /// Each skill that it lists, the user's own among them.
    pub sees: Vec<Seen>,
    /// Each skill of the project and its dependencies that it does not list.
    pub misses: Vec<Missed>,
    /// Each skill that it lists more than once.
    pub twice: Vec<Missed>,
    /// `None` if it has no known limit.
    pub descriptions: Option<Fit>,
}

/// A skill that a client lists.
#[derive(Debug, Serialize)]
pub struct Seen {
    /// skillmap's id for it.
    pub id: SkillId,
    /// The client's name for it.
    pub name: String,
    /// The folder in which the client finds it.
    pub path: String,
}

/// A skill that does not reach a client as it should.
#[derive(Debug, Serialize)]
pub struct Missed {
    /// skillmap's id for it.
    pub id: SkillId,
    /// Why.
    pub reason: String,
    /// The next step.
    pub help: String,
}

impl Missed {
    fn new(skill: &Skill, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self { id: skill.id().clone(), reason: reason.into(), help: help.into() }
    }
}

const RUN_SYNC: &str = "run `skillmap sync`";

impl ClientView {
    /// `entries` come in the client's rank order, each with the client's folder that holds it.
    pub(super) fn new<'a>(
        workspace: &Workspace,
        client: &'static Client,
        entries: impl Iterator<Item = (&'a Path, &'a Entry<'a>)>,
        index: &Index,
    ) -> Self {
        let mut view = Self {
            client,
            sees: Vec::new(),
            misses: Vec::new(),
            twice: Vec::new(),
            descriptions: None,
        };
        let mut refused = FxHashMap::<&str, Missed>::default();
        let (mut real_folders, mut listed) = (FxHashSet::default(), Vec::new());
        let (mut path_by_name, mut path_by_id) = (FxHashMap::default(), FxHashMap::default());
        for (folder, entry) in entries {
            let (skill, name) = (&**entry.skill, client.name_of(entry));
            let path = paths::label(workspace.root(), &folder.join(&entry.path));
            let lost_to_namesake = || {
                let winner: &String =
                    path_by_name.get(&name).filter(|_| client.namesakes != Namesakes::BothStay)?;
                Some(Missed::new(
                    skill,
                    format!("it loses the name `{name}` to {winner}"),
                    "rename one of them",
                ))
            };
            if let Some(missed) = client.refusal(entry).or_else(lost_to_namesake) {
                refused.entry(skill.id()).or_insert(missed);
            } else if real_folders.insert(entry.real.as_os_str()) {
                if let Some(first) = path_by_id.insert(skill.id(), path.clone()) {
                    let help = "keep one, and let `skillmap sync` make the other";
                    view.twice.push(Missed::new(
                        skill,
                        format!("it lies at both {first} and {path}"),
                        help,
                    ));
                }
                path_by_name.insert(name.clone(), path.clone());
                listed.push(skill);
                view.sees.push(Seen { id: skill.id().clone(), name, path });
            }
        }
        view.descriptions = client.budget.map(|budget| budget.fit(listed.into_iter()));

        let config = &workspace.project.config.sync;
        for skill in index.skills().iter().filter(|skill| !path_by_id.contains_key(skill.id())) {
            let is_synced = is_selected(skill, config);
            if skill.origin() == Origin::User || (skill.kind.is_generated() && !is_synced) {
                continue;
            }
            let mut missed =
                refused.remove(skill.id().as_str()).unwrap_or_else(|| out_of_reach(skill));
            if missed.help == RUN_SYNC && !client.reads_any(&config.targets) {
                let folder = client.project_folders[0];
                missed.help = format!("add `{folder}` to `targets` under [sync], and {RUN_SYNC}");
            } else if missed.help == RUN_SYNC && !is_synced {
                missed.help = "`include` or `exclude` under [sync] leaves it out".into();
            } else if missed.help == RUN_SYNC
                && !client.reads_parents
                && !workspace.context.here().is_empty()
            {
                missed.help = format!("{RUN_SYNC}, and start the client at the root");
            }
            view.misses.push(missed);
        }
        view
    }
}

fn out_of_reach(skill: &Skill) -> Missed {
    let reason = if skill.kind.is_callable() {
        "it is code, and a client reads only SKILL.md"
    } else {
        "it has no SKILL.md in a folder that the client reads"
    };
    Missed::new(skill, reason, RUN_SYNC)
}

impl Client {
    fn name_of(&self, entry: &Entry<'_>) -> String {
        let folder = path::file_name(&entry.path);
        let declared = entry.name.as_deref().unwrap_or(folder);
        match self.named_by {
            NamedBy::Folder => folder.to_owned(),
            NamedBy::Name => declared.to_owned(),
            NamedBy::HyphenatedName => declared.replace([' ', '/'], "-"),
            NamedBy::Path => entry.path.clone(),
        }
    }

    fn refusal(&self, entry: &Entry<'_>) -> Option<Missed> {
        let skill = entry.skill;
        if entry.depth > self.depth {
            let place = if entry.depth == Depth::Groups {
                "in a subfolder"
            } else {
                "inside another skill"
            };
            return Some(Missed::new(
                skill,
                format!("it lies {place}, where the client does not look"),
                RUN_SYNC,
            ));
        }
        if !self.reads_dot_folders && entry.path.split('/').any(|name| name.starts_with('.')) {
            return Some(Missed::new(
                skill,
                "it lies in a dot-folder, which the client skips",
                RUN_SYNC,
            ));
        }
        let flaw = entry.flaws.iter().find(|flaw| self.rejects.contains(flaw))?;
        let help = format!("correct {}, which sync leaves where it is", skill.from());
        Some(Missed::new(skill, flaw.describe(), help))
    }
}
