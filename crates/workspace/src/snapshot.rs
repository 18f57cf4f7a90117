//! The skills as of one scan, for a server that answers many requests from it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use skillmap_abi::decode;
use skillmap_core::fs::resolve;
use skillmap_core::model::{Diagnostic, Index, RelPath, Skill, SkillId};
use skillmap_core::query::{Hit, LookupError, Searcher, find_skill_by_name};
use skillmap_core::render::{CatalogFormat, CatalogOptions, format_skill_catalog};

use crate::runner::has_changed_within;
use crate::{Call, OpenSkill, Result, Returned, RunError, Workspace};

/// By this time after a save, a snapshot can be trusted to have it.
const RESCAN_DELAY: Duration = Duration::from_secs(2);

/// Who is asking. A skill may be hidden from either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Sees no skill with `disable-model-invocation`.
    Model,
    /// Sees no skill with `user-invocable: false`.
    Person,
}

/// The agent view at one moment.
pub struct Snapshot {
    workspace: Workspace,
    /// Each list is sorted by id.
    all: Vec<Arc<Skill>>,
    for_models: Vec<Arc<Skill>>,
    for_people: Vec<Arc<Skill>>,
    searcher: Searcher,
    /// The folder from which nearness counts.
    viewpoint: RelPath,
    folders_hidden_from_models: Vec<PathBuf>,
    duplicate_ids: Vec<(SkillId, Diagnostic)>,
}

/// What the root's `package.json` says of the project.
#[derive(Debug)]
pub struct ProjectInfo {
    /// The package's name, or else the root folder's.
    pub name: String,
    /// The package's version.
    pub version: Option<String>,
    /// The package's description.
    pub description: Option<String>,
}

impl Snapshot {
    pub(crate) fn new(
        workspace: Workspace,
        index: &Index,
        viewpoint: RelPath,
        last: Option<&Self>,
    ) -> Self {
        let those = |holds: fn(&Skill) -> bool| -> Vec<_> {
            index.skills().iter().filter(|skill| holds(skill)).cloned().collect()
        };
        let for_models = those(Skill::is_model_invocable);
        Self {
            workspace,
            all: index.skills().to_vec(),
            searcher: last.map_or(&Searcher::default(), |last| &last.searcher).updated(&for_models),
            viewpoint,
            for_models,
            for_people: those(Skill::is_user_invocable),
            folders_hidden_from_models: index.folders_hidden_from_models(),
            duplicate_ids: index.duplicate_ids().collect(),
        }
    }

    pub(crate) fn is_current(&self, workspace: &Workspace, index: &Index) -> bool {
        Arc::ptr_eq(&self.workspace.project, &workspace.project)
            && self.all == index.skills()
            && self.folders_hidden_from_models == index.folders_hidden_from_models()
            && self
                .duplicate_ids
                .iter()
                .map(|(id, _)| id.clone())
                .eq(index.duplicate_ids().map(|(id, _)| id))
    }

    /// The project as it was configured at that moment.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The skills that `audience` may see, sorted by id.
    pub fn skills(&self, audience: Audience) -> &[Arc<Skill>] {
        match audience {
            Audience::Model => &self.for_models,
            Audience::Person => &self.for_people,
        }
    }

    /// The `limit` skills that suit a task best, of those that a model may see.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit> {
        self.searcher.search(query, limit, &self.viewpoint)
    }

    /// A catalog in Markdown, in at most `max_bytes`.
    pub fn catalog(&self, max_bytes: usize, how_to_search: &'static str) -> String {
        let (format, working_folder) = (CatalogFormat::Markdown, self.viewpoint.clone());
        let mut options = CatalogOptions {
            max_chars: max_bytes,
            format,
            working_folder,
            how_to_search,
            has_locations: false,
        };
        loop {
            let catalog = format_skill_catalog(&self.all, &options);
            if catalog.len() <= max_bytes {
                return catalog;
            }
            options.max_chars = options.max_chars * max_bytes / catalog.len() * 9 / 10;
        }
    }

    /// The skill that a model may see and whose folder holds `file`, the innermost if there are
    /// several. `file` is a path from the folder of `from`.
    pub fn owner_of(&self, from: &Skill, file: &str) -> Option<(&Arc<Skill>, String)> {
        let target = resolve(&from.base_dir().join(file));
        let named =
            |skill: &&Arc<Skill>| target.iter().any(|name| skill.base_dir().ends_with(name));
        let owners =
            self.for_models.iter().filter(|skill| !skill.kind.is_generated()).filter(named);
        let owners = owners.filter_map(|skill| {
            Some((skill, RelPath::between(&resolve(&skill.base_dir()), &target)?))
        });
        owners.min_by_key(|(_, inside)| inside.len()).map(|(skill, inside)| (skill, inside.into()))
    }

    /// The skill that `name` means. An id always means that very skill, from any working folder.
    pub fn find(&self, audience: Audience, name: &str) -> Result<&Arc<Skill>> {
        let skills = self.skills(audience);
        match skills.binary_search_by(|skill| skill.id().as_str().cmp(name)) {
            Ok(position) => Ok(&skills[position]),
            Err(_) => Ok(find_skill_by_name(skills, name, &self.viewpoint)?),
        }
    }

    /// Reads a skill as it is now. A skill for people only is held back, both if it has just become
    /// one and where it would be a resource of another.
    pub fn open(&self, listed: &Skill) -> Result<OpenSkill> {
        let mut opened = OpenSkill::read(&self.workspace.project, listed)?;
        if listed.is_model_invocable() && !opened.skill.is_model_invocable() {
            return Err(LookupError::Missing {
                name: listed.id().to_string(),
                near: Vec::new(),
                not_included: Vec::new(),
            }
            .into());
        }
        let hidden = self.folders_hidden_from_models.iter().map(PathBuf::as_path);
        opened.resources = opened.resources.map(|resources| resources.withholding(hidden));
        Ok(opened)
    }

    /// Calls a skill as it is now, unless two files claim its id.
    pub fn run(&self, skill: &Skill, call: &Call) -> Result<Returned, RunError> {
        if let Some((_, duplicate)) = self.duplicate_ids.iter().find(|(id, _)| id == skill.id()) {
            return Err(RunError::Blocked(duplicate.clone().into()));
        }
        // A worker reads a module itself, but takes any other skill from this snapshot.
        if skill.kind.is_generated() && has_changed_within(&skill.real_file(), RESCAN_DELAY) {
            let current = self.workspace.project.read_in_full(skill).map_err(RunError::Blocked)?;
            return self.workspace.run(&current, call);
        }
        self.workspace.run(skill, call)
    }

    /// The project's name, version and description.
    pub fn project_info(&self) -> ProjectInfo {
        let bytes = self.workspace.project.files().read("package.json").unwrap_or_default();
        let package: Value =
            decode(&bytes).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let text = |key: &str| package[key].as_str().map(str::to_owned);
        let folder = self.workspace.root().file_name().unwrap_or_default();
        ProjectInfo {
            name: text("name").unwrap_or_else(|| folder.to_string_lossy().into_owned()),
            version: text("version"),
            description: text("description"),
        }
    }
}
