//! The skills as of one scan, for a server that answers many requests from it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use serde_json::Value;
use skillmap_abi::decode;
use skillmap_core::Request;
use skillmap_core::fs::resolve;
use skillmap_core::model::{Diagnostic, Index, RelPath, Skill, SkillId, WordFilter};
use skillmap_core::query::{Hit, LookupError, Searcher, find_skill_by_name};
use skillmap_core::render::{CatalogFormat, CatalogOptions, format_skill_catalog};

use crate::live::Live;
use crate::runner::has_changed_within;
use crate::{Call, Error, OpenSkill, Result, Returned, RunError, Workspace};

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
    fn new(workspace: Workspace, index: &Index, viewpoint: RelPath, last: Option<&Self>) -> Self {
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

    fn is_current(&self, workspace: &Workspace, index: &Index) -> bool {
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

/// Something that [`Snapshots`] has to tell.
pub enum SnapshotEvent {
    /// The skills are now these.
    Changed(Arc<Snapshot>),
    /// The diagnostics of the first scan.
    Diagnostics(Vec<Diagnostic>),
    /// The config has become invalid, or nothing can be watched. The last snapshot stays good.
    Failed(Error),
}

/// An iterator that blocks until the agent view changes. It ends only if nothing can be watched.
pub struct Snapshots {
    live: Live,
    viewpoint: RelPath,
    progress: Arc<AtomicUsize>,
    events: VecDeque<SnapshotEvent>,
    last: Option<Arc<Snapshot>>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Setting up the watches takes longer than a scan, so the first snapshot does not wait for it.
    FirstScan,
    SettingUpWatches,
    Watching,
    Ended,
}

impl Workspace {
    /// The agent view now, and after each change. `scope` keeps the skills under one folder, and
    /// those above it.
    pub fn snapshots(self, scope: Option<&Path>) -> Result<Snapshots> {
        let progress = Arc::<AtomicUsize>::default();
        let (words, view) = (Some(WordFilter::all()), self.context.scoped_view(scope)?);
        let request = Request { words, progress: Some(progress.clone()), ..view };
        Ok(Snapshots {
            viewpoint: self.viewpoint(&request),
            live: Live::new(self, request),
            progress,
            events: VecDeque::new(),
            last: None,
            stage: Stage::FirstScan,
        })
    }
}

impl Iterator for Snapshots {
    type Item = SnapshotEvent;

    fn next(&mut self) -> Option<SnapshotEvent> {
        while self.events.is_empty() && self.stage != Stage::Ended {
            self.advance();
        }
        self.events.pop_front()
    }
}

impl Snapshots {
    /// Counts the source files that the walks have found, so that another thread can tell early
    /// whether the first snapshot will take long.
    pub fn progress(&self) -> Arc<AtomicUsize> {
        self.progress.clone()
    }

    fn advance(&mut self) {
        if self.stage == Stage::FirstScan {
            let mut index = self.live.rescan();
            self.events.push_back(SnapshotEvent::Diagnostics(index.take_diagnostics()));
            self.stage = Stage::SettingUpWatches;
            return self.publish(&index);
        }
        if self.stage == Stage::Watching {
            self.live.wait();
        }
        let scanned = self.live.rescan_and_watch();
        self.events.extend(self.live.config_error.take().map(SnapshotEvent::Failed));
        match scanned {
            Ok(index) => {
                self.stage = Stage::Watching;
                self.publish(&index);
            }
            Err(error) => {
                self.stage = Stage::Ended;
                self.events.push_back(SnapshotEvent::Failed(error));
            }
        }
    }

    fn publish(&mut self, index: &Index) {
        let workspace = &self.live.workspace;
        if self.last.as_ref().is_some_and(|last| last.is_current(workspace, index)) {
            return;
        }
        let snapshot =
            Snapshot::new(workspace.clone(), index, self.viewpoint.clone(), self.last.as_deref());
        let snapshot = self.last.insert(snapshot.into());
        self.events.push_back(SnapshotEvent::Changed(snapshot.clone()));
    }
}
