//! The skills as of one scan, ready to be served.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use skillmap_core::search::Searcher;
use skillmap_core::{Index, Project, Resources, Skill, find_skill_by_name};

pub(super) struct Snapshot {
    pub(super) project: Arc<Project>,
    /// Sorted by id.
    pub(super) skills: Vec<Arc<Skill>>,
    /// Those that a model may see.
    pub(super) visible: Vec<Arc<Skill>>,
    /// Those that people are offered.
    pub(super) commands: Vec<Arc<Skill>>,
    pub(super) searcher: Searcher,
    pub(super) addresses: OnceLock<Addresses>,
    hidden_folders: Vec<PathBuf>,
    working_folder: String,
}

/// The URI of each skill's folder, in both directions.
#[derive(Default)]
pub(super) struct Addresses {
    pub(super) by_id: HashMap<String, String>,
    pub(super) by_uri: HashMap<String, Arc<Skill>>,
    pub(super) longest_uri: usize,
}

/// A skill with its content and resources.
pub(super) struct Opened {
    pub(super) skill: Arc<Skill>,
    pub(super) resources: Option<Resources>,
}

impl Snapshot {
    pub(super) fn new(project: Arc<Project>, index: Index, working_folder: &str) -> Self {
        let visible: Vec<_> =
            index.skills.iter().filter(|skill| skill.is_model_invocable()).cloned().collect();
        Self {
            project,
            hidden_folders: index.folders_hidden_from_models(),
            commands: index
                .skills
                .iter()
                .filter(|skill| skill.is_user_invocable())
                .cloned()
                .collect(),
            skills: index.skills,
            searcher: Searcher::new(visible.clone()),
            visible,
            addresses: OnceLock::new(),
            working_folder: working_folder.to_owned(),
        }
    }

    pub(super) fn is_current(&self, project: &Arc<Project>, index: &Index) -> bool {
        Arc::ptr_eq(&self.project, project)
            && self.skills == index.skills
            && self.hidden_folders == index.folders_hidden_from_models()
    }

    /// A listed id always means that very skill, wherever the server was started.
    pub(super) fn find<'a>(
        &self,
        among: &'a [Arc<Skill>],
        name: &str,
    ) -> Result<&'a Arc<Skill>, String> {
        match among.binary_search_by(|skill| skill.id().cmp(name)) {
            Ok(found) => Ok(&among[found]),
            Err(_) => find_skill_by_name(among, name, &self.working_folder)
                .map_err(|error| error.to_string()),
        }
    }

    /// Reads a skill again. One for people only is held back even as a resource of another.
    pub(super) fn open(&self, listed: &Skill) -> Result<Opened, String> {
        let skill = self.project.with_content(listed).map_err(|fault| fault.to_string())?;
        if listed.is_model_invocable() && !skill.is_model_invocable() {
            return Err(format!("no skill is called `{}`", listed.id()));
        }
        let hidden = self.hidden_folders.iter().map(PathBuf::as_path);
        let resources = Resources::of(&skill, Some(&self.project))
            .map(|resources| resources.withholding(hidden));
        Ok(Opened { skill, resources })
    }
}
